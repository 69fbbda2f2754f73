//! `init` and `uninstall`.

use insta::assert_snapshot;
use serde_json::{Value, json};

use crate::support::platform::{AWKWARD_NAMES, path_with_tools};
use crate::support::{Answer, Sandbox, assert_has};

const INIT: &str = "stopguard init --yes --no-verify";
const SETTINGS: &str = ".claude/settings.json";
const MINE: &str = "{\r\n\t\"env\": {\"TOKEN\": \"hunter2\"},\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}\r\n\t\t]\r\n\t}\r\n}";

#[test]
fn init_and_uninstall_say_what_they_do() {
    let sandbox = Sandbox::new();
    sandbox.write("package.json", r#"{"scripts": {"test": "true"}}"#);
    sandbox.write("TODO.md", "- [ ] a\n");
    sandbox.write(SETTINGS, MINE);
    sandbox.program("npm", "#!/bin/sh\n");
    let lines = [
        "stopguard init",
        "stopguard init --dry-run",
        "stopguard init --yes",
        "stopguard init --yes",
        "stopguard uninstall",
        "stopguard uninstall --yes",
    ];
    assert_snapshot!(lines.map(|line| sandbox.transcript(line)).join("\n\n"));
    assert_eq!(sandbox.read(SETTINGS), MINE);
}

#[test]
fn every_scope_guards_from_awkward_paths_and_leaves_no_trace() {
    for scope in ["project", "local", "user"] {
        let sandbox = Sandbox::named(AWKWARD_NAMES.0, AWKWARD_NAMES.1);
        sandbox.write("sub/a", "");
        let before = (sandbox.tree(""), sandbox.tree("~/.claude"));
        sandbox.ok(&format!("stopguard -C sub init --yes --scope {scope} --test 'echo RED; exit 1'"));
        let installed = sandbox.tree("");
        sandbox.ok("stopguard init --yes");
        assert_eq!(sandbox.tree(""), installed);
        assert_eq!(sandbox.ok("git status --porcelain").contains(".claude"), scope == "project");

        let mut session = sandbox.turn();
        sandbox.ok("mkdir ../short");
        session.env.push(("PATH", path_with_tools(&sandbox.root.join("short"), "git")));
        session.bash("echo > new").stop("Added `new`.").blocks(&["RED"]);
        sandbox.ok("rm new; stopguard uninstall --yes");
        assert_eq!((sandbox.tree(""), sandbox.tree("~/.claude")), before, "{scope}");
        assert!(sandbox.is_gone("$CONFIG") && sandbox.is_gone("$DATA"));
    }
}

#[test]
fn all_entries_have_their_timeouts_and_no_path_of_this_machine() {
    let sandbox = Sandbox::project("");
    let settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    let timeout =
        |(event, groups): (&String, &Value)| (event.clone(), groups[0]["hooks"][0]["timeout"].clone());
    let timeouts: Value = settings["hooks"].as_object().unwrap().iter().map(timeout).collect();
    assert_eq!(
        timeouts,
        json!({"Stop": 900, "SubagentStop": 900, "UserPromptSubmit": 10, "SessionStart": 5, "ConfigChange": 5, "PreToolUse": 900})
    );
    let root_name = sandbox.root.file_name().unwrap().to_str().unwrap();
    assert!(sandbox.tree(".claude").values().all(|(_, text)| !text.contains(root_name)));
}

#[test]
fn a_dry_run_writes_nothing_anywhere_and_shows_no_secret() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, MINE.replace("\r\n", ""));
    let before = (sandbox.tree(""), sandbox.tree("~/"));
    let shown = sandbox.ok("stopguard init --dry-run --test true");
    assert_has(&shown, &["+ ", "stopguard.sh", "nothing was written"]);
    assert!(!shown.contains("hunter2"));
    assert_eq!((sandbox.tree(""), sandbox.tree("~/")), before);
}

#[test]
fn invalid_or_oversized_settings_stay_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "{\"env\": {\"A\": \"hunter2\",}}\n");
    assert_snapshot!(sandbox.transcript(INIT));
    sandbox.ok("dd if=/dev/null of=.claude/settings.json bs=1048576 seek=17");
    assert_has(&sandbox.refused(INIT), &["limit of 16 MB"]);
    assert_eq!(sandbox.ok("ls -A .claude; ls -A ~"), "settings.json\n");
}

#[test]
#[cfg(unix)]
fn link_mode_owner_and_a_private_backup_are_kept() {
    use std::os::unix::fs::MetadataExt;

    let sandbox = Sandbox::new();
    sandbox.write("~/dotfiles.json", MINE);
    sandbox.ok("mkdir .claude; chmod 640 ~/dotfiles.json; ln -s ~/dotfiles.json .claude/settings.json");
    // Only root can give it away.
    let _ = std::os::unix::fs::chown(sandbox.path("~/dotfiles.json"), Some(1234), Some(1234));
    let state = || {
        sandbox
            .path(SETTINGS)
            .metadata()
            .map(|it| (it.mode(), it.uid(), it.gid(), sandbox.path(SETTINGS).is_symlink()))
            .unwrap()
    };
    let before = state();
    sandbox.ok(INIT);
    assert!(sandbox.read("~/dotfiles.json").contains("stopguard") && state() == before);
    assert_eq!(sandbox.ok(r#"find "$STATE/backups" -type f -perm 600 -exec cat {} +"#), MINE);
    assert_eq!(sandbox.path("$STATE").metadata().unwrap().mode() & 0o777, 0o700);
}

#[test]
fn a_clone_with_crlf_and_no_receipt_is_guarded_and_can_uninstall() {
    let origin = Sandbox::new();
    origin.write(SETTINGS, "{\n  \"model\": \"opus\"\n}\n");
    origin.install("");
    let clone = Sandbox::new();
    clone.ok(&format!("rm -rf .git && git clone -q -c core.autocrlf=true '{}' .", origin.repo.display()));
    clone.write("test.sh", origin.read("test.sh"));
    assert!(clone.read(".claude/hooks/stopguard.sh").contains("\r\n"));
    clone.turn().bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    clone.ok("stopguard uninstall --yes");
    assert_eq!(
        (clone.read(SETTINGS), clone.ok("ls -A .claude")),
        ("{\r\n  \"model\": \"opus\"\r\n}\r\n".into(), "settings.json\n".into())
    );
}

#[test]
#[cfg(unix)]
fn a_launcher_committed_without_its_mode_runs_in_a_clone() {
    let origin = Sandbox::new();
    origin.ok("git config core.fileMode false");
    origin.install("");
    let clone = Sandbox::new();
    clone.ok(&format!("rm -rf .git && git clone -q '{}' . && chmod +x test.sh", origin.repo.display()));
    clone.ok("test ! -x .claude/hooks/stopguard.sh");
    clone.turn().stop("I'll continue.").blocks(&["continue"]);

    // Exit code 2 would reject the prompt.
    let settings: Value = serde_json::from_str(&clone.read(SETTINGS)).unwrap();
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    assert_eq!(clone.run(&format!("rm .claude/hooks/*; CLAUDE_PROJECT_DIR=$PWD; {command}")).code, Some(1));
}

#[test]
fn a_teammate_without_the_binary_gets_one_line_at_the_start() {
    let sandbox = Sandbox::project("");
    sandbox.remove_program("stopguard");
    sandbox.ok(r#"rm -rf "$DATA" "$STATE""#);
    let mut session = sandbox.turn();
    session.send("SessionStart", &json!({})).warns(&["not installed", "install.sh"]);
    assert_eq!(
        session.bash("echo no > state.txt").stop(r#"It sends "hook_event_name": "SessionStart"."#),
        Answer::default()
    );
}

#[test]
fn what_others_added_or_edited_survives_an_uninstall() {
    let sandbox = Sandbox::project("");
    let mut settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
    let mine = json!({"hooks": [{"type": "command", "command": "mine"}]});
    settings["hooks"]["Stop"].as_array_mut().unwrap().push(mine.clone());
    sandbox.write(SETTINGS, settings.to_string());
    sandbox.write(".claude/hooks/mine.sh", "");
    sandbox.ok("stopguard config set max_blocks 5");
    sandbox.ok(INIT);
    assert_has(&sandbox.ok("stopguard uninstall --yes"), &["has your edits"]);
    assert_eq!(sandbox.read(SETTINGS), json!({"hooks": {"Stop": [mine]}}).to_string());
    assert!(
        sandbox.read(".claude/stopguard.toml").contains("max_blocks = 5")
            && sandbox.exists(".claude/hooks/mine.sh")
    );
    sandbox.ok("stopguard uninstall --yes --purge");
    assert!(!sandbox.exists(".claude/stopguard.toml"));
}

#[test]
fn uninstall_all_purge_visits_every_install_and_removes_the_state() {
    let sandbox = Sandbox::new();
    sandbox.ok(&format!(
        "for name in other gone; do git init -q ../$name && (cd ../$name && {INIT}); done; rm -r ../gone"
    ));
    sandbox.ok(&format!(
        "{INIT} --scope local && {INIT} --scope user && stopguard config set --scope user headless true"
    ));
    assert_has(
        &sandbox.ok("cd / && stopguard uninstall --all --purge --yes"),
        &["The binary that you ran is still there"],
    );
    assert_eq!(sandbox.ok("find ~ . ../other -name '*stopguard*' -o -name .claude"), "");
    assert!(!sandbox.read(".git/info/exclude").contains("stopguard"));
}

#[test]
fn nothing_detected_here_goes_into_the_user_config() {
    let sandbox = Sandbox::new();
    sandbox.write("go.mod", "");
    sandbox.write("TODO.md", "- [ ] a\n");
    sandbox.ok(&format!("{INIT} --scope user"));
    assert!(["go test", "TODO"].iter().all(|it| !sandbox.read("$CONFIG/config.toml").contains(it)));
    sandbox.ok(&format!("{INIT} --scope project"));
    assert_eq!(
        sandbox.ok("stopguard config get command.tests.run; stopguard config get tasks.files"),
        "go test ./...\n[]\n"
    );
}

#[test]
fn an_old_client_a_foreign_launcher_and_the_home_folder_are_refused() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.refused(&format!("cd ~ && {INIT} --scope project")), &["use --scope user"]);
    sandbox.write(".claude/hooks/stopguard.sh", "mine");
    assert_has(&sandbox.refused(INIT), &["not written by stopguard"]);
    sandbox.program("claude", "#!/bin/sh\necho '2.0.77 (Claude Code)'\n");
    assert_has(&sandbox.refused(INIT), &["2.0.77 is too old", "2.1.112"]);
    assert!(!sandbox.exists(SETTINGS));
}

#[test]
fn of_duplicate_keys_the_last_is_edited_with_a_warning() {
    let (sandbox, original) = (Sandbox::new(), r#"{"hooks": {"Stop": []}, "hooks": {}}"#);
    sandbox.write(SETTINGS, original);
    assert_has(&sandbox.ok(INIT), &["`hooks` appears twice"]);
    assert!(sandbox.read(SETTINGS).starts_with(r#"{"hooks": {"Stop": []}, "hooks": {"Stop": [{"#));
    sandbox.ok(r#"rm -r "$STATE"; stopguard uninstall --yes"#);
    assert_eq!(sandbox.read(SETTINGS), original);
}

#[test]
fn pytest_is_run_as_a_module_where_python_has_it() {
    for (code, expected) in [(0, "runs:\n  python3 -m pytest"), (1, "runs:\n  pytest")] {
        let sandbox = Sandbox::new();
        sandbox.write("tests/test_a.py", "");
        sandbox.program("python3", &format!("#!/bin/sh\nexit {code}\n"));
        assert_has(&sandbox.ok("stopguard init --dry-run"), &[expected]);
    }
}

#[test]
fn the_guards_copy_can_uninstall_itself() {
    let sandbox = Sandbox::project("");
    sandbox.ok(r#""$COPY" uninstall --yes"#);
    assert!(!sandbox.exists(".claude") && sandbox.is_gone("$DATA"));
}
