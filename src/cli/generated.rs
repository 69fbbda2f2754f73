//! Keeps the completions and the man page in step with the arguments.

use clap::{CommandFactory, ValueEnum};
use clap_complete::{Generator, Shell};
use clap_mangen::Man;

use super::args::Cli;
use crate::assert_fresh;

#[test]
fn the_completions_are_fresh() {
    for shell in Shell::value_variants() {
        assert_fresh(&format!("completions/{}", shell.file_name("stopguard")), &super::completions(*shell));
    }
}

/// One page, with a section for each command.
#[test]
fn the_man_page_is_fresh() {
    fn add_commands(parent: &clap::Command, prefix: &str, page: &mut Vec<u8>) {
        for command in parent.get_subcommands() {
            let name = format!("{prefix} {}", command.get_name());
            let mut options = Vec::new();
            Man::new(command.clone().disable_help_flag(true)).render_options_section(&mut options).unwrap();
            let options = String::from_utf8(options).unwrap();
            let options = options.split_once(".SH OPTIONS\n").map_or("", |(_, rest)| rest);
            page.extend(format!(".SS \"{name}\"\n{}.\n{options}", command.get_about().unwrap()).bytes());
            add_commands(command, &name, page);
        }
    }
    let (man, mut page) = (Man::new(Cli::command()).source("stopguard"), Vec::new());
    for section in [
        Man::render_title,
        Man::render_name_section,
        Man::render_synopsis_section,
        Man::render_options_section,
    ] {
        section(&man, &mut page).unwrap();
    }
    page.extend(b".SH COMMANDS\n");
    add_commands(&Cli::command(), "stopguard", &mut page);
    page.extend(b".SH \"EXIT STATUS\"\n0 fine, 1 findings or a refusal, 2 a usage error. The hook always exits with 0.\n");
    assert_fresh("docs/stopguard.1", &String::from_utf8(page).unwrap());
}
