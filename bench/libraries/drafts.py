#!/usr/bin/env python3
"""Draft contracts for whole libraries, and attack each draft with another seed for ten times as long.

A function counts if its draft has a clause that kills a mutant. A clause falls if the attack reports
a failure at its line. Each library has one core.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from subjects import Library, configured, database_of, libraries, matching
from tables import markdown


def row_for(rbt: Path, work: Path, budget: int, attacked: list[str] | None, library: Library) -> list[str]:
    work /= library.id
    shutil.rmtree(work, ignore_errors=True)
    root = configured(library, work / "source")
    project = ["-p", database_of(root), *matching(root, library.sources)]
    draft = work / "draft.sofl"

    def status_of(log: str, *words: object) -> int:
        with (work / f"{log}.log").open("w") as output:
            return subprocess.run([rbt, *map(str, words)], cwd=root, stdout=output, stderr=output).returncode

    search = ["--jobs", 1, "--no-mutants", "--sanitize", "off"]
    status_of("run", "run", *project, *search, "-o", work / "out", "--budget", budget)
    if status_of("init", "init", work / "out", "--budget", budget, "-o", draft):
        return [library.id, "rbt init failed", "", "", "", ""]
    parts = draft.read_text().split("\n\n")[1:]
    clauses = len(re.findall(r"// (?:observed|proved),", draft.read_text()))
    share = 100 * sum(bool(re.search(r", kills \d", part)) for part in parts) / len(parts)
    row = [library.id, str(len(parts)), f"{share:.0f}%", "no" if status_of("check", "check", draft, *project) else "yes",
           str(clauses)]
    if attacked is not None and library.id not in attacked:
        return [*row, ""]
    status_of("attack", "run", *project, *search, "-o", work / "attack", "--spec", draft, "--specified", "--keep-going",
              "--seed", 77, "--budget", 10 * budget)
    fallen = {failure["place"]["line"] for unit in json.loads((work / "attack/report.json").read_text())["units"]
              for failure in unit["failures"] if failure["place"]["file"] == str(draft)}
    return [*row, f"{100 * len(fallen) / clauses:.1f}%"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--work", type=Path, default=Path("build/bench-drafts"), metavar="DIR")
    parser.add_argument("--only", nargs="+", metavar="ID")
    parser.add_argument("--attack", nargs="*", metavar="ID", help="attack only these drafts")
    parser.add_argument("--budget", type=int, default=10, metavar="SECONDS", help="of the run, and of the drafting")
    args = parser.parse_args()
    chosen = [each for each in libraries() if (each.id in args.only if args.only else not each.held_out)]
    with ThreadPoolExecutor(2) as pool:
        rows = pool.map(partial(row_for, args.bin.resolve() / "rbt", args.work.resolve(), args.budget, args.attack), chosen)
        print(markdown([["Library", "Functions", "With a clause that kills", "Passes `rbt check`", "Clauses", "Fall"], *rows]),
              end="")


if __name__ == "__main__":
    main()
