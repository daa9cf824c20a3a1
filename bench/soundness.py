#!/usr/bin/env python3
"""Check that no goal that some input reaches is proved infeasible.

    soundness.py generated [--first SEED] [--count N]
        Random programs. Every input is run, and the solver is asked about every branch and every
        path through a decision.
    soundness.py hidden [--first SEED] [--count N] [--batch N]
        Random programs that depend on libraries, threads, weak symbols and the way they are built, in
        projects of one batch each. They are built and run as their user would, with no part of rbt.
    soundness.py runs OUT...
        Folders that rbt run has written. The solver is asked about the branches that tests covered.

Exits 1 if a proof is wrong, or if there was nothing to check.
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from hidden_effects import Project
from small_programs import small_program

Answer = dict[str, Any]

# Takes the place of the probes. An atom's outcomes are consecutive probes, and a path through a
# decision is taken when its last outcome fires while the others are the latest of their atoms.
ENUMERATOR = """\
#include <stdio.h>
static unsigned char latest[1 << 16], reached[1 << 16];
static void fired(unsigned probe) { switch (probe) { %s } }
void rbt_reach(unsigned probe) { fired(probe); }
void rbt_decide(unsigned probe, int outcome) {
  latest[probe] = !!outcome;
  latest[probe + 1] = !outcome;
  fired(probe + !outcome);
}
int subject(unsigned char a, signed char b);
int main(void) {
  for (int input = 0; input < 1 << 16; input++)
    subject(input, input >> 8);
  for (int goal = 0; goal < 1 << 16; goal++)
    if (reached[goal])
      printf("%%d\\n", goal);
}
"""


def output_of(*command: object, folder: Path | None = None) -> str:
    done = subprocess.run([str(word) for word in command], cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: status {done.returncode}\n{done.stderr}")
    return done.stdout


def ask(args: argparse.Namespace, out: Path, *flags: str) -> list[Answer]:
    lines = output_of(args.build / "test" / "ask-every-goal", out, args.level, *flags)
    return [json.loads(line) for line in lines.splitlines()]


def enumerate_inputs(args: argparse.Namespace, out: Path, answers: list[Answer]) -> set[int]:
    """The indices of the answers whose goals some input reaches."""
    checks: dict[int, str] = {}
    for index, answer in enumerate(answers):
        *earlier, last = answer["probes"]
        condition = "".join(f" && latest[{probe}]" for probe in earlier)
        checks[last] = checks.get(last, "") + f"reached[{index}] |= 1{condition}; "
    main, subject, program = out / "enumerate.c", out / "subject.o", out / "enumerate"
    main.write_text(ENUMERATOR % "\n".join(f"case {probe}: {code}break;" for probe, code in checks.items()))
    rendered = out / "work" / "rendered"
    output_of(args.clang, f"@{rendered / '0.flags'}", "-DRBT_PROOF", "-O0", "-fwrapv", "-ffunction-sections",
              "-fdata-sections", "-c", rendered / "0.i", "-o", subject)
    output_of(args.clang, main, subject, "-Wl,--gc-sections", "-lm", "-o", program)
    return {int(line) for line in output_of(program).split()}


def is_proved(answer: Answer) -> bool:
    """As a search would report it."""
    return (answer["answer"] == "impossible" or answer["neverRuns"]) and not answer["doubt"]


def judge(name: str, answers: list[Answer], reached: set[int], tally: Counter[str]) -> None:
    for index, answer in enumerate(answers):
        proved = is_proved(answer)
        tally["reached" if index in reached else "not reached"] += 1
        tally["proved"] += proved
        if proved and index in reached:
            tally["wrong"] += 1
            print(f"{name}: proved infeasible, but reached: {json.dumps(answer)}", flush=True)


def check_generated(args: argparse.Namespace, tally: Counter[str]) -> None:
    for seed in range(args.first, args.first + args.count):
        with tempfile.TemporaryDirectory() as folder:
            source, out = Path(folder) / "subject.c", Path(folder) / "out"
            source.write_text(small_program(seed))
            output_of(args.build / "bin" / "rbt", "instrument", source, "--sanitize", "off", "-o", out)
            answers = ask(args, out, "--mcdc")
            judge(f"seed {seed}", answers, enumerate_inputs(args, out, answers), tally)
        tally["programs"] += 1


def run_natively(args: argparse.Namespace, project: Project, folder: Path) -> set[int]:
    """Builds the project, leaves its database and its library, and gives the outcomes that it takes."""
    compiler = "gcc" if project.is_gcc else args.clang
    database = []
    for source in (f"subject.{project.suffix}", f"other.{project.suffix}"):
        command = project.command(compiler, source)
        output_of("sh", "-c", f"{command} -DNATIVE", folder=folder)
        if project.build.cross_compiler:
            command = project.command(project.build.cross_compiler, source).replace(project.build.flags, "")
        database.append({"directory": str(folder), "file": source, "command": command})
    (folder / "compile_commands.json").write_text(json.dumps(database))
    output_of("gcc", "-fPIC", "-c", "vendor.c", folder=folder)
    output_of("gcc", "main.c", "board.c", "subject.o", "other.o", "vendor.o", "-pthread", "-o", "native", folder=folder)
    return {int(line) for line in output_of(folder / "native").split()}


def check_hidden(args: argparse.Namespace, tally: Counter[str]) -> None:
    by_feature: dict[str, Counter[str]] = {}
    for seed, done in enumerate(range(0, args.count, args.batch), args.first):
        programs = min(args.batch, args.count - done)
        project = Project(seed, programs)
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            for path, text in project.files.items():
                (folder / path).parent.mkdir(exist_ok=True)
                (folder / path).write_text(text)
            taken = run_natively(args, project, folder)
            output_of((args.build / "bin" / "rbt").resolve(), "instrument", "-p", ".", "--unit", "unit*", "--link",
                      "vendor.o", "--sanitize", "off", "--jobs", "1", "-o", "out", folder=folder)
            answers = ask(args, folder / "out")
        if len({answer["unit"] for answer in answers}) != project.units:
            sys.exit(f"seed {seed}: some units have no goals")
        for answer in answers:
            if variable := re.search(r"\bv(\d+)\b", answer["goal"][0]):
                outcome = 2 * int(variable[1]) + answer["goal"][0].endswith(" false")
                own = by_feature.setdefault(project.features[int(variable[1])], Counter())
                judge(f"seed {seed}", [answer], {0} if outcome in taken else set(), own)
        tally["programs"] += programs
    for feature, own in sorted(by_feature.items()):
        print(f"{feature}: {summary(own)}")
        tally.update(own)


def summary(tally: Counter[str]) -> str:
    return (f"{tally['reached']} goals reached, {tally['not reached']} not reached,"
            f" {tally['proved']} proved infeasible, {tally['wrong']} of them wrongly")


def check_runs(args: argparse.Namespace, tally: Counter[str]) -> None:
    for out in args.out:
        covered = {
            (unit["name"], goal["probe"])
            for unit in json.loads((out / "report.json").read_text())["units"]
            for goal in unit["goals"]
            if goal["kind"] == "branch" and goal["status"] == "covered"
        }
        answers = ask(args, out)
        judge(str(out), answers, {i for i, a in enumerate(answers) if (a["unit"], a["probes"][0]) in covered}, tally)
        tally["programs"] += 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--clang", default="clang-19")
    parser.add_argument("--level", type=int, default=1, help="the solver's highest level of effort")
    modes = parser.add_subparsers(required=True)
    generated = modes.add_parser("generated")
    generated.add_argument("--first", type=int, default=1)
    generated.add_argument("--count", type=int, default=200)
    generated.set_defaults(check=check_generated)
    hidden = modes.add_parser("hidden")
    hidden.add_argument("--first", type=int, default=1, help="the first project's seed")
    hidden.add_argument("--count", type=int, default=10000)
    hidden.add_argument("--batch", type=int, default=50, help="the programs in one project")
    hidden.set_defaults(check=check_hidden)
    runs = modes.add_parser("runs")
    runs.add_argument("out", type=Path, nargs="+")
    runs.set_defaults(check=check_runs)
    args = parser.parse_args()

    tally: Counter[str] = Counter()
    args.check(args, tally)
    print(f"{tally['programs']} programs: {summary(tally)}")
    return int(tally["wrong"] > 0 or tally["reached"] == 0)


if __name__ == "__main__":
    sys.exit(main())
