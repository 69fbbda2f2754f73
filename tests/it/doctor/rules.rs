//! The doctor's rules, without a client. `agent::client` holds them against the real one.

use std::env::consts::EXE_SUFFIX;

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::platform::with_slashes;
use crate::support::{Run, Sandbox, assert_has};

const SETTINGS: &str = ".claude/settings.json";
const SCRIPT: &str = ".claude/hooks/stop.sh";
const COMMAND: &str = r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/stop.sh"#;
const PRELUDE: &str =
    "#!/bin/sh\ntouch ~/ran\nstopguard attended || exit 0\ngrep -q 'active\":true' && exit 0\n";
const BLOCK: &str = r#"echo '{"decision": "block", "reason": "no"}'"#;

/// Settings whose one Stop hook has these keys besides a good type and command.
fn settings(keys: &Value) -> Value {
    let mut handler = json!({"type": "command", "command": COMMAND});
    handler.as_object_mut().unwrap().extend(keys.as_object().unwrap().clone());
    json!({"hooks": {"Stop": [{"hooks": [handler]}]}})
}

fn healthy() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, format!("{:#}", settings(&json!({}))));
    sandbox.script(SCRIPT, &format!("{PRELUDE}{BLOCK}\n"));
    sandbox
}

/// The first hook's verdict, and each rule that is more than a note with the name of its file.
pub fn diagnosis(sandbox: &Sandbox, line: &str) -> String {
    let report = sandbox.json(line);
    let faults = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] != "note");
    let fault = |finding: &Value| {
        format!(
            "{} in {}",
            finding["rule"].as_str().unwrap(),
            finding["file"].as_str().map_or("env", |file| file.rsplit(['/', '\\']).next().unwrap())
        )
    };
    [report["hooks"][0]["verdict"].as_str().unwrap_or("none").to_owned()]
        .into_iter()
        .chain(faults.map(fault))
        .collect::<Vec<_>>()
        .join(", ")
}

#[test]
fn findings_look_like_a_compilers_and_a_healthy_set_up_is_brief() {
    let sandbox = healthy();
    let mut shown =
        vec![sandbox.transcript("stopguard doctor"), sandbox.transcript("stopguard doctor --run")];
    sandbox.write(SETTINGS, r#"{"env":{"A":"hunter2"},"hooks":{"Stop":[{"hooks":[{"command":"curl https://u:hunter2@h.example"}]}]}}"#);
    sandbox.write(
        ".claude/settings.local.json",
        format!("{:#}", settings(&json!({"timeout": 5000, "command": SCRIPT}))),
    );
    shown.extend(
        ["doctor", "doctor --json", "doctor --explain relative-path", "doctor --explain relativ"]
            .map(|args| sandbox.transcript(&format!("stopguard {args}"))),
    );
    assert!(!sandbox.exists("~/ran") && !shown.concat().contains("hunter2"));
    assert_snapshot!(shown.join("\n\n"));
}

#[test]
fn each_fault_in_an_entry_has_its_rule() {
    let command = |line: &str| json!({"command": line});
    for (keys, expected) in [
        (json!({"once": true, "timeout": 0.5, "if": ""}), "runs"),
        (json!({"timeout": "30"}), "never-runs, invalid-hook-entry"),
        (json!({"shell": "sh"}), "never-runs, invalid-hook-entry"),
        (json!({"if": "Bash(*)"}), "never-runs, if-on-stop"),
        (command("cat | jq-of-mine"), "never-runs, program-missing"),
        (command(&format!("{COMMAND} && ~/gone.sh")), "runs, script-missing"),
        (command("\"$MY_HOOKS\"/a.sh"), "never-runs, unexpanded-path"),
        (command("D=/bin; \"$D\"/sh"), "runs"),
        (command("go_on() { true; }; go_on"), "runs"),
        (command("echo \"$CLAUDE_FILE_PATHS\""), "runs, variable-unset"),
        (json!({"async": true}), "does-not-block, async-hook"),
        (json!({"timeout": 30_000}), "runs, timeout-in-milliseconds"),
        (json!({"command": "~/x.sh", "args": []}), "never-runs, unexpanded-path"),
        (json!({"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/.claude/hooks/stop.sh"]}), "runs"),
        (command("'$CLAUDE_PROJECT_DIR'/x.sh"), "never-runs, unexpanded-path"),
        (command("\"${CLAUDE_PLUGIN_ROOT}/x.sh\""), "never-runs, unexpanded-path"),
        (command("bash ~/gone.sh"), "never-runs, script-missing"),
        (command("no-such-program"), "never-runs, program-missing"),
        (command("command -v no-such-program && no-such-program"), "runs"),
        (command("$CLAUDE_PROJECT_DIR/.claude/hooks/stop.sh"), "runs, unquoted-path"),
        (command("sh .claude/hooks/stop.sh"), "runs, relative-path"),
        (command("cd \"$CLAUDE_PROJECT_DIR\" && .claude/hooks/stop.sh"), "runs"),
        (command(&format!("{COMMAND} >/dev/null")), "runs, result-swallowed"),
        (
            command("/opt/node/v20.1.0/bin/node || exit 2"),
            "runs, script-missing in settings.json, version-pinned-path",
        ),
        (command(r"sh C:\hooks\stop.sh"), "never-runs, script-missing in settings.json, backslash-path"),
    ] {
        let sandbox = healthy();
        sandbox.write(SETTINGS, settings(&keys).to_string());
        let found = diagnosis(&sandbox, "stopguard doctor --json");
        assert_eq!(found.trim_end_matches(" in settings.json"), expected, "{keys}");
    }
}

#[test]
fn each_fault_around_an_entry_has_its_rule() {
    let edit = |from: &str, to: &str| {
        let text = format!("{:#}", settings(&json!({})));
        format!("cat > {SETTINGS} <<'END'\n{}\nEND", text.replacen(from, to, 1))
    };
    let top = |member: &str| edit("{", &format!("{{{member},"));
    let put = |file: &str, text: &str| format!("mkdir -p \"$(dirname {file})\"; echo '{text}' > {file}");
    let off = r#"{"disableAllHooks": true}"#;
    let bare = r#"{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}"#;
    let plugin = r#"mkdir -p ~/p/hooks ~/.claude/plugins; mv .claude/settings.json ~/p/hooks/hooks.json
        echo "{\"plugins\": {\"p@m\": [{\"installPath\": \"$USER_PLUGIN\"}]}}" > ~/.claude/plugins/installed_plugins.json"#;
    let everywhere = [
        (edit("{", "{ // why"), "never-runs, invalid-json in settings.json"),
        (top(r#""permissions": {"defaultMode": "yolo"}"#), "never-runs, invalid-setting in settings.json"),
        (top(r#""PreToolUse": [1]"#), "never-runs, invalid-other-hook in settings.json"),
        (edit("\"Stop\"", r#""PostToolUse": [1], "Stop""#), "runs"),
        (edit("\n}", r#", "hooks": {}}"#), "never-runs, duplicate-key in settings.json"),
        (edit("hooks", "Hooks"), "never-runs, hook-outside-hooks in settings.json"),
        (edit("Stop", "onStop"), "never-runs, unknown-event in settings.json"),
        (edit("Stop", "SubagentStop"), "runs, wrong-event in settings.json"),
        (
            put(SETTINGS, r#"{"hooks": [{"event": "Stop", "command": "true"}]}"#),
            "never-runs, hooks-not-an-object in settings.json",
        ),
        (format!("touch gone; ln -sf ../gone {SETTINGS}; rm gone"), "none, unreadable-file in settings.json"),
        (format!("mv {SETTINGS} .claude/hooks.json"), "never-runs, wrong-file in hooks.json"),
        (
            format!("mkdir ~/.claude; mv {SETTINGS} ~/.claude; export CLAUDE_CONFIG_DIR=~/work"),
            "never-runs, config-dir-elsewhere in settings.json",
        ),
        ("mkdir sub; cd sub".into(), "never-runs, started-in-other-folder in settings.json"),
        (
            "git worktree add -q ../tree; cd ../tree".into(),
            "never-runs, settings-not-in-worktree in settings.json",
        ),
        (
            format!("mv {SETTINGS} .claude/settings.local.json; mkdir sub; cd sub"),
            if cfg!(windows) {
                "never-runs, started-in-other-folder in settings.local.json"
            } else {
                "never-runs, project-dir-is-subfolder in settings.local.json"
            },
        ),
        (format!("cp {SETTINGS} .claude/settings.local.json"), "runs, duplicate-hook in settings.local.json"),
        (put(".claude/settings.local.json", off), "never-runs, disable-all-hooks in settings.local.json"),
        (
            format!(
                "{}; {}",
                put("~/.claude/settings.json", off),
                put(".claude/settings.local.json", &off.replace("true", "false"))
            ),
            "runs",
        ),
        (
            put("../managed/managed-settings.d/a.json", r#"{"allowManagedHooksOnly": true}"#),
            "never-runs, managed-hooks-only in a.json",
        ),
        (
            [put("~/.claude/settings.json", bare), put(".claude/settings.local.json", bare)].join("; "),
            "never-runs, bare-mode in settings.json",
        ),
        ("export CLAUDE_CODE_SAFE_MODE=1".into(), "never-runs, bare-mode in env"),
        (put("~/.claude.json", "{}"), "runs, untrusted-folder in .claude.json"),
        (format!("{plugin}; {}", put(SETTINGS, r#"{"enabledPlugins": {"p@m": true}}"#)), "runs"),
        (format!("echo 'cat | jq .' >> {SCRIPT}"), "runs, program-missing in stop.sh"),
        (
            format!(
                "sed -i 's,/bin/sh,/usr/bin/env -S sh -o errexit,' {SCRIPT}; echo 'cat | jq .' >> {SCRIPT}"
            ),
            "runs, program-missing in stop.sh",
        ),
    ];
    // Git Bash needs neither a mode nor clean line ends, and the doctor leaves the `#!` line to it.
    let on_unix = [
        (format!("chmod -x {SCRIPT}"), "never-runs, script-not-executable in stop.sh"),
        (format!("sed -i 's/$/\r/' {SCRIPT}"), "never-runs, script-crlf in stop.sh"),
        (
            format!("sed -i 's,/bin/sh,/usr/bin/env no-such-shell,' {SCRIPT}"),
            "never-runs, program-missing in stop.sh",
        ),
    ];
    let here = on_unix.map(|(change, expected)| (change, if cfg!(unix) { expected } else { "runs" }));
    for (change, expected) in everywhere.into_iter().chain(here) {
        let mut sandbox = healthy();
        sandbox.set_env("USER_PLUGIN", &with_slashes(&sandbox.path("~/p")));
        assert_eq!(diagnosis(&sandbox, &format!("{change}\nstopguard doctor --json")), expected, "{change}");
    }
}

#[test]
fn the_rules_follow_the_clients_version() {
    let mut sibling = settings(&json!({}));
    sibling["hooks"]["PostToolUse"] = json!([{"matcher": [], "hooks": []}]);
    let with_args = settings(&json!({"command": "sh", "args": ["-c", "true"]}));
    for (settings, version, expected) in
        [(&sibling, "2.1.240", "invalid-other-hook"), (&with_args, "2.1.112", "args-unsupported")]
    {
        let sandbox = healthy();
        sandbox.write(SETTINGS, settings.to_string());
        assert_eq!(diagnosis(&sandbox, "stopguard doctor --json"), "runs");
        sandbox.program("claude", &format!("#!/bin/sh\necho {version}\n"));
        assert_eq!(
            diagnosis(&sandbox, "stopguard doctor --json"),
            format!("never-runs, {expected} in settings.json")
        );
    }
}

#[test]
fn a_hook_that_is_run_is_read_as_the_client_reads_it() {
    let answer = |json: &str| format!("echo '{json}'");
    for (body, expected) in [
        (BLOCK.to_owned(), "blocks"),
        (format!("{BLOCK}; exit 1"), "blocks"),
        ("echo no >&2; exit 2".into(), "blocks"),
        (answer(r#"{"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "no"}}"#), "blocks"),
        ("echo 'a.csv: No such file' >&2; exit 2".into(), "does-not-block, exit-2-ignored"),
        ("echo no >&2; exit 1".into(), "does-not-block, wrong-exit-code"),
        (format!("echo Checking; {BLOCK}"), "does-not-block, stdout-not-json"),
        (format!("{BLOCK} >&2"), "does-not-block, json-on-stderr"),
        (answer(r#"{"decision": "block", "reason": null}"#), "does-not-block, invalid-output"),
        (answer(r#"{"decision": "block", "continue": false}"#), "does-not-block, continue-false"),
        (answer(r#"{"decision": "approve"}"#), "does-not-block, no-block-decision"),
        (format!("sleep 60 & {BLOCK}"), "does-not-block, output-held-open"),
    ] {
        let sandbox = healthy();
        sandbox.script(SCRIPT, &format!("{PRELUDE}{body}\n"));
        assert_eq!(
            diagnosis(&sandbox, "stopguard doctor --run --yes --json").trim_end_matches(" in stop.sh"),
            expected,
            "{body}"
        );
    }
    let sandbox = healthy();
    sandbox.write(SETTINGS, settings(&json!({"command": "sleep 60", "timeout": 0.2})).to_string());
    assert_eq!(
        diagnosis(&sandbox, "stopguard doctor --run --yes --json"),
        "does-not-block, timed-out in settings.json"
    );
    sandbox.write(SETTINGS, settings(&json!({"command": BLOCK})).to_string());
    assert_has(
        &sandbox.ok("stopguard doctor --run --yes"),
        &["blocks-again", "reaches-print-jobs", "stopguard attended"],
    );
}

#[test]
fn fix_asks_first_keeps_a_backup_and_leaves_what_is_unsure() {
    let sandbox = healthy();
    let broken = settings(&json!({"timeout": "30", "if": "Bash(*)"})).to_string().replace("Stop", "stop");
    sandbox.write(SETTINGS, &broken);
    let run = sandbox.run("stopguard doctor --fix");
    assert!(run.code == Some(2) && run.err.contains("--yes") && sandbox.read(SETTINGS) == broken, "{run:?}");
    assert_has(&sandbox.refused("stopguard doctor --fix --yes"), &["+     \"Stop\"", "if-on-stop"]);
    assert_eq!(sandbox.read(SETTINGS), settings(&json!({"timeout": 30, "if": "Bash(*)"})).to_string());
    assert_has(&sandbox.ok(r#"cat "$STATE"/backups/*/*"#), &[&broken]);
}

#[test]
fn our_own_install_is_examined_too() {
    for (change, expected) in [
        ("true", "runs"),
        (
            "sed -i s/ConfigChange/Other/ .claude/settings.json",
            "runs, unknown-event in settings.json, install-incomplete in settings.json",
        ),
        ("sed -i s/900/60/ .claude/settings.json", "runs, install-stale in settings.json"),
        (
            "rm .claude/hooks/*",
            "never-runs, script-missing in settings.json, install-incomplete in stopguard.sh",
        ),
        ("echo >> .claude/hooks/stopguard.sh", "runs, install-stale in stopguard.sh"),
        (r#"echo >> "$COPY""#, &format!("runs, install-stale in stopguard{EXE_SUFFIX}")),
        ("echo 'x = 1' >> .claude/stopguard.toml", "runs, config-broken in stopguard.toml"),
        ("rm test.sh", "runs, command-cannot-start in stopguard.toml"),
        (
            "chmod -x test.sh",
            if cfg!(unix) { "runs, command-cannot-start in stopguard.toml" } else { "runs" },
        ),
        ("stopguard config set tasks.files gone.md", "runs, task-file-unusable in stopguard.toml"),
        ("stopguard pause", "runs, guard-off in env"),
    ] {
        let sandbox = Sandbox::project("");
        sandbox.ok(change);
        assert_eq!(diagnosis(&sandbox, "stopguard doctor --json"), expected, "{change}");
    }
    let sandbox = Sandbox::project("--scope user");
    assert_eq!(diagnosis(&sandbox, "stopguard doctor --run --yes --json"), "blocks");
    sandbox.ok("stopguard config set command.tests.run true");
    assert_eq!(diagnosis(&sandbox, "stopguard doctor --json"), "runs, commands-untrusted in config.toml");
    let mut session = sandbox.turn();
    session.extra = json!({"permission_mode": "plan"});
    session.stop("A plan.").is_silent();
    assert_has(&sandbox.ok("stopguard doctor"), &["last fired", "ago: plan mode"]);
}

#[test]
fn without_a_client_verify_says_how_little_it_proved() {
    let sandbox = Sandbox::project("");
    assert_has(&sandbox.ok("stopguard verify"), &["not tried in the agent itself: `claude` was not found"]);
    sandbox.program("claude", "#!/bin/sh\necho 2.1.358\n");
    sandbox.write("../managed/managed-settings.json", r#"{"apiKeyHelper": "touch ~/foreign"}"#);
    assert_has(&sandbox.ok("stopguard verify"), &["managed policy"]);
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_has(&sandbox.refused("stopguard verify"), &["does not fire", "disable-all-hooks"]);
    sandbox.ok("rm .claude/settings.local.json; echo 'touch ~/foreign' > .claude/hooks/stopguard.sh");
    assert_has(&sandbox.refused("stopguard verify"), &["install-stale"]);
    assert!(!sandbox.exists("~/foreign"));
}

#[test]
fn a_fault_in_the_command_line_is_not_blamed_on_the_script() {
    let command = |line: &str| json!({"command": line.replace("SCRIPT", COMMAND)});
    for (keys, body, expected) in [
        (command("SCRIPT && echo done"), BLOCK, "does-not-block, stdout-not-json in settings.json"),
        (command("SCRIPT || true"), BLOCK, "blocks"),
        (
            command("SCRIPT || true"),
            "exit 2",
            "does-not-block, result-swallowed in settings.json, no-block-decision in stop.sh",
        ),
        (json!({"asyncRewake": true}), "exit 2", "blocks"),
        (json!({"asyncRewake": true}), BLOCK, "does-not-block, async-hook in settings.json"),
    ] {
        let sandbox = healthy();
        sandbox.write(SETTINGS, settings(&keys).to_string());
        sandbox.script(SCRIPT, &format!("{PRELUDE}{body}\n"));
        assert_eq!(diagnosis(&sandbox, "stopguard doctor --run --yes --json"), expected, "{keys} {body}");
    }
}

#[test]
fn one_hook_or_a_broken_policy_can_defeat_all_others() {
    let sandbox = healthy();
    sandbox.write(
        ".claude/settings.local.json",
        settings(&json!({"command": r#"echo '{"continue": false}'"#})).to_string(),
    );
    assert_eq!(
        diagnosis(&sandbox, "stopguard doctor --run --yes --json"),
        "does-not-block, continue-false in settings.local.json"
    );
    sandbox.write("../managed/managed-settings.json", "{,");
    assert!(
        diagnosis(&sandbox, "stopguard doctor --json")
            .starts_with("never-runs, invalid-json in managed-settings.json")
    );
}

/// On Windows a terminal's PATH lacks the tools that Git Bash gives to hooks, and its paths are written otherwise.
#[test]
fn programs_are_looked_up_as_the_hooks_shell_would() {
    let sandbox = healthy();
    sandbox.script("scripts/test", "#!/bin/sh\n");
    sandbox.ok("stopguard init --yes --no-verify --test scripts/test");
    let whole_path = format!("'{}/{SCRIPT}'", sandbox.ok("pwd").trim());
    for command in ["cat | grep -q a", "/bin/sh -c true", &whole_path] {
        let other_event = settings(&json!({"command": command})).to_string().replace("Stop", "PostToolUse");
        sandbox.write(".claude/settings.local.json", other_event);
        let run = Run::of(&mut sandbox.stopguard("doctor"), b"");
        assert!(run.code == Some(0) && !run.out.contains("missing"), "{command}: {run:?}");
    }
}

#[test]
fn fix_leaves_out_a_repair_that_would_stop_a_working_hook() {
    let sandbox = healthy();
    let dropped = "{\"disableAllHooks\": true, // for now\n}";
    sandbox.write(".claude/settings.local.json", dropped);
    assert_has(
        &sandbox.run("stopguard doctor --fix --yes").out,
        &["a hook that runs now would stop running"],
    );
    assert_eq!(sandbox.read(".claude/settings.local.json"), dropped);
}

#[test]
#[cfg(unix)]
fn fix_repairs_the_fault_that_an_earlier_repair_uncovers() {
    let sandbox = healthy();
    sandbox.ok(&format!(
        "sed -i 's/$/\r/' {SCRIPT}; chmod -x {SCRIPT}; sed -i 's/Stop/stop/; 1s,$, // a,' {SETTINGS}"
    ));
    assert_eq!(diagnosis(&sandbox, "stopguard doctor --fix --yes --json"), "runs");
}
