//! Replaces the binary with a released one, and brings the recorded installs up to date.
//!
//! The old binary stays in place until the new one has matched its checksum and has run. The swap is one
//! rename, so a hook that fires meanwhile gets one whole binary or the other.

pub mod manager;
pub mod source;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use self_update::{ArchiveKind, Compression, Extract};

use self::source::Release;
use crate::agent::entries;
use crate::setup::install::receipt::Receipt;
use crate::setup::install::{Target, add, bundle};
use crate::setup::transaction::{self, Change, Kind, Plan};
use crate::support::sys::process::Job;
use crate::support::sys::{Env, fs, platform};
use crate::support::{store, text};

/// Puts the binary from a release's archive in the place of `binary`.
pub fn replace(env: &Env, binary: &Path, release: &Release, archive: &[u8]) -> Result<()> {
    // Not the system's temporary folder, where programs may be forbidden to run.
    let dir = env.state_dir.join("upgrade");
    let _lock = store::lock(&env.state_dir.join("upgrade.lock"), Duration::from_mins(1))?;
    let result = unpack_and_try(&dir, release, archive);
    fs_err::remove_dir_all(&dir)?;
    let bytes = result?;
    let plan = || {
        Ok(Plan {
            changes: vec![Change::of(binary.to_owned(), Kind::Binary)?.to(Some(bytes.clone()))],
            ..Plan::default()
        })
    };
    transaction::run(env, plan).map(drop)
}

fn unpack_and_try(dir: &Path, release: &Release, archive: &[u8]) -> Result<Vec<u8>> {
    let name = format!("stopguard{}", std::env::consts::EXE_SUFFIX);
    let (packed, new) = (dir.join("archive"), dir.join(&name));
    store::write(&packed, archive)?;
    let kind = ArchiveKind::Tar(Some(Compression::Gz));
    Extract::from_source(&packed)
        .archive(kind)
        .extract_file(dir, &name)
        .context("the archive can't be unpacked")?;
    let bytes = fs::read(&new, transaction::BINARY_LIMIT)?.context("the archive has no binary")?;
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
