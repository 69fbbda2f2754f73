//! The command line: a file per command. Exit 0 is fine, 1 findings or a refusal, 2 a usage error.

mod args;
mod audit;
mod check;
mod config;
mod doctor;
#[cfg(test)]
mod generated;
mod hook;
mod hooks;
mod init;
mod log;
mod run;
mod status;
mod switches;
mod trust;
mod ui;
mod uninstall;
mod upgrade;
mod verify;

use std::process::ExitCode;

use annotate_snippets::Level;
use anyhow::{Context, Result, ensure};
use clap::{CommandFactory, Parser};

use self::args::{Cli, Command};
use self::ui::excerpt::Report;
use self::ui::prompt::NoTerminal;
use self::ui::{BOLD, RED};
use crate::guard::commands::DISABLE_VAR;
use crate::support::diagnostic::SourceError;
use crate::support::sys::{Env, fs, process};

const USAGE: u8 = 2;
const INTERRUPTED: u8 = 130;

/// How a command that ran to its end went.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Status {
    Fine,
    Findings,
    /// The exit code of the program that `run` ran.
    OfChild(u8),
}

impl Status {
    fn fine_if(is_fine: bool) -> Self {
        if is_fine { Self::Fine } else { Self::Findings }
    }
}

pub fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    // This comes before clap, whose usage errors exit with 2, which the client takes to mean "block".
    if let Some(rest) = hook::arguments(&args) {
        hook::run(rest);
        return ExitCode::SUCCESS;
    }
    let cli = match Cli::try_parse_from(args) {
        Ok(cli) => cli,
        // The error may quote an argument, so it is masked like all other output.
        Err(error) if error.use_stderr() => {
            ui::complain(error.render().ansi().to_string().trim_end());
            return ExitCode::from(USAGE);
        }
        Err(help) => help.exit(),
    };
    ui::set_color(cli.color);
    // Packagers run this without a home folder.
    if let Command::Completions { shell } = cli.command {
        ui::emit_own(completions(shell).trim_end());
        return finish(None, Ok(Status::Fine));
    }
    match environment(&cli) {
        Ok(env) => finish(Some(&env), run(&env, cli.command)),
        Err(error) => fail(None, &error),
    }
}

fn finish(env: Option<&Env>, result: Result<Status>) -> ExitCode {
    match (result, ui::write_error()) {
        (Err(error), _) => fail(env, &error),
        (Ok(_), Some(error)) => fail(env, &anyhow::anyhow!("the output could not be written: {error}")),
        (Ok(Status::OfChild(code)), None) => ExitCode::from(code),
        (Ok(Status::Fine), None) => ExitCode::SUCCESS,
        (Ok(Status::Findings), None) => ExitCode::FAILURE,
    }
}

fn environment(cli: &Cli) -> Result<Env> {
    let mut cwd = std::env::current_dir().context("the current folder is gone")?;
    if let Some(dir) = &cli.directory {
        cwd.push(dir);
    }
    ensure!(cwd.is_dir(), "{} is not a folder", cwd.display());
    Env::at(&cwd)
}

fn run(env: &Env, command: Command) -> Result<Status> {
    let project = &crate::config::project_around(env);
    match command {
        Command::Init(args) => init::run(env, project, &args),
        Command::Uninstall(args) => uninstall::run(env, project, &args),
        Command::Verify { json } => verify::run(env, project, json),
        Command::Doctor(args) => doctor::run(env, project, &args),
        Command::Hooks(args) => hooks::run(env, project, &args),
        Command::Upgrade(args) => upgrade::run(env, &args),
        Command::Status => status::run(env, project),
        Command::Log(args) => log::run(env, project, &args),
        Command::Audit(args) => audit::run(env, project, &args),
        Command::Config(command) => config::run(env, project, &command),
        Command::Check(args) => check::run(env, project, &args),
        Command::Run(args) => run::run(env, project, &args),
        Command::Allow { reason } => switches::allow(env, project, &reason.join(" ")),
        Command::Pause(args) => switches::pause(env, project, &args),
        Command::Resume => switches::resume(env, project),
        Command::Trust => trust::run(env, project),
        Command::Attended => switches::attended(env),
        Command::Completions { .. } | Command::Hook { .. } => {
            unreachable!("these are answered before the environment is read")
        }
    }
}

fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "stopguard", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

fn fail(env: Option<&Env>, error: &anyhow::Error) -> ExitCode {
    if process::is_interruption(error) {
        ui::complain("\nInterrupted.");
        return ExitCode::from(INTERRUPTED);
    }
    report(env, error);
    ExitCode::from(if error.is::<NoTerminal>() { USAGE } else { 1 })
}

fn report(env: Option<&Env>, error: &anyhow::Error) {
    match env.zip(error.downcast_ref::<SourceError>()) {
        Some((env, SourceError { location, message })) => {
            let report =
                Report { level: Level::ERROR, id: None, message, location: Some(location), footers: &[] };
            ui::complain(report.render(env));
        }
        None => ui::complain(format!("{}{} {error:#}", ui::paint(RED.bold(), "error"), ui::paint(BOLD, ":"))),
    }
    if fs::is_full(error) {
        ui::complain(format!(
            "The disk is full. To switch the guard off without writing anything, start the client with {DISABLE_VAR}=1 set."
        ));
    }
}
