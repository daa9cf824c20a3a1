#!/usr/bin/env python3
"""Test libopencm3 and FreeRTOS-Kernel for a Cortex-M4, and run the kept tests under QEMU.

Give each as a checkout, which is not edited. libopencm3 needs the compile_commands.json that
`bear -- make TARGETS=stm32/f4` records. FreeRTOS gets its ARM_CM4F port, heap_4 and its template configuration.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from pathlib import Path
from typing import Any

QEMU = ("qemu-system-arm -M mps2-an386 -nic none -display none -monitor none -serial none "
        "-semihosting-config enable=on,target=native -kernel {}")
CORTEX_M4 = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16", "-Os"]


def kernel_database(kernel: Path, folder: Path) -> Path:
    port = kernel / "portable/GCC/ARM_CM4F"
    includes = [f"-I{path}" for path in (kernel / "include", port, kernel / "examples/template_configuration")]
    sources = [*sorted(kernel.glob("*.c")), port / "port.c", kernel / "portable/MemMang/heap_4.c"]
    database = folder / "compile_commands.json"
    database.write_text(json.dumps([
        {"directory": str(kernel), "file": str(source), "arguments": [*CORTEX_M4, *includes, "-c", str(source)]}
        for source in sources]))
    return database


def share(counts: dict[str, int]) -> str:
    return f"{100 * (counts['covered'] + counts['infeasible']) / counts['total']:.1f}% of {counts['total']:,}"


def search(rbt: Path, database: Path, out: Path, budget: str, criterion: str) -> Any:
    done = subprocess.run([rbt, "run", "-p", database, "--budget", budget, "--criterion", criterion, "--fresh", "-o", out],
                          stdout=subprocess.DEVNULL)
    if done.returncode not in (0, 1, 3):
        done.check_returncode()
    return json.loads(subprocess.check_output([rbt, "report", out, "--format", "json"]))


def measure(rbt: Path, name: str, database: Path, out: Path, budget: str) -> str:
    decisions = search(rbt, database, out.with_suffix(".mcdc"), budget, "mcdc")["totals"]["mcdc"]
    report = search(rbt, database, out, budget, "sb")
    public = [unit for unit in report["units"] if not unit["isInternal"]]
    driven = sum(unit["stop"] != "skipped" and unit["executions"] > 0 for unit in public)
    alarms = sum(len(unit["failures"]) for unit in public)
    replay = subprocess.run([rbt, "replay", out, "--on", QEMU], stdout=subprocess.PIPE, text=True).stdout
    (out / "on-qemu.txt").write_text(replay)
    counts = re.search(r"(\d+) tests? ran there: (\d+) the same", replay)
    same = f"{counts[2]} of {counts[1]}" if counts else "did not run"
    totals = report["totals"]
    return f"| {name} | {driven} of {len(public)} | {share(totals['branches'])} | {share(decisions)} | {alarms} | {same} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--libopencm3", type=Path)
    parser.add_argument("--freertos", type=Path)
    parser.add_argument("--budget", default="120")
    parser.add_argument("--keep", type=Path, required=True, help="the folder for the results")
    args = parser.parse_args()
    rbt, folder = args.bin.resolve() / "rbt", args.keep.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    print("| Project | Functions driven | Branches covered or proved | MC/DC | Alarms | Same under QEMU |\n|---|--:|--:|--:|--:|--:|")
    if args.libopencm3:
        print(measure(rbt, "libopencm3", args.libopencm3, folder / "libopencm3", args.budget), flush=True)
    if args.freertos:
        print(measure(rbt, "FreeRTOS", kernel_database(args.freertos.resolve(), folder), folder / "freertos", args.budget))


if __name__ == "__main__":
    main()
