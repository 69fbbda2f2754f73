//! What users have on disk, in format 1. Every later release must open these texts whole.

use crate::support::{Sandbox, assert_has, sha256};

const ENTRY: &str = r#"{"hooks":[{"type":"command","command":"\"$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh\" --scope project","timeout":900}]}"#;
const RECEIPT: &str = r#"{"version": 1, "target": {"scope": "project", "root": "ROOT"}, "installed_at": "2026-12-31T08:00:00Z",
  "settings": {"existed": true, "blank": null, "had_hooks": true, "events": ["Stop"]}, "empty_folders": [], "config": "users"}"#;
const CONFIG: &str = r#"version = 1
max_blocks = 4
max_blocks_per_turn = 9
headless = true
since = "head"
style = "feedback"
[[command]]
name = "tests"
run = "true"
timeout = 870
mode = "warn"
paths = ["src/**"]
subagents = true
warn_on = [1]
[tasks]
mode = "warn"
files = ["a.md"]
when = "changed"
progress_file = "p.md"
questions_file = "q.md"
[promise]
mode = "off"
phrases = ["weiter"]
[summary]
mode = "block"
ignore = ["*.snap"]
[tampering]
mode = "block"
"#;
const DECISION: &str = r#"{"at":"2026-12-31T08:00:00Z","project":"ROOT","session":"s","agent":"a","verdict":"stood-down","why":"plan mode","commands":[{"name":"tests","outcome":"passed","millis":5}],"millis":7}"#;
const PAUSE: &str = r#"{"since":"2026-12-31T08:00:00Z","until":"9000-01-01T00:00:00Z"}"#;
/// The command `tests`, with the SHA-256 of `true`.
const TRUST: &str = r#"[["tests","b5bea41b6c623f7c09f1bf24dcae58ebab3c0cdd90ad966bc43a45b44867e12b"]]"#;

#[test]
fn format_1_opens_whole() {
    let sandbox = Sandbox::new();
    let name = &sha256(sandbox.repo.to_str().unwrap())[..32];
    let root = &serde_json::to_string(&sandbox.repo).unwrap();
    sandbox.write(".claude/settings.json", format!(r#"{{"hooks":{{"Stop":[{ENTRY}]}}}}"#));
    sandbox.write(".claude/stopguard.toml", CONFIG);
    sandbox.write(&format!("$STATE/installs/project-{name}.json"), RECEIPT.replace("\"ROOT\"", root));
    sandbox.write("$STATE/log.jsonl", DECISION.replace("\"ROOT\"", root));
    sandbox.write("$STATE/pause.json", PAUSE);
    sandbox.write(&format!("$STATE/projects/{name}/trusted.json"), TRUST);

    assert_eq!(sandbox.ok("stopguard config show | grep -c '# project$'"), "22\n");
    // Format 1 logged only the commands that the guard had run itself.
    let decision =
        DECISION.replace("\"ROOT\"", root).replace(r#""millis":5"#, r#""millis":5,"source":"run""#);
    assert_eq!(sandbox.json("stopguard log --json")["decisions"][0].to_string(), decision);
    sandbox.script(".claude/hooks/stopguard.sh", include_str!("../../data/launcher-0.1.0.txt"));
    assert_has(&sandbox.ok("stopguard status"), &["project scope", "paused for another"]);
    sandbox.ok("stopguard uninstall --yes");
    assert_eq!(
        (sandbox.read(".claude/settings.json").as_str(), sandbox.read(".claude/stopguard.toml").as_str()),
        (r#"{"hooks":{"Stop":[]}}"#, CONFIG)
    );
    assert!(
        !sandbox.ok("stopguard -C ~ init --yes --no-verify; stopguard status").contains("stopguard trust")
    );
}

#[test]
fn an_entry_and_a_launcher_of_format_1_still_verify() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", format!(r#"{{"hooks":{{"Stop":[{ENTRY}]}}}}"#));
    sandbox.script(".claude/hooks/stopguard.sh", include_str!("../../data/launcher-0.1.0.txt"));
    assert_has(&sandbox.ok("stopguard verify"), &["blocked once, then released"]);
}
