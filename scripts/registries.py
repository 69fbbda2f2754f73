"""Packs one built binary for npm and PyPI. The packages run no install script and download nothing.

Usage: registries.py BINARY TARGET VERSION THIRD_PARTY_LICENSES FOLDER
"""

import base64
import hashlib
import io
import json
import os
import re
import struct
import sys
import tarfile
import zipfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
LICENSES = ["LICENSE-APACHE", "LICENSE-MIT"]
# PyPI refuses a name that differs from an existing one only in punctuation, and `stop-guard` exists.
DISTRIBUTION = "stopguard-cli"
# Level 9 takes twice as long, for almost nothing.
COMPRESSION = 6


class Platform(NamedTuple):
    os: str
    cpu: str
    wheel_tags: list[str]

    @property
    def npm_name(self) -> str:
        return f"@stopguard/{self.os}-{self.cpu}"

    @property
    def program(self) -> str:
        return "stopguard.exe" if self.os == "win32" else "stopguard"


class File(NamedTuple):
    name: str
    content: bytes
    mode: int = 0o644


PLATFORMS = {
    "x86_64-unknown-linux-gnu": Platform("linux", "x64", ["manylinux_2_17_x86_64", "musllinux_1_1_x86_64"]),
    "aarch64-unknown-linux-gnu": Platform("linux", "arm64", ["manylinux_2_17_aarch64", "musllinux_1_1_aarch64"]),
    "x86_64-apple-darwin": Platform("darwin", "x64", ["macosx_10_12_x86_64"]),
    "aarch64-apple-darwin": Platform("darwin", "arm64", ["macosx_11_0_arm64"]),
    "x86_64-pc-windows-msvc": Platform("win32", "x64", ["win_amd64"]),
    "aarch64-pc-windows-msvc": Platform("win32", "arm64", ["win_arm64"]),
}


def read(name: str) -> File:
    return File(name, (ROOT / name).read_bytes())


def cargo_field(name: str) -> str:
    return re.findall(rf'^{name} = "(.*)"', (ROOT / "Cargo.toml").read_text("utf-8"), re.MULTILINE)[0]


def write_npm(folder: Path, name: str, version: str, fields: dict[str, object], files: list[File]) -> None:
    about = {key: cargo_field(key) for key in ["description", "license"]}
    # npm refuses a trusted publisher's package unless it names the repository that built it.
    if releases := os.environ.get("STOPGUARD_RELEASES"):
        fields = {**fields, "repository": {"type": "git", "url": f"git+{releases.removesuffix('/releases')}.git"}}
    file_name = f"{name.lstrip('@').replace('/', '-')}-{version}.tgz"
    manifest = json.dumps({"name": name, "version": version, **about, **fields}, indent=2)
    with tarfile.open(folder / file_name, "w:gz", compresslevel=COMPRESSION) as archive:
        for file in [File("package.json", manifest.encode()), *files, *map(read, LICENSES)]:
            entry = tarfile.TarInfo(f"package/{file.name}")
            entry.size, entry.mode = len(file.content), file.mode
            archive.addfile(entry, io.BytesIO(file.content))


def pack_for_npm(folder: Path, binary: bytes, third_party: File, platform: Platform, version: str) -> None:
    """The package `stopguard` names one package for each platform, and npm installs the one that fits."""
    fits = {"os": [platform.os], "cpu": [platform.cpu], "preferUnplugged": True}
    write_npm(folder, platform.npm_name, version, fits, [File(platform.program, binary, 0o755), third_party])
    fields = {
        "bin": {"stopguard": "stopguard.js"},
        "optionalDependencies": {each.npm_name: version for each in PLATFORMS.values()},
    }
    starter = File("stopguard.js", read("scripts/npm-starter.js").content, 0o755)
    write_npm(folder, "stopguard", version, fields, [starter, read("README.md")])


def needs_system_libraries(binary: bytes) -> bool:
    """Whether a 64-bit ELF file names a loader."""
    if not binary.startswith(b"\x7fELF"):
        return False
    loader = 3
    table, size, count = struct.unpack_from("<Q14xHH", binary, 32)
    return any(struct.unpack_from("<I", binary, table + size * index)[0] == loader for index in range(count))


def record_line(file: File) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=").decode()
    return f"{file.name},sha256={digest},{len(file.content)}\n"


def pack_for_pypi(folder: Path, binary: bytes, third_party: File, target: str, version: str) -> None:
    platform = PLATFORMS[target]
    # Only a static binary runs on every Linux. PyPI refuses the plain tag, so no other is published.
    tags = [f"linux_{target.split('-')[0]}"] if needs_system_libraries(binary) else platform.wheel_tags
    # Python writes 1.0.0-rc.1 as 1.0.0rc1.
    version = re.sub(r"-(?:(a)lpha|(b)eta|(rc))\.?", r"\1\2\3", version)
    if "-" in version:
        sys.exit(f"PyPI has no spelling for {version}; a prerelease is -alpha.N, -beta.N or -rc.N")
    stem = f"{DISTRIBUTION.replace('-', '_')}-{version}"
    licenses = [*map(read, LICENSES), third_party]
    metadata = (
        f"Metadata-Version: 2.4\nName: {DISTRIBUTION}\nVersion: {version}\nSummary: {cargo_field('description')}\n"
        f"License-Expression: {cargo_field('license')}\nDescription-Content-Type: text/markdown\n"
    )
    metadata += "".join(f"License-File: {file.name}\n" for file in licenses) + "\n"
    wheel = "Wheel-Version: 1.0\nGenerator: stopguard\nRoot-Is-Purelib: false\n"
    wheel += "".join(f"Tag: py3-none-{tag}\n" for tag in tags)
    files = [
        File(f"{stem}.data/scripts/{platform.program}", binary, 0o755),
        File(f"{stem}.dist-info/METADATA", metadata.encode() + read("README.md").content),
        File(f"{stem}.dist-info/WHEEL", wheel.encode()),
        *(File(f"{stem}.dist-info/licenses/{file.name}", file.content) for file in licenses),
    ]
    record = f"{stem}.dist-info/RECORD"
    files.append(File(record, ("".join(map(record_line, files)) + f"{record},,\n").encode()))
    with zipfile.ZipFile(folder / f"{stem}-py3-none-{'.'.join(tags)}.whl", "w") as archive:
        for file in files:
            entry = zipfile.ZipInfo(file.name)
            # A regular file from Unix, so that installers read its mode.
            entry.create_system, entry.external_attr = 3, (0o100000 | file.mode) << 16
            archive.writestr(entry, file.content, zipfile.ZIP_DEFLATED, COMPRESSION)


def main(binary: str, target: str, version: str, licenses: str, folder: str) -> None:
    # A static binary is the same to npm and PyPI, whichever C library is in it.
    target = target.replace("-musl", "-gnu")
    if target not in PLATFORMS:
        sys.exit(f"{target} has no packages; these have: {', '.join(PLATFORMS)}")
    content = Path(binary).read_bytes()
    third_party = File(Path(licenses).name, Path(licenses).read_bytes())
    pack_for_npm(Path(folder), content, third_party, PLATFORMS[target], version)
    pack_for_pypi(Path(folder), content, third_party, target, version)


if __name__ == "__main__":
    main(*sys.argv[1:])
