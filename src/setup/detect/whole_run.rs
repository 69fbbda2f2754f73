//! Makes a line run every test once and then end.
//!
//! A run that stops at its first failure hides a new failure behind an old one.

use super::candidates::{Authority, Candidate};
use super::ecosystems::python;
use super::follow::Trace;
use super::tree::Folder;
use super::{hazard, script};
use crate::parse::command::Invocation;
use crate::support::text::is_listed;

const PYTEST_STOPS_EARLY: &str = "-x --exitfirst --maxfail";
/// Runners, with the options that make them stop early.
const STOP_EARLY: &[(&str, &str)] = &[
    ("pytest", PYTEST_STOPS_EARLY),
    ("go", "-failfast"),
    ("ava bun cargo jest mocha rails rspec vitest", "--bail --fail-fast"),
];

pub fn line(candidate: &Candidate, trace: &Trace) -> String {
    let mut line = candidate.line.clone();
    if let [step] = script::steps(&candidate.folder, &candidate.line).as_slice() {
        let invocation = &step.invocation;
        let stopping = STOP_EARLY.iter().find(|(programs, _)| is_listed(programs, &invocation.program));
        let words = invocation.words();
        for (index, word) in words.iter().enumerate().skip(1).rev() {
            let text = word.text();
            let option = text.split('=').next().unwrap_or_default();
            let stops_early = stopping.is_some_and(|(_, options)| is_listed(options, option));
            // CI may install the plugin for itself.
            let lacks_its_plugin = (option == "--cov" || text.starts_with("--cov-") && text.contains('='))
                && python::lacks(&candidate.folder, "pytest-cov");
            if stops_early || (invocation.program == "pytest" && lacks_its_plugin) {
                let count = words.get(index + 1).filter(|next| next.text().parse::<u32>().is_ok());
                line.replace_range(words[index - 1].span.end..count.unwrap_or(word).span.end, "");
            } else if invocation.program == "pytest" && is_run_together(&text) {
                line.replace_range(word.span.clone(), &text.replace('x', ""));
            }
        }
        if invocation.program == "pytest" && is_set_to_stop_early(&candidate.folder) {
            line.push_str(" --maxfail=0");
        }
        if invocation.program == "cargo"
            && candidate.authority == Authority::Guide
            && leaves_members_out(&candidate.folder, invocation)
        {
            line.insert_str(line.find(" -- ").unwrap_or(line.len()), " --workspace");
        }
        let is_cargo_test = invocation.program == "cargo"
            && invocation.subcommand().is_some_and(|name| is_listed("test nextest", name));
        if is_cargo_test && !line.contains("--no-fail-fast") && !line.contains("--no-run") {
            line.insert_str(line.find(" -- ").unwrap_or(line.len()), " --no-fail-fast");
        }
    }
    if trace.leaves.iter().any(|leaf| hazard::watches_outside_ci(&leaf.words)) && !line.starts_with("CI=") {
        line.insert_str(0, "CI=true ");
    }
    line
}

/// Whether it is several of pytest's switches in one word, such as `-xvs`.
fn is_run_together(word: &str) -> bool {
    word.strip_prefix('-').is_some_and(|letters| letters.chars().all(|letter| "lqsvx".contains(letter)))
}

/// Whether pytest's own settings make it stop early. An option on the line overrides them.
fn is_set_to_stop_early(folder: &Folder) -> bool {
    let addopts = python::pytest_setting(folder, "addopts");
    let mut options = addopts.iter().filter_map(|word| word.split('=').next());
    options.any(|word| is_listed(PYTEST_STOPS_EARLY, word) || (is_run_together(word) && word.contains('x')))
}

/// Where the top of a workspace is a package too, Cargo checks only that one unless it is told otherwise.
fn leaves_members_out(folder: &Folder, cargo: &Invocation) -> bool {
    let manifest = folder.toml("Cargo.toml");
    let workspace = &manifest["workspace"];
    let says_which = |argument: &String| {
        is_listed(
            "--workspace --all --package -p --manifest-path",
            argument.split('=').next().unwrap_or_default(),
        )
    };
    manifest["package"].is_object()
        && workspace["members"].is_array()
        && workspace["default-members"].is_null()
        && cargo.subcommand().is_some_and(|name| is_listed("test nextest clippy", name))
        && !cargo.args.iter().any(says_which)
}
