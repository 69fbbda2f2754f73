//! The arguments of `audit`.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp};

#[derive(Debug, Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Audit {
    /// Transcripts, or folders of them [default: those of this project]
    #[arg(value_name = "PATH", conflicts_with = "all")]
    pub paths: Vec<PathBuf>,
    /// Read the transcripts of every project
    #[arg(long)]
    pub all: bool,
    /// From this day, as YYYY-MM-DD, or so long ago, as 7d or 2w
    #[arg(long, value_name = "DATE", value_parser = day)]
    pub since: Option<Date>,
    /// Through this day
    #[arg(long, value_name = "DATE", value_parser = day)]
    pub until: Option<Date>,
    /// Show what the checks that need no repository would have said at each stop
    #[arg(long)]
    pub replay: bool,
    /// Also quote the latest promises, or with --replay the findings
    #[arg(long)]
    pub messages: bool,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}

fn day(text: &str) -> Result<Date, &'static str> {
    let ago = || {
        let span = text.parse::<Span>().ok()?.abs();
        Some(TimeZone::system().to_datetime(Timestamp::now()).checked_sub(span).ok()?.date())
    };
    text.parse().ok().or_else(ago).ok_or("give a day, such as 2026-12-01, or a time ago, such as 7d or 2w")
}
