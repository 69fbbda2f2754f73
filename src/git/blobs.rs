//! The content of many blobs, from one git process.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;

use anyhow::{Context, Result};

use super::Git;

impl Git<'_> {
    /// By object id. Blobs of `limit` bytes or more, and ids that name no blob, are left out.
    pub fn blobs(&self, oids: &[&str], limit: u64) -> Result<HashMap<String, Vec<u8>>> {
        if oids.is_empty() {
            return Ok(HashMap::new());
        }
        let mut command = self.command(&["cat-file", "--batch"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context("git can't be started")?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let blobs = std::thread::scope(|threads| {
            threads.spawn(move || stdin.write_all((oids.join("\n") + "\n").as_bytes()));
            read_batch(BufReader::new(stdout), limit)
        });
        child.wait()?;
        Ok(blobs?)
    }
}

fn read_batch(mut output: impl BufRead, limit: u64) -> io::Result<HashMap<String, Vec<u8>>> {
    let mut blobs = HashMap::new();
    loop {
        let mut header = String::new();
        if output.read_line(&mut header)? == 0 {
            return Ok(blobs);
        }
        let [oid, kind, size] = header.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let size: u64 = size.parse().map_err(io::Error::other)?;
        let mut content = output.by_ref().take(size);
        if kind == "blob" && size < limit {
            content.read_to_end(blobs.entry(oid.to_owned()).insert_entry(Vec::new()).into_mut())?;
        } else {
            io::copy(&mut content, &mut io::sink())?;
        }
    }
}
