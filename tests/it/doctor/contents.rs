//! What a hook expects to find and doesn't: fields, variables, devices, scripts and plugins.

use serde_json::json;

use super::events::{verdict, with_hook};
use crate::support::{Sandbox, assert_has};

const LOCAL: &str = ".claude/settings.local.json";

/// The verdict on a hook whose script has this text, without the script's name.
fn of_script(event: &str, text: &str) -> String {
    let sandbox = with_hook(event, "", r#""$CLAUDE_PROJECT_DIR"/hook"#);
    sandbox.program("jq", "#!/bin/sh\n");
    sandbox.script("hook", &format!("#!/bin/sh\n{text}\n"));
    verdict(&sandbox, "").replace(" in hook", "")
}

#[test]
fn a_field_that_the_client_never_sends_is_named() {
    for (event, text) in [
        ("UserPromptSubmit", "jq -r .user_prompt"),
        ("UserPromptSubmit", "read -r IN\necho \"$IN\" | jq -r .user_prompt"),
        ("Stop", "const { cwd, transcript: all } = JSON.parse(fs.readFileSync(0, 'utf8'));"),
        ("PostToolUse", "IN=$(cat)\nOUT=$(echo \"$IN\" | jq -r '.tool_output // empty')"),
        ("PreToolUse", "IN=\"$(cat)\"\njq -r '.command' <<< \"$IN\""),
        ("PreToolUse", "raw = sys.stdin.read()\nevent = json.loads(raw)\nevent['toolName']"),
        ("Stop", "json.load(sys.stdin).get(\"transcript\")"),
        ("PreToolUse", "const call = JSON.parse(fs.readFileSync(0, 'utf8'));\nif (call.parameters) stop();"),
    ] {
        assert_has(&of_script(event, text), &["field-not-sent"]);
    }
    let sandbox = with_hook("PostToolUse", "Bash", "jq .tool_response.exit_code");
    assert_has(&sandbox.run("stopguard doctor").out, &["goes to PostToolUseFailure"]);
}

#[test]
fn a_script_that_works_gets_no_warning() {
    for text in [
        "jq -r '.prompt // .user_prompt'",
        "# Not jq -r .user_prompt, $CLAUDE_TOOL_NAME or /dev/tty.",
        "jq -r .message package.json; curl -s localhost | jq .message",
        "IN=$(cat)\nOTHER=$(cat a.json)\necho \"$OTHER\" | jq .text",
        "data = json.load(sys.stdin)\nconfig = json.load(file)\nconfig['message']\ndata['text'] = 1\nprint(data['text'])",
        "text = json.load(sys.stdin)['prompt']\ntext.lower()",
        "TOOL_NAME=$(jq -r .cwd)\necho $TOOL_NAME",
        ". ./lib.sh\necho $TOOL_NAME",
        "echo \"${CLAUDE_PLUGIN_ROOT:-.}\" $CLAUDE_NOTIFICATION_SOUND $CLAUDE_CODE_SESSION_ID",
        "awk '{ print > \"/dev/stderr\" }'",
        "echo > /dev/ttys001",
    ] {
        assert_eq!(of_script("UserPromptSubmit", text), "runs", "{text}");
    }
}

#[test]
fn a_variable_or_a_device_that_a_hook_lacks_is_named() {
    let on_linux = if cfg!(target_os = "linux") { "runs, stream-is-a-socket" } else { "runs" };
    for (event, text, expected) in [
        ("PostToolUse", "prettier \"$CLAUDE_FILE_PATHS\"", "runs, variable-unset"),
        ("PreToolUse", "os.environ.get('CLAUDE_TOOL_INPUT', '{}')", "runs, variable-unset"),
        ("PreToolUse", "console.log(process.env.TOOL_NAME)", "runs, variable-unset"),
        ("PreToolUse", "echo A=1 >> \"$CLAUDE_ENV_FILE\"", "runs, variable-unset"),
        ("SessionStart", "echo A=1 >> \"$CLAUDE_ENV_FILE\"", "runs"),
        ("Notification", "printf '\\a' >/dev/tty", "runs, no-terminal"),
        ("PreToolUse", "IN=$(cat /dev/stdin)", on_linux),
    ] {
        assert_eq!(of_script(event, text), expected, "{text}");
    }
}

#[test]
fn a_value_in_env_is_not_expanded() {
    let sandbox = with_hook("Stop", "", r#"ls "$RULES""#);
    for (env, expected) in [
        (json!({"RULES": "${HOME}/rules"}), "runs, env-not-expanded in settings.local.json"),
        (json!({"RULES": "~/rules"}), "runs, env-not-expanded in settings.local.json"),
        (json!({"RULES": "pa$$word$1"}), "runs"),
        (json!({"UNUSED": "$HOME"}), "runs"),
    ] {
        sandbox.write(LOCAL, json!({"env": env}).to_string());
        assert_eq!(verdict(&sandbox, ""), expected, "{env}");
    }
}

#[test]
fn a_missing_script_is_found_behind_its_own_test() {
    for (line, expected) in [
        ("[ -x ~/a.sh ] && ~/a.sh || true", "runs, script-skipped"),
        (r#"f="$CLAUDE_PROJECT_DIR/a.py"; if [ -f "$f" ]; then python3 "$f"; fi"#, "runs, script-skipped"),
        ("test ! -f ~/a.sh || sh ~/a.sh", "runs, script-skipped"),
        ("if [ -x ~/a.sh ]; then ~/a.sh; else git status; fi", "runs"),
        ("[ -f ~/notes.md ] && cat ~/notes.md", "runs"),
        ("[ -x /bin/sh ] && /bin/sh", "runs"),
    ] {
        assert_eq!(verdict(&with_hook("SessionStart", "", line), ""), expected, "{line}");
    }
}

#[test]
fn a_file_changed_matcher_is_a_list_of_names() {
    for (matcher, expected) in [
        (".env|Cargo.toml", "runs"),
        (".env|.*env", "runs"),
        (".env|*.py", "runs, matcher-watches-nothing"),
        ("src/main.rs", "runs, matcher-watches-nothing"),
        ("", "runs, matcher-watches-nothing"),
    ] {
        assert_eq!(verdict(&with_hook("FileChanged", matcher, "true"), ""), expected, "{matcher}");
    }
}

#[test]
fn an_enabled_plugin_whose_folder_is_gone_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/settings.json", r#"{"enabledPlugins": {"p@m": true}}"#);
    assert_has(&sandbox.ok("stopguard doctor"), &["note[plugin-missing]", "not installed"]);
    let installed = json!({"plugins": {"p@m": [{"installPath": sandbox.path("~/gone")}]}});
    sandbox.write("~/.claude/plugins/installed_plugins.json", installed.to_string());
    assert_eq!(verdict(&sandbox, ""), "none, plugin-missing");
    sandbox.write(LOCAL, r#"{"enabledPlugins": {"p@m": false}}"#);
    assert_eq!(verdict(&sandbox, ""), "none");
}
