//! `upgrade`: replaces the binary, and brings every install up to date.

use std::cmp::Ordering;

use anyhow::{Context, Result, bail};

use super::Status;
use super::args::Upgrade;
use crate::VERSION;
use crate::cli::ui::{self, progress};
use crate::model::Scope;
use crate::setup::transaction::Change;
use crate::setup::upgrade::source::{self, Source};
use crate::setup::upgrade::{self, manager};
use crate::support::sys::{Env, fs};

const THEN_REFRESH: &str = "Then `stopguard upgrade --refresh` brings your installs up to date.";

pub fn run(env: &Env, args: &Upgrade) -> Result<Status> {
    if args.refresh {
        return refresh(env);
    }
    let binary = fs::resolve(&std::env::current_exe()?);
    let owner = manager::of(&binary);
    let Some(url) = args.from.as_deref().or(source::STAMPED.filter(|url| !url.is_empty())) else {
        let from_source =
            "`git pull` and `./install.sh` (or `cargo install --path .`) in the source checkout";
        let how = owner.map_or(from_source, manager::Manager::how_to_upgrade);
        bail!(
            "this build doesn't know where releases are published. Upgrade it with {how}, or name a source with --from URL or --from FOLDER.\n{THEN_REFRESH}"
        );
    };
    if !args.check
        && let Some(manager) = owner
    {
        bail!(
            "{} belongs to {}, so upgrade it with {}.\n{THEN_REFRESH}",
            binary.display(),
            manager.name,
            manager.how_to_upgrade()
        );
    }
    let source = Source::new(url, &env.cwd, args.to.as_deref())?;
    let release = progress::busy("Looking for releases", || source.find())?;
    let order = release.version.cmp(&VERSION.parse()?);
    if order == Ordering::Equal || (order == Ordering::Less && args.to.is_none()) {
        ui::good(format!("stopguard {VERSION} is up to date."));
        // An earlier upgrade may have been killed before this step.
        return if args.check { Ok(Status::Fine) } else { refresh(env) };
    }
    if args.check {
        ui::note(format!("stopguard {} is available; this is {VERSION}.", release.version));
        return Ok(Status::Fine);
    }

    progress::busy(&format!("Downloading stopguard {}", release.version), || source.download(&release))
        .and_then(|archive| upgrade::replace(env, &binary, &release, &archive))
        .with_context(|| format!("stopguard stays at {VERSION}"))?;
    ui::good(format!("Upgraded {} from {VERSION} to {}.", env.short(&binary), release.version));
    // Only the new binary knows what its entries and launcher look like.
    let status =
        std::process::Command::new(&binary).args(["upgrade", "--refresh"]).current_dir(&env.cwd).status()?;
    Ok(Status::fine_if(status.success()))
}

fn refresh(env: &Env) -> Result<Status> {
    let mut status = Status::Fine;
    for (target, result) in upgrade::refresh(env)? {
        let place = env.short(&target.settings_file());
        match result {
            Ok(done) => {
                ui::good(format!("The {} install in {place} is up to date.", target.scope));
                for Change { path, .. } in &done.changes {
                    let is_shared =
                        *path == target.settings_file() || path.starts_with(target.root.join(".claude"));
                    if target.scope == Scope::Project && is_shared {
                        ui::note(format!("{} has changed. Please commit it.", env.short(path)));
                    }
                }
            }
            Err(error) => {
                super::report(Some(env), &error);
                ui::bad(format!(
                    "The install in {place} was left as it is. Fix the error above, then run `stopguard upgrade --refresh`."
                ));
                status = Status::Findings;
            }
        }
    }
    Ok(status)
}
