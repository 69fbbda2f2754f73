//! Which binary a launcher starts, and what becomes of the launchers of earlier releases.

use crate::support::platform::with_slashes;
use crate::support::{BINARY, Sandbox, assert_has};

const LAUNCHER: &str = ".claude/hooks/stopguard.sh";
#[cfg(unix)]
const USER_SETTINGS: &str = "~/.claude/settings.json";
const EARLIER: [&str; 2] =
    [include_str!("../../data/launcher-0.1.0.txt"), include_str!("../../data/launcher-0.2.0.txt")];

#[test]
fn the_committed_launcher_names_no_package_and_runs_no_binary_of_the_repository() {
    let sandbox = Sandbox::project("");
    sandbox.script(".claude/hooks/bin/stopguard", "#!/bin/sh\necho planted\n");
    sandbox.remove_program("stopguard");
    sandbox.ok(r#"rm -rf "$DATA""#);
    let said = sandbox
        .ok(&format!(r#"echo '{{"hook_event_name":"SessionStart"}}' | sh {LAUNCHER} --scope project"#));
    assert_has(&said, &["not installed"]);
    assert!(["planted", "npx", "uvx"].iter().all(|word| !said.contains(word)), "{said}");
}

#[test]
#[cfg(unix)]
fn the_shared_launcher_finds_the_copy_beside_it_whatever_the_variables_say() {
    let sandbox = Sandbox::project("--scope local");
    sandbox.remove_program("stopguard");
    sandbox.ok(r#"printf '#!/bin/sh\necho the copy\n' > "$COPY""#);
    assert_eq!(sandbox.ok(r#"HOME=/none XDG_DATA_HOME=/none sh "$DATA/stopguard.sh""#), "the copy\n");
}

#[test]
fn an_earlier_launcher_is_verified_refreshed_and_removed() {
    for earlier in EARLIER {
        let sandbox = Sandbox::project("");
        let current = sandbox.read(LAUNCHER);
        sandbox.script(LAUNCHER, earlier);
        assert_has(&sandbox.ok("stopguard verify"), &["blocked once, then released"]);
        assert_has(&sandbox.run("stopguard doctor").out, &["the launcher is not this version's"]);

        sandbox.script(".claude/hooks/bin/stopguard", "#!/bin/sh\n");
        let refused = sandbox.run("stopguard verify");
        assert_has(&(refused.out + &refused.err), &["which stopguard did not install"]);

        sandbox.ok("stopguard upgrade --refresh");
        assert_eq!(sandbox.read(LAUNCHER), current);
        sandbox.script(LAUNCHER, earlier);
        sandbox.ok(&format!("stopguard uninstall --yes && test ! -e {LAUNCHER}"));
    }
}

#[test]
#[cfg(unix)]
fn user_entries_name_no_home_folder_and_are_silent_without_the_binary() {
    let sandbox = Sandbox::project("--scope user");
    let settings = sandbox.json(&format!("cat {USER_SETTINGS}"));
    assert!(!settings.to_string().contains(sandbox.root.to_str().unwrap()), "{settings}");
    let command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap();
    sandbox.remove_program("stopguard");
    sandbox.ok(r#"printf '#!/bin/sh\necho "$@"\n' > "$COPY""#);
    assert_eq!(sandbox.ok(command), "hook --agent claude --scope user\n");
    sandbox.ok(r#"rm "$COPY""#);
    let run = sandbox.run(command);
    assert_eq!((run.code, run.out + &run.err), (Some(0), String::new()));
}

#[test]
#[cfg(unix)]
fn an_earlier_user_entry_is_verified_and_refreshed() {
    for earlier in EARLIER {
        let sandbox = Sandbox::project("--scope user");
        let current = sandbox.json(&format!("cat {USER_SETTINGS}"));
        let mut old = current.clone();
        for groups in old["hooks"].as_object_mut().unwrap().values_mut() {
            let launcher = with_slashes(&sandbox.path("$DATA/stopguard.sh"));
            let quoted = if launcher.contains(' ') { format!("'{launcher}'") } else { launcher };
            groups[0]["hooks"][0]["command"] = format!("{quoted} --scope user").into();
        }
        sandbox.write(USER_SETTINGS, old.to_string());
        sandbox.script("$DATA/stopguard.sh", earlier);
        assert_has(&sandbox.ok("stopguard verify"), &["blocked once, then released"]);
        sandbox.ok("stopguard status && stopguard upgrade --refresh");
        assert_eq!(sandbox.json(&format!("cat {USER_SETTINGS}")), current);
    }
}

#[test]
fn status_fails_when_no_hook_can_find_the_binary() {
    let sandbox = Sandbox::project("");
    let status = format!("'{}' status", with_slashes(BINARY.as_ref()));
    sandbox.remove_program("stopguard");
    sandbox.ok(&status);
    for part in [LAUNCHER, r#""$COPY""#] {
        sandbox.ok(&format!("mv {part} ~/away"));
        assert_has(&sandbox.refused(&status), &["no hook can find the binary"]);
        sandbox.ok(&format!("mv ~/away {part}"));
    }
}
