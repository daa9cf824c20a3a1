#!/usr/bin/env python3
"""Show rbt-gen's memory over a long search of one function of the coverage benchmark."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

from peers import run
from subjects import load, prepare

SAMPLES = 10


def megabytes(process: int, field: str) -> int:
    found = re.search(rf"{field}:\s+(\d+) kB", Path(f"/proc/{process}/status").read_text())
    assert found
    return int(found[1]) // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--seconds", type=float, default=600)
    parser.add_argument("--only", default="stbi_info", metavar="ID")
    args = parser.parse_args()
    [unit] = [u for u in load(Path(__file__).with_name("units.json")) if u["id"] == args.only]
    rbt = args.bin.resolve() / "rbt"
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        out = work / "out"
        prepare([unit], work)
        run(rbt, "instrument", "-p", work / unit["id"], "--unit", unit["function"], "-o", out)
        with subprocess.Popen([rbt, "gen", out / "target", "--keep-going", "--time", str(args.seconds)],
                              stderr=subprocess.DEVNULL) as search:
            start = time.monotonic()
            for sample in range(1, SAMPLES + 1):
                time.sleep(max(0, start + 0.995 * args.seconds * sample / SAMPLES - time.monotonic()))
                print(f"{time.monotonic() - start:5.0f} s {megabytes(search.pid, 'VmRSS'):5} MB,"
                      f" peak {megabytes(search.pid, 'VmHWM')} MB", flush=True)
        [report] = json.loads((out / "report.json").read_text())["units"]
        print(f"{report['executions']:,} executions")


if __name__ == "__main__":
    main()
