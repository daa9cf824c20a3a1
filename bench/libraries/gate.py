#!/usr/bin/env python3
"""Measure how long a rerun on a library takes, and how much of what is committed it changes.

After a first run, rbt runs and exports again: with no change, with a comment at the top of every
source, and with one line changed. The last one's outcomes are then accepted. Each run has one core.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from pathlib import Path

from debian import shell
from generating import run_measured
from subjects import Library, configured, database_of, libraries, matching
from tables import markdown

# For each library: a file, a piece of one line in it, and what takes its place.
EDITS = {
    "cjson": ("cJSON.c", 'strcpy((char*)output, "false");', 'strcpy((char*)output, "False");'),
    "jansson": ("src/dump.c", 'return dump("false", 5, data);', 'return dump("False", 5, data);'),
}


def rows_for(library: Library, work: Path, rbt: Path, budget: int) -> list[list[str]]:
    shutil.rmtree(work, ignore_errors=True)
    root = configured(library, work / "source")
    sources = matching(root, library.sources)
    (work / ".gitignore").write_text("/*\n!/tests\n!/out\n/out/*\n!/out/suite.json\n")
    shell("git init -q", work)

    def rerun(change: str) -> list[str]:
        figures = run_measured([rbt, "run", "-p", database_of(root), *sources, "-o", work / "out", "--jobs", 1,
                                "--budget", budget], root, work / f"{change}.log")
        changed = (work / f"{change}.log").read_text().count(": changed: ")
        shell(f"{rbt} accept out --reason 'found before' && {rbt} export out --format plain -o tests && git add .", work)
        suite, tests = (sum(int(count) for line in shell(f"git diff --cached --numstat -- {path}", work).splitlines()
                            for count in line.split()[:2]) for path in ("out", "tests"))
        shell(f"git -c user.name=bench -c user.email=bench@example.com commit -q --allow-empty -m '{change}'", work)
        return [library.id, change, str(figures["seconds"]), str(changed), str(suite), str(tests)]

    rows = [rerun("first run"), rerun("none")]
    for source in sources:
        source.write_bytes(b"/* A comment. */\n" + source.read_bytes())
    rows.append(rerun("comments"))
    file, before, after = EDITS[library.id]
    text = (root / file).read_text()
    if before not in text:
        raise OSError(f"{file} does not have {before}")
    (root / file).write_text(text.replace(before, after, 1))
    return [*rows, rerun("one line")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(os.environ.get("RBT_BIN", "build/bin")))
    parser.add_argument("--work", type=Path, default=Path("build/bench-gate"), metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=list(EDITS), default=list(EDITS), metavar="ID")
    parser.add_argument("--budget", type=int, default=60, metavar="SECONDS")
    args = parser.parse_args()
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    rows = [["Library", "Change", "Seconds", "Outcomes changed", "Diff of suite.json", "Diff of the export"]]
    for library in libraries():
        if library.id in args.only:
            rows += rows_for(library, args.work.resolve() / library.id, args.bin.resolve() / "rbt", args.budget)
    print(markdown(rows), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
