//! Where releases come from: a folder, on the web or on disk, with `SHA256SUMS` and `stopguard-VERSION-TARGET.tar.gz`.

use std::net::IpAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use semver::Version;
use ureq::http::Uri;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Proxy};

use crate::support::sys::fs::{self, MB};
use crate::support::sys::platform;
use crate::support::text;

/// The release workflow sets this to its own repository's releases.
pub const STAMPED: Option<&str> = option_env!("STOPGUARD_RELEASES");
const SUMS: &str = "SHA256SUMS";
const ARCHIVE_LIMIT: u64 = 256 * MB;

#[derive(Debug)]
pub struct Release {
    pub version: Version,
    archive: String,
    sha256: String,
}

pub struct Source {
    place: Place,
    wanted: Option<String>,
}

enum Place {
    Web { folder: String, client: Agent },
    Disk(PathBuf),
}

/// The part of an archive's name that says where it runs.
pub fn target() -> String {
    format!("{}-{}", std::env::consts::ARCH, platform::RELEASE_SYSTEM)
}

impl Source {
    /// `from` is a URL, or a path from `cwd`. Without `version`, the newest is meant.
    pub fn new(from: &str, cwd: &Path, version: Option<&str>) -> Result<Self> {
        let wanted = version.map(|version| version.trim_start_matches('v').to_owned());
        let path = from.strip_prefix("file://").unwrap_or(from);
        let place = if path.contains("://") {
            Self::on_the_web(from, wanted.as_deref())?
        } else {
            ensure!(cwd.join(path).is_dir(), "{from} is neither a folder nor an https URL");
            Place::Disk(cwd.join(path))
        };
        Ok(Self { place, wanted })
    }

    /// `url` is a folder, or a GitHub repository's `/releases`.
    fn on_the_web(url: &str, wanted: Option<&str>) -> Result<Place> {
        let uri: Uri = url.parse().with_context(|| format!("{url} is not a URL"))?;
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback());
        let is_plain = is_loopback && uri.scheme_str() == Some("http");
        ensure!(is_plain || uri.scheme_str() == Some("https"), "{url} is not an https URL");

        let url = url.trim_end_matches('/');
        let folder = match wanted {
            _ if !url.ends_with("/releases") => url.to_owned(),
            Some(version) => format!("{url}/download/v{version}"),
            None => format!("{url}/latest/download"),
        };

        let tls =
            TlsConfig::builder().provider(platform::TLS).root_certs(RootCerts::PlatformVerifier).build();
        let config = Agent::config_builder()
            .https_only(!is_plain)
            .max_redirects(if is_plain { 0 } else { 10 })
            .proxy(if is_loopback { None } else { Proxy::try_from_env() })
            .tls_config(tls)
            .timeout_connect(Some(Duration::from_secs(20)))
            .timeout_recv_response(Some(Duration::from_secs(30)))
            .timeout_global(Some(Duration::from_mins(10)));
        Ok(Place::Web { folder, client: Agent::new_with_config(config.build()) })
    }

    /// Only an archive that has a checksum counts as released.
    pub fn find(&self) -> Result<Release> {
        let sums = self.get(SUMS, MB).context("there is no checksum file, so nothing can be verified")?;
        let (sums, ending) = (String::from_utf8_lossy(&sums), format!("-{}.tar.gz", target()));
        let release = |line: &str| {
            let (sha256, name) = line.trim().split_once(' ')?;
            let archive = name.trim_start_matches([' ', '*']);
            let version = archive.strip_prefix("stopguard-")?.strip_suffix(&ending)?.parse().ok()?;
            Some(Release { version, archive: archive.to_owned(), sha256: sha256.to_owned() })
        };
        let is_wanted = |release: &Release| match &self.wanted {
            Some(wanted) => *wanted == release.version.to_string(),
            None => release.version.pre.is_empty(),
        };
        let releases = sums.trim_start_matches('\u{feff}').lines().filter_map(release).filter(is_wanted);
        releases.max_by(|a, b| a.version.cmp(&b.version)).with_context(|| {
            format!("{SUMS} has no checksum for stopguard-{}{ending}", self.wanted.as_deref().unwrap_or("*"))
        })
    }

    /// The verified archive.
    pub fn download(&self, release: &Release) -> Result<Vec<u8>> {
        let bytes = self.get(&release.archive, ARCHIVE_LIMIT)?;
        ensure!(
            text::sha256(&bytes).eq_ignore_ascii_case(&release.sha256),
            "{} doesn't match its checksum",
            release.archive
        );
        Ok(bytes)
    }

    fn get(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let (folder, client) = match &self.place {
            Place::Web { folder, client } => (folder, client),
            Place::Disk(folder) => {
                let file = folder.join(name);
                return fs::read(&file, limit)?.with_context(|| format!("{} doesn't exist", file.display()));
            }
        };
        let url = format!("{folder}/{name}");
        let failed = || format!("can't download {url}");
        let response = client.get(&url).call().with_context(failed)?;
        ensure!(response.status().is_success(), "{}: the server answered {}", failed(), response.status());
        let mut body = response.into_body();
        let length = body.content_length().unwrap_or(0);
        ensure!(length <= limit, "{name} is larger than the limit of {} MB", limit / MB);
        body.with_config().limit(limit).read_to_vec().context("the download was cut off").with_context(failed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_only() {
        for url in ["https://a.example/x", "http://127.0.0.1:1", "http://localhost/x", "http://[::1]:1/"] {
            assert!(Source::on_the_web(url, None).is_ok(), "{url}");
        }
        for url in [
            "http://a.example",
            "http://127.0.0.1.a.example",
            "http://localhost@a.example",
            "ftp://localhost",
            "/tmp",
        ] {
            assert!(Source::on_the_web(url, None).is_err(), "{url}");
        }
    }

    #[test]
    fn a_repositorys_releases_have_a_folder_per_version() {
        let folder = |version| {
            let source = Source::new("https://a.example/r/releases/", Path::new(""), version).unwrap();
            let Place::Web { folder, .. } = source.place else { unreachable!() };
            folder
        };
        assert_eq!(folder(None), "https://a.example/r/releases/latest/download");
        assert_eq!(folder(Some("v1.2.3")), "https://a.example/r/releases/download/v1.2.3");
    }
}
