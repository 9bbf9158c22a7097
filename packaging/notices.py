"""Prints the licence notices of the crates that are linked into the driver and the command, on any system.

`make notices` keeps the result in THIRD-PARTY-NOTICES, so that building a package needs no Python. It names no
versions, so it changes only when a crate or its notice does.
"""

import json
import re
import subprocess
import sys
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TARGETS = ["x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu", "x86_64-pc-windows-gnu", "x86_64-pc-windows-msvc"]
NOTICE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
OPENING = """\
ferrocl's driver and command contain the crates named below. `make notices` generates this file.

They also contain Rust's standard library, Copyright (c) The Rust Project Contributors, under the Apache License 2.0.
The manylinux2014 wheel contains LLVM's libunwind, under the Apache License 2.0 with LLVM exceptions.
The Windows packages contain parts of the MinGW-w64 runtime, Copyright (c) the mingw-w64 project, under the Zope Public
License 2.1, and of GCC's runtime, under the GCC Runtime Library Exception.
"""


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def linked_crates() -> list[dict[str, Any]]:
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *(f"--target={name}" for name in TARGETS))
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    crates = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [crate for crate in crates if crate["source"] and (crate["name"], "v" + crate["version"]) in linked]


def notices_of(crate: dict[str, Any]) -> Iterator[str]:
    folder = Path(crate["manifest_path"]).parent
    files = sorted(path for path in folder.iterdir() if path.is_file() and NOTICE_FILE.match(path.name))
    # Given the choice, take the shorter licence.
    if " AND " not in crate["license"] and any(path.name.upper() == "LICENSE-MIT" for path in files):
        files = [path for path in files if "APACHE" not in path.name.upper()]
    yield from (path.read_text(encoding="utf-8") for path in files)
    if not files:
        root = next(Path(target["src_path"]) for target in crate["targets"] if "lib" in target["kind"])
        holders = re.findall(r"^// (Copyright .*)", root.read_text(encoding="utf-8"), re.MULTILINE)
        yield "\n".join([*holders, f"Licensed under {crate['license']}, whose text is elsewhere in this file."])


def main() -> None:
    # By their words, since copies of one text differ in their layout.
    texts: dict[str, str] = {}
    users: dict[str, set[str]] = defaultdict(set)
    for crate in sorted(linked_crates(), key=lambda crate: (crate["name"], crate["version"])):
        for text in notices_of(crate):
            words = " ".join(text.split())
            texts.setdefault(words, textwrap.dedent(text).strip("\n"))
            users[words].add(crate["name"])
    parts = [OPENING]
    for words, text in texts.items():
        names = textwrap.fill(", ".join(sorted(users[words])), 80, break_on_hyphens=False)
        parts.append(f"{'=' * 80}\n{names}\n{'=' * 80}\n\n{text}\n")
    sys.stdout.buffer.write("\n".join(parts).encode())


if __name__ == "__main__":
    main()
