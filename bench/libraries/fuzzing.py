"""libFuzzer on a library's harnesses. Like rbt it starts with no sample and no dictionary. It has no
sanitizer to slow it, and several harnesses share the seconds evenly."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

from debian import shell
from subjects import (COVERAGE, HERE, Figures, Library, branch_outcomes, compilations, configured, matching,
                      profiling)

# An input that crashes the harness is not in the corpus, and libFuzzer starts again after it.
MOST_STARTS = 200


def build(library: Library, root: Path, into: Path, flags: str) -> list[Path]:
    """A program for each harness."""
    into.mkdir()
    units = compilations(library, root)

    def compiled(source: Path, folder: Path, own_flags: str) -> str:
        output = into / f"{source.parent.name}-{source.name}.o"
        compiler = "clang-19" if source.suffix == ".c" else "clang++-19"
        shell(f"{compiler} {own_flags} {flags} -w -c {source} -o {output}", folder)
        return str(output)

    def harness_part(source: Path) -> str:
        paths = " ".join(word for word in units[0].flags.split() if word.startswith(("-I", "-D")))
        return compiled(source, root, f"{paths} -I{units[0].source.parent} {library.harness_flags}")

    objects = [compiled(unit.source, unit.folder, unit.flags) for unit in units]
    objects += [harness_part(source) for source in matching(root, library.harness_support)]
    programs = []
    for harness in matching(root, library.harnesses) or matching(HERE, [f"harnesses/{library.id}.*"]):
        programs.append(into / harness.stem)
        shell(f"clang++-19 {flags} -fsanitize=fuzzer {harness_part(harness)} {' '.join(objects)} -o {programs[-1]}", into)
    return programs


def fuzz(program: Path, corpus: Path, seconds: float, seed: int) -> None:
    """The seconds are of CPU time, so a busy machine takes none of them away."""
    corpus.mkdir(parents=True)
    with program.with_suffix(".log").open("w") as log:
        for start in range(MOST_STARTS):
            if round(seconds) < 1:
                return
            process = subprocess.Popen(
                ["prlimit", f"--cpu={round(seconds)}", "--core=0", program, f"-seed={seed + 1000 * start}",
                 "-timeout=5", "-close_fd_mask=3", corpus], cwd=program.parent, stdout=log, stderr=log)
            usage = os.wait4(process.pid, 0)[2]
            seconds -= usage.ru_utime + usage.ru_stime


def measure_libfuzzer(library: Library, work: Path, seconds: int, seed: int) -> Figures:
    root, judged = configured(library, work / "source"), work / "judged"
    fuzzers = build(library, root, work / "fuzzers", "-O2 -fsanitize=fuzzer-no-link")
    for fuzzer, judge in zip(fuzzers, build(library, root, judged, COVERAGE)):
        corpus = work / "corpora" / fuzzer.name
        fuzz(fuzzer, corpus, seconds / len(fuzzers), seed)
        shell(f"{judge} -runs=0 {corpus}", judged, True, **profiling(judged))
    return branch_outcomes(judged, matching(root, library.sources))
