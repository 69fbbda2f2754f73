//! The files of a work tree.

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
}
