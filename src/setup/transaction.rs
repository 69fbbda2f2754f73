//! Changes several of the user's files, all or none.
//!
//! Each file is backed up, written beside its target, synced, compared again with what the plan read, and
//! renamed into place. A link is followed, and mode and owner are kept.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;

use crate::support::sys::{Env, fs, platform};
use crate::support::{json, store};

pub const BINARY_LIMIT: u64 = 1024 * fs::MB;
const BACKUPS_KEPT: usize = 5;
/// How often a plan is made again when another program keeps writing the same file.
const ATTEMPTS: u64 = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// JSON that may hold secrets.
    Settings,
    /// Any other text of the user's.
    Text,
    /// A script of the user's, which must be executable.
    Script,
    Launcher,
    Binary,
    Receipt,
}

impl Kind {
    fn is_program(self) -> bool {
        matches!(self, Self::Script | Self::Launcher | Self::Binary)
    }
}

#[derive(Debug, Clone)]
pub struct Change {
    pub path: PathBuf,
    pub kind: Kind,
    /// `None` means that the file doesn't exist.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
}

impl Change {
    /// The file as it is, not yet changed.
    pub fn of(path: PathBuf, kind: Kind) -> Result<Self> {
        if path.is_symlink() && !path.exists() {
            bail!("{} is a link to {}, which doesn't exist", path.display(), path.read_link()?.display());
        }
        let before = read(&path, kind)?;
        Ok(Self { path, kind, after: before.clone(), before })
    }

    #[must_use]
    pub fn to(self, after: Option<Vec<u8>>) -> Self {
        Self { after, ..self }
    }

    pub fn is_needed(&self) -> bool {
        let can_run = || self.path.metadata().is_ok_and(|meta| platform::is_executable(&meta));
        self.before != self.after || (self.after.is_some() && self.kind.is_program() && !can_run())
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// In the order in which they are made. Some may turn out to change nothing.
    pub changes: Vec<Change>,
    /// Removed if they are empty, before the last change.
    pub prune: Vec<PathBuf>,
    /// What the user should know.
    pub notes: Vec<String>,
}

impl Plan {
    /// Adds another plan's changes, apart from those to files that this one has.
    pub fn append(&mut self, mut other: Self) {
        other.changes.retain(|change| self.changes.iter().all(|own| own.path != change.path));
        self.changes.append(&mut other.changes);
        self.prune.append(&mut other.prune);
        self.notes.append(&mut other.notes);
    }

    pub fn needed(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| change.is_needed())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("another program keeps changing {0}, so nothing was written")]
struct Conflict(PathBuf);

/// Makes the plan and carries it out under one lock, so that the plan matches the files. Returns what was done.
pub fn run(env: &Env, plan: impl Fn() -> Result<Plan>) -> Result<Plan> {
    carry_out(env, Backups::Required, plan)
}

/// Like [`run`], but a full disk doesn't stop it. This is for taking the guard out.
pub fn run_even_without_backups(env: &Env, plan: impl Fn() -> Result<Plan>) -> Result<Plan> {
    carry_out(env, Backups::IfThereIsRoom, plan)
}

#[derive(Clone, Copy, PartialEq)]
enum Backups {
    Required,
    IfThereIsRoom,
}

fn carry_out(env: &Env, backups: Backups, plan: impl Fn() -> Result<Plan>) -> Result<Plan> {
    let _lock = store::lock(&env.state_dir.join("lock"), Duration::from_mins(1))?;
    let mut attempt = 1;
    loop {
        let mut plan = plan()?;
        // Remove the temporary files that a killed run left behind.
        plan.changes.iter().try_for_each(|change| fs::remove(&beside(&fs::resolve(&change.path))))?;
        plan.changes.retain(Change::is_needed);
        match commit(env, backups, &plan) {
            Err(error) if error.is::<Conflict>() && attempt < ATTEMPTS => attempt += 1,
            result => return result.map(|()| plan),
        }
        std::thread::sleep(Duration::from_millis(5 * attempt));
    }
}

fn commit(env: &Env, backups: Backups, plan: &Plan) -> Result<()> {
    let prune = || plan.prune.iter().for_each(|folder| drop(std::fs::remove_dir(folder)));
    let mut made = Vec::new();
    for (done, change) in plan.changes.iter().enumerate() {
        if change.kind == Kind::Receipt {
            prune();
        }
        let result = match back_up(env, change) {
            Err(error) if backups == Backups::Required || !fs::is_full(&error) => Err(error),
            _ => write(change, &mut made),
        };
        if let Err(error) = result {
            return Err(match roll_back(&plan.changes[..done], &made) {
                Ok(()) => error,
                Err(second) => error.context(format!("undoing the earlier changes failed too ({second:#})")),
            });
        }
    }
    prune();
    Ok(())
}

fn roll_back(done: &[Change], made: &[PathBuf]) -> Result<()> {
    let undo = |change: &Change| {
        let inverse = Change { before: change.after.clone(), after: change.before.clone(), ..change.clone() };
        write(&inverse, &mut Vec::new())
    };
    let results: Vec<_> = done.iter().rev().map(undo).collect();
    made.iter().rev().for_each(|folder| drop(std::fs::remove_dir(folder)));
    results.into_iter().collect()
}

/// `made` collects the folders that had to be created, outermost first.
fn write(change: &Change, made: &mut Vec<PathBuf>) -> Result<()> {
    let unchanged = || -> Result<()> {
        ensure!(read(&change.path, change.kind)? == change.before, Conflict(change.path.clone()));
        Ok(())
    };
    let Some(bytes) = &change.after else {
        unchanged()?;
        return Ok(fs::remove(&change.path)?);
    };
    let target = fs::resolve(&change.path);
    let missing: Vec<_> = target.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        fs_err::create_dir(folder)?;
        made.push(folder.to_owned());
    }
    let new = beside(&target);
    let result = write_beside(&target, &new, bytes, change.kind)
        .with_context(|| format!("can't write {}", target.display()))
        .and_then(|()| unchanged())
        .and_then(|()| Ok(platform::replace_file(&new, &target)?));
    result.inspect_err(|_| drop(fs::remove(&new)))
}

fn write_beside(target: &Path, new: &Path, bytes: &[u8], kind: Kind) -> Result<()> {
    let old = target.metadata().ok();
    // A rename would succeed, but the mode says that the user wants the file left alone.
    ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "it is read-only");
    let mut file = std::fs::File::create_new(new)?;
    // The mode is set first, because the content may be secret.
    old.iter().try_for_each(|old| platform::copy_owner_and_mode(old, &file))?;
    if kind.is_program() {
        platform::make_executable(&file)?;
    }
    file.write_all(bytes)?;
    Ok(file.sync_all()?)
}

fn beside(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default().to_string_lossy();
    target.with_file_name(format!(".{name}.stopguard-new"))
}

fn read(path: &Path, kind: Kind) -> Result<Option<Vec<u8>>> {
    Ok(fs::read(path, if kind == Kind::Binary { BINARY_LIMIT } else { json::SIZE_LIMIT })?)
}

pub fn backup_dir(env: &Env) -> PathBuf {
    env.state_dir.join("backups")
}

fn back_up(env: &Env, change: &Change) -> Result<()> {
    let Some(bytes) = &change.before else { return Ok(()) };
    if matches!(change.kind, Kind::Binary | Kind::Receipt) {
        return Ok(());
    }
    let folder = backup_dir(env).join(store::path_name(&change.path));
    let name = change.path.file_name().unwrap_or_default().to_string_lossy();
    store::write(&folder.join(format!("{}-{name}", Timestamp::now().strftime("%Y%m%dT%H%M%S%.6f"))), bytes)?;
    Ok(fs::list(&folder).iter().rev().skip(BACKUPS_KEPT).try_for_each(|old| fs::remove(old))?)
}
