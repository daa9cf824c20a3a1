#!/usr/bin/env python3
"""Print the table of docs/benchmarks.md: rbt's strategies beside libFuzzer, as medians over seeds.

    strategies.py [--bin build/bin] [--seeds 1 2 3] [--only ID ...]

Each unit runs on one core, and the units are shared among the cores. Coverage is judged as in
score.py.
"""

from __future__ import annotations

import argparse
import json
import multiprocessing
import os
import subprocess
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import mean, median

from peers import Bench, run
from score import PEER_SECONDS, judge_export
from subjects import Unit, load, prepare

PEER, GUIDED = "libFuzzer", "guided"
COLUMNS = {
    "random": ("random", PEER_SECONDS),
    "relations": ("relations", PEER_SECONDS),
    "guided, 0.5 s": (GUIDED, 0.5),
    GUIDED: (GUIDED, PEER_SECONDS),
}


@dataclass
class Result:
    covered: int
    rate: float
    tests: int
    met: bool = False


@dataclass
class Row:
    unit: str
    total: int
    results: dict[str, list[Result]]

    def median_of(self, column: str, field: str) -> float:
        return float(median(getattr(result, field) for result in self.results[column]))

    def speed(self) -> float:
        return self.median_of(GUIDED, "rate") / self.median_of(PEER, "rate")


def search(bench: Bench, rbt: Path, out: Path, strategy: str, seconds: float, seed: int) -> Result:
    command = [rbt, "gen", out / "target", "--fresh", "--jobs", 1, "--strategy", strategy,
               "--time", seconds, "--seed", seed]
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        raise OSError(done.stderr)
    [report] = json.loads((out / "report.json").read_text())["units"]
    return Result(judge_export(bench, rbt, out), report["executions"] / report["seconds"],
                  report["tests"], report["stop"] == "met")


def measure(rbt: Path, work: Path, seeds: list[int], unit: Unit) -> Row:
    bench, out = Bench(unit, work), work / unit["id"] / "out"
    run(rbt, "instrument", "-p", work / unit["id"], "--unit", unit["function"], "--sanitize", "off", "-o", out)
    results = {name: [search(bench, rbt, out, *column, seed) for seed in seeds]
               for name, column in COLUMNS.items()}
    campaigns = [bench.libfuzzer(PEER_SECONDS, seed, f"libfuzzer_{seed}", "-O0") for seed in seeds]
    results[PEER] = [Result(len(bench.covered(c.corpus)), c.rate, len(c.corpus)) for c in campaigns]
    return Row(unit["id"], len(bench.outcomes([])), results)


def take_core(cores: multiprocessing.Queue[int]) -> None:
    os.sched_setaffinity(0, {cores.get()})


def print_cells(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--only", nargs="+", metavar="ID")
    args = parser.parse_args()
    units = [u for u in load(Path(__file__).with_name("units.json")) if not args.only or u["id"] in args.only]
    cores: multiprocessing.Queue[int] = multiprocessing.Queue()
    for core in os.sched_getaffinity(0):
        cores.put(core)

    columns = [PEER, *COLUMNS]
    print_cells("Function", "Branches", *columns, "Speed", "Tests", "Met")
    print_cells("---", *["--:"] * (len(columns) + 4))
    rows = []
    with tempfile.TemporaryDirectory() as work:
        prepare(units, Path(work))
        # The peers' common objects are made here, before two workers can race for them.
        Bench(units[0], Path(work)).libfuzzer(0.1, 1)
        with multiprocessing.Pool(len(os.sched_getaffinity(0)), take_core, [cores]) as pool:
            for row in pool.imap(partial(measure, args.bin.resolve() / "rbt", Path(work), args.seeds), units):
                rows.append(row)
                print_cells(row.unit, row.total, *(f"{row.median_of(c, 'covered'):g}" for c in columns),
                            f"{row.speed():.1f}", f"{row.median_of(GUIDED, 'tests'):g}",
                            "yes" if row.median_of(GUIDED, "met") > 0.5 else "no")
    means = (mean(100 * row.median_of(c, "covered") / row.total for row in rows) for c in columns)
    print_cells("**All**", "", *(f"{percent:.1f}%" for percent in means), f"{median(r.speed() for r in rows):.1f}",
                f"{median(r.median_of(GUIDED, 'tests') for r in rows):g}",
                sum(r.median_of(GUIDED, "met") > 0.5 for r in rows))
    print(f"\nlibFuzzer keeps a median of {median(r.median_of(PEER, 'tests') for r in rows):g} inputs.")


if __name__ == "__main__":
    main()
