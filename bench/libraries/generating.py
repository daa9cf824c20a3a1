"""rbt on a library, with its compile_commands.json and nothing else; then its export and its reproducers."""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

from debian import shell
from subjects import (COVERAGE_BUILD, Figures, Library, branch_outcomes, compilations, configured, database_of,
                      matching, profiling)

BUILDS_ALLOWED, SECONDS_ALLOWED = 3, 15
REPRODUCER_SECONDS = 60


def plain_build_seconds(library: Library, root: Path) -> float:
    started = time.monotonic()
    for unit in compilations(library, root):
        shell(f"{unit.compiler} {unit.flags} -c {unit.source} -o {root}/plain.o", unit.folder, CCACHE_DISABLE="1")
    return time.monotonic() - started


def kilobytes_of(process: int) -> int:
    """With its descendants. A page that several share counts once."""
    try:
        own = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.M)
        children = [child for task in Path(f"/proc/{process}/task").iterdir()
                    for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    return sum(map(int, own)) + sum(kilobytes_of(int(child)) for child in children)


def run_measured(command: list[Any], folder: Path, log: Path) -> Figures:
    started, peak, next_look = time.monotonic(), 0, 0.0
    with log.open("w") as output:
        process = subprocess.Popen([str(word) for word in command], cwd=folder, stdout=output, stderr=output)
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            if time.monotonic() > next_look:
                peak, next_look = max(peak, kilobytes_of(process.pid)), time.monotonic() + 1
            time.sleep(0.1)
    return {"seconds": round(time.monotonic() - started, 1), "megabytes": max(peak, ended[2].ru_maxrss) // 1024}


def identifier(text: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9]+", text))


def is_test_of(exported: str, alarm: Figures) -> bool:
    suite, name = exported.split(".")
    unit = identifier(alarm["unit"])
    return bool(re.fullmatch(rf"{unit}(_\d+)?", suite)) and identifier(alarm["test"]) in (name, f"{unit}_{name}")


def judge_export(rbt: Path, work: Path, sources: list[Path], alarms: list[Figures]) -> Figures:
    """Built twice: by gcc as it comes, to see what is red, and by Clang for llvm-cov."""
    shell(f"{rbt} export out --format plain -o tests", work)
    said = shell("cmake -S tests -B plain -G Ninja && cmake --build plain", work, CC="gcc", CXX="g++")
    verdicts = re.findall(r"(?m)^(ok  |FAIL|skip) (\w+\.\w+)$", shell("./rbt_tests", work / "plain", check=False))
    red = [name for verdict, name in verdicts if verdict == "FAIL"]
    for alarm in alarms:
        alarm["red"] = any(is_test_of(name, alarm) for name in red)
    judged = work / "judged"
    said += shell("cmake -S tests -B judged -G Ninja -DRBT_SANITIZE=OFF && cmake --build judged", work, True,
                  **COVERAGE_BUILD)
    (work / "export.log").write_text(said)
    shell("./rbt_tests", judged, False, **profiling(judged))
    return branch_outcomes(judged, sources) | {
        "builds": True, "tests": len(verdicts), "warnings": said.count(": warning: "),
        "lines": sum(len(path.read_bytes().splitlines()) for path in (work / "tests").glob("*_test.*")),
        "other_red": [name for name in red if not any(is_test_of(name, alarm) for alarm in alarms)]}


def try_reproducer(path: Path) -> str:
    """Follows the commands in its first comment, the last of which runs it."""
    comment = path.read_text(errors="replace").partition("*/")[0].replace("\\\n", "")
    *build, run = re.findall(r"(?m)^ +\$ (.*)", comment)
    try:
        shell(" && ".join(build), path.parent)
    except OSError:
        return "does not build"
    log = path.with_suffix(".log")
    status = shell(f"timeout {REPRODUCER_SECONDS} sh -c {shlex.quote(run)} > {log} 2>&1; echo $?", path.parent)
    return {"0": "passes", "124": "does not end"}.get(status.strip(), "fails")


def alarms_in(out: Path, root: Path) -> list[Figures]:
    return [{"unit": unit["name"], "test": failure["test"], "what": f"{failure['kind']}: {failure['clause']}",
             "place": f"{failure['place']['file'].removeprefix(f'{root}/')}:{failure['place']['line']}",
             "inputs": json.dumps(failure["inputs"]), "red": False,
             "reproducer": try_reproducer(out / failure["reproducer"]) if failure.get("reproducer") else "none"}
            for unit in json.loads((out / "report.json").read_text())["units"] for failure in unit["failures"]]


def measure_rbt(library: Library, work: Path, seconds: int, seed: int, rbt: Path, flags: list[str]) -> Figures:
    root = configured(library, work / "source")
    sources = matching(root, library.sources)
    limit = seconds + BUILDS_ALLOWED * plain_build_seconds(library, root) + SECONDS_ALLOWED
    figures = run_measured([rbt, "run", "-p", database_of(root), *sources, "-o", work / "out", "--jobs", 1,
                            "--budget", seconds, "--seed", seed, *flags], root, work / "rbt.log")
    figures |= {"limit": round(limit, 1), "alarms": alarms_in(work / "out", root)}
    try:
        return figures | judge_export(rbt, work, sources, figures["alarms"])
    except OSError as error:
        (work / "export.log").write_text(str(error))
        return figures | {"builds": False, "taken": 0, "tests": 0, "lines": 0, "warnings": 0, "other_red": []}
