#!/usr/bin/env python3
"""Compare instrumented programs with the originals, and rbt's counts with llvm-cov's.

    compare.py SOURCE -- FLAGS       a program with a main() and, to be its unit, a same()
    compare.py --csmith FIRST LAST   the programs that Csmith makes from these seeds

The --keep-main target and the search target's code must print what the original prints. Each
branch must have llvm-cov's counts, unless its line says "llvm-cov differs", and then one must not.
Every probe must have the count that counting it on its own gives.
"""

import argparse
import array
import functools
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections import defaultdict, namedtuple
from pathlib import Path

CLANG = "clang-19"
# The values of model::ProbeKind.
STATEMENT, BRANCH = 2, 3
MOST_HITS = 255
EXCUSE = "llvm-cov differs"
SMALL_PROGRAMS = ["--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2", "--no-argc"]

# `counts` is (true, false), or has one number for a way out of a switch.
Branch = namedtuple("Branch", "file start end counts")


class RunsForLong(Exception):
    pass


def run(*command, cwd):
    done = subprocess.run([str(word) for word in command], cwd=cwd,
                          capture_output=True, text=True, errors="replace")
    if done.returncode == -signal.SIGXCPU:
        raise RunsForLong
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} exited {done.returncode}: {done.stderr[-3000:]}")
    return done.stdout


@functools.cache
def lines_of(path):
    return Path(path).read_text().splitlines()


def words_in(path):
    return array.array("Q", path.read_bytes())


def is_inclusion(files, expansion):
    return lines_of(files[expansion[5]])[expansion[0] - 1].startswith("#include")


def llvm_branches(work):
    """Those of the original's run, at the outermost macro and summed over instantiations."""
    run("llvm-profdata-19", "merge", "default.profraw", "-o", "profile", cwd=work)
    exported = json.loads(run("llvm-cov-19", "export", "original", "-instr-profile=profile", cwd=work))
    totals = defaultdict(lambda: (0, 0))
    for function in exported["data"][0]["functions"]:
        files = function["filenames"]
        expansions = {region[6]: region for region in function["regions"] if region[7] == 1}
        seen = defaultdict(int)
        for branch in function["branches"]:
            spans, file = [tuple(branch[:4])], branch[6]
            while file in expansions and not is_inclusion(files, expansions[file]):
                spans.append(tuple(expansions[file][:4]))
                file = expansions[file][5]
            place = (os.path.realpath(files[file]), *reversed(spans))
            key = (place, seen[place])
            seen[place] += 1
            totals[key] = (totals[key][0] + branch[4], totals[key][1] + branch[5])
    return [Branch(file, span[:2], span[2:], counts) for ((file, span, *_), _), counts in totals.items()]


def rbt_branches(probes, counts):
    for index, probe in enumerate(probes):
        if probe["kind"] == BRANCH and probe["label"] != "false":
            place = probe["place"]
            yield Branch(os.path.realpath(place["file"]), (place["line"], place["column"]),
                         (probe["endLine"], probe["endColumn"]),
                         tuple(counts[index:index + (2 if probe["label"] == "true" else 1)]))


def agree(ours, theirs):
    # llvm-cov gives a macro the place of its name, and rbt that of the argument if it can.
    return (ours.file == theirs.file and ours.start[0] <= theirs.end[0] and theirs.start <= ours.end
            and ours.counts == theirs.counts[:len(ours.counts)])


def branch_faults(source, ours, theirs):
    excused = {number for number, line in enumerate(lines_of(source), 1) if EXCUSE in line}
    theirs = sorted(theirs, key=lambda branch: branch.end)
    odd = []
    for branch in sorted(ours, key=lambda branch: (branch.end, -len(branch.counts))):
        if match := next((other for other in theirs if agree(branch, other)), None):
            theirs.remove(match)
        else:
            odd.append(("rbt", branch))
    odd += [("llvm-cov", branch) for branch in theirs]
    # llvm-cov lists constant conditions, and leaves out those of static functions that nothing calls.
    odd = [(tool, branch) for tool, branch in odd if any(branch.counts)]
    for tool, branch in odd:
        if branch.start[0] not in excused:
            yield f"{branch.file}:{branch.start[0]}:{branch.start[1]}: only {tool} counts {branch.counts}"
    for line in sorted(excused - {branch.start[0] for _, branch in odd}):
        yield f"{source}:{line}: llvm-cov agrees after all"


def counted_probes(probes, counts):
    """By place, since the two kinds of target number their probes differently."""
    found = defaultdict(list)
    for probe, count in zip(probes, counts):
        if probe["kind"] in (STATEMENT, BRANCH):
            most = 1 if probe["kind"] == STATEMENT else MOST_HITS
            found[(*probe["place"].values(), probe["text"], probe["label"])].append(min(count, most))
    return found


class Comparison:
    def __init__(self, source, flags, work, reference):
        self.source, self.flags, self.work, self.reference = source, flags, work, reference
        self.driver = [CLANG, "--driver-mode=g++"] if source.suffix == ".cpp" else [CLANG]
        self.branches = 0

    def run_original(self, seconds="unlimited"):
        run(*self.driver, "-w", self.source.name, *self.flags, "-O0", "-fprofile-instr-generate",
            "-fcoverage-mapping", "-fuse-ld=lld", "-o", self.work / "original", cwd=self.source.parent)
        self.expected = run("prlimit", f"--cpu={seconds}:", "./original", cwd=self.work)

    def instrument(self, name, *options):
        out = self.work / name
        run("rbt-instrument", *options, self.source.name, "-o", out, "--", *self.flags,
            cwd=self.source.parent)
        return out, json.loads((out / "probes.json").read_text())["probes"]

    def run_on_reference(self, *inputs):
        run(*self.driver, self.reference, *inputs, "-lm", "-fuse-ld=lld", "-o", "stand-in",
            "-static", "-Wl,--unresolved-symbols=ignore-all", cwd=self.work)
        return run("./stand-in", cwd=self.work), words_in(self.work / "reference.counts")

    def faults(self, quick):
        out, probes = self.instrument("measured", "--keep-main")
        if run(out / "target", cwd=self.work) != self.expected:
            yield "the --keep-main target prints something else"
        counts = words_in(out / "counts")
        ours = list(rbt_branches(probes, counts))
        self.branches = sum(any(branch.counts) for branch in ours)
        yield from branch_faults(self.source, ours, llvm_branches(self.work))
        if quick:
            return
        _, singly = self.run_on_reference(f"@{out}/work/rendered/0.flags", "-DRBT_MEASURE", "-O0",
                                          out / "work/rendered/0.i")
        for probe, count, wanted in zip(probes, counts, singly):
            if count != wanted or (count and probe["neverRuns"]):
                yield f"{probe} has the count {count}, and ran {wanted} times"
        yield from self.search_faults(counted_probes(probes, counts))

    def search_faults(self, wanted):
        out, probes = self.instrument("searched", "--unit", "same")
        printed, hits = self.run_on_reference(*out.glob(f"work/objects/{self.source.stem}-*-fast.o"))
        # There __FILE__ is absolute.
        if printed.replace(f"{self.source.parent}/", "") != self.expected:
            yield "the search target's code prints something else"
        got = counted_probes(probes, hits)
        for place in sorted(got.keys() | wanted.keys()):
            if got[place] != wanted[place]:
                yield f"{place} has {got[place]} in the search target, and {wanted[place]} when measured"


def csmith_comparison(seed, work, reference):
    """None if the program does not end soon, which Csmith does not promise."""
    source = work / f"seed{seed}.c"
    source.write_text(run("csmith", "--seed", seed, *SMALL_PROGRAMS, cwd=work) + "void same(void) {}\n")
    flags = ["-isystem", "/usr/include/csmith", "-O2" if seed % 2 else "-O0"]
    comparison = Comparison(source, flags, work, reference)
    try:
        comparison.run_original(seconds=1)
    except RunsForLong:
        return None
    return comparison


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--csmith", nargs=2, type=int, metavar=("FIRST", "LAST"))
    parser.add_argument("--quick", action="store_true", help="compare only --keep-main with llvm-cov")
    parser.add_argument("program", nargs="*", help="a source, and its flags")
    options = parser.parse_args()
    compared = differing = branches = 0
    with tempfile.TemporaryDirectory() as scratch:
        reference = Path(scratch) / "reference.o"
        run(CLANG, "-c", "-fPIE", Path(__file__).resolve().with_name("reference.c"), "-o", reference, cwd=scratch)
        for seed in range(options.csmith[0], options.csmith[1] + 1) if options.csmith else [None]:
            with tempfile.TemporaryDirectory() as work:
                if options.csmith:
                    comparison = csmith_comparison(seed, Path(work), reference)
                else:
                    source, *flags = options.program
                    comparison = Comparison(Path(source).resolve(), flags, Path(work), reference)
                    comparison.run_original()
                if not comparison:
                    print(f"seed {seed}: left out, as the original runs for long", flush=True)
                    continue
                faults = list(comparison.faults(options.quick))
                for fault in faults:
                    print(f"{comparison.source.name}: {fault}", flush=True)
                compared += 1
                differing += bool(faults)
                branches += comparison.branches
    print(f"{differing} of {compared} programs differ; {branches} conditions and cases ran")
    return int(differing > 0 or branches == 0)


if __name__ == "__main__":
    sys.exit(main())
