#!/usr/bin/env python3
"""Find mechanical mutants with rbt, beside libFuzzer given the same contracts as assertions.

Both tools have AddressSanitizer and UBSan, and call a run of over a second a hang. libFuzzer's time
is that of its process, which ends at the first failure. rbt goes on after a failure, so its time is
the first `foundAfter`: from the start of the unit, and so of its processes, until the failure has
shown again in a fresh one. Neither includes building or shrinking. A mutant that neither finds may
be equivalent. Exits 1 if a correct function fails.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from mutants import HERE, Mutant, mutants, write

SANITIZE = ["-O1", "-w", "-fsanitize=fuzzer,address,undefined", "-fno-sanitize-recover=all"]
Times = dict[str, float]


def run_rbt(work: Path, args: argparse.Namespace) -> Times:
    """The seconds to find each mutant that it finds."""
    rbt, out = args.bin.resolve() / "rbt", work / "out"
    subprocess.run([rbt, "instrument", "mutants.c", "--spec", "mutants.sofl", "-o", out, "--jobs", "1",
                    "--", "-w"], cwd=work, check=True)
    subprocess.run([rbt, "gen", out / "target", "--jobs", "1", "--seed", str(args.seed),
                    "--time", str(args.seconds)], capture_output=True, check=False)
    return {unit["name"]: min(failure["foundAfter"] for failure in unit["failures"])
            for unit in json.loads((out / "report.json").read_text())["units"] if unit["failures"]}


def run_libfuzzer(chosen: list[Mutant], work: Path, args: argparse.Namespace) -> Times:
    subprocess.run(["clang-19", *SANITIZE, "-c", "mutants.c"], cwd=work, check=True)
    subprocess.run(["clang++-19", *SANITIZE, "-std=c++20", "-I.", HERE / "contracts.cpp", "mutants.o",
                    "-o", "fuzzer"], cwd=work, check=True)
    found: Times = {}
    for mutant in chosen:
        environment = os.environ | {"MUTANT": mutant.name, "ASAN_OPTIONS": "symbolize=0:detect_leaks=0"}
        start = time.monotonic()
        done = subprocess.run(["./fuzzer", f"-seed={args.seed}", f"-max_total_time={args.seconds}",
                               "-use_value_profile=1", "-timeout=1", "-max_len=256"],
                              cwd=work, env=environment, capture_output=True, check=False)
        if done.returncode != 0:
            found[mutant.name] = time.monotonic() - start
    return found


def show(chosen: list[Mutant], tools: dict[str, Times]) -> None:
    changed = [mutant for mutant in chosen if mutant.change]
    finders = {m: [tool for tool, found in tools.items() if m.name in found] for m in changed}
    findable = [mutant for mutant in changed if finders[mutant]]
    for mutant in changed:
        if len(finders[mutant]) < len(tools):
            who = f"only {finders[mutant][0]}" if finders[mutant] else "neither"
            print(f"{who:15}{mutant.name:18}{mutant.change}")
    print(f"\n{len(changed)} mutants of {len({m.subject for m in changed})} functions; "
          f"{len(findable)} found by either tool")
    for tool, found in tools.items():
        times = [found.get(mutant.name, math.inf) for mutant in findable]
        count = sum(map(math.isfinite, times))
        print(f"{tool:10} found {count} ({count / len(findable):.1%}), median {1000 * median(times):.1f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--seconds", type=int, default=2, help="each tool's budget for one mutant")
    parser.add_argument("--each", type=int, default=8, help="mutants of each function")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="FUNCTION")
    args = parser.parse_args()
    chosen = [m for m in mutants(args.each) if not args.only or m.subject in args.only]
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        write(chosen, work)
        tools = {"rbt": run_rbt(work, args), "libFuzzer": run_libfuzzer(chosen, work, args)}
    show(chosen, tools)
    alarms = [f"{tool} fails the correct {mutant.subject}" for tool, found in tools.items()
              for mutant in chosen if not mutant.change and mutant.name in found]
    print(*alarms, sep="\n", end="\n" if alarms else "", file=sys.stderr)
    return 1 if alarms else 0


if __name__ == "__main__":
    sys.exit(main())
