//! The arguments of `audit`.

use std::path::PathBuf;

use clap::Args;
use jiff::civil::Date;

#[derive(Debug, Args)]
pub struct Audit {
    /// Transcripts, or folders of them [default: those of this project]
    #[arg(value_name = "PATH", conflicts_with = "all")]
    pub paths: Vec<PathBuf>,
    /// Read the transcripts of every project
    #[arg(long)]
    pub all: bool,
    /// From this day, as YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    pub since: Option<Date>,
    /// Through this day
    #[arg(long, value_name = "DATE")]
    pub until: Option<Date>,
    /// Also quote the latest promises
    #[arg(long)]
    pub messages: bool,
    /// Print the figures as JSON
    #[arg(long)]
    pub json: bool,
}
