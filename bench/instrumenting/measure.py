#!/usr/bin/env python3
"""Measure what instrumenting costs, in CPU time.

Building: rbt-instrument beside a plain Clang build, for --keep-main and for a search target with no
sanitizer. Running: the --keep-main target beside the plain program, llvm-cov's and gcov's.
Scale: generated sources, and each ten times as long: functions by themselves, functions that share a
static variable, and the members of a struct. Exits 1 if a ratio is above its limit.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD_LIMIT, RUN_LIMIT, SCALE_LIMIT = 2.0, 1.3, 12.0
RUNS = 7
PEERS = {"llvm-cov": ["-fprofile-instr-generate", "-fcoverage-mapping"], "gcov": ["--coverage"]}
FUNCTION = """
int rule_{n}(const int *values, int count, int mode) {{
  int score = {n};
  for (int i = 0; i < count && score < 100000; i++)
    switch (values[i] % 4) {{
    case 0: score += values[i] > {n} ? mode : -mode; break;
    case 1: if (mode == {n} || values[i] < 0) return -1; break;
    default: score ^= values[i];
    }}
  return score;
}}
"""
# How many parts the longer source has, what comes before them, one part, and what comes after.
GROWTH = {
    "functions": (2000, "", FUNCTION, ""),
    "sharers": (1000, "static int level;\n", "int step{n}(int x) {{ if (x > level) level = {n}; return level; }}\n", ""),
    "members": (16384, "struct wide {\n", "  int m{n};\n", "};\nint pick(const struct wide *w) { return w->m7 > 3 ? w->m9 : 0; }\n"),
}


@dataclass
class Cost:
    seconds: float
    megabytes: float
    printed: bytes


class Bench:
    def __init__(self, tools: Path, level: str, work: Path) -> None:
        self.instrumenter, self.work = tools / "rbt-instrument", work
        self.missed = False
        # In a system folder the header would get no probes.
        (work / "nlohmann").symlink_to("/usr/include/nlohmann")
        self.flags = [level, "-I/usr/include/stb", f"-I{work}"]

    def cost(self, *command: object) -> Cost:
        with tempfile.TemporaryFile() as output:
            child = subprocess.Popen([str(word) for word in command], cwd=self.work, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
            output.seek(0)
            printed = output.read()
        if status != 0:
            sys.exit(f"{command[0]} failed:\n{printed.decode()}")
        return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, printed)

    def compile(self, source: Path, program: str, *flags: str) -> Cost:
        driver = "clang++-19" if source.suffix == ".cpp" else "clang-19"
        return self.cost(driver, source, *self.flags, *flags, "-lm", "-o", program)

    def instrument(self, source: Path, out: str, *options: str) -> Cost:
        return self.cost(self.instrumenter, source, *options, "-o", f"{source.stem}-{out}", "--", *self.flags)

    def show(self, what: str, base: float, measured: float, limit: float | None = None, unit: str = "s") -> None:
        ratio = measured / base
        verdict = "" if limit is None else f"  {'above' if ratio > limit else 'within'} {limit:g}"
        self.missed |= limit is not None and ratio > limit
        print(f"{what:38}{base:8.2f} {unit:2}{measured:8.2f} {unit:2}{ratio:7.2f}x{verdict}", flush=True)

    def subject(self, source: Path) -> None:
        # Otherwise each of the JSON library's functions would be a unit too.
        units = ["--unit", "same"] if source.suffix == ".cpp" else []
        plain = self.compile(source, "plain").seconds
        measuring = self.instrument(source, "measured", "--keep-main").seconds
        self.show(f"build {source.name}, --keep-main", plain, measuring, BUILD_LIMIT)
        searching = self.instrument(source, "searched", "--sanitize", "off", *units).seconds
        self.show(f"build {source.name}, for a search", plain, searching, BUILD_LIMIT)
        programs = {"plain": "./plain", "rbt": f"{source.stem}-measured/target"}
        for peer, flags in PEERS.items():
            self.compile(source, peer, *flags)
            programs[peer] = f"./{peer}"
        # In turns, so that a change in the machine's load meets them all.
        runs = [{name: self.cost(program) for name, program in programs.items()} for _ in range(RUNS)]
        if len({cost.printed for turn in runs for cost in turn.values()}) > 1:
            sys.exit(f"the builds of {source.name} print different things")
        best = {name: min(turn[name].seconds for turn in runs) for name in programs}
        for name in ("rbt", *PEERS):
            self.show(f"run {source.name}, {name}", best["plain"], best[name], RUN_LIMIT if name == "rbt" else None)

    def generated(self, kind: str, count: int) -> Path:
        source = self.work / f"{kind}{count}.c"
        before, part, after = GROWTH[kind][1:]
        source.write_text(before + "".join(part.format(n=n) for n in range(count)) + after + "int main(void) { return 0; }\n")
        return source

    def scale(self) -> None:
        tiny = self.generated("functions", 1)
        self.show("build one small function", self.compile(tiny, "plain").seconds,
                  self.instrument(tiny, "searched", "--sanitize", "off").seconds, BUILD_LIMIT)
        for kind, (count, *_) in GROWTH.items():
            small, large = (self.instrument(self.generated(kind, size), "searched", "--sanitize", "off")
                            for size in (count // 10, count))
            self.show(f"{count // 10} and {count} {kind}, time", small.seconds, large.seconds, SCALE_LIMIT)
            self.show(f"{count // 10} and {count} {kind}, memory", small.megabytes, large.megabytes, SCALE_LIMIT, "MB")


def main() -> int:
    parts = ["images.c", "documents.cpp", "scale"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(os.environ.get("RBT_BIN", "build/bin")))
    parser.add_argument("-O", dest="level", default="2", help="the level of optimisation (default: 2)")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(args.bin.resolve(), f"-O{args.level}", Path(work))
        for part in args.only:
            if part == "scale":
                bench.scale()
            else:
                bench.subject(HERE / part)
    return int(bench.missed)


if __name__ == "__main__":
    sys.exit(main())
