#!/usr/bin/env python3
"""Time the writing of the HTML report, its first page and a search, for generated programs of growing size.

Each function has 40 lines and is a unit. The program is built once, and searched for 20 executions a unit.
"""

from __future__ import annotations

import argparse
import importlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).resolve().parents[1] / "test/lit/report/Inputs"))
FUNCTIONS_IN_FILE = 250
SEARCH = """(async () => {
  const start = performance.now();
  searchBox.value = %r;
  await drawPage(history.pushState(null, "", `#search?q=${searchBox.value}`));
  await new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - start;
})()"""


def function(number: int) -> str:
    comments = "".join(f"  /* Step {step} of rule {number}. */\n" for step in range(33))
    return (f"int rule{number}(unsigned x) {{\n  if (x * x % 1009 == {number % 1000})\n    return 1;\n{comments}"
            f"  if (x > {number})\n    return 2;\n  return 0;\n}}\n")


def measure(rbt: Path, units: int, folder: Path) -> str:
    for first in range(0, units, FUNCTIONS_IN_FILE):
        (folder / f"rules{first}.c").write_text("".join(map(function, range(first, first + FUNCTIONS_IN_FILE))))
    subprocess.run([rbt, "run", *folder.glob("*.c"), "--runs", "20", "--strategy", "random", "--sanitize", "off",
                    "--no-mutants"], cwd=folder, capture_output=True)
    start = time.monotonic()
    subprocess.run([rbt, "report", "--format", "html", "-o", "html"], cwd=folder, capture_output=True, check=True)
    writing = time.monotonic() - start
    with importlib.import_module("browser").Browser() as page:
        page.open(folder / "html")
        ready = page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))")
        assert page.evaluate("index.units.length") == units
        searches = [page.evaluate(SEARCH % words) for words in ("r", "rule1", "rule12", "rules250", "none")]
    return f"| {units:,} | {40 * units:,} | {writing:.1f} | {ready:.0f} | {median(searches):.0f} | {max(searches):.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--units", type=int, nargs="+", default=[1250, 5000], help="multiples of 250")
    args = parser.parse_args()
    print("| Units | Lines | Writing, s | First page, ms | A search, ms | The slowest |\n|--:|--:|--:|--:|--:|--:|")
    for units in args.units:
        with tempfile.TemporaryDirectory() as folder:
            print(measure(args.bin.resolve() / "rbt", units, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
