#!/usr/bin/env python3
"""Plant undefined behaviour and leaks in the coverage benchmark's functions, and see who finds them.

    undefined.py [--bin build/bin] [--mutants 100] [--seed 1] [--only ID ...] [--work DIR]

Mutants change one line that the unchanged function was seen to run. Most changes plant nothing,
so libFuzzer (-O0, value profile, ASan, UBSan and LSan) first screens each for --screen CPU seconds,
until --mutants have failed. rbt gets those, and --unscreened of the others, with no option but
--unit, -o and --jobs 1. Where it finds nothing, libFuzzer gets ten times the seconds of rbt's
search; with --full it gets them wherever the screen found nothing. A failure counts only at a line
where neither tool makes the unchanged function fail. Hangs, exits and assertions do not count.

Results are kept in --work, rbt's for each build of it. Exits 1 if libFuzzer finds what rbt does not.
"""

from __future__ import annotations

import argparse
import hashlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COVERAGE = Path(__file__).resolve().parent.parent / "coverage"
sys.path.append(str(COVERAGE))

from peers import Bench, run  # type: ignore[import]
from planting import Mutant, drawn, mutants_of
from sanitized import SAVE_WITNESSES, Failures, Fuzzer
from subjects import compile_commands, load, prepare, source_root  # type: ignore[import]

Json = dict[str, Any]
TIME_FACTOR = 10
UNCHANGED_SECONDS = 3
GREATEST_SHARE_OF_A_KIND = 0.25
SCREENED_AT_ONCE = 8
# Bench compiles objects that all functions share.
SHARED_OBJECTS = threading.Lock()


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def remembered(path: Path, compute: Callable[[], Json],
               serves: Callable[[Json], bool] = lambda _: True) -> Json:
    if not (path.exists() and serves(json.loads(path.read_text()))):
        path.with_suffix(".new").write_text(json.dumps(compute()))
        path.with_suffix(".new").replace(path)
    result: Json = json.loads(path.read_text())
    return result


class Subject:
    """One function, with what is known of it unchanged."""

    def __init__(self, unit: Json, args: argparse.Namespace) -> None:
        self.unit, self.args = unit, args
        self.dir: Path = args.work / unit["id"]
        self.root: Path = source_root(args.work, unit["package"])
        self.objects = [self.dir / "peers" / "harness.o", args.work / "_peers" / "witnesses.o"]
        self.unchanged = Fuzzer(unit, self.dir / "peers" / "sanitized")
        known = remembered(self.dir / "unchanged.json", self.study)
        self.own: Failures = known["failures"] | self.rbt(None)["failures"]
        self.mutants = mutants_of(unit["id"], unit["language"], self.root, known["lines"])

    def study(self) -> Json:
        """The failures that libFuzzer finds, and the measured lines that it runs."""
        with SHARED_OBJECTS:
            bench = Bench(self.unit, self.args.work)
            bench.plain_object(bench.shared / "witnesses.cpp", SAVE_WITNESSES)
        if not self.unchanged.build(self.root, self.objects):
            sys.exit(f"{self.unit['id']} does not build with the sanitizers")
        found = [failures for _, failures in self.unchanged.fuzz(UNCHANGED_SECONDS, 1)]
        bench.outcomes(sorted((bench.dir / "corpus").iterdir()))
        export = ["llvm-cov-19", "export", bench.judge, "-instr-profile", bench.dir / "judge.profdata"]
        measured = set()
        for function in json.loads(run(*export, "-skip-expansions"))["data"][0]["functions"]:
            file, (first, _, last, *_) = function["filenames"][0], function["regions"][0]
            if bench.is_measured(file, function["name"]):
                measured |= {(file, line) for line in range(first + 1, last)}
        lines: dict[str, list[int]] = {}
        for record in run(*export, "-format=lcov").splitlines():
            if record.startswith("SF:"):
                file = record[3:]
            elif record.startswith("DA:"):
                line, count = map(int, record[3:].split(","))
                if count and (file, line) in measured:
                    lines.setdefault(str((self.root / file).resolve().relative_to(self.root)), []).append(line)
        return {"failures": found[-1] if found else {}, "lines": lines}

    @contextmanager
    def tree(self, mutant: Mutant | None) -> Iterator[Path]:
        """A folder laid out as --work is, with the mutant in its sources."""
        with tempfile.TemporaryDirectory(dir=self.args.work) as name:
            root = source_root(Path(name), self.unit["package"])
            shutil.copytree(self.root, root, copy_function=os.link)
            if mutant:
                (root / mutant.file).unlink()
                (root / mutant.file).write_bytes(mutant.applied_to(self.root))
            yield Path(name)

    def rbt(self, mutant: Mutant | None) -> Json:
        def search() -> Json:
            with self.tree(mutant) as folder:
                (folder / "compile_commands.json").write_text(json.dumps(compile_commands(self.unit, folder)))
                done = subprocess.run([self.args.bin / "rbt", "run", "-p", folder, "--unit", self.unit["function"],
                                       "-o", folder / "out", "--jobs", "1"], capture_output=True, check=False)
                if done.returncode not in (0, 1, 3):
                    return {"seconds": 0, "failures": {}, "error": done.stderr.decode(errors="replace")[-300:]}
                [report] = json.loads((folder / "out" / "report.json").read_text())["units"]
            return {"seconds": report["seconds"], "failures": {
                f"{Path(f['place']['file']).name}:{f['place']['line']}": f["clause"]
                for f in report["failures"] if is_undefined_or_leak(f)}}

        return remembered(self.dir / f"rbt-{digest(mutant, self.args.build)}.json", search,
                          lambda result: "error" not in result)

    def libfuzzer(self, mutant: Mutant, seconds: float) -> Json:
        """Its first new failure, if any, and the CPU seconds that it ran."""
        def search() -> Json:
            with self.tree(mutant) as folder:
                fuzzer = Fuzzer(self.unit, folder / "sanitized")
                if not fuzzer.build(source_root(folder, self.unit["package"]), self.objects):
                    return {"builds": False, "seconds": 0, "failures": {}}
                own = set(self.own)
                with closing(fuzzer.fuzz(seconds, self.args.seed)) as progress:
                    for used, found in progress:
                        if found.keys() - own:
                            own |= self.unchanged.replay(folder / "witnesses", self.dir).keys()
                        if new := {place: found[place] for place in found.keys() - own}:
                            return {"builds": True, "seconds": used, "failures": new}
            return {"builds": True, "seconds": seconds, "failures": {}}

        def serves(result: Json) -> bool:
            if result["failures"]:
                return bool(self.new_in(result))
            return not result["builds"] or result["seconds"] >= seconds

        return remembered(self.dir / f"libfuzzer-{digest(mutant, self.args.seed)}.json", search, serves)

    def new_in(self, result: Json) -> Failures:
        return {place: what for place, what in sorted(result["failures"].items()) if place not in self.own}


def is_undefined_or_leak(failure: Json) -> bool:
    if failure["kind"] == "crash":
        return not any(word in failure["clause"].lower() for word in ("abort", "assert"))
    return failure["kind"] not in ("hang", "exit", "exception")


@dataclass(frozen=True)
class Row:
    mutant: Mutant
    ours: Failures
    peers: Failures  # within its time
    rbt: Json
    libfuzzer: Json

    def describe(self) -> str:
        mutant, (place, what) = self.mutant, next(iter((self.ours | self.peers).items()))
        return (f"  {mutant.unit}, {mutant.kind}, {mutant.file}:{mutant.line}: {' '.join(mutant.text.split())}\n"
                f"    {place}: {what} (rbt searched {self.rbt['seconds']:.2f} s,"
                f" libFuzzer {self.libfuzzer['seconds']:.2f} s)")


def compare(subject: Subject, mutant: Mutant) -> Row:
    args, ours = subject.args, subject.rbt(mutant)
    found = subject.new_in(ours)
    allowed = TIME_FACTOR * ours["seconds"] or args.screen
    peer = subject.libfuzzer(mutant, args.screen if found and not args.full else allowed)
    return Row(mutant, found, peer["failures"] if peer["seconds"] <= allowed else {}, ours, peer)


def screen(subjects: dict[str, Subject], pool: ThreadPoolExecutor,
           args: argparse.Namespace) -> tuple[list[Mutant], list[Mutant]]:
    """The mutants that fail within the screen's time, and those that build and do not."""
    failing: list[Mutant] = []
    quiet: list[Mutant] = []
    kinds: Counter[str] = Counter()
    waiting = (m for m in drawn([m for s in subjects.values() for m in s.mutants], args.seed)
               if kinds[m.kind] < GREATEST_SHARE_OF_A_KIND * args.mutants)
    while len(failing) < args.mutants and (some := list(itertools.islice(waiting, SCREENED_AT_ONCE))):
        for mutant, result in zip(some, pool.map(lambda m: subjects[m.unit].libfuzzer(m, args.screen), some)):
            if result["failures"] and result["seconds"] <= args.screen:
                failing.append(mutant)
                kinds[mutant.kind] += 1
            elif result["builds"]:
                quiet.append(mutant)
        print(f"screened {len(failing) + len(quiet)}, of which {len(failing)} fail", file=sys.stderr)
    return failing[:args.mutants], quiet


def print_table(rows: list[Row]) -> None:
    print("kind", "mutants", "failing", "rbt", "libFuzzer", "only rbt", "only libFuzzer", sep="\t")
    for kind in [*sorted({row.mutant.kind for row in rows}), "all"]:
        found = [(bool(row.ours), bool(row.peers), bool(row.libfuzzer["failures"]))
                 for row in rows if kind in (row.mutant.kind, "all")]
        print(kind, len(found), sum(ours or ever for ours, _, ever in found),
              sum(ours for ours, _, _ in found), sum(peer for _, peer, _ in found),
              sum(ours > peer for ours, peer, _ in found), sum(peer > ours for ours, peer, _ in found), sep="\t")
    for title, listed in (("Only rbt:", [row for row in rows if row.ours and not row.peers]),
                          ("Only libFuzzer:", [row for row in rows if row.peers and not row.ours])):
        if listed:
            print(title, *(row.describe() for row in listed), sep="\n")
    for row in rows:
        if "error" in row.rbt:
            print(f"rbt could not run {row.mutant}: {row.rbt['error']}")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path(os.environ.get("RBT_BIN", "build/bin")))
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "rbt-undefined")
    parser.add_argument("--mutants", type=int, default=100, help="how many must fail in the screen")
    parser.add_argument("--screen", type=float, default=0.7, metavar="SECONDS")
    parser.add_argument("--unscreened", type=int, default=12, metavar="N")
    parser.add_argument("--full", action="store_true")
    parser.add_argument("--seed", type=int, default=1, help="of the draw and of libFuzzer")
    parser.add_argument("--only", nargs="+", metavar="ID", help="by default the C functions, which build quickly")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    args = parser.parse_args()
    args.bin, args.work = args.bin.resolve(), args.work.resolve()
    if not (args.bin / "rbt").exists():
        sys.exit(f"no rbt in {args.bin}")
    files = [args.bin / "rbt", *sorted((args.bin.parent / "lib" / "rbt").rglob("*"))]
    args.build = digest([(path, path.stat().st_mtime_ns) for path in files])
    return args


def main() -> int:
    args = arguments()
    every = load(COVERAGE / "units.json")
    if unknown := set(args.only or []) - {unit["id"] for unit in every}:
        sys.exit(f"no such function: {' '.join(sorted(unknown))}")
    units = [u for u in every if (u["id"] in args.only if args.only else u["language"] == "c")]
    prepare([u for u in units if not (args.work / u["id"]).exists()], args.work)
    cores = itertools.cycle(sorted(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(args.jobs, initializer=lambda: os.sched_setaffinity(0, {next(cores)})) as pool:
        subjects = {s.unit["id"]: s for s in pool.map(lambda unit: Subject(unit, args), units)}
        failing, quiet = screen(subjects, pool, args)
        chosen, rows = failing + quiet[:args.unscreened], []
        for row in pool.map(lambda mutant: compare(subjects[mutant.unit], mutant), chosen):
            rows.append(row)
            print(f"compared {len(rows)} of {len(chosen)}", file=sys.stderr)

    print_table(rows)
    print(f"{len(units)} functions, seed {args.seed}; {sum(bool(s.own) for s in subjects.values())} fail unchanged."
          f" libFuzzer screened mutants for {args.screen:g} s each: {len(failing)} that failed were compared,"
          f" and {len(chosen) - len(failing)} of the {len(quiet)} that did not."
          f" rbt searched {sum(row.rbt['seconds'] for row in rows):.0f} s in all. libFuzzer had {TIME_FACTOR} times"
          f" rbt's seconds on each{'' if args.full else ' that rbt missed, and the screen on the rest'}.")
    return int(any(row.peers and not row.ours for row in rows))


if __name__ == "__main__":
    sys.exit(main())
