"""The libraries of libraries.json: their sources, how they are built, and what llvm-cov says of them."""

from __future__ import annotations

import json
import os
import shlex
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from debian import shell, unpack

HERE = Path(__file__).resolve().parent
COVERAGE = "-O0 -fprofile-instr-generate -fcoverage-mapping"
COVERAGE_BUILD = {"CC": "clang-19", "CXX": "clang++-19", "CFLAGS": COVERAGE, "CXXFLAGS": COVERAGE,
                  "LDFLAGS": "-fprofile-instr-generate"}
Figures = dict[str, Any]


@dataclass
class Library:
    id: str
    package: str
    # Globs, as are the next two.
    sources: list[str]
    # Writes a compile_commands.json.
    configure: str
    # Builds and runs the maintainers' tests, with $CC, $CFLAGS and their kin.
    test: str
    # The package's own fuzz harnesses. With none, harnesses/ID.* stands in.
    harnesses: list[str] = field(default_factory=list)
    harness_support: list[str] = field(default_factory=list)
    harness_flags: str = ""
    # rbt was not tuned on it.
    held_out: bool = False


def libraries() -> list[Library]:
    return [Library(**entry) for entry in json.loads((HERE / "libraries.json").read_text())]


def matching(root: Path, globs: list[str]) -> list[Path]:
    return sorted(path for glob in globs for path in root.glob(glob))


def configured(library: Library, into: Path, **environment: str) -> Path:
    shell(library.configure, unpack(library.package, into), True, **environment)
    return into


def database_of(root: Path) -> Path:
    [database] = root.rglob("compile_commands.json")
    return database


@dataclass
class Compilation:
    source: Path
    folder: Path
    compiler: str
    # Without the input and the output.
    flags: str


def compilations(library: Library, root: Path) -> list[Compilation]:
    """The database's first command for each of the library's sources."""
    first: dict[Path, Compilation] = {}
    for entry in json.loads(database_of(root).read_text()):
        folder = Path(entry["directory"])
        source = (folder / entry["file"]).resolve()
        compiler, *words = entry.get("arguments") or shlex.split(entry["command"])
        flags = [word for before, word in zip(["", *words], words)
                 if word not in ("-c", "-o") and before != "-o" and (folder / word).resolve() != source]
        first.setdefault(source, Compilation(source, folder, compiler, shlex.join(flags)))
    return [first[source] for source in matching(root, library.sources)]


def profiling(built: Path) -> dict[str, str]:
    """The environment in which programs leave their profiles for `branch_outcomes`."""
    return {"LLVM_PROFILE_FILE": str(built / "profiles/%m.profraw")}


def branch_outcomes(built: Path, files: list[Path]) -> Figures:
    """How many are written in the files, outside macros, and how many some program under `built` took."""
    programs = [path for path in built.rglob("*") if path.is_file() and not path.is_symlink()
                and os.access(path, os.X_OK) and b"__llvm_covmap" in path.read_bytes()]
    shell("llvm-profdata-19 merge --failure-mode=all -sparse -o all.profdata profiles", built)
    taken: dict[tuple[Any, ...], bool] = {}
    wanted = {str(path) for path in files}
    for program in programs:
        text = shell(f"llvm-cov-19 export -skip-functions -skip-expansions -instr-profile all.profdata '{program}'",
                     built, check=False)
        for file in json.loads(text)["data"][0]["files"] if text else []:
            name = os.path.realpath(file["filename"])
            for branch in file["branches"] if name in wanted else []:
                for side in (4, 5):
                    key = (name, *branch[:4], side)
                    taken[key] = taken.get(key, False) or branch[side] > 0
    return {"outcomes": len(taken), "taken": sum(taken.values())}


def measure_maintainers(library: Library, work: Path) -> Figures:
    root = configured(library, work / "source", **COVERAGE_BUILD)
    shell(f"({library.test}) > {work}/tests.log 2>&1", root, False, **profiling(root), **COVERAGE_BUILD)
    return branch_outcomes(root, matching(root, library.sources))
