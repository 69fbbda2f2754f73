//! The files of a work tree.

use anyhow::Result;

use super::Git;

impl Git<'_> {
    /// Every file that is tracked or could be, from the top. Names that are not UTF-8 are left out.
    pub fn files(&self) -> Result<Vec<String>> {
        let listed = self.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?;
        let names = listed.split(|byte| *byte == 0).filter(|name| !name.is_empty());
        Ok(names.filter_map(|name| String::from_utf8(name.to_vec()).ok()).collect())
    }
}
