//! Counts the suites that run in a scripted day, in a repository that `init` set up with its defaults.

use crate::support::Sandbox;

/// `api` and `web` each use `shared`.
const PACKAGES: [&str; 3] = ["api", "web", "shared"];
/// What the agent runs in each turn. In a turn with nothing, it only answers.
const TURNS: [&str; 20] = [
    "cat api/main.c",
    "echo 1 >> api/main.c",
    "echo 2 >> api/main.c",
    "",
    "echo 3 >> README.md",
    "git add -A && git commit -qm one",
    "grep -r main web",
    "echo 4 >> web/main.c",
    "echo BUG >> web/main.c",
    "sed -i /BUG/d web/main.c && echo 5 >> web/main.c",
    "echo 6 >> docs/guide.md",
    "echo 7 >> shared/main.c",
    "git diff",
    "echo 8 >> api/main.c && echo 8 >> api/README.md",
    "echo 9 >> versions.lock",
    "echo BUG >> shared/main.c",
    "sed -i /BUG/d shared/main.c && echo 10 >> shared/main.c",
    "echo 11 >> web/main.c && echo 11 >> api/main.c",
    "echo 12 >> CHANGELOG.md",
    "git add -A && git commit -qm two",
];

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let make = which::which("make").expect("this part needs make");
    // The sandbox may have it already.
    let _ = std::os::unix::fs::symlink(make, sandbox.bin.join("make"));
    for package in PACKAGES {
        sandbox.write(
            &format!("{package}/Makefile"),
            "test:\n\t@echo run >> ~/runs\n\t@! grep BUG main.c ../shared/main.c\n",
        );
        sandbox.write(&format!("{package}/main.c"), "int main;\n");
    }
    sandbox.write("docs/guide.md", "");
    sandbox.ok("stopguard init --yes --no-verify");
    sandbox.commit();
    sandbox
}

pub fn run() {
    let (guarded, plain) = (project(), project());
    let everything =
        format!("for it in {}; do make -sC $it test || red=1; done; exit $red", PACKAGES.join(" "));
    let mut session = guarded.session("day");
    let (mut red_stops, mut sent_back) = (0, 0);
    for line in TURNS {
        plain.ok(line);
        let is_red = plain.run(&everything).code != Some(0);
        session.prompt("go on");
        if !line.is_empty() {
            session.bash(line);
        }
        let is_blocked = session.stop("That is done.").block.is_some();
        assert_eq!(is_blocked, is_red, "the two disagree after `{line}`");
        red_stops += usize::from(is_red);
        sent_back += usize::from(is_blocked);
    }
    println!("\nSuite runs in {} turns, in {} packages", TURNS.len(), PACKAGES.len());
    for (name, runs, caught) in [
        ("every suite at every stop", plain.test_runs(), red_stops),
        ("stopguard", guarded.test_runs(), sent_back),
    ] {
        println!("  {name:<28}{runs:>4} runs, {caught} red stops caught");
    }
}
