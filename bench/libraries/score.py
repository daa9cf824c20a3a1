#!/usr/bin/env python3
"""Score rbt on whole libraries, beside their maintainers' tests and libFuzzer.

    score.py --seeds 1 2 3 --jobs 2             # rbt on the libraries that it was tuned on
    score.py --tool libfuzzer maintainers       # measure those again
    score.py --held-out                         # the libraries that it was not tuned on
    score.py --tool --alarms --seeds 1 2 3      # run nothing, and print what is stored

Coverage is the share of llvm-cov's branch outcomes in the library's sources, as the median over the
seeds. Each run has one core. Its sources, logs and figures stay in the work folder; baseline.jsonl
stands in for the maintainers and libFuzzer where that has none.

An alarm is a distinct place and kind among rbt's failures. It is reproduced if the commands at the
top of its reproducer build a program that fails. The red tests of the export are exact if they are
the reported failures. The limit is the budget, 3 times the library's plain build, and 15 s.
"""

from __future__ import annotations

import argparse
import json
import os
import queue
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fuzzing import measure_libfuzzer
from generating import measure_rbt
from subjects import HERE, Figures, Library, libraries, measure_maintainers
from tables import TOOLS, alarm_table, coverage_table


def folders_of(library: Library, tool: str, args: argparse.Namespace) -> dict[int, Path]:
    """By seed."""
    if tool == "maintainers":
        return {0: args.work / library.id / tool}
    return {seed: args.work / library.id / f"{tool}-{args.budget}s-{seed}" for seed in args.seeds}


def measure(library: Library, tool: str, seed: int, work: Path, args: argparse.Namespace) -> Figures:
    shutil.rmtree(work, ignore_errors=True)
    run = {"library": library.id, "tool": tool}
    if tool == "maintainers":
        return run | measure_maintainers(library, work)
    return run | {"budget": args.budget, "seed": seed} | (
        measure_libfuzzer(library, work, args.budget, seed) if tool == "libfuzzer" else
        measure_rbt(library, work, args.budget, seed, args.bin.resolve() / "rbt", args.flags))


def measure_all(chosen: list[Library], args: argparse.Namespace) -> bool:
    """False if some run could not be made."""
    cores: queue.SimpleQueue[int] = queue.SimpleQueue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    def attempt(library: Library, tool: str, seed: int, work: Path) -> bool:
        try:
            figures = measure(library, tool, seed, work, args)
        except OSError as error:
            print(f"{work}: {error}", file=sys.stderr)
            return False
        (work / "figures.json").write_text(json.dumps(figures) + "\n")
        print(f"{work}: {figures['taken']} outcomes taken", file=sys.stderr)
        return True

    # What a thread starts inherits its core.
    with ThreadPoolExecutor(min(args.jobs, cores.qsize()),
                            initializer=lambda: os.sched_setaffinity(0, {cores.get()})) as pool:
        runs = [pool.submit(attempt, library, tool, seed, work) for library in chosen for tool in args.tool
                for seed, work in folders_of(library, tool, args).items()]
    return all(run.result() for run in runs)


def stored_runs(library: Library, tool: str, args: argparse.Namespace) -> list[Figures]:
    paths = [folder / "figures.json" for folder in folders_of(library, tool, args).values()]
    baseline = map(json.loads, (HERE / "baseline.jsonl").read_text().splitlines())
    return [json.loads(path.read_text()) for path in paths if path.exists()] or [
        run for run in baseline
        if (run["library"], run["tool"], run.get("budget", args.budget)) == (library.id, tool, args.budget)]


def main() -> int:
    known = libraries()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(os.environ.get("RBT_BIN", "build/bin")))
    parser.add_argument("--work", type=Path, default=Path("build/bench-libraries"), metavar="DIR")
    parser.add_argument("--only", nargs="+", choices=[library.id for library in known], metavar="ID")
    parser.add_argument("--held-out", action="store_true", help="the held-out libraries, in place of the others")
    parser.add_argument("--tool", nargs="*", choices=TOOLS, default=["rbt"], help="what to run (default: rbt)")
    parser.add_argument("--budget", type=int, default=60, metavar="SECONDS")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--jobs", type=int, default=1, help="runs at a time")
    parser.add_argument("--alarms", action="store_true", help="list them too")
    parser.add_argument("flags", nargs="*", help="more flags for rbt, after --")
    args = parser.parse_args()
    args.work = args.work.resolve()
    chosen = [library for library in known
              if (library.id in args.only if args.only else library.held_out == args.held_out)]
    is_complete = measure_all(chosen, args)
    results = {library.id: {tool: stored_runs(library, tool, args) for tool in TOOLS} for library in chosen}
    print(coverage_table(results) + ("\n" + alarm_table(results) if args.alarms else ""), end="")
    return 0 if is_complete else 1


if __name__ == "__main__":
    sys.exit(main())
