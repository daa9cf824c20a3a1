#!/usr/bin/env python3
"""Compare the search's executions a second with a Cortex-M's data model and with this machine's."""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import tempfile
from pathlib import Path

from peers import run
from subjects import Unit, load, prepare

CORTEX_M = ["-m32", "-funsigned-char", "-fshort-enums", "-malign-double", "-msse2", "-mfpmath=sse"]


def speed(rbt: Path, unit: Unit, work: Path, seconds: str, flags: list[str]) -> float:
    out = work / unit["id"] / ("narrow" if flags else "wide")
    run(rbt, "instrument", "-p", work / unit["id"], "--unit", unit["function"], "-o", out, "--", *flags)
    subprocess.run([rbt, "gen", out / "target", "--keep-going", "--no-mutants", "--time", seconds],
                   stderr=subprocess.DEVNULL)
    [report] = json.loads((out / "report.json").read_text())["units"]
    return float(report["executions"] / report["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--seconds", default="1")
    args = parser.parse_args()
    units = load(Path(__file__).with_name("units.json"))
    units = [unit for unit in units if unit["language"] != "c++"]
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        prepare(units, Path(folder))
        for unit in units:
            wide = speed(args.bin.resolve() / "rbt", unit, Path(folder), args.seconds, [])
            narrow = speed(args.bin.resolve() / "rbt", unit, Path(folder), args.seconds, CORTEX_M)
            ratios.append(narrow / wide)
            print(f"{unit['id']:24} {wide:12,.0f} {narrow:12,.0f} {ratios[-1]:5.2f}", flush=True)
    print(f"median {statistics.median(ratios):.2f}, geometric mean {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()
