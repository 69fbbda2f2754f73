//! Kills, races, full disks and missing permissions: nothing is lost, and nobody is trapped.

use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use serde_json::{Value, json};

use crate::support::platform::HOME_VAR;
use crate::support::{Run, Sandbox, assert_has};

const SETTINGS: &str = ".claude/settings.json";
const MINE: &str = "{\n  \"model\": \"opus\"\n}\n";
const INIT: &str = "stopguard init --yes --no-verify --test true";

/// Kills `line` at points spread over its run. After each, the settings must be the old or the new file,
/// and running it again must give what an undisturbed run gives.
fn survives_kills(sandbox: &Sandbox, reset: &str, line: &str, kills: u32) {
    sandbox.ok(reset);
    let (old, start) = (sandbox.read(SETTINGS), Instant::now());
    sandbox.ok(line);
    let (took, new, done) = (start.elapsed(), sandbox.read(SETTINGS), sandbox.tree(".claude"));
    assert_ne!(old, new);
    for kill in 0..kills {
        sandbox.ok(reset);
        let mut child = sandbox
            .stopguard(line.strip_prefix("stopguard ").unwrap())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(took * kill / kills);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([&old, &new].contains(&&sandbox.read(SETTINGS)), "{}", sandbox.read(SETTINGS));
        sandbox.ok(line);
        assert_eq!(sandbox.tree(".claude"), done, "kill {kill}");
    }
}

fn with_settings(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, text);
    sandbox.commit();
    sandbox
}

#[test]
fn a_killed_init_is_finished_by_the_next() {
    let sandbox = with_settings(MINE);
    survives_kills(&sandbox, "stopguard uninstall --yes && git diff --exit-code", INIT, 80);
}

#[test]
fn a_killed_uninstall_is_finished_by_the_next() {
    survives_kills(&with_settings(MINE), INIT, "stopguard uninstall --yes", 60);
}

#[test]
fn a_killed_fix_is_finished_by_the_next() {
    let sandbox =
        with_settings(r#"{"hooks": {"Stop": [{"hooks": [{"command": "true", "timeout": "5"}]}],}}"#);
    survives_kills(&sandbox, "git checkout -q .", "stopguard doctor --fix --yes", 60);
}

#[test]
fn twenty_inits_at_once_install_once() {
    let sandbox = with_settings(MINE);
    std::thread::scope(|threads| (0..20).for_each(|_| drop(threads.spawn(|| sandbox.ok(INIT)))));
    assert_eq!(sandbox.read(SETTINGS).matches("--scope project").count(), 6);
    assert_eq!(sandbox.ok("stopguard uninstall --yes >/dev/null; git status --porcelain"), "");
}

#[test]
fn what_another_program_writes_meanwhile_is_kept() {
    let sandbox = with_settings(MINE);
    let finished = AtomicBool::new(false);
    std::thread::scope(|threads| {
        // The settings are written last, so a write on seeing the copy's folder falls between plan and rename.
        threads.spawn(|| {
            while !sandbox.exists("$DATA/bin") && !finished.load(Ordering::SeqCst) {
                std::hint::spin_loop();
            }
            let mut settings: Value = serde_json::from_str(&sandbox.read(SETTINGS)).unwrap();
            settings["theirs"] = true.into();
            sandbox.write(SETTINGS, settings.to_string());
        });
        let run = sandbox.run(INIT);
        finished.store(true, Ordering::SeqCst);
        assert_eq!(run.code, Some(0), "{run:?}");
    });
    assert_has(&sandbox.read(SETTINGS), &["theirs", "opus", "stopguard.sh"]);
}

#[test]
fn twenty_sessions_stop_at_once_and_one_gets_the_pass() {
    let sandbox = Sandbox::project("");
    sandbox.ok("stopguard allow");
    let stop = |number| {
        let mut session = sandbox.session(&format!("s{number}"));
        session.prompt("go");
        session.stop("I'll continue.").block.is_some()
    };
    let blocked = std::thread::scope(|threads| {
        let sessions: Vec<_> = (0..20).map(|number| threads.spawn(move || stop(number))).collect();
        sessions.into_iter().filter_map(|session| session.join().unwrap().then_some(())).count()
    });
    assert_eq!(blocked, 19);
    assert_eq!(sandbox.json("stopguard log --json -n 99")["decisions"].as_array().unwrap().len(), 20);
}

#[test]
#[cfg(unix)]
fn a_full_disk_rolls_the_install_back_and_traps_nobody() {
    /// A write past the limit then fails as it would on a full disk.
    const FULL_DISK: &str = "trap '' XFSZ; ulimit -f";
    let sandbox = with_settings(MINE);
    assert_has(&sandbox.refused(&format!("{FULL_DISK} 100; {INIT}")), &["can't write"]);
    assert_eq!(sandbox.ok("git status --porcelain; find ~ -type f -size +0"), "");

    sandbox.install("");
    let session = sandbox.turn();
    let stop = |follows_a_block: bool| {
        let payload = session.payload(
            "Stop",
            &json!({"last_assistant_message": "I'll continue.", "stop_hook_active": follows_a_block}),
        );
        crate::support::Answer::of(&Run::of(
            &mut sandbox.shell(&format!("{FULL_DISK} 0; stopguard hook")),
            payload.as_bytes(),
        ))
    };
    stop(false).blocks(&["continue"]);
    stop(true).warns(&["no record", "could not be saved"]);
}

#[test]
#[cfg(unix)]
fn read_only_files_and_folders_are_refused_without_a_trace() {
    use crate::support::BINARY;

    for locked in [
        "chmod 444 .claude/settings.json",
        "chmod 555 .claude",
        "chmod 555 ~",
        "chmod 000 .claude/settings.json",
    ] {
        let sandbox = with_settings(MINE);
        sandbox.ok(&format!("rm ../bin/stopguard; cp '{BINARY}' ../bin; chmod -R a+rwX ..; {locked}"));
        let before = sandbox.tree(".claude");
        let run = sandbox.run_unprivileged(INIT);
        assert!(
            run.code == Some(1) && (run.err.contains("denied") || run.err.contains("read-only")),
            "{locked}: {run:?}"
        );
        assert_eq!(sandbox.tree(".claude"), before);
        assert!(sandbox.is_gone("$DATA"));
        sandbox.ok("chmod -R u+rwX ..");
    }
}

#[test]
fn no_home_and_a_dangling_link_are_named() {
    let sandbox = Sandbox::new();
    let homeless = Run::of(sandbox.stopguard("init --yes").env_remove(HOME_VAR), b"");
    assert!(
        homeless.code == Some(1) && homeless.err.contains(&format!("{HOME_VAR} is not set")),
        "{homeless:?}"
    );
    sandbox.ok("mkdir .claude; cd .claude; touch gone.json; ln -s gone.json settings.json; rm gone.json");
    assert_has(&sandbox.refused(INIT), &["a link to gone.json, which doesn't exist"]);
    assert_eq!(sandbox.ok("ls -A .claude"), "settings.json\n");
}

#[test]
fn corrupt_state_is_as_good_as_none() {
    let sandbox = Sandbox::project("");
    sandbox.turn().bash("echo ok 2 > state.txt").stop("Changed state.txt.").is_silent();
    sandbox.ok(r#"stopguard pause; find "$STATE" -type f -exec sh -c 'printf "\377{\n" > "$0"' {} ';'"#);
    sandbox.turn().bash("echo no > state.txt").stop("Changed state.txt.").blocks(&["FAIL"]);
    sandbox.ok("stopguard status && stopguard log && stopguard doctor && stopguard uninstall --yes");
    assert!(!sandbox.exists(".claude"));
}

#[test]
fn old_sessions_are_pruned() {
    let sandbox = Sandbox::project("");
    sandbox.turn();
    sandbox.session("new").prompt("go");
    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(20 * 24);
    sandbox.ok(&format!(r#"touch -t {} "$STATE/sessions/s1""#, long_ago.strftime("%Y%m%d%H%M")));
    sandbox.session("new").send("SessionStart", &json!({})).is_silent();
    assert_eq!(sandbox.ok(r#"ls "$STATE/sessions""#), "new\n");
}
