//! The arguments. Their doc comments are the help, the man page and the completions' descriptions.

#![expect(clippy::struct_excessive_bools, reason = "they are flags")]

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, ColorChoice, Parser, Subcommand, ValueEnum, ValueHint};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Span, SpanRelativeTo, Timestamp};

use crate::model::{AgentId, Scope};

const EXAMPLES: &str = "\
Examples:
  stopguard init                     Install the guard in this repository
  stopguard audit                    Count why your agent stops
  stopguard doctor                   Find out why a Stop hook doesn't fire
  stopguard log                      See why it blocked, or why it didn't
  stopguard allow \"red on purpose\"   Let the next stop through";

/// Sends Claude Code back to work when it stops too early
#[derive(Debug, Parser)]
#[command(name = "stopguard", version = crate::VERSION, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    /// Act as if started in DIR
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath, display_order = 100)]
    pub directory: Option<PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value_t, display_order = 100)]
    pub color: ColorChoice,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Install the guard, and prove that it fires
    #[command(after_help = "Examples:
  stopguard init
  stopguard init --yes --test \"npm test\" --tasks docs/TODO.md
  stopguard init --scope local --dry-run")]
    Init(Init),
    /// Show what the guard checks here, and what is failing now
    Status,
    /// Show why recent stops were blocked, or weren't
    Log(Log),
    /// Run the checks by hand or in CI
    #[command(
        after_help = "Examples:\n  stopguard check\n  stopguard check --since origin/main --fail-on block --format github"
    )]
    Check(Check),
    /// Let the next stop through
    Allow {
        /// The reason, which is shown at that stop
        reason: Vec<String>,
    },
    /// Switch the guard off for a while
    Pause(Pause),
    /// End a pause
    Resume,
    /// Show or change the configuration
    #[command(
        subcommand,
        after_help = "Examples:
  stopguard config show
  stopguard config set summary.mode block
  stopguard config set command.tests.run \"make check\""
    )]
    Config(Config),
    /// Explain why any hook doesn't fire or block
    #[command(after_help = "Examples:
  stopguard doctor
  stopguard doctor --run
  stopguard doctor --explain script-crlf")]
    Doctor(Doctor),
    /// List all your hooks, or disable, enable or test one
    #[command(after_help = "Examples:
  stopguard hooks
  stopguard hooks disable format.sh
  stopguard hooks test format.sh --payload edit.json")]
    Hooks(Hooks),
    /// Prove that the guard fires, and that open sessions have loaded it
    Verify {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Count why the agent stops, from its transcripts
    #[command(after_help = "Examples:\n  stopguard audit\n  stopguard audit --all --since 2026-01-01 --json")]
    Audit(Audit),
    /// Guard one scripted run, and exit with 1 if it leaves anything unresolved
    #[command(after_help = "Examples:
  stopguard run -- claude -p \"Fix the failing tests\"
  stopguard run --tasks TODO.md -- claude -p \"Work through TODO.md\" --permission-mode acceptEdits")]
    Run(Run),
    /// Approve this repository's config, and list what it can run
    Trust,
    /// Replace the binary with a newer release, and refresh every install
    #[command(after_help = "Examples:\n  stopguard upgrade --check\n  stopguard upgrade --to 0.3.0")]
    Upgrade(Upgrade),
    /// Remove the guard, and restore the settings exactly
    #[command(
        after_help = "Examples:\n  stopguard uninstall --dry-run\n  stopguard uninstall --all --purge --yes"
    )]
    Uninstall(Uninstall),
    /// Exit with 0 if this session would be guarded, and with 1 if not
    #[command(
        after_help = "Example, as the first line of your own Stop script:\n  stopguard attended || exit 0"
    )]
    Attended,
    /// Print a completion script
    Completions { shell: clap_complete::Shell },
    /// Answer a hook event on stdin; the agent runs this
    #[command(hide = true)]
    Hook {
        /// The scope of the settings entry that runs it
        #[arg(long)]
        scope: Option<Scope>,
    },
}

#[derive(Debug, Args)]
pub struct Init {
    /// The agent to guard; may be repeated [default: claude]
    #[arg(long)]
    pub agent: Vec<AgentId>,
    /// Whose settings get the guard
    #[arg(long)]
    pub scope: Option<Scope>,
    /// Ask nothing, and take the defaults
    #[arg(long, short)]
    pub yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// The one command that must pass, instead of those found; "" for none
    #[arg(long, value_name = "CMD", value_hint = ValueHint::CommandString)]
    pub test: Option<String>,
    /// A task file that the agent must finish; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub tasks: Vec<PathBuf>,
    /// Make every check block
    #[arg(long)]
    pub strict: bool,
    /// Skip the proof that it fires
    #[arg(long)]
    pub no_verify: bool,
}

#[derive(Debug, Args)]
pub struct Uninstall {
    /// The install to remove [default: the narrowest here]
    #[arg(long, conflicts_with = "all")]
    pub scope: Option<Scope>,
    /// Only this agent's install; may be repeated
    #[arg(long)]
    pub agent: Vec<AgentId>,
    /// Remove every recorded install
    #[arg(long)]
    pub all: bool,
    /// Also remove an edited config; with --all, the state too
    #[arg(long)]
    pub purge: bool,
    /// Don't ask
    #[arg(long, short)]
    pub yes: bool,
    /// Show the changes, and write nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Debug, Args)]
pub struct Doctor {
    /// Also run the hooks, after listing them and asking
    #[arg(long)]
    pub run: bool,
    /// Repair what can be repaired automatically, after showing the diff and asking
    #[arg(long)]
    pub fix: bool,
    /// Don't ask
    #[arg(long, short)]
    pub yes: bool,
    /// Print the hooks and findings as JSON
    #[arg(long)]
    pub json: bool,
    /// Describe one rule
    #[arg(long, value_name = "RULE", conflicts_with_all = ["run", "fix", "json"])]
    pub explain: Option<String>,
}

#[derive(Debug, Args)]
#[command(args_conflicts_with_subcommands = true)]
pub struct Hooks {
    /// Print the list as JSON
    #[arg(long)]
    pub json: bool,
    #[command(subcommand)]
    pub action: Option<HooksAction>,
}

#[derive(Debug, Subcommand)]
pub enum HooksAction {
    /// Take one hook out of its settings file, and keep it for later
    Disable(OneHook),
    /// Put a disabled hook back
    Enable(OneHook),
    /// Run one hook now, as the client would
    Test {
        #[command(flatten)]
        which: OneHook,
        /// A JSON file whose fields replace those of the made-up payload
        #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
        payload: Option<PathBuf>,
    },
}

#[derive(Debug, Args)]
pub struct OneHook {
    /// Its id, or text that only its command contains
    #[arg(value_parser = NonEmptyStringValueParser::new(), value_hint = ValueHint::Other)]
    pub hook: String,
}

#[derive(Debug, Args)]
pub struct Audit {
    /// Transcripts, or folders of them [default: those of this project]
    #[arg(value_name = "PATH", conflicts_with = "all")]
    pub paths: Vec<PathBuf>,
    /// Read the transcripts of every project
    #[arg(long)]
    pub all: bool,
    /// From this day, as YYYY-MM-DD, or from a time ago, such as 7d or 2w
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

#[derive(Debug, Args)]
pub struct Upgrade {
    /// Only say whether there is a newer release
    #[arg(long)]
    pub check: bool,
    /// Where the releases are: a URL or a folder
    #[arg(long, value_name = "PLACE", value_hint = ValueHint::DirPath)]
    pub from: Option<String>,
    /// This version, even an older one
    #[arg(long, value_name = "VERSION")]
    pub to: Option<String>,
    /// Download nothing; bring every install up to this binary
    #[arg(long, conflicts_with_all = ["check", "from", "to"])]
    pub refresh: bool,
}

#[derive(Debug, Args)]
pub struct Log {
    /// How many stops to show
    #[arg(long, short, default_value_t = 20)]
    pub number: usize,
    /// Show the stops of every project
    #[arg(long)]
    pub all: bool,
    /// Print the decisions as JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
pub enum Config {
    /// Print every value with its source
    Show {
        /// Only what this scope's file sets
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Print one value
    Get {
        /// Such as headless, summary.mode or command.tests.run
        key: String,
        /// Only from this scope's file
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Change one value, keeping the file's comments
    Set {
        /// Such as headless, summary.mode or command.tests.run
        key: String,
        /// Text, a number, true or false, or a TOML list
        value: String,
        /// The file to write [default: the narrowest installed scope's]
        #[arg(long)]
        scope: Option<Scope>,
    },
    /// Remove one value, or a whole command
    Unset {
        /// Such as summary.mode, command.tests.paths or command.tests
        key: String,
        /// The file to write [default: the narrowest that sets it]
        #[arg(long)]
        scope: Option<Scope>,
    },
}

#[derive(Debug, Args)]
pub struct Check {
    /// A final message or a commit message to check as well
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub message: Option<String>,
    /// Compare with where this branch left REV, not with HEAD
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
    /// The mildest finding that makes it exit with 1
    #[arg(long, value_name = "MODE", default_value = "warn")]
    pub fail_on: FailOn,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    pub format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    pub json: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum FailOn {
    Warn,
    Block,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Github,
}

#[derive(Debug, Args)]
pub struct Run {
    /// A task file to work through; repeat it for more
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub tasks: Vec<PathBuf>,
    /// The agent's command line
    #[arg(required = true, trailing_var_arg = true, value_hint = ValueHint::CommandWithArguments)]
    pub command: Vec<OsString>,
}

#[derive(Debug, Args)]
pub struct Pause {
    /// Such as 30m, 2h or 1d
    #[arg(default_value = "1h", value_parser = duration)]
    pub duration: SignedDuration,
    /// Only in this repository, not in every project
    #[arg(long)]
    pub here: bool,
}

/// A length of time, in which a day is 24 hours.
fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    let span = text.parse::<Span>().ok();
    let duration = span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
    duration.filter(SignedDuration::is_positive).ok_or("expected a length of time such as 30m, 2h or 1d")
}
