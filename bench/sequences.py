#!/usr/bin/env python3
"""Measure how fast schemas unfold, and --sequences beside a RapidCheck state machine."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
QUEUE = ROOT / "bench/sequences"
GROUPS = ROOT / "examples/groups"

# Every call pushes or pops, so states repeat and most sequences need not run.
QUEUE_SCHEMA = "schema S = (push(1|2|3|4|5|6|7|8) | pop() | drop_last())^{calls} end_schema;"
# Here no two prefixes leave the same state, so every call runs.
DIGITS = "static unsigned long number;\nvoid append(unsigned digit) { number = 10 * number + digit; }\n"
DIGITS_SCHEMA = """var number: nat0;
process append(digit: nat0) ext wr number post number = 10 * ~number + digit end_process;
schema S = append(0|1|2|3|4|5|6|7|8|9)^{calls} end_schema;"""


class Run(NamedTuple):
    status: int
    seconds: float
    megabytes: float


def measure(command: list[Any], **environment: str) -> Run:
    start = time.perf_counter()
    child = subprocess.Popen(command, env=os.environ | environment,
                             stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return Run(os.waitstatus_to_exitcode(status), time.perf_counter() - start, usage.ru_maxrss / 1024)


def instrument(tools: Path, out: Path, *arguments: Any) -> None:
    subprocess.run([tools / "rbt-instrument", "-o", out, *arguments], check=True, capture_output=True)


def generate(tools: Path, out: Path, *arguments: str) -> tuple[Run, dict[str, Any]]:
    run = measure([tools / "rbt-gen", out / "target", "--fresh", "--time", "120", *arguments])
    return run, json.loads((out / "report.json").read_text())["units"][0]


def schema_row(tools: Path, out: Path, title: str, *arguments: Any) -> None:
    instrument(tools, out, *arguments)
    runs = sorted((generate(tools, out) for _ in range(3)), key=lambda each: each[1]["seconds"])
    run, unit = runs[1]
    if unit["stop"] != "met" or unit["failures"]:
        raise SystemExit(f"{title} was not met: {unit['reason']}")
    total = unit["sequences"]["total"]
    calls = sum(operation["calls"] for operation in unit["sequences"]["operations"])
    print(f"| {title} | {total:,} | {calls:,} | {unit['seconds']:.3f} | {run.seconds:.3f} "
          f"| {total / unit['seconds']:,.0f} | {run.megabytes:.0f} |", flush=True)


def schemas(tools: Path, scratch: Path, lengths: list[int]) -> None:
    print("| Schema | Sequences | Calls made | Unit, s | rbt-gen, s | Sequences a second | Peak MB |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    schema_row(tools, scratch / "groups", "student groups", GROUPS / "groups.cpp", "--spec",
               GROUPS / "groups.sofl", "--unit", "Everything", "--", "-DFIXED")
    (scratch / "digits.c").write_text(DIGITS)
    modules = [("queue", QUEUE / "queue.c", (QUEUE / "queue.sofl").read_text() + QUEUE_SCHEMA),
               ("no state repeats", scratch / "digits.c", DIGITS_SCHEMA)]
    for title, source, text in modules:
        for calls in lengths:
            specification = scratch / "schema.sofl"
            specification.write_text(text.replace("{calls}", str(calls)))
            schema_row(tools, scratch / source.stem, f"{title}, {calls} calls", source,
                       "--spec", specification, "--unit", "S")


def lines_written(path: Path) -> int:
    return sum(bool(line.strip()) and not line.startswith("//") for line in path.read_text().splitlines())


def histories(tools: Path, scratch: Path, seeds: int) -> None:
    out, peer = scratch / "histories", scratch / "rapidcheck"
    instrument(tools, out, QUEUE / "queue.c", "--spec", QUEUE / "queue.sofl", "--sequences", "16",
               "--", "-DFAULTY")
    units = json.loads((out / "units.json").read_text())["units"]
    name = next(unit["name"] for unit in units if unit["kind"] == "histories")
    subprocess.run(["clang++-19", "-O2", "-DFAULTY", QUEUE / "queue_rapidcheck.cpp", "-lrapidcheck",
                    "-o", peer], check=True)
    ours = [generate(tools, out, "--unit", name, "--seed", str(seed))[0] for seed in range(1, seeds + 1)]
    theirs = [measure([peer], RC_PARAMS=f"seed={seed} max_success=10000") for seed in range(1, seeds + 1)]
    print("\n| Tool | Lines written | Seeds that find the fault | Median run, with shrinking, s |")
    print("|---|--:|--:|--:|")
    for title, written, runs in [("rbt --sequences 16", "queue.sofl", ours),
                                 ("RapidCheck", "queue_rapidcheck.cpp", theirs)]:
        print(f"| {title} | {lines_written(QUEUE / written)} | {sum(run.status == 1 for run in runs)} "
              f"of {seeds} | {statistics.median(run.seconds for run in runs):.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=ROOT / "build/bin")
    parser.add_argument("--calls", type=int, nargs="+", default=[6, 7], help="lengths of the schemas")
    parser.add_argument("--seeds", type=int, default=9)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        schemas(options.bin.resolve(), Path(scratch), options.calls)
        histories(options.bin.resolve(), Path(scratch), options.seeds)


if __name__ == "__main__":
    main()
