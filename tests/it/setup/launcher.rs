//! Which binary a launcher starts, and what becomes of the launchers of earlier releases.

use crate::support::{Sandbox, assert_has};

const LAUNCHER: &str = ".claude/hooks/stopguard.sh";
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
