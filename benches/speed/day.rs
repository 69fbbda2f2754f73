//! What the commands cost in a scripted day, in a repository that `init` set up with its defaults.
//!
//! With `COMPARE_WITH` set to the path of another stopguard binary, the same day is played with that one too.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::support::Sandbox;

/// `api` and `web` each use `shared`.
const PACKAGES: [&str; 3] = ["api", "web", "shared"];
/// Each package's targets, with the seconds that they take.
const TARGETS: [(&str, f64); 3] = [("test", 0.6), ("lint", 0.2), ("typecheck", 0.3)];

/// What the user does by hand before the prompt, what the agent runs, and the packages that it then tests itself.
const TURNS: [(&str, &str, &[&str]); 20] = [
    ("", "cat api/main.c", &[]),
    ("", "echo 1 >> api/main.c", &["api"]),
    ("echo a >> web/main.c", "echo 2 >> api/main.c", &[]),
    ("", "", &[]),
    ("", "echo 3 >> README.md", &[]),
    ("", "git add -A && git commit -qm one", &[]),
    ("", "grep -r main web", &[]),
    ("echo b >> api/main.c", "echo 4 >> web/main.c", &["web"]),
    ("", "echo BUG >> web/main.c", &[]),
    ("", "sed -i /BUG/d web/main.c && echo 5 >> web/main.c", &["web"]),
    ("", "echo 6 >> docs/guide.md", &[]),
    ("", "echo 7 >> shared/main.c", &[]),
    ("", "git diff", &[]),
    ("echo c >> api/main.c", "echo 8 >> api/main.c && echo 8 >> api/README.md", &["api"]),
    ("", "echo 9 >> versions.lock", &[]),
    ("", "echo BUG >> shared/main.c", &[]),
    ("", "sed -i /BUG/d shared/main.c && echo 10 >> shared/main.c", &["api", "web", "shared"]),
    ("", "echo 11 >> web/main.c && echo 11 >> api/main.c", &["api", "web"]),
    ("", "echo 12 >> CHANGELOG.md", &[]),
    ("", "git add -A && git commit -qm two", &[]),
];

fn project(binary: Option<&Path>) -> Sandbox {
    let sandbox = Sandbox::new();
    if let Some(binary) = binary {
        sandbox.remove_program("stopguard");
        std::os::unix::fs::symlink(binary, sandbox.bin.join("stopguard")).unwrap();
    }
    let make = which::which("make").expect("this part needs make");
    // The sandbox may have it already.
    let _ = std::os::unix::fs::symlink(make, sandbox.bin.join("make"));
    // Only a hook has this variable, so the agent's own runs are not counted.
    let recipe = |(name, seconds): (&str, f64)| {
        format!("{name}:\n\t@sleep {seconds}; echo {seconds} $$CLAUDE_PROJECT_DIR >> ~/seconds\n")
    };
    let tests = "\t@! grep BUG main.c ../shared/main.c && echo '3 passed in 0.6s'\n";
    let [test, lint, types] = TARGETS.map(recipe);
    for package in PACKAGES {
        sandbox.write(&format!("{package}/Makefile"), format!("{test}{tests}{lint}{types}"));
        sandbox.write(&format!("{package}/main.c"), "int main;\n");
    }
    sandbox.write("docs/guide.md", "");
    sandbox.ok("stopguard init --yes --no-verify");
    assert_eq!(sandbox.ok("stopguard config show | grep -c '^command.*run ='"), "9\n");
    sandbox.commit();
    // As the trial of an interactive `init` would.
    sandbox.ok("stopguard check");
    sandbox
}

fn play(name: &str, binary: Option<&Path>) {
    let sandbox = project(binary);
    let has_baselines = sandbox.read(".claude/settings.json").contains("PreToolUse");
    let mut session = sandbox.session("day");
    let (mut in_hooks, mut caught, mut false_blocks) = (Duration::ZERO, 0, 0);
    for (by_hand, line, tested) in TURNS {
        sandbox.ok(by_hand);
        session.prompt("go on");
        let start = Instant::now();
        if has_baselines && !line.is_empty() {
            session.announce(line);
        }
        in_hooks += start.elapsed();
        if !line.is_empty() {
            session.bash(line);
        }
        for package in tested {
            session.bash(&format!("cd {package} && make test 2>&1 | tail -5"));
        }
        let start = Instant::now();
        let is_blocked = session.stop("That is done.").block.is_some();
        in_hooks += start.elapsed();
        let is_red = line.starts_with("echo BUG");
        caught += usize::from(is_blocked && is_red);
        false_blocks += usize::from(is_blocked && !is_red);
    }
    let runs = sandbox.read("~/seconds");
    let ours: Vec<f64> = runs.lines().filter_map(|run| run.split_once(' ')?.0.parse().ok()).collect();
    println!(
        "  {name:<16}{:>4} runs of {:>5.1} s in all, {:>5.1} s in hooks, {caught} of 2 red stops caught, {false_blocks} false blocks",
        ours.len(),
        ours.iter().sum::<f64>(),
        in_hooks.as_secs_f64()
    );
}

pub fn run() {
    println!("\nCommands in {} turns, in {} packages", TURNS.len(), PACKAGES.len());
    play("this build", None);
    if let Some(other) = std::env::var_os("COMPARE_WITH") {
        play("the other one", Some(Path::new(&other)));
    }
}
