//! Packaging, install.sh, `upgrade` and the completions, with releases served on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Stdio;

use crate::support::{BINARY, Sandbox, assert_has, eventually, need};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const OLD: &str = env!("CARGO_PKG_VERSION");
const INSTALLED: &str = "~/.local/bin/stopguard";

/// A later version of the same length, so that it can be patched into a copy of the binary.
fn new_version() -> String {
    format!("9{}", &OLD[1..])
}

/// This machine's part of an archive's name.
pub fn target() -> String {
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    format!("{}-{system}", std::env::consts::ARCH)
}

/// Overwrites every `from` with a `to` of the same length.
fn patch(bytes: &mut [u8], from: &str, to: &str) {
    for at in memchr::memmem::find_iter(bytes, from).collect::<Vec<_>>() {
        bytes[at..at + from.len()].copy_from_slice(to.as_bytes());
    }
}

/// Packs this binary, and a "newer" one with another launcher, into `../released`.
fn release(sandbox: &Sandbox) {
    let mut newer = std::fs::read(BINARY).unwrap();
    patch(&mut newer, OLD, &new_version());
    patch(&mut newer, "hands Claude Code", "gives Claude Code");
    sandbox.write("../patched", newer);
    sandbox.ok("cp ../patched ../newer; chmod +x ../newer");
    if cfg!(target_os = "macos") {
        // The patch broke the linker's signature, without which it may not run.
        sandbox.ok("/usr/bin/codesign --force --sign - ../newer");
    }
    let target = target();
    sandbox.write("../licenses", "");
    for binary in [BINARY, "../newer"] {
        sandbox.ok(&format!(
            "STOPGUARD_LICENSES=../licenses GZIP=-1 sh '{ROOT}/scripts/package.sh' '{binary}' {target} ../released --archive-only"
        ));
    }
}

/// Serves `../www`, a copy of the releases. A file `NAME.cut` or `NAME.stall` spoils NAME half-way.
fn serve(sandbox: &Sandbox) -> String {
    release(sandbox);
    sandbox.ok("rm ../bin/stopguard; cp -R ../released ../www");
    let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), sandbox.root.join("www"));
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stalled = Vec::new();
        for mut stream in listener.incoming().flatten() {
            let request: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let name = &request[0].split(' ').nth(1).unwrap()[1..];
            let (status, body) = std::fs::read(folder.join(name))
                .map_or(("404 Not Found", Vec::new()), |body| ("200 OK", body));
            let [cut, stall] = ["cut", "stall"]
                .map(|fault| std::fs::remove_file(folder.join(format!("{name}.{fault}"))).is_ok());
            let head =
                format!("HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
            let _ = stream.write_all(
                &[head.as_bytes(), &body[..body.len() / if cut || stall { 2 } else { 1 }]].concat(),
            );
            stalled.extend(stall.then_some(stream));
        }
    });
    url
}

/// The old version, installed by the piped script, guarding a project.
fn installed() -> (Sandbox, String) {
    let mut sandbox = Sandbox::new();
    let url = serve(&sandbox);
    let said = sandbox.ok(&format!("curl -s {url}/install.sh | sh -s -- --from {url} --version v{OLD}"));
    assert_has(&said, &[&format!("Installed stopguard {OLD}"), "is not on PATH"]);
    assert_eq!(sandbox.ok("cd ~; find . -type f"), "./.local/bin/stopguard\n");
    sandbox.set_env("PATH", &format!("{}:{}", sandbox.path("~/.local/bin").display(), sandbox.bin.display()));
    sandbox.install("");
    (sandbox, url)
}

#[track_caller]
fn assert_guards_as(sandbox: &Sandbox, version: &str) {
    assert_eq!(
        sandbox.ok(r#"stopguard --version; "$COPY" --version"#),
        format!("stopguard {version}\n").repeat(2)
    );
    sandbox.turn().stop("I'll continue.").blocks(&["continue"]);
}

#[test]
fn an_upgrade_from_a_folder_is_verified_too() {
    let Some(_) = need("curl") else { return };
    let (sandbox, _) = installed();
    assert_has(&sandbox.refused("stopguard upgrade --from ../gone"), &["neither a folder"]);
    sandbox.ok("for archive in ../www/*.tar.gz; do echo >> $archive; done");
    assert_has(&sandbox.refused("stopguard upgrade --from ../www"), &["doesn't match its checksum"]);
    sandbox.ok("stopguard -C .. upgrade --from released");
    assert_guards_as(&sandbox, &new_version());
}

#[test]
fn an_upgrade_refreshes_every_install_while_the_hook_keeps_working() {
    let Some(_) = need("curl") else { return };
    let (sandbox, url) = installed();
    sandbox.configure(&["max_blocks 7"]);
    assert_has(
        &sandbox.ok(&format!("stopguard upgrade --check --from {url}")),
        &[&format!("{} is available", new_version())],
    );
    assert_guards_as(&sandbox, OLD);
    let said = std::thread::scope(|threads| {
        let upgrade = threads.spawn(|| sandbox.ok(&format!("stopguard upgrade --from {url}")));
        while !upgrade.is_finished() {
            sandbox.turn().stop("I'll continue.").blocks(&["continue"]);
        }
        upgrade.join().unwrap()
    });
    assert_has(&said, &[".claude/hooks/stopguard.sh has changed. Please commit it."]);
    assert_eq!(
        sandbox.ok("git status --porcelain; stopguard config get max_blocks"),
        " M .claude/hooks/stopguard.sh\n7\n"
    );
    assert_guards_as(&sandbox, &new_version());
    assert_has(&sandbox.ok(&format!("stopguard upgrade --from {url}")), &["is up to date"]);
    sandbox.ok(&format!("stopguard upgrade --from {url} --to {OLD}"));
    assert_guards_as(&sandbox, OLD);
    sandbox.ok(&format!("sh ../www/install.sh --from={url}"));
    assert_guards_as(&sandbox, &new_version());
    sandbox.ok(&format!("sh ../www/install.sh --from ../released --version {OLD}"));
    assert_guards_as(&sandbox, OLD);
}

#[test]
fn a_bad_download_leaves_the_old_version_working() {
    let Some(_) = need("curl") else { return };
    let (sandbox, url) = installed();
    let archive = sandbox.ok("cd ../www; ls stopguard-9*").trim().to_owned();
    let not_a_program = format!(
        "echo 'exit 1' > stopguard; tar czf {archive} stopguard; {{ sha256sum {archive} || shasum -a 256 {archive}; }} > SHA256SUMS"
    );
    for (fault, message) in [
        (format!("echo >> {archive}"), "doesn't match its checksum"),
        ("echo > SHA256SUMS".into(), "has no checksum"),
        ("rm SHA256SUMS".into(), "404"),
        (format!("rm {archive}"), "404"),
        (format!("touch {archive}.cut"), "can't download"),
        (not_a_program, "doesn't run on this machine"),
    ] {
        for command in ["stopguard upgrade", "sh ../www/install.sh"] {
            sandbox.ok(&format!("cp ../released/* ../www; cd ../www; {fault}"));
            assert_has(&sandbox.refused(&format!("{command} --from {url}")), &[message]);
        }
    }
    for command in ["stopguard upgrade", "sh ../www/install.sh"] {
        assert_has(
            &sandbox.refused(&format!("{command} --from {}", url.replace("http", "ftp"))),
            &["not an https URL"],
        );
    }
    sandbox.ok(&format!("cp ../released/* ../www; touch ../www/{archive}.stall"));
    let mut upgrade =
        sandbox.shell(&format!("exec stopguard upgrade --from {url}")).stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| !sandbox.exists(&format!("../www/{archive}.stall"))));
    upgrade.kill().unwrap();
    upgrade.wait().unwrap();
    assert_eq!(sandbox.ok("ls -A ~/.local/bin"), "stopguard\n");
    assert_guards_as(&sandbox, OLD);

    sandbox.ok("chmod -R a+rwX ..; chmod 555 ~/.local/bin");
    for (command, message) in
        [("stopguard upgrade", "can't write"), ("sh ../www/install.sh", "can't write to")]
    {
        let run = sandbox.run_unprivileged(&format!("{command} --from {url}"));
        assert!(run.code == Some(1) && run.err.contains(message), "{run:?}");
    }
    sandbox.ok("chmod 755 ~/.local/bin");
    assert_guards_as(&sandbox, OLD);
}

#[test]
fn a_script_that_is_cut_off_does_nothing() {
    let (sandbox, script) = (Sandbox::new(), std::fs::read(format!("{ROOT}/install.sh")).unwrap());
    for length in (0..script.len() - 20).step_by(97).chain(script.len() - 20..script.len() - 1) {
        let run = crate::support::Run::of(
            &mut sandbox.shell("sh -s -- --from http://127.0.0.1:1"),
            &script[..length],
        );
        assert!(!sandbox.exists("~/.local") && !run.err.contains("install.sh:"), "{length}: {run:?}");
    }
}

#[test]
fn an_unstamped_or_managed_binary_says_how_to_upgrade() {
    let sandbox = Sandbox::new();
    sandbox.write("~/cargo/.crates.toml", "[v1]\n\"stopguard 0.1.0 (path+file:///x)\" = [\"stopguard\"]\n");
    let from = "--from http://127.0.0.1:1";
    for (binary, flags, advice) in [
        (INSTALLED, "", "./install.sh"),
        ("~/Cellar/stopguard/1/bin/stopguard", from, "brew upgrade stopguard"),
        ("~/cargo/bin/stopguard", from, "cargo install"),
    ] {
        sandbox.ok(&format!("mkdir -p $(dirname {binary}); cp '{BINARY}' {binary}"));
        assert_has(&sandbox.refused(&format!("{binary} upgrade {flags}")), &[advice, "--refresh"]);
    }
}

#[test]
fn the_completions_work_in_real_shells() {
    let Some((zsh, fish)) = need("zsh").zip(need("fish")) else { return };
    let sandbox = Sandbox::new();
    let words = "COMP_WORDS=(stopguard init --scope l); COMP_CWORD=3; _stopguard stopguard l --scope; echo ${COMPREPLY[*]}";
    assert_eq!(sandbox.ok(&format!(r#"bash -c 'eval "$(stopguard completions bash)"; {words}'"#)), "local\n");
    let in_fish =
        format!("{} -c 'stopguard completions fish | source; complete -C \"stopguard doc\"'", fish.display());
    assert!(sandbox.ok(&in_fish).starts_with("doctor\t"));

    sandbox.write(
        "~/.zshrc",
        format!("fpath=('{ROOT}/completions' $fpath); autoload compinit; compinit -u; PS1=READY\n"),
    );
    let mut command = sandbox.command(zsh);
    command.env("TERM", "xterm");
    let mut terminal = rexpect::session::spawn_command(command, Some(60_000)).unwrap();
    terminal.exp_string("READY").unwrap();
    terminal.send_line("stopguard unin\t--dry-r\t; exit").unwrap();
    terminal.exp_string("nothing to remove").unwrap();
}
