//! Turns a CI step into lines that mean the same on a developer's machine.

use super::{Line, Place};
use crate::parse::command::{Invocation, Purpose};
use crate::parse::scripts::ci;
use crate::parse::shell::{self, Join, Part, Word};
use crate::setup::detect::ecosystems::python;
use crate::setup::detect::script::{self, Step};
use crate::setup::detect::tree::Folder;
use crate::support::text::is_listed;

/// The job's variables that a check may depend on. Others may name CI's own services, or be secret.
const CARRIED: &[&str] =
    &["PYTHONPATH", "DJANGO_SETTINGS_MODULE", "NODE_ENV", "NODE_OPTIONS", "TZ", "TESTING"];
/// A variable whose name ends in one of these says which settings the project loads, as `APP_ENV=test` does.
const MODES: &[&str] = &["ENV", "ENVIRONMENT"];
/// A variable with one of these in its name is about CI's tools or looks.
const COSMETIC: &[&str] = &["CI", "COLOR", "VERSION", "CARGO", "RUST", "GITHUB", "GH", "PIP", "UV", "CACHE"];
/// A check runs without these flags, so they go when only CI knows their value.
const OPTIONAL: &str = "--python --features --target --profile --shard --partition --splits --group \
    --maxWorkers --jobs -j -n -tags";
/// So do flags with one of these in their name.
const REPORTING: &[&str] = &["cov", "junit", "report", "output"];
/// How the common flags that take no value start.
const SWITCHES: &str = "--all --no- --workspace --locked --frozen --verbose --release --coverage -v \
    -race -cover";
/// The programs of a build, of an environment and of a dependency are not the project's files.
const INSTALLED: &[&str] = &["venv/", "node_modules/", "vendor/bin/"];

pub fn lines<'a>(top: &Folder<'a>, step: &ci::Step) -> Vec<Line<'a>> {
    let Some(start) = top.enter(&step.folder.replace("${GITHUB_WORKSPACE}", ".")) else { return Vec::new() };
    let text = &step.script;
    let (carried, others): (Vec<_>, Vec<_>) =
        step.variables.iter().partition(|(name, value)| is_carried(name, value));
    let carried: Vec<_> =
        carried.iter().map(|(name, value)| format!("{name}={}", shell::join(&[value]))).collect();
    let may_matter = |name: &String| !name.split('_').any(|part| COSMETIC.contains(&part));
    let unset: Vec<_> = others.into_iter().map(|(name, _)| name.clone()).filter(may_matter).collect();
    let portable = |step: &Step<'a>| {
        let folder = step.start.clone().filter(|_| counts(step))?;
        let program = step.invocation.written.words.first()?.literal()?;
        if program.contains('/')
            && !folder.has(program)
            && !INSTALLED.iter().any(|place| program.contains(place))
        {
            return None;
        }
        let own = step
            .invocation
            .written
            .assignments
            .iter()
            .filter(|word| is_known(word))
            .map(|word| &text[word.span.clone()]);
        let assignments: Vec<_> = carried.iter().map(String::as_str).chain(own).collect();
        if assignments
            .iter()
            .any(|assignment| assignment.starts_with("GOOS=") || assignment.starts_with("GOARCH="))
        {
            return None;
        }
        let mut command = known_words(&step.invocation.written.words, text)?.join(" ");
        if command.contains("ruff check") && !command.contains("fix") && python::ruff_fixes(&folder) {
            command += " --no-fix";
        }
        let command = python::in_environment(&folder, &command);
        Some(Line {
            folder,
            text: [assignments, vec![&command]].concat().join(" "),
            unset: unset.clone(),
            is_named_like_a_check: false,
            place: Place::Anywhere,
        })
    };
    // A check that can't be carried here is still named.
    let as_written = |step: &Step<'a>| {
        let words = step.invocation.past_system_wrappers();
        let is_a_check = step.invocation.purposes().iter().any(|purpose| *purpose != Purpose::Build)
            && step.invocation.excuse.is_none();
        let text =
            words.iter().map(|word| text.get(word.span.clone())).collect::<Option<Vec<_>>>()?.join(" ");
        let folder = step.start.clone().filter(|_| is_a_check && !step.invocation.is_nested)?;
        Some(Line { folder, text, unset: Vec::new(), is_named_like_a_check: false, place: Place::OnlyInCi })
    };
    script::steps(&start, text)
        .iter()
        .filter_map(|step| portable(step).or_else(|| as_written(step)))
        .collect()
}

pub fn is_carried(name: &str, value: &str) -> bool {
    let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_mode = is_name && name.rsplit('_').next().is_some_and(|end| MODES.contains(&end));
    // Other modes, such as `staging`, may load the settings of a real service.
    let is_local = ["test", "dev", "ci", "local"].iter().any(|start| value.to_lowercase().starts_with(start));
    !value.contains('$') && (CARRIED.contains(&name) || (is_mode && is_local))
}

/// Whether it always runs, and its failure fails the step. What a condition comes to, only CI knows.
fn counts(step: &Step) -> bool {
    let Invocation { written, excuse, is_nested, .. } = &step.invocation;
    !is_nested
        && excuse.is_none()
        && !written.is_conditional
        && !matches!(written.join, Join::Pipe | Join::Or)
}

/// The words as written, less what only CI knows. `None` if the command can't do without that.
fn known_words<'t>(words: &[Word], text: &'t str) -> Option<Vec<&'t str>> {
    let mut kept: Vec<&str> = Vec::new();
    for word in words {
        let written = &text[word.span.clone()];
        let flag = kept
            .last()
            .copied()
            .filter(|word| word.starts_with('-') && !word.contains('=') && !is_switch(word));
        if kept == ["cargo"] && (written == "+stable" || written.starts_with("+$")) {
            continue;
        }
        if kept == ["pnpm", "--filter"] && written.contains('[') {
            // The packages that differ from a branch, which need not be here.
            kept[1] = "--recursive";
        } else if is_known(word) && !written.contains("/tmp/") {
            kept.push(written);
        } else if flag.is_some_and(is_optional) {
            kept.pop();
        } else {
            let is_optional_with_value = written.split_once('=').is_some_and(|(flag, _)| is_optional(flag));
            // A matrix often adds flags. After a flag, though, the word may be its value.
            let is_more_flags = written == "${UNKNOWN}" && flag.is_none();
            if !is_optional_with_value && !is_more_flags {
                return None;
            }
        }
    }
    Some(kept)
}

fn is_optional(flag: &str) -> bool {
    is_listed(OPTIONAL, flag) || REPORTING.iter().any(|part| flag.contains(part))
}

pub fn is_switch(flag: &str) -> bool {
    flag == "--"
        || (SWITCHES.split_whitespace().any(|start| flag.starts_with(start))
            && !flag.starts_with("-coverprofile"))
}

fn is_known(word: &Word) -> bool {
    word.parts.iter().all(|part| matches!(part, Part::Text(_) | Part::Glob))
}
