//! A configured command as a PowerShell script, for Windows without Git Bash.
//!
//! A team shares one config, so what `init` writes for a POSIX shell must work here too: `NAME=value` before
//! a program, and `&&`, which Windows PowerShell lacks. The rest of a line stays as it is.

use crate::parse::shell::{self, Simple};

/// A missing program exits with 127, as in a POSIX shell.
const ON_MISSING: &str = "trap [System.Management.Automation.CommandNotFoundException] \
    { [Console]::Error.WriteLine($_.Exception.Message); exit 127 }\n";
/// Left alone, PowerShell turns every failure into exit code 1.
const ON_FAILURE: &str = "\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; exit 1 }\n";

pub fn script(line: &str) -> String {
    let steps: Vec<_> = chain(line).into_iter().map(with_variables).collect();
    format!("{ON_MISSING}{}{ON_FAILURE}", steps.join(ON_FAILURE))
}

/// PowerShell takes curly quotes for straight ones.
pub fn quote(text: &str) -> String {
    let doubled = text.chars().flat_map(|c| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c))));
    format!("'{}'", doubled.collect::<String>())
}

/// The commands of `a && b && c`. Any other line is one piece.
fn chain(line: &str) -> Vec<&str> {
    let start_of = |simple: &Simple| simple.all_words().map(|word| word.span.start).min();
    let (mut pieces, mut from) = (Vec::new(), 0);
    for start in shell::split(line).iter().skip(1).filter_map(start_of) {
        let Some(piece) = line.get(from..start).and_then(|before| before.trim_end().strip_suffix("&&"))
        else {
            return vec![line];
        };
        pieces.push(piece.trim_end());
        from = start;
    }
    pieces.push(&line[from..]);
    pieces
}

/// Turns leading assignments into statements. They last to the script's end.
fn with_variables(command: &str) -> String {
    let Some(first) = shell::split(command).into_iter().next() else { return command.to_owned() };
    let statement = |word: &shell::Word| {
        let (name, value) = word.literal()?.split_once('=')?;
        Some(format!("$env:{name} = {}; ", quote(value)))
    };
    let statements: Option<String> = first.assignments.iter().map(statement).collect();
    match (statements, first.words.first()) {
        (Some(statements), Some(program)) if !statements.is_empty() => {
            format!("{statements}& {}", &command[program.span.start..])
        }
        _ => command.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_assignments_and_chains_are_translated() {
        assert_eq!(
            with_variables("CI=true A=\"it's\" npm test"),
            "$env:CI = 'true'; $env:A = 'it''s'; & npm test"
        );
        assert_eq!(chain("cd web && CI=1 npm test -- 'a && b'"), ["cd web", "CI=1 npm test -- 'a && b'"]);
        for line in ["a && b || c", r".\test.ps1 -Name a=b", "$env:CI = 1; npm test", ""] {
            assert_eq!(script(line), format!("{ON_MISSING}{line}{ON_FAILURE}"));
        }
    }

    #[test]
    #[ignore = "needs PowerShell (pwsh) on PATH"]
    fn powershell_exits_as_a_posix_shell_does() {
        let home = tempfile::tempdir().unwrap();
        for (line, code) in [
            ("sh -c 'exit 0'", 0),
            ("sh -c 'exit 5' # why", 5),
            ("no-such-program", 127),
            ("CODE=7 sh -c 'exit $CODE'", 7),
            ("sh -c 'exit 3' && sh -c 'exit 0'", 3),
            ("sh -c 'exit 0' && sh -c 'exit 4'", 4),
        ] {
            let mut command = std::process::Command::new("pwsh");
            command.env("HOME", home.path()).env("POWERSHELL_TELEMETRY_OPTOUT", "1");
            let output = command.args(["-NoProfile", "-Command", &script(line)]).output().unwrap();
            assert_eq!(output.status.code(), Some(code), "{line}: {output:?}");
        }
    }
}
