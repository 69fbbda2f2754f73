//! The arguments of `hooks`.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;
use clap::{Args, Subcommand, ValueHint};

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
