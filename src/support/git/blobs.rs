//! The content of many blobs at once.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::Git;

impl Git<'_> {
    /// By object id. Blobs of `limit` bytes or more, and ids that name no blob here, are left out.
    pub fn blobs(&self, oids: &[&str], limit: u64) -> Result<HashMap<String, Vec<u8>>> {
        if oids.is_empty() {
            return Ok(HashMap::new());
        }
        let headers = self.run_with(&["cat-file", "--batch-check"], Some(oids.join("\n") + "\n"), &[0])?;
        let headers = String::from_utf8_lossy(&headers);
        let wanted: Vec<_> =
            headers.lines().filter_map(blob_header).filter(|(_, size)| (*size as u64) < limit).collect();
        let input = wanted.iter().flat_map(|(oid, _)| [*oid, "\n"]).collect();
        let output = self.run_with(&["cat-file", "--batch"], Some(input), &[0])?;

        let (mut blobs, mut rest) = (HashMap::new(), output.as_slice());
        for (oid, size) in wanted {
            let start = memchr::memchr(b'\n', rest).map_or(0, |end| end + 1);
            let content = rest.get(start..start + size).context("`git cat-file` ended early")?;
            blobs.insert(oid.to_owned(), content.to_vec());
            rest = rest.get(start + size + 1..).unwrap_or_default();
        }
        Ok(blobs)
    }
}

fn blob_header(line: &str) -> Option<(&str, usize)> {
    let (oid, size) = line.split_once(" blob ")?;
    Some((oid, size.parse().ok()?))
}
