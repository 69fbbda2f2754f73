//! How long a stop keeps a typed prompt waiting, while a long suite runs.

use std::time::{Duration, Instant};

use crate::support::{Sandbox, eventually};

const RUNS: usize = 11;

pub fn run() {
    let mut waits: Vec<_> = (0..RUNS).map(|_| wait()).collect();
    waits.sort();
    println!("\nFrom Enter to the end of the stop, with a suite of 10 minutes ({RUNS} runs)");
    println!("  median {:.0?}, longest {:.0?}", waits[RUNS / 2], waits[RUNS - 1]);
}

fn wait() -> Duration {
    let sandbox = Sandbox::project("");
    sandbox.configure(&["command.tests.run 'touch ~/started; sleep 600'"]);
    let mut session = sandbox.turn();
    session.bash("touch a");
    let keyboard = session.clone();
    let wait = std::thread::scope(|scope| {
        let stop = scope.spawn(|| session.stop("Added a."));
        assert!(eventually(|| sandbox.exists("~/started")));
        let enter = Instant::now();
        keyboard.type_ahead("one more thing");
        stop.join().unwrap().warns(&["in the background"]);
        enter.elapsed()
    });
    sandbox.ok("stopguard uninstall --yes");
    wait
}
