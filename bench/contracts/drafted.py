#!/usr/bin/env python3
"""Compare the written contracts of examples/acsl with drafts of the same code, by the mutants that each fails on."""

from __future__ import annotations

import argparse
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/acsl"
ANNOTATION = re.compile(r"/\*@.*?\*/|//@[^\n]*", re.DOTALL)


def kills(rbt: Path, folder: Path, budget: int, *arguments: str) -> dict[str, int]:
    done = subprocess.run([rbt, "check", "--mutants", "--budget", str(budget), *arguments], cwd=folder,
                          capture_output=True, text=True, check=True)
    return {name: int(count) for name, count in re.findall(r"^(\S+): fails on (\d+)", done.stdout, re.MULTILINE)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--budget", type=int, default=8, metavar="SECONDS")
    parser.add_argument("--keep", type=Path, metavar="FILE", help="where to leave the draft")
    args = parser.parse_args()
    rbt = args.bin.resolve() / "rbt"
    sources = sorted(path.name for path in EXAMPLE.glob("*.c"))
    written = kills(rbt, EXAMPLE, args.budget, *sources)
    with tempfile.TemporaryDirectory() as name:
        bare = Path(name)
        for path in EXAMPLE.glob("*.[ch]"):
            (bare / path.name).write_text(ANNOTATION.sub("", path.read_text()))
        subprocess.run([rbt, "run", "--no-mutants", "--budget", str(args.budget), *sources], cwd=bare, capture_output=True)
        subprocess.run([rbt, "init", "--budget", str(args.budget), "-o", "draft.sofl"], cwd=bare, capture_output=True,
                       check=True)
        if args.keep:
            shutil.copy(bare / "draft.sofl", args.keep)
        drafted = kills(rbt, bare, args.budget, "draft.sofl", *sources)
    print("| Function | Written | Drafted |\n|---|--:|--:|")
    for function, count in written.items():
        print(f"| {function} | {count} | {drafted.get(function, 0)} |")
    print(f"| **All** | {sum(written.values())} | {sum(drafted.get(function, 0) for function in written)} |")


if __name__ == "__main__":
    main()
