//! What the tests share. Nothing here reads the real home folder, or reaches past the loopback interface,
//! except `npm install` for the client.

pub mod platform;
#[cfg(target_os = "linux")]
mod rig;
mod sandbox;
mod session;

use std::time::{Duration, Instant};

#[cfg(target_os = "linux")]
pub use rig::Rig;
#[cfg(target_os = "linux")]
pub use rig::bash;
#[cfg(target_os = "linux")]
pub use rig::client_is_at_least;
#[cfg(target_os = "linux")]
pub use rig::npm_install;
#[cfg(target_os = "linux")]
pub use rig::text;
#[cfg(target_os = "linux")]
pub use rig::tool;
#[cfg(unix)]
pub use sandbox::BINARY;
pub use sandbox::{Run, Sandbox};
pub use session::{Answer, Session};
use sha2::{Digest, Sha256};

/// A program of this machine. Without it the test is skipped loudly, and under CI it fails.
#[cfg(unix)]
pub fn need(program: &str) -> Option<std::path::PathBuf> {
    use std::io::Write;

    let found = which::which(program).ok();
    if found.is_none() {
        assert!(std::env::var_os("CI").is_none(), "{program} is needed, and tests may not skip under CI");
        // Past the test runner's capture.
        let _ = writeln!(std::io::stderr(), "SKIPPED: {:?} needs {program}", std::thread::current().name());
    }
    found
}

/// Whether the condition came true. The limit only keeps a broken test from hanging.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    let deadline = Instant::now() + Duration::from_mins(1);
    while !condition() {
        if Instant::now() > deadline {
            return false;
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    true
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().concat()
}

#[track_caller]
pub fn assert_has(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece:?} in:\n{text}");
    }
}
