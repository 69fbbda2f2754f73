//! What `init` finds in a project, and sessions that start in a subfolder.
//!
//! On Windows the client shares no settings with subfolders, so only the user scope guards those.

use crate::support::{Sandbox, assert_has};

const INIT: &str = "stopguard init --yes --no-verify";
#[cfg(unix)]
const LOCAL: &str = ".claude/settings.local.json";

#[cfg(unix)]
fn installed_from_a_subfolder() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("sub/a", "");
    sandbox.commit();
    sandbox.ok(&format!("cd sub && {INIT} --test true"));
    sandbox
}

#[test]
#[cfg(unix)]
fn local_entries_for_subfolders_come_and_go_with_the_project_install() {
    for uninstall in ["uninstall", "uninstall --scope project", "uninstall --all"] {
        let sandbox = Sandbox::new();
        sandbox.write("sub/a", "");
        sandbox.write(LOCAL, "{ \"model\": \"opus\" }");
        let before = sandbox.tree("");
        sandbox.ok(&format!("cd sub && {INIT} --test true"));
        assert_has(&sandbox.read(LOCAL), &["--scope local"]);
        assert_has(&sandbox.ok(&format!("cd sub && {INIT}")), &["project scope", "no file changed"]);
        sandbox.ok(&format!("stopguard {uninstall} --yes"));
        assert_eq!(sandbox.tree(""), before, "{uninstall}");
        assert!(sandbox.is_gone("$DATA"));
    }
}

#[test]
#[cfg(unix)]
fn the_projects_config_stays_the_one_that_is_edited_until_a_local_install_is_asked_for() {
    let sandbox = installed_from_a_subfolder();
    assert_has(&sandbox.ok("stopguard config set max_blocks 5"), &[".claude/stopguard.toml"]);
    sandbox.ok(&format!("{INIT} --scope local"));
    assert_has(&sandbox.ok("stopguard config set max_blocks 6"), &[".claude/stopguard.local.toml"]);
    sandbox.ok("stopguard uninstall --yes --scope project");
    assert!(sandbox.exists(LOCAL));
}

#[test]
#[cfg(unix)]
fn status_and_verify_tell_whether_a_session_started_here_is_guarded() {
    let sandbox = installed_from_a_subfolder();
    assert_has(&sandbox.ok("stopguard -C sub status"), &["for subfolders", "guard      on"]);
    sandbox.ok("stopguard -C sub verify && stopguard -C sub doctor && stopguard doctor");
    sandbox.program("claude", "#!/bin/sh\necho '2.1.210 (Claude Code)'\n");
    assert_has(
        &sandbox.refused("stopguard -C sub status"),
        &["not loaded", "older than 2.1.211", "--scope user"],
    );
    sandbox.remove_program("claude");
    sandbox.ok("stopguard uninstall --yes --scope local");
    assert_has(&sandbox.refused("stopguard -C sub status"), &["not loaded", "`stopguard init` here"]);
    assert_has(&sandbox.refused("stopguard -C sub verify"), &["does not fire", "`stopguard init` here"]);
    assert_eq!(sandbox.json("stopguard -C sub verify --json")["ok"], false);
    assert_has(&sandbox.ok("stopguard status && stopguard verify"), &["guard      on"]);
}

#[test]
#[cfg(unix)]
fn a_tracked_or_broken_local_file_is_left_alone_and_the_project_is_still_guarded() {
    for (text, prepare, why) in
        [("{}", "git add -f .claude", "git tracks"), ("{,}", "true", "settings.local.json:1")]
    {
        let sandbox = Sandbox::new();
        sandbox.write("sub/a", "");
        sandbox.write(LOCAL, text);
        assert_has(&sandbox.ok(&format!("{prepare} && cd sub && {INIT}")), &[why, "subfolder"]);
        assert_eq!((sandbox.read(LOCAL).as_str(), sandbox.exists(".claude/settings.json")), (text, true));
    }
}

/// Two packages whose tests note each run, in their own folder.
fn monorepo() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.program("npm", "#!/bin/sh\necho \"${PWD##*/} $*\" >> ~/runs\n");
    for package in ["api", "my web"] {
        sandbox.write(
            &format!("{package}/package.json"),
            r#"{"scripts": {"test": "jest", "lint": "eslint ."}}"#,
        );
    }
    sandbox
}

#[test]
#[cfg(unix)]
fn in_a_monorepo_only_the_changed_package_runs_wherever_the_session_starts() {
    let sandbox = monorepo();
    let shown = sandbox.ok("stopguard init --yes");
    assert!(shown.lines().count() <= 40, "{shown}");
    assert_has(&shown, &["npm test  in api, my web"]);
    sandbox.commit();
    let mut session = sandbox.session("s");
    session.cwd = sandbox.path("my web");
    session.env.push(("CLAUDE_PROJECT_DIR", session.cwd.display().to_string()));
    for line in ["echo a > ../README.md", "echo a > a.js"] {
        session.prompt("go");
        assert_eq!(session.bash(line).stop("Done.").block, None);
    }
    // The linter runs beside the tests, so either may come first.
    assert_eq!(sandbox.ok("sort ~/runs"), "my web run lint\nmy web test\n");
}

#[test]
fn a_program_that_many_commands_lack_is_named_once() {
    let sandbox = monorepo();
    sandbox.script("api/scripts/test", "#!/bin/sh\njest\n");
    sandbox.write(".github/workflows/a.yml", "on: push\njobs: {a: {steps: [{run: cd api && scripts/test}]}}");
    sandbox.remove_program("npm");
    let shown = sandbox.ok("stopguard init --yes");
    assert_has(&shown, &["scripts/test  in api", "`npm` is missing"]);
    assert_eq!(shown.matches("is missing").count(), 1, "{shown}");
}

#[test]
fn a_clone_without_a_receipt_loses_the_config_at_uninstall_only_if_nobody_edited_it() {
    for (edit, stays) in [("true", false), ("sed -i s/300/301/ .claude/stopguard.toml", true)] {
        let sandbox = monorepo();
        sandbox.ok(&format!(r#"{INIT} && stopguard uninstall --yes --scope local && rm -r "$STATE""#));
        sandbox.ok(&format!("{edit} && stopguard uninstall --yes"));
        assert_eq!(sandbox.exists(".claude/stopguard.toml"), stays);
    }
}

#[test]
fn a_test_command_that_is_given_replaces_all_that_would_be_found() {
    let sandbox = monorepo();
    sandbox.ok(&format!("{INIT} --test ./mine"));
    assert!(!sandbox.read(".claude/stopguard.toml").contains("npm"));
    sandbox.ok(&format!("stopguard uninstall --yes && {INIT} --test ''"));
    assert!(!sandbox.read(".claude/stopguard.toml").contains("[[command]]"));
}

#[test]
fn a_virtual_environment_is_used_in_either_systems_layout() {
    for (programs, suffix) in [(".venv/bin", ""), (".venv/Scripts", ".exe")] {
        for (test, tools, line) in [
            ("def test_a(): ...", "python pytest", "python -m pytest"),
            ("import unittest\nclass A(unittest.TestCase): ...", "python", "python -m unittest"),
        ] {
            let sandbox = Sandbox::new();
            sandbox.write("test_a.py", test);
            tools.split(' ').for_each(|tool| sandbox.write(&format!("{programs}/{tool}{suffix}"), ""));
            assert_has(&sandbox.ok("stopguard init --dry-run"), &[&format!("runs:\n  {programs}/{line}")]);
        }
    }
}

#[test]
#[cfg(windows)]
fn what_windows_lacks_is_said() {
    let sandbox = Sandbox::new();
    assert_has(&sandbox.refused(&format!("{INIT} --agent codex")), &["can't guard", "on Windows"]);
    assert_has(&sandbox.ok(&format!("mkdir sub; cd sub; {INIT}")), &["this is Windows"]);
}
