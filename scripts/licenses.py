"""Prints the licences of the code that is linked into the binary for one target.

Usage: licenses.py TARGET
"""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LICENSE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
# The Linux releases are built on Ubuntu, and hold its C library.
C_LIBRARY = [Path("/usr/share/doc/libc6/copyright"), Path("/usr/share/common-licenses/LGPL-2.1")]


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout.decode()


def linked_crates(target: str) -> list[dict]:
    """Macros and build scripts run while compiling, and are not in the binary."""
    tree = cargo("tree", "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()[1:]}
    packages = json.loads(cargo("metadata", "--format-version", "1", "--filter-platform", target))["packages"]
    return [package for package in packages if (package["name"], f"v{package['version']}") in linked]


def license_files(crate: dict) -> list[Path]:
    """Those in subfolders too, since a crate may bundle other people's code."""
    folder = Path(crate["manifest_path"]).parent
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".rs")
    return sorted(path for path in files if any(map(LICENSE_FILE.match, path.relative_to(folder).parts)))


def main(target: str) -> None:
    lines = ["stopguard holds the following code by other people.", "", "The Rust standard library: MIT OR Apache-2.0"]
    users_by_text: dict[str, list[str]] = {}

    def add_texts(user: str, files: list[Path]) -> None:
        for file in files:
            users_by_text.setdefault(file.read_text("utf-8", "replace").strip(), []).append(user)

    for crate in linked_crates(target):
        name, files = f"{crate['name']} {crate['version']}", license_files(crate)
        if not crate["license"] and not files:
            sys.exit(f"{name} states no licence")
        credit = ", ".join(filter(None, [*crate["authors"], crate["repository"]]))
        lines.append(f"{name}: {crate['license'] or 'see below'}" + ("" if files else f" (by {credit})"))
        add_texts(name, files)
    if target.endswith("linux-gnu"):
        lines.append("The GNU C Library, in a static build: LGPL-2.1-or-later")
        add_texts("the GNU C Library", [path for path in C_LIBRARY if path.exists()])
    for text, users in users_by_text.items():
        lines += ["", "=" * 80, f"For {', '.join(dict.fromkeys(users))}:", "", text]
    sys.stdout.buffer.write(("\n".join(lines) + "\n").encode())


if __name__ == "__main__":
    main(*sys.argv[1:])
