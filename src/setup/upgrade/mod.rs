//! Replaces the binary with a released one, and brings the recorded installs up to date.
//!
//! The old binary stays in place until the new one has matched its checksum and has run. The swap is one
//! rename, so a hook that fires meanwhile gets one whole binary or the other.

pub mod manager;
pub mod source;

use std::io::{self, Read};
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;

use self::source::Release;
use crate::agent::entries;
use crate::setup::install::receipt::Receipt;
use crate::setup::install::{Target, add, bundle};
use crate::setup::transaction::{self, Change, Kind, Plan};
use crate::support::sys::process::Job;
use crate::support::sys::{Env, platform};
use crate::support::{store, text};

/// Puts the binary from a release's archive in the place of `binary`.
pub fn replace(env: &Env, binary: &Path, release: &Release, archive: &[u8]) -> Result<()> {
    // Not the system's temporary folder, where programs may be forbidden to run.
    let dir = env.state_dir.join("upgrade");
    let _lock = store::lock(&env.state_dir.join("upgrade.lock"), Duration::from_mins(1))?;
    fs_err::create_dir_all(&dir)?;
    let result = unpack_and_try(&dir, release, archive);
    fs_err::remove_dir_all(&dir)?;
    let bytes = result?;
    let plan = || {
        let change = Change::of(binary.to_owned(), Kind::Binary)?.to(Some(bytes.clone()));
        Ok(Plan { changes: vec![change], ..Plan::default() })
    };
    transaction::run(env, plan).map(drop)
}

fn unpack_and_try(dir: &Path, release: &Release, archive: &[u8]) -> Result<Vec<u8>> {
    let name = format!("stopguard{}", std::env::consts::EXE_SUFFIX);
    let bytes = unpack(archive, &name)
        .context("the archive can't be unpacked")?
        .context("the archive has no binary")?;
    let new = dir.join(&name);
    store::write(&new, &bytes)?;
    platform::make_executable(&std::fs::File::open(&new)?)?;

    let mut command = Command::new(&new);
    command.arg("--version");
    let output = Job::new(command, Duration::from_secs(20))
        .merged()
        .run()
        .context("the new binary doesn't run on this machine")?;
    let said = text::one_line(&String::from_utf8_lossy(&output.stdout), 200);
    let is_right = output.succeeded() && said == format!("stopguard {}", release.version);
    ensure!(is_right, "the new binary should report version {}, but it says: {said}", release.version);
    Ok(bytes)
}

/// The file of this name at the top of a `.tar.gz` archive.
fn unpack(archive: &[u8], name: &str) -> io::Result<Option<Vec<u8>>> {
    for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
        let entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()? == Path::new(name) {
            let mut bytes = Vec::new();
            entry.take(transaction::BINARY_LIMIT).read_to_end(&mut bytes)?;
            return Ok(Some(bytes));
        }
    }
    Ok(None)
}

/// Brings the guard's copy and each recorded install up to this binary. An install that the user has taken
/// out by hand stays out.
pub fn refresh(env: &Env) -> Result<Vec<(Target, Result<Plan>)>> {
    if bundle::binary_copy(env).exists() {
        transaction::run(env, || Ok(Plan { changes: vec![add::binary_copy(env)?], ..Plan::default() }))?;
    }
    let targets = Receipt::all(env).into_iter().map(|receipt| receipt.target);
    let present = targets.filter(|target| entries::may_be_in(&target.settings_file()));
    Ok(present
        .map(|target| (target.clone(), transaction::run(env, || add::plan(env, &target, None))))
        .collect())
}
