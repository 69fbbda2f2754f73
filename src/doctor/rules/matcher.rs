//! Whether a hook's `matcher` and `if` let anything through.

use regress::Regex;

use super::Level;
use crate::agent::claude::client::Version;
use crate::doctor::Setup;
use crate::doctor::code::Code;
use crate::doctor::events::{EventSpec, Matches};
use crate::doctor::report::{Finding, Hook, Repair, below};
use crate::doctor::source::Source;
use crate::support::json::Edit;
use crate::support::text::is_listed;

rules! {
    ["The matcher lets nothing through"]
    MATCHES_NOTHING "matcher-matches-nothing" Error
        "No tool or occasion gets past the `matcher` or the `if`. A matcher is names between `|`, or a regular expression, and letter case counts. This is a warning where a part of it works, or stopguard may not know the tool."
        "the hook doesn't run for what was meant"
        "put the tool's name in `matcher`, as in \"Edit|Write\", and one permission rule in `if`, as in \"Bash(git *)\"";
    WATCHES_NOTHING "matcher-watches-nothing" Warning
        "A FileChanged matcher is empty, or has a pattern or a folder. The client takes it as the names of files in the session's folder, between `|`."
        "no such file is watched, so the hook doesn't run for it"
        "list the files by name, or return their paths as `watchPaths` from a SessionStart hook";
    MATCHER_IGNORED "matcher-ignored" Note
        "The group has a `matcher`, but its event has nothing to match."
        "the hook runs every time"
        "test the condition in the script";
    IF_ON_STOP "if-on-stop" Error
        "The hook has an `if` filter, which only tool events can match."
        "the hook never runs"
        "remove `if`, and test the condition in the script";
}

/// The client's own tools, the commonest first. It has more than it shows in any one session.
const TOOLS: &str = "Bash Edit Write Read Glob Grep NotebookEdit WebFetch WebSearch Agent Task Skill TodoWrite \
    TaskCreate TaskUpdate TaskGet TaskList TaskOutput TaskStop BashOutput KillShell AskUserQuestion EnterPlanMode \
    ExitPlanMode EnterWorktree ExitWorktree CronCreate CronDelete CronList ScheduleWakeup Monitor PowerShell LSP \
    ToolSearch SendMessage ListAgents TeamCreate TeamDelete Workflow ReportFindings StructuredOutput \
    PushNotification RemoteTrigger ListMcpResourcesTool ReadMcpResourceTool";
const MCP_PREFIX: &str = "mcp__";

/// A matcher as the client reads it.
enum Pattern<'a> {
    Everything,
    /// Each is compared whole.
    Names(Vec<&'a str>),
    /// It may match anywhere in the name.
    Expression(Regex),
    Invalid,
}

impl<'a> Pattern<'a> {
    fn of(matcher: &'a str, version: Version) -> Self {
        let marks = if version > Version::OLDEST_SUPPORTED { "_|, -" } else { "_|" };
        if matches!(matcher, "" | "*") {
            Self::Everything
        } else if matcher.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c)) {
            Self::Names(split(matcher))
        } else {
            Regex::new(matcher).map_or(Self::Invalid, Self::Expression)
        }
    }

    fn accepts(&self, name: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Names(names) => names.contains(&name),
            Self::Expression(expression) => expression.find(name).is_some(),
            Self::Invalid => false,
        }
    }
}

fn split(list: &str) -> Vec<&str> {
    list.split(['|', ',']).map(str::trim).filter(|name| !name.is_empty()).collect()
}

fn values(event: &EventSpec) -> Vec<&'static str> {
    match event.matches {
        Matches::ToolName => TOOLS.split(' ').collect(),
        Matches::OneOf(_, values) => values.to_vec(),
        Matches::Nothing | Matches::AnyName | Matches::FileName => Vec::new(),
    }
}

/// A value of the event that the hook's matcher accepts.
pub fn example(hook: &Hook, version: Version) -> Option<String> {
    let pattern = Pattern::of(&hook.matcher, version);
    let filtered = hook.text("if").and_then(tool_of_rule);
    let written = if let Pattern::Names(names) = &pattern { names.first().copied() } else { None };
    let known = filtered.into_iter().chain(values(hook.event)).find(|value| pattern.accepts(value));
    known.or(written).map(str::to_owned)
}

pub fn accepts(hook: &Hook, subject: &str, version: Version) -> bool {
    hook.event.matches == Matches::Nothing || Pattern::of(&hook.matcher, version).accepts(subject)
}

/// An error means that the hook never runs.
pub fn examine(source: &Source, hook: &Hook, version: Version) -> Vec<Finding> {
    let mut findings = Vec::new();
    let group = &hook.pointer[..hook.pointer.len().min(3)];
    if let Some(Objection { level, why, meant }) = objection(hook.event, &hook.matcher, version) {
        let pointer = below(group, "matcher");
        let rule = if hook.event.matches == Matches::Nothing { MATCHER_IGNORED } else { MATCHES_NOTHING };
        let meant = meant.filter(|meant| objection(hook.event, meant, version).is_none());
        let edits = meant.map(|meant| vec![Edit::Replace(pointer.clone(), meant.into())]);
        let edits = edits.or_else(|| rule_moved_to_if(source, hook, group));
        findings
            .push(source.fault_at(rule, &pointer, why).at_most(level).repaired_by(edits.map(Repair::Edits)));
    }
    let filter = hook.text("if").unwrap_or_default();
    if filter.is_empty() || version < Version::OLDEST_SUPPORTED {
        return findings;
    }
    let pointer = below(&hook.pointer, "if");
    if hook.event.matches != Matches::ToolName {
        let message = format!("a {} hook has an `if` filter", hook.event.name);
        findings.push(source.fault_at(IF_ON_STOP, &pointer, message));
    } else if let Some(why) = dead_filter(filter, &Pattern::of(&hook.matcher, version)) {
        findings.push(source.fault_at(MATCHES_NOTHING, &pointer, why));
    }
    findings
}

/// `codes` is all that any hook runs.
pub fn unwatched_files(setup: &Setup, codes: &[Code]) -> Vec<Finding> {
    if codes.iter().any(|code| code.text.contains("watchPaths")) {
        return Vec::new();
    }
    let hooks = || codes.iter().map(|code| code.hook).filter(|hook| hook.event.matches == Matches::FileName);
    let is_name = |part: &&str| !part.is_empty() && !part.contains(['*', '?', '[', '(', '^', '$', '\\', '/']);
    let watched: Vec<_> = hooks().flat_map(|hook| hook.matcher.split('|')).filter(is_name).collect();
    let mut findings = Vec::new();
    for hook in hooks() {
        // A pattern still chooses among the files that other hooks watch.
        let is_dead =
            |part: &&str| !watched.iter().any(|name| Pattern::of(part, setup.version).accepts(name));
        let Some(part) = hook.matcher.split('|').filter(|part| !is_name(part)).find(is_dead) else {
            continue;
        };
        findings.push(hook.fault(WATCHES_NOTHING, format!("the matcher `{part}` is not the name of a file")));
    }
    findings
}

struct Objection {
    level: Level,
    why: String,
    /// The matcher that was surely meant.
    meant: Option<String>,
}

fn objection(event: &EventSpec, matcher: &str, version: Version) -> Option<Objection> {
    let milder = |level, why| Some(Objection { level, why, meant: None });
    let error = |why, meant| Some(Objection { level: Level::Error, why, meant });
    let (pattern, values) = (Pattern::of(matcher, version), values(event));
    let is_live = values.iter().any(|value| pattern.accepts(value));
    let is_a_rule = matcher.contains('(') && tool_of_rule(matcher).is_some_and(is_tool);
    match (&pattern, event.matches) {
        (Pattern::Everything, _) | (_, Matches::FileName) => None,
        (_, Matches::Nothing) if pattern.accepts("") => None,
        (_, Matches::Nothing) => milder(Level::Note, format!("{} takes no matcher", event.name)),
        (_, Matches::ToolName) if is_a_rule && !is_live => {
            error(format!("`{matcher}` is a permission rule, and a matcher sees only the tool's name"), None)
        }
        (Pattern::Invalid, _) => error(format!("`{matcher}` is not a valid regular expression"), None),
        (_, Matches::AnyName) => None,
        (Pattern::Names(names), _) => objection_to_names(event, names, version),
        _ if is_live => None,
        // The `--fix` of 0.2.0 wrote these.
        (_, Matches::ToolName) if matcher.starts_with(MCP_PREFIX) && matcher.ends_with("____.*") => {
            let meant = all_tools_of(matcher.trim_end_matches(".*"));
            error(format!("`{matcher}` has too many underscores to match a tool"), Some(meant))
        }
        _ if split(matcher).iter().all(|name| values.contains(name)) => {
            let meant = split(matcher).join("|");
            error(format!("Claude Code {version} takes only `|` between names, without spaces"), Some(meant))
        }
        (_, Matches::OneOf(..)) => error(none_of(event, matcher), None),
        // No tool's name has these, so the expression is about something else, such as a path.
        _ if matcher.contains([' ', '"', '\'', '/']) || matcher.contains("\\.") => {
            error(format!("`{matcher}` matches no tool, and a matcher sees only the tool's name"), None)
        }
        // It may be for the tools of an MCP server.
        _ if matcher.contains("mcp") || matcher.contains("__") || matcher.starts_with(".*") => None,
        _ => milder(Level::Warning, format!("`{matcher}` matches none of the client's own tools")),
    }
}

fn objection_to_names(event: &EventSpec, names: &[&str], version: Version) -> Option<Objection> {
    let values = values(event);
    let is_for_tools = event.matches == Matches::ToolName;
    let is_live = |name: &&str| if is_for_tools { is_tool(name) } else { values.contains(name) };
    let corrected = |name: &str| match values.iter().find(|value| value.eq_ignore_ascii_case(name)) {
        Some(value) => (*value).to_owned(),
        None if is_for_tools && name.starts_with(MCP_PREFIX) && !is_tool(name) => all_tools_of(name),
        None => name.to_owned(),
    };
    let any_is_live = names.iter().any(is_live);
    if let Some(slip) = names.iter().find(|name| corrected(name) != **name) {
        // The whole list as an expression would match parts of names.
        let is_sure = names.len() == 1 || !slip.starts_with(MCP_PREFIX);
        return Some(Objection {
            level: if any_is_live { Level::Warning } else { Level::Error },
            why: format!("`{slip}` matches nothing; did you mean `{}`?", corrected(slip)),
            meant: is_sure.then(|| names.iter().map(|name| corrected(name)).collect::<Vec<_>>().join("|")),
        });
    }
    if any_is_live {
        return None;
    }
    let could_be_a_tool = |name: &&str| name.starts_with(char::is_uppercase) && !name.contains([' ', '-']);
    let level = if version > Version::NEWEST_KNOWN {
        Level::Note
    } else if is_for_tools && names.iter().any(could_be_a_tool) {
        Level::Warning
    } else {
        Level::Error
    };
    Some(Objection { level, why: none_of(event, &names.join("|")), meant: None })
}

fn none_of(event: &EventSpec, matcher: &str) -> String {
    match event.matches {
        Matches::OneOf(field, values) => {
            format!("`{matcher}` is not a {field} of {}, which has: {}", event.name, values.join(", "))
        }
        _ => format!("`{matcher}` is not a tool that stopguard knows"),
    }
}

fn is_tool(name: &str) -> bool {
    is_listed(TOOLS, name)
        || name.strip_prefix(MCP_PREFIX).is_some_and(|rest| rest.trim_matches('_').contains("__"))
}

/// The matcher for all tools of `mcp__server`, or of every server if none is named.
fn all_tools_of(name: &str) -> String {
    format!("{}__.*", name.trim_end_matches('_'))
}

/// The tool of one permission rule: `Bash` or `Bash(git *)`.
fn tool_of_rule(rule: &str) -> Option<&str> {
    let Some((tool, content)) = rule.split_once('(') else { return Some(rule) };
    content.ends_with(')').then_some(tool)
}

fn holds_several_rules(filter: &str) -> bool {
    let next_rule =
        |rest: &str| rest.trim_start_matches([' ', '|', '&', ',']).split('(').next().is_some_and(is_tool);
    filter.split(')').skip(1).any(next_rule)
}

fn dead_filter(filter: &str, matcher: &Pattern) -> Option<String> {
    let is_name = |name: &&str| {
        name.starts_with(MCP_PREFIX)
            || (name.starts_with(char::is_uppercase) && name.chars().all(char::is_alphanumeric))
    };
    match tool_of_rule(filter).filter(is_name) {
        Some(_) if holds_several_rules(filter) => Some("`if` takes one rule; write one hook for each".into()),
        // A rule for files may stand for several tools.
        Some(tool @ "Bash") if !matcher.accepts(tool) => {
            Some("`if` is for Bash, which the matcher leaves out".into())
        }
        Some(_) => None,
        None => Some(format!("`{filter}` is not a permission rule such as `Bash(git *)`")),
    }
}

/// For `"matcher": "Bash(git *)"`: the tool stays, and the rule goes to each hook's `if`.
fn rule_moved_to_if(source: &Source, hook: &Hook, group: &[String]) -> Option<Vec<Edit>> {
    let rule = hook.matcher.as_str();
    let tool = tool_of_rule(rule).filter(|tool| *tool != rule && is_tool(tool))?;
    let list = below(group, "hooks");
    let handlers = source.root.as_ref()?.at(&list)?.elements()?;
    let is_expression = rule.contains(['|', '\\']) || rule.contains(".*");
    let is_filtered = handlers.iter().any(|handler| handler.value.get("if").is_some());
    if hook.event.matches != Matches::ToolName || is_expression || is_filtered || holds_several_rules(rule) {
        return None;
    }
    let filters =
        handlers.iter().map(|handler| Edit::Add(below(&below(&list, &handler.key), "if"), rule.into()));
    Some([Edit::Replace(below(group, "matcher"), tool.into())].into_iter().chain(filters).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::doctor::events;

    #[test]
    fn a_matcher_is_read_as_the_client_reads_it() {
        let (error, warning) = (Some(Level::Error), Some(Level::Warning));
        let (new, old) = (Version::NEWEST_KNOWN, Version::OLDEST_SUPPORTED);
        for (event, matcher, version, level, meant) in [
            ("PreToolUse", "Write|Edit|MultiEdit", new, None, None),
            ("PreToolUse", "Edit, Bash", new, None, None),
            ("PreToolUse", "Edit, Bash", old, error, Some("Edit|Bash")),
            ("PreToolUse", "^(?!Read).*", new, None, None),
            ("PreToolUse", "mcp__github__.*", new, None, None),
            ("PreToolUse", "mcp__my-server__search", new, None, None),
            ("PreToolUse", "mcp__github", new, error, Some("mcp__github__.*")),
            ("PreToolUse", "mcp__github__", new, error, Some("mcp__github__.*")),
            ("PreToolUse", "mcp__", new, error, Some("mcp__.*")),
            ("PreToolUse", "mcp____.*", new, error, Some("mcp__.*")),
            ("PreToolUse", "bash", new, error, Some("Bash")),
            ("PreToolUse", "Edit|write", new, warning, Some("Edit|Write")),
            ("PreToolUse", "Edit Bash", new, error, None),
            ("PreToolUse", "MultiEdit", new, warning, None),
            ("PreToolUse", "*.py", new, error, None),
            ("PreToolUse", ".*\\.py$", new, error, None),
            ("PreToolUse", "Bash(git commit:*)", new, error, None),
            ("PreToolUse", "tool == \"Bash\"", new, error, None),
            ("SessionStart", "start", new, error, None),
            ("SessionStart", "start", Version(3, 0, 0), Some(Level::Note), None),
            ("SessionStart", "start.*", new, None, None),
            ("SubagentStop", "reviewer", new, None, None),
            ("FileChanged", ".env|*.txt", new, None, None),
            ("Stop", ".*", new, None, None),
            ("UserPromptSubmit", "deploy", new, Some(Level::Note), None),
        ] {
            let found = objection(events::named(event).unwrap(), matcher, version);
            assert_eq!(found.as_ref().map(|objection| objection.level), level, "{event} {matcher}");
            assert_eq!(found.and_then(|objection| objection.meant).as_deref(), meant, "{event} {matcher}");
        }
    }

    #[test]
    fn a_filter_is_one_permission_rule() {
        let is_dead = |filter| dead_filter(filter, &Pattern::Everything).is_some();
        assert!(!["Bash", "Bash(git *)", "Edit(*.ts)", "Bash(echo $(date) | cat)"].into_iter().any(is_dead));
        assert!(
            ["bash(git *)", "git *", "*", "Bash(a *)|Bash(b *)", "tool == 'Bash'"].into_iter().all(is_dead)
        );
        assert!(dead_filter("Bash(git *)", &Pattern::Names(vec!["Edit"])).is_some());
    }
}
