//! Which of the user's and the project's settings a session reads, given the folder that it starts in.
//!
//! It reads the user's file, and the project and local files of that very folder, never of a parent. The one
//! exception is the local file at the top of the main checkout, which subfolders and worktrees share.
//! Measured on 2.1.112, 2.1.210, 2.1.211 and 2.1.358; Windows was not run.

use std::path::{Path, PathBuf};

use super::client::Version;
use crate::model::Scope;
use crate::support::git::Project;
use crate::support::sys::{Env, platform};

const SHARES_LOCAL_SETTINGS: Version = Version(2, 1, 211);

/// Why only a session that starts at the top reads the local settings there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Unshared {
    #[error("this is not a git repository")]
    NoRepository,
    #[error("Claude Code is older than {SHARES_LOCAL_SETTINGS}")]
    OldClient,
    #[error("this is Windows")]
    Windows,
    #[error("another user owns the repository")]
    OtherOwner,
}

/// The folder whose local settings every session in the repository reads.
pub fn shared_root(project: &Project, version: Version) -> Result<&Path, Unshared> {
    let root = project.main_root();
    let is_foreign = |path: &PathBuf| path.exists() && !platform::is_owned_by_user(path);
    if project.repository.is_none() {
        Err(Unshared::NoRepository)
    } else if cfg!(windows) {
        Err(Unshared::Windows)
    } else if version < SHARES_LOCAL_SETTINGS {
        Err(Unshared::OldClient)
    } else if [root.to_owned(), root.join(".git"), root.join(".claude")].iter().any(is_foreign) {
        Err(Unshared::OtherOwner)
    } else {
        Ok(root)
    }
}

/// The files that a session started in `env.cwd` reads if they exist, weakest first.
pub fn settings_files(env: &Env, project: &Project, version: Version) -> Vec<(Scope, PathBuf)> {
    let mut files: Vec<_> = Scope::ALL.map(|scope| (scope, scope.settings_file(env, &env.cwd))).into();
    if let Ok(root) = shared_root(project, version) {
        files.push((Scope::Local, Scope::Local.settings_file(env, root)));
    }
    // In the home folder, the project's file is the user's.
    files.dedup_by(|later, earlier| later.1 == earlier.1);
    files
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_subfolder_shares_only_the_local_file_and_only_with_a_newer_client() {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        std::fs::create_dir_all(root.join(".git")).unwrap();
        std::fs::write(root.join(".git/HEAD"), "").unwrap();
        let project = Project::around(&root);
        let read_from = |cwd: &str, version| {
            let env = Env { cwd: root.join(cwd), claude_dir: root.join("user"), ..Env::at(&root).unwrap() };
            let files = settings_files(&env, &project, version).into_iter();
            files.map(|(_, path)| path.strip_prefix(&root).unwrap().display().to_string()).collect::<Vec<_>>()
        };
        let own = ["user/settings.json", "sub/.claude/settings.json", "sub/.claude/settings.local.json"];
        assert_eq!(read_from("sub", Version(2, 1, 210)), own);
        assert_eq!(
            read_from("sub", Version(2, 1, 211)),
            [&own[..], &[".claude/settings.local.json"]].concat()
        );
        assert_eq!(
            read_from("", Version::NEWEST_KNOWN),
            ["user/settings.json", ".claude/settings.json", ".claude/settings.local.json"]
        );
        // Only root can give a folder away.
        if std::os::unix::fs::chown(root.join(".git"), Some(1234), None).is_ok() {
            assert_eq!(shared_root(&project, Version::NEWEST_KNOWN), Err(Unshared::OtherOwner));
        }
    }
}
