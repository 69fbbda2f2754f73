//! The files of a work tree: which there are, and which of them git tracks or ignores.

use std::collections::HashSet;
use std::path::{Component, Path};

use anyhow::Result;

use super::Git;

impl Git<'_> {
    /// Every file that is tracked or could be, from the top. Names that are not UTF-8 are left out.
    pub fn files(&self) -> Result<Vec<String>> {
        self.list(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    }

    pub fn tracked_files(&self) -> Result<Vec<String>> {
        self.list(&["ls-files", "-z", "--cached"])
    }

    pub fn tracks(&self, path: &str) -> bool {
        self.run(&["ls-files", "--error-unmatch", "--", &format!(":(literal){path}")]).is_ok()
    }

    fn list(&self, args: &[&str]) -> Result<Vec<String>> {
        let listed = self.run(args)?;
        let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        Ok(names.filter_map(|name| String::from_utf8(name.to_vec()).ok()).collect())
    }

    /// The files that hold this text.
    pub fn files_with(&self, text: &str) -> Result<Vec<String>> {
        let listed =
            self.run_with(&["grep", "-z", "-l", "-I", "-F", "--untracked", "-e", text], None, &[0, 1])?;
        Ok(String::from_utf8_lossy(&listed).split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn ignores(&self, path: &str) -> bool {
        self.ignored(&[path]).is_ok_and(|ignored| !ignored.is_empty())
    }

    /// Those of the paths that git ignores. One that it refuses to look at, such as a path outside the work
    /// tree or behind a link, counts as ignored: no diff would show it either.
    pub fn ignored(&self, paths: &[&str]) -> Result<HashSet<String>> {
        let (plain, hidden): (Vec<&str>, Vec<&str>) = paths.iter().partition(|path| self.is_plain_path(path));
        let mut ignored: HashSet<_> = hidden.into_iter().map(str::to_owned).collect();
        if !plain.is_empty() {
            // With `./` before it, no name is read as a pathspec's magic.
            let input: Vec<_> = plain.iter().flat_map(|path| ["./", path, "\0"]).collect();
            let output = self.run_with(&["check-ignore", "-z", "--stdin"], Some(input.concat()), &[0, 1])?;
            let names = String::from_utf8_lossy(&output);
            ignored.extend(names.split('\0').filter_map(|name| name.strip_prefix("./")).map(str::to_owned));
        }
        Ok(ignored)
    }

    /// Whether a path stays in this work tree, and passes through no link and no other repository.
    fn is_plain_path(&self, path: &str) -> bool {
        let path = Path::new(path);
        let mut folders = path.ancestors().skip(1).filter(|folder| folder.file_name().is_some());
        let is_plain_folder = |folder: &Path| !folder.is_symlink() && !folder.join(".git").exists();
        path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            && folders.all(|folder| is_plain_folder(&self.root.join(folder)))
    }
}
