"""Debian's source packages, fetched when they are first needed."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

CACHE = Path(tempfile.gettempdir()) / "rbt-libraries"
FETCHING = threading.Lock()


def shell(command: str, folder: Path, check: bool = True, **environment: str) -> str:
    done = subprocess.run(command, shell=True, cwd=folder, env=os.environ | environment, text=True,
                          errors="replace", stdin=subprocess.DEVNULL, capture_output=True)
    if check and done.returncode:
        raise OSError(f"{command[:200]}\n{(done.stdout + done.stderr).strip()[-800:]}")
    return done.stdout


def unpack(package: str, into: Path) -> Path:
    """Uses package lists of its own, so that the system's stay as they are."""
    parts, lists = CACHE / "parts", CACHE / "lists"
    apt = (f"apt-get -qq -o Dir::Etc::sourcelist=/dev/null -o Dir::Etc::sourceparts={parts}"
           f" -o Dir::State::lists={lists} -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache=")
    with FETCHING:
        if not any(lists.glob("*Sources*")):
            (lists / "partial").mkdir(parents=True, exist_ok=True)
            parts.mkdir(exist_ok=True)
            binary = Path("/etc/apt/sources.list.d/debian.sources").read_text()
            (parts / "debian.sources").write_text(re.sub(r"(?m)^Types:.*", "Types: deb-src", binary))
            shell(f"{apt} update", CACHE)
        if not any(CACHE.glob(f"{package}_*.dsc")):
            shell(f"{apt} source --download-only {package}", CACHE)
    shutil.rmtree(into, ignore_errors=True)
    into.parent.mkdir(parents=True, exist_ok=True)
    shell(f"dpkg-source --no-copy -x {package}_*.dsc {into}", CACHE)
    return into
