//! The files of GitHub Actions (which Gitea and Forgejo share), GitLab CI and `CircleCI`.

use serde_json::Value;

use crate::parse::data::{entries, items, strings};
use crate::support::text::{extension, file_name, is_listed};

const WORKFLOW_FOLDERS: &str = ".github/workflows .gitea/workflows .forgejo/workflows";
const EVERYDAY_EVENTS: &[&str] = &["push", "pull_request", "merge_group", "workflow_call"];
/// An action's input, and its default.
type Input = (&'static str, &'static str);
/// Actions that run a check, each with its line and the inputs that follow it.
const ACTIONS: &[(&str, &str, &[Input])] = &[
    ("golangci/golangci-lint-action", "golangci-lint run", &[]),
    ("astral-sh/ruff-action", "ruff", &[("args", "check"), ("src", "")]),
    ("chartboost/ruff-action", "ruff", &[("args", "check"), ("src", "")]),
    ("psf/black", "black", &[("options", "--check"), ("src", ".")]),
    ("dominikh/staticcheck-action", "staticcheck ./...", &[]),
    ("jakebailey/pyright-action", "pyright", &[]),
    ("actions-rs/cargo", "cargo", &[("command", ""), ("args", "")]),
    ("actions-rs/clippy-check", "cargo clippy", &[("args", "")]),
];

/// A job as its file has it.
#[derive(Default)]
pub struct Job {
    pub name: String,
    /// It runs for pushes or pull requests, and not only for releases or on a schedule.
    pub is_everyday: bool,
    /// It runs on Windows or macOS only.
    pub is_elsewhere: bool,
    /// The containers that CI starts beside it, such as a database.
    pub services: Vec<String>,
    pub steps: Vec<Step>,
}

#[derive(Default)]
pub struct Step {
    pub name: String,
    pub folder: String,
    pub script: String,
    pub variables: Vec<(String, String)>,
    pub condition: String,
    /// The setting that keeps its failure from failing the run.
    pub excuse: Option<&'static str>,
    /// It runs only on some occasions, or not in a POSIX shell.
    pub is_unusual: bool,
}

pub fn is_ci_file(path: &str) -> bool {
    let is_workflow = path.rsplit_once('/').is_some_and(|(folder, _)| is_listed(WORKFLOW_FOLDERS, folder));
    matches!(path, ".gitlab-ci.yml" | ".circleci/config.yml")
        || (is_workflow && is_listed("yml yaml", extension(path)))
}

pub fn jobs(path: &str, file: &Value) -> Vec<Job> {
    match path {
        ".gitlab-ci.yml" => gitlab(file),
        ".circleci/config.yml" => circle(file),
        _ => github(file),
    }
}

fn github(workflow: &Value) -> Vec<Job> {
    let on = &workflow["on"];
    let only_tags = !on["push"]["tags"].is_null() && on["push"]["branches"].is_null();
    let mut events = strings(on).chain(entries(on).map(|(name, _)| name.as_str()));
    let is_everyday = events.any(|event| EVERYDAY_EVENTS.contains(&event) && !(event == "push" && only_tags));
    let read = |(name, job): (&String, &Value)| Job {
        name: name.clone(),
        is_everyday,
        is_elsewhere: strings(&job["runs-on"])
            .any(|system| system.starts_with("windows") || system.starts_with("macos")),
        services: entries(&job["services"])
            .map(|(name, service)| image(service).unwrap_or(name).to_owned())
            .collect(),
        steps: items(&job["steps"]).flat_map(|step| github_step(workflow, job, step)).collect(),
    };
    entries(&workflow["jobs"]).map(read).collect()
}

/// Of a job or a step.
fn github_excuse(table: &Value) -> Option<&'static str> {
    if table["continue-on-error"] == true {
        Some("continue-on-error: true")
    } else if table["if"] == false {
        Some("if: false")
    } else {
        None
    }
}

/// One step, once for each folder that the job's matrix gives it.
fn github_step(workflow: &Value, job: &Value, step: &Value) -> Vec<Step> {
    let setting = |key: &str| {
        [step, &step["with"], &job["defaults"]["run"], &workflow["defaults"]["run"]]
            .iter()
            .find_map(|place| place[key].as_str())
    };
    let condition = step["if"].as_str().unwrap_or_default().to_lowercase();
    let is_rare =
        ["failure()", "== 'windows", "== 'macos", "nightly'"].iter().any(|words| condition.contains(words));
    let is_shell = setting("shell").is_none_or(|shell| shell.starts_with("bash") || shell.starts_with("sh"));
    let Some(script) = step["run"].as_str().map(str::to_owned).or_else(|| action(step)) else {
        return Vec::new();
    };
    // Such a step is skipped where the secrets are missing, so it is not the everyday suite.
    let needs_secrets = !condition.is_empty()
        && entries(&step["env"]).any(|(_, value)| value.to_string().contains("secrets."));
    let folder = setting("working-directory").unwrap_or(".");
    let variables = variables(&[&workflow["env"], &job["env"], &step["env"]]);
    let names_folder = |key: &&str| {
        let starts = ["cd ", "-C ", "--prefix ", "--filter ", "--dir "].iter();
        folder.contains("${{")
            || starts.flat_map(|start| script.split(start).skip(1)).any(|rest| {
                rest.split("}}")
                    .next()
                    .is_some_and(|before| before.trim_end().ends_with(*key) && !before.contains(['\n', '&']))
            })
    };
    let key = expressions(folder)
        .chain(expressions(&script))
        .filter(|expression| expression.starts_with("matrix."))
        .find(names_folder);
    let values = key
        .map_or_else(|| vec![""], |key| matrix_values(&job["strategy"]["matrix"], &key["matrix.".len()..]));
    let step = |value: &str| {
        let fill = |text: &str| fill(text, key, value);
        Step {
            name: step["name"].as_str().unwrap_or_default().to_owned(),
            folder: fill(folder),
            script: fill(&script),
            variables: variables.clone(),
            condition: condition.clone(),
            excuse: github_excuse(step).or(github_excuse(job)),
            is_unusual: is_rare || needs_secrets || !is_shell,
        }
    };
    values.into_iter().map(step).collect()
}

fn action(step: &Value) -> Option<String> {
    let name = step["uses"].as_str()?.split('@').next()?;
    let (_, line, inputs) = ACTIONS.iter().find(|(action, ..)| *action == name)?;
    let values = inputs.iter().map(|(input, default)| step["with"][input].as_str().unwrap_or(default));
    Some([*line].into_iter().chain(values).collect::<Vec<_>>().join(" "))
}

fn expressions(text: &str) -> impl Iterator<Item = &str> {
    text.split("${{").skip(1).filter_map(|rest| Some(rest.split_once("}}")?.0.trim()))
}

/// Gives one expression its value, and makes a variable of each other one.
fn fill(text: &str, key: Option<&str>, value: &str) -> String {
    let mut pieces = text.split("${{");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for (expression, rest) in pieces.map(|piece| piece.split_once("}}").unwrap_or((piece, ""))) {
        filled += match expression.trim() {
            "github.workspace" => "${GITHUB_WORKSPACE}",
            expression if Some(expression) == key => value,
            _ => "${UNKNOWN}",
        };
        filled += rest;
    }
    filled
}

fn matrix_values<'a>(matrix: &'a Value, key: &str) -> Vec<&'a str> {
    let (name, field) = key.split_once('.').map_or((key, None), |(name, field)| (name, Some(field)));
    let values = items(&matrix[name]).chain(items(&matrix["include"]).map(|row| &row[name]));
    values.filter_map(|value| field.map_or(value, |field| &value[field]).as_str()).collect()
}

fn gitlab(file: &Value) -> Vec<Job> {
    let read = |(name, job): (&String, &Value)| {
        let places: Vec<_> = [job]
            .into_iter()
            .chain(strings(&job["extends"]).map(|name| &file[name]))
            .chain([&file["default"]])
            .collect();
        let setting = |key: &str| {
            places.iter().map(|place| &place[key]).find(|value| !value.is_null()).unwrap_or(&Value::Null)
        };
        if name.starts_with('.') || setting("script").is_null() {
            return None;
        }
        let excuse = if setting("when") == "manual" {
            Some("when: manual")
        } else {
            (setting("allow_failure") == true).then_some("allow_failure: true")
        };
        let lines: Vec<_> = ["before_script", "script"]
            .into_iter()
            .flat_map(|key| items(setting(key)))
            .flat_map(strings)
            .collect();
        let variables = variables(&[&file["variables"], setting("variables")]);
        let step = Step { script: lines.join("\n"), variables, excuse, ..Step::default() };
        let services = items(setting("services")).chain(items(&file["services"]));
        let services = services.filter_map(image).map(str::to_owned).collect();
        Some(Job { name: name.clone(), is_everyday: true, services, steps: vec![step], ..Job::default() })
    };
    entries(file).filter_map(read).collect()
}

fn circle(file: &Value) -> Vec<Job> {
    let step = |step: &Value| {
        let run = &step["run"];
        Some(Step {
            name: run["name"].as_str().unwrap_or_default().to_owned(),
            folder: run["working_directory"].as_str().unwrap_or_default().to_owned(),
            script: run
                .as_str()
                .or(run["command"].as_str())
                .filter(|script| !script.contains("<<"))?
                .to_owned(),
            variables: variables(&[&run["environment"]]),
            ..Step::default()
        })
    };
    let read = |(name, job): (&String, &Value)| Job {
        name: name.clone(),
        is_everyday: true,
        // The first container runs the steps.
        services: items(&job["docker"]).skip(1).filter_map(image).map(str::to_owned).collect(),
        steps: items(&job["steps"]).filter_map(step).collect(),
        ..Job::default()
    };
    entries(&file["jobs"]).map(read).collect()
}

/// `postgres` for a service whose image is `library/postgres:16`.
fn image(service: &Value) -> Option<&str> {
    let image = [service, &service["image"], &service["name"]].into_iter().find_map(Value::as_str)?;
    file_name(image).split([':', '@']).next().filter(|name| !name.contains(['$', '}']))
}

/// A later table wins.
fn variables(tables: &[&Value]) -> Vec<(String, String)> {
    let all = tables.iter().flat_map(|table| entries(table));
    let map: std::collections::BTreeMap<_, _> =
        all.filter_map(|(name, value)| Some((name.clone(), value.as_str()?.to_owned()))).collect();
    map.into_iter().collect()
}
