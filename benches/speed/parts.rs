//! The measurements. Every line runs under `sh -c`, as the client runs hooks, and the lines of a table take
//! turns, so that a busy machine slows them all alike.

use std::io::Write;
use std::process::Stdio;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use stopguard::agent::entries::THROUGH_SH;

use crate::support::{Run, Sandbox};

/// The project's entry, as `init` writes it.
static HOOK: LazyLock<String> = LazyLock::new(|| {
    let launcher = r#""$CLAUDE_PROJECT_DIR/.claude/hooks/stopguard.sh""#;
    format!("export CLAUDE_CODE_ENTRYPOINT=cli; {THROUGH_SH}{launcher} --scope project")
});
const GIT_STATUS: &str = "git status --porcelain";
/// Hooks that only read the payload and let the stop through.
const MINIMAL: [(&str, &str); 3] = [
    ("jq", r#"bash -c '[ "$(jq -r .stop_hook_active)" = true ]; exit 0'"#),
    ("python3", "python3 -c 'import json, sys; json.load(sys.stdin)'"),
    ("node", r#"node -e 'JSON.parse(require("fs").readFileSync(0))'"#),
];

pub fn run() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, part) in [
        ("hooks", hooks as fn()),
        ("scaling", scaling),
        ("messages", crate::messages::run),
        ("audit", audit),
        ("day", crate::day::run),
        ("typing", crate::typing::run),
    ] {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            part();
        }
    }
}

/// A guarded project whose test command does nothing, with a transcript of this many megabytes.
fn project(megabytes: usize) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.write("TODO.md", "- [x] done\n");
    sandbox.write("src/0.js", "");
    sandbox.install("--strict --tasks TODO.md");
    sandbox.script("test.sh", "#!/bin/sh\n");
    sandbox.commit();
    sandbox.set_env("CLAUDE_PROJECT_DIR", &sandbox.repo.display().to_string());
    // The system's own, and not a version manager's shim, which would flatter us.
    for (program, _) in MINIMAL {
        let path = which::which_in(program, Some("/usr/bin"), "/").or_else(|_| which::which(program));
        let _ = std::fs::remove_file(sandbox.bin.join(program));
        path.into_iter()
            .try_for_each(|path| std::os::unix::fs::symlink(path, sandbox.bin.join(program)))
            .unwrap();
    }
    let (mut file, turn) = (std::fs::File::create(sandbox.root.join("t.jsonl")).unwrap(), turn());
    (0..(megabytes << 20).div_ceil(turn.len())).for_each(|_| file.write_all(turn.as_bytes()).unwrap());
    sandbox
}

/// One turn as the client writes it: eight tool calls, each with a file's worth of output and the
/// client's own notes on the call and the request.
fn turn() -> String {
    let record = |kind: &str, content: Value, result: Value| {
        let record = json!({
            "parentUuid": "a1e97a83-3580-4c72-b531-a524850f9b31", "isSidechain": false, "type": kind,
            "message": {"role": kind, "model": "claude", "content": content, "usage": {"input_tokens": 1, "output_tokens": 1}},
            "uuid": "7b9ebe7b-7d5b-4e70-b25e-bb2dfb2c3596", "timestamp": "2026-03-01T10:00:00.000Z", "toolUseResult": result,
            "entrypoint": "cli", "cwd": "/home/u/repo", "sessionId": "ded1295e-7821-477b-ae73-4b6d7687cac8", "version": "2.1.358",
        });
        format!("{record}\n")
    };
    let output = "    let total = items.iter().map(|item| item.price(\"net\")).sum();\n".repeat(20);
    let call =
        record(
            "assistant",
            json!([{"type": "tool_use", "name": "Bash", "input": {"command": "cat src/cart.rs | head"}}]),
            json!(null),
        ) + &record("user", json!([{"type": "tool_result", "content": output}]), json!({"stdout": output}));
    let hash = "9b2045da7a55b406742ca86f26bc7231302e7eba6793c34df77c1a9ee7ce0ec3";
    let notes = [
        json!({"type": "call-started", "toolUseId": hash, "name": "Bash", "input": {"command": "cat src/cart.rs | head"}, "promptUuid": hash}),
        json!({"type": "api-request-blob", "hash": hash, "message": {"role": "user", "content": [{"type": "tool_result", "content": output}]}}),
        json!({"type": "api-request", "querySource": "repl_main_thread", "shapeHash": hash, "keep": 0, "requestDigest": hash}),
    ];
    let call = notes.iter().fold(call, |lines, note| format!("{lines}{note}\n"));
    let reply = "The cart now sums net prices, and the tests in `cart.rs` cover an empty cart. ".repeat(6);
    [
        record("user", json!("go"), json!(null)),
        call.repeat(8),
        record("assistant", json!([{"type": "text", "text": reply}]), json!(null)),
    ]
    .concat()
}

fn payload(sandbox: &Sandbox, event: &str) -> String {
    json!({
        "hook_event_name": event, "session_id": "s", "cwd": sandbox.repo, "transcript_path": sandbox.root.join("t.jsonl"),
        "tool_name": "Bash", "tool_input": {"command": "git diff | head"},
        "prompt": "go", "stop_hook_active": false, "last_assistant_message": "I changed the files in `src/`. All tests pass.",
    })
    .to_string()
}

fn time(sandbox: &Sandbox, line: &str, event: &str) -> (Duration, String) {
    let (mut command, payload, start) = (sandbox.shell(line), payload(sandbox, event), Instant::now());
    let run = Run::of(&mut command, payload.as_bytes());
    (start.elapsed(), run.out)
}

/// Starts a turn, and gives this many source files a content that they never had.
fn work(sandbox: &Sandbox, files: usize) {
    time(sandbox, &HOOK, "UserPromptSubmit");
    let code = format!("export const made = '{:?}';\n", Instant::now()).repeat(50);
    (0..files).for_each(|file| sandbox.write(&format!("src/{file}.js"), &code));
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1e3
}

/// Prints each line's median and its ratio to the first's.
fn table(sandbox: &Sandbox, title: &str, runs: usize, rows: &[(&str, &str, &str)]) {
    let mut times = vec![Vec::new(); rows.len()];
    for _ in 0..runs {
        work(sandbox, 1);
        for ((_, line, event), times) in rows.iter().zip(&mut times) {
            let (took, answer) = time(sandbox, line, event);
            assert!(!answer.contains("stopguard") || answer.contains("stopguard: ✓"), "{answer}");
            times.push(took);
        }
    }
    let medians: Vec<_> = times.into_iter().map(median).collect();
    println!("\n{title} (median of {runs})");
    for ((name, ..), median) in rows.iter().zip(&medians) {
        println!("  {name:<28}{median:>9.2} ms{:>8.2}x", median / medians[0]);
    }
}

fn hooks() {
    let sandbox = project(100);
    let scripted = HOOK.replace("=cli", "=sdk-cli");
    let mut rows = vec![
        ("/bin/true", "/bin/true", "Stop"),
        ("stop, not guarded", &scripted, "Stop"),
        ("prompt, not guarded", &scripted, "UserPromptSubmit"),
        ("a call that only reads", &HOOK, "PreToolUse"),
    ];
    rows.extend(
        MINIMAL
            .iter()
            .filter(|(program, _)| sandbox.bin.join(program).exists())
            .map(|(name, line)| (*name, *line, "Stop")),
    );
    table(&sandbox, "Nothing to check, and minimal hooks", 101, &rows);

    let rows = [
        ("git status", GIT_STATUS, "Stop"),
        ("stop, full verdict", &HOOK, "Stop"),
        ("prompt", &HOOK, "UserPromptSubmit"),
    ];
    table(&sandbox, "A small repository", 101, &rows);
    (0..50_000).for_each(|file| sandbox.write(&format!("big/{}/{file}.txt", file % 250), "x\n"));
    // Git reads a file again while it is as new as the index.
    std::thread::sleep(Duration::from_secs(1));
    sandbox.ok("git config gc.auto 0");
    sandbox.commit();
    table(&sandbox, "50,000 files", 21, &rows);

    work(&sandbox, 1);
    println!("\nPeak memory of that stop: {} kB", peak_memory(&sandbox));
}

/// Of the hook's own process, as last seen before it ended.
fn peak_memory(sandbox: &Sandbox) -> String {
    let mut hook = sandbox.shell(&HOOK).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(payload(sandbox, "Stop").as_bytes()).unwrap();
    let mut peak = String::new();
    while hook.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", hook.id())).unwrap_or_default();
        if let Some(kilobytes) =
            status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"))
        {
            kilobytes.trim().clone_into(&mut peak);
        }
    }
    peak
}
fn scaling() {
    let with = |files: usize, prepare: &str, megabytes| {
        let sandbox = project(megabytes);
        work(&sandbox, files);
        sandbox.ok(prepare);
        sandbox.commit();
        (sandbox, files)
    };
    let tasks = |count| format!("seq -f '- [x] Implement step %g of the plan' {count} > TODO.md");
    let output = |bytes| format!("echo 'yes a line of test output | head -c {bytes}' >> test.sh");
    let pairs = [
        ("transcript, 10 to 100 MB", [with(1, "", 10), with(1, "", 100)]),
        ("changed files, 20 to 200", [with(20, "", 1), with(200, "", 1)]),
        ("tasks, 200 to 2,000", [with(1, &tasks(200), 1), with(1, &tasks(2_000), 1)]),
        ("test output, 1 to 10 MB", [with(1, &output("1M"), 1), with(1, &output("10M"), 1)]),
    ];
    println!("\nA full verdict at ten times the size (median of 21)");
    for (name, pair) in pairs {
        let mut times = [Vec::new(), Vec::new()];
        for ((sandbox, files), index) in pair.iter().zip(0..).cycle().take(42) {
            work(sandbox, *files);
            times[index].push(time(sandbox, &HOOK, "Stop").0);
        }
        let [usual, tenfold] = times.map(median);
        println!("  {name:<28}{usual:>9.2} ms{tenfold:>9.2} ms{:>8.2}x", tenfold / usual);
    }
}

fn audit() {
    let sandbox = project(1024);
    let measure = |line: &str| {
        let start = Instant::now();
        let mut child =
            sandbox.shell(&format!("exec {line} ../t.jsonl")).stdout(Stdio::null()).spawn().unwrap();
        let mut peak = String::new();
        while child.try_wait().unwrap().is_none() {
            let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            status
                .lines()
                .filter_map(|line| line.strip_prefix("VmHWM:"))
                .for_each(|it| it.trim().clone_into(&mut peak));
            std::thread::sleep(Duration::from_millis(10));
        }
        assert!(child.wait().unwrap().success(), "{line}");
        (start.elapsed().as_secs_f64(), peak)
    };
    let ((jq, _), (ours, peak)) = (measure("jq -c .type"), measure("stopguard audit"));
    println!(
        "\nA transcript of 1 GB\n  jq -c .type {jq:.1} s, stopguard audit {ours:.1} s: {:.1} times as fast, in {peak}",
        jq / ours
    );
}
