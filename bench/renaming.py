#!/usr/bin/env python3
"""Measure how much rbt depends on what things are called.

Each library comes from Debian's source package, and is tested twice: as written, and with every
identifier of its own replaced by f1, v2 and so on. Coverage is the share of branches that some
unit's tests take, and an alarm is a distinct line and kind among the failures. Exits 1 if renaming
costs more than 2 points or adds an alarm. A unit's random choices follow from its name, so the
coverage differs by chance even where the inputs are the same.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from libraries import debian
from libraries.debian import shell

GREATEST_LOSS = 2.0
SEQUENCE = 5
KEYWORDS = set("""auto break case char const continue default defined do double else enum extern float for goto
    if inline int long register restrict return short signed sizeof static struct switch typedef union unsigned
    visibility void volatile while""".split())
# Comments, literals, numbers and the names of directives are matched only to be left alone.
TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|L?"(?:\\.|[^"\\\n])*"|L?'(?:\\.|[^'\\\n])*'|\b\d[\w.]*"""
                   r"|^[ \t]*\#[ \t]*(?:(?:include|pragma|error)[^\n]*|\w+)|(?P<name>\b[A-Za-z_]\w*)", re.S | re.M)


@dataclass
class Library:
    package: str
    sources: str
    flags: str = ""
    # Writes the headers that the sources need.
    configure: str = "true"


LIBRARIES = {
    "cjson": Library("cjson", "cJSON*.c"),
    "libyaml": Library("libyaml", "src/*.c", "-Iinclude -Ib/include -DHAVE_CONFIG_H", "cmake -S . -B b"),
    "jansson": Library("jansson", "src/*.c", "-Ib/include -Ib/private_include -DHAVE_CONFIG_H",
                       "cmake -S . -B b -DJANSSON_BUILD_DOCS=OFF"),
    "yajl": Library("yajl", "src/*.c", "-Ib/yajl-2.1.0/include", "cmake -S . -B b"),
    "libcsv": Library("libcsv", "libcsv.c"),
}


def unpack(library: Library, into: Path) -> None:
    shell(library.configure, debian.unpack(library.package, into))


def declared_in(headers: str) -> set[str]:
    """The macros, and the names outside macros and parameter lists."""
    code = re.sub(r"(?m)^#.*", "", headers)
    names = set(re.findall(r"(?m)^#define (\w+)", headers)) | set(re.findall(r"\(\*(\w+)\)", code))
    depth = 0
    for token in re.findall(r"\w+|[()]", code):
        depth += (token == "(") - (token == ")")
        if depth == 0:
            names.add(token)
    return names


def rename(library: Library, root: Path) -> None:
    """Every line stays where it is. Only the names that the system's headers have too are kept."""
    own: set[Path] = set()
    system: list[str] = []
    expanded = shell(f"clang-19 -E -dD {library.flags} {library.sources}", root)
    pieces = re.split(r'(?m)^# \d+ "(.*)".*$', expanded)
    for file, text in zip(pieces[1::2], pieces[2::2]):
        if file.startswith(("/", "<")):
            system.append(text)
        else:
            own.add((root / file).resolve())
    texts = {path: path.read_text(errors="surrogateescape") for path in sorted(own)}
    code = TOKEN.sub(lambda token: token["name"] or " ", "".join(texts.values()))
    called = set(re.findall(r"(\w+)\s*\(", code))
    # A parameter may be called `index`, as a function of the C library is.
    linked = set(re.findall(r"@(\w+)\(", shell(f"clang-19 -S -emit-llvm -w {library.flags} {library.sources} && cat *.ll", root)))
    unused = set(re.findall(r"(?m)^extern [^(;]*\b(\w+) \(", "".join(system))) - called - linked
    kept = KEYWORDS | (declared_in("".join(system)) - unused)
    new: dict[str, str] = {}

    def replace(token: re.Match[str]) -> str:
        name = token["name"]
        if not name or name in kept or name.startswith("__") or re.match(r"_[A-Z]", name):
            return token[0]
        return new.setdefault(name, f"{'f' if name in called else 'v'}{len(new) + 1}")

    for path, text in texts.items():
        path.write_text(TOKEN.sub(replace, text), errors="surrogateescape")
    (root / "names.json").write_text(json.dumps({short: name for name, short in new.items()}))


def score(library: Library, root: Path, args: argparse.Namespace) -> tuple[float, set[str]]:
    shell(f"{args.bin.resolve()}/rbt run {library.sources} -o out --jobs 1 {' '.join(args.flags)}"
          f" -- {library.flags} > rbt.log 2>&1", root, check=False)
    units: list[dict[str, Any]] = json.loads((root / "out/report.json").read_text())["units"]
    branches = [goal for unit in units for goal in unit["goals"] if goal["kind"] == "branch"]
    covered = {goal["probe"] for goal in branches if goal["status"] == "covered"}
    alarms = {f"{failure['kind']} at {Path(failure['place']['file']).name}:{failure['place']['line']}"
              for unit in units for failure in unit["failures"]}
    return 100 * len(covered) / len({goal["probe"] for goal in branches}), alarms


def inputs_of(root: Path) -> list[int]:
    """For each unit, a hash of what its inputs can be, whatever they are called."""
    stored = json.loads((root / "out/units.json").read_text())
    hashes: list[int] = []
    for shape in stored["shapes"]:
        parts = [field["shape"] for field in shape["fields"]] + [shape["element"]] * (shape["kind"] == SEQUENCE)
        limits = [shape[key] for key in ("kind", "least", "greatest", "minLength", "maxLength")]
        hashes.append(hash((*limits, *sorted(hashes[part] for part in parts))))
    return [hashes[unit["input"]] for unit in stored["units"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(os.environ.get("RBT_BIN", "build/bin")))
    parser.add_argument("--only", nargs="+", choices=LIBRARIES, default=["cjson", "libyaml"])
    parser.add_argument("--keep", type=Path, metavar="DIR", help="leave the sources and results here")
    parser.add_argument("flags", nargs="*", default=["--runs", "10000"], help="for rbt, after -- (default: --runs 10000)")
    args = parser.parse_args()
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        for name in args.only:
            library, written, renamed = LIBRARIES[name], work / name, work / f"{name}-renamed"
            unpack(library, written)
            unpack(library, renamed)
            rename(library, renamed)
            (before, known), (after, alarms) = (score(library, root, args) for root in (written, renamed))
            print(f"{name}: {before:.1f}% and {len(known)} alarms as written, {after:.1f}% and {len(alarms)} renamed")
            same = [one == other for one, other in zip(inputs_of(written), inputs_of(renamed))]
            print(f"  {sum(same)} of {len(same)} units get the same inputs")
            for alarm in sorted(alarms - known):
                print(f"  added: {alarm}")
            missed |= before - after > GREATEST_LOSS or bool(alarms - known)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
