#!/usr/bin/env python3
"""Measure what relations add to random inputs on the specified programs of the tests and examples.

Each function that has a contract is searched with each strategy, for a number of executions and
for a time. A figure is the mean share of a function's goals that are covered, over functions and
seeds. Goals that the longest guided search proves infeasible are left out.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
STRATEGIES = ["random", "relations", "guided"]
BUDGETS = [("--runs", "10"), ("--runs", "100"), ("--runs", "1000"), ("--time", "0.02")]
KINDS = ["scenarios", "branches"]
EXAMPLES = {"acsl": ["search.c", "modify.c", "order.c", "stack.c"], "calendar": ["calendar.c", "--spec", "calendar.sofl"],
            "stock": ["stock.cpp", "--spec", "stock.sofl"], "admin": ["admin.c", "--spec", "admin.sofl"]}

# By kind of goal, budget and strategy: the function, and the share of its goals that is covered.
Shares = dict[tuple[str, tuple[str, str], str], list[tuple[str, float]]]


def programs() -> dict[Path, list[str]]:
    """Of the acceptance cases in one folder, the first that is meant to pass."""
    found = {ROOT / "examples" / name: arguments for name, arguments in EXAMPLES.items()}
    cases = ROOT / "test/acceptance/cases"
    for case in json.loads((cases / "cases.json").read_text()):
        if case["exit"] == 0:
            words = case["args"]
            flags = words[words.index("--"):] if "--" in words else []
            files = [word for word in words if word.endswith((".c", ".cpp", ".sofl")) or word == "--spec"]
            found.setdefault(cases / case["dir"], files + flags)
    return found


def measure(rbt: Path, folder: Path, arguments: list[str], seeds: list[int]) -> Shares:
    shares: Shares = defaultdict(list)
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([rbt, "instrument", "-o", out, "--specified", "--sanitize", "off", "--jobs", "1", *arguments],
                       cwd=folder, capture_output=True)
        if not Path(out, "target").exists():
            return shares
        functions = [f"--unit={unit['name']}" for unit in json.loads(Path(out, "units.json").read_text())["units"]
                     if unit["kind"] == "function"]

        def search(*options: str) -> dict[str, Any]:
            subprocess.run([rbt, "gen", out, "--fresh", "--no-mutants", "--jobs", "1", *functions, *options],
                           capture_output=True)
            return {unit["name"]: unit for unit in json.loads(Path(out, "report.json").read_text())["units"]
                    if unit["kind"] == "function"}

        proofs = search("--time", "0.5")
        for budget in BUDGETS:
            for strategy in STRATEGIES:
                for seed in seeds:
                    for name, unit in search(*budget, "--strategy", strategy, "--seed", str(seed)).items():
                        for kind in KINDS:
                            if feasible := unit[kind]["total"] - proofs[name][kind]["infeasible"]:
                                shares[kind, budget, strategy].append((name, unit[kind]["covered"] / feasible))
    return shares


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--losses", action="store_true", help="list where relations cover less than random")
    args = parser.parse_args()
    shares: Shares = defaultdict(list)
    with ThreadPoolExecutor(2) as pool:
        for part in pool.map(lambda each: measure(args.bin.resolve() / "rbt", each[0], each[1], args.seeds), programs().items()):
            for key, found in part.items():
                shares[key] += found

    print("| Budget | " + " | ".join(f"{kind}, {strategy}" for kind in KINDS for strategy in STRATEGIES) + " |")
    print("|---|" + "--:|" * len(KINDS) * len(STRATEGIES))
    for budget in BUDGETS:
        cells = [f"{100 * mean(share for _, share in shares[kind, budget, strategy]):.1f}%"
                 for kind in KINDS for strategy in STRATEGIES]
        print(f"| `{' '.join(budget)}` | {' | '.join(cells)} |")
    print(f"\n{len(shares[KINDS[0], BUDGETS[0], STRATEGIES[0]]) // len(args.seeds)} functions.")
    for kind, budget in ((kind, budget) for kind in KINDS for budget in BUDGETS if args.losses):
        lead: dict[str, float] = defaultdict(float)
        for (name, drawn), (_, related) in zip(shares[kind, budget, "random"], shares[kind, budget, "relations"]):
            lead[name] += (drawn - related) / len(args.seeds)
        print(kind, *budget, {name: round(by, 2) for name, by in lead.items() if by > 0.05})


if __name__ == "__main__":
    main()
