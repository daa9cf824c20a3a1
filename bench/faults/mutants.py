"""Mechanical mutants of the functions in subjects.c."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPLACEMENTS = {
    "<": ["<=", ">"], "<=": ["<", "=="], ">": [">=", "<"], ">=": [">", "=="], "==": ["!=", "<="],
    "!=": ["==", "<"], "&&": ["||"], "||": ["&&"], "+": ["-"], "-": ["+"], "*": ["+"], "/": ["%"],
    "%": ["/"], "+=": ["="], "-=": ["+="],
}


@dataclass(frozen=True)
class Mutant:
    subject: str
    name: str
    change: str
    text: str


def changes(body: str) -> Iterator[tuple[int, int, str]]:
    """Each operator replaced, each number off by one, and each assignment left out."""
    for match in re.finditer(r"(?<= )[-+*/%<>=!&|]+(?= )", body):
        for operator in REPLACEMENTS.get(match.group(), []):
            yield match.start(), match.end(), operator
    for match in re.finditer(r"\b\d+\b", body):
        for step in (1, -1):
            yield match.start(), match.end(), f"({int(match.group()) + step})"
    for match in re.finditer(r"^ +([\w\[\]+]+ [-+]?= .*|\w+\+\+);$", body, re.MULTILINE):
        yield match.start(1), match.end(1), ""


def mutants(each: int) -> list[Mutant]:
    """Of each function, an unchanged copy and then `each` mutants, always the same ones."""
    made = []
    functions = re.findall(r"^(\w+) (\w+)(\(.*?\) \{\n)(.*?^\})", (HERE / "subjects.c").read_text(),
                           re.MULTILINE | re.DOTALL)
    for result, subject, parameters, body in functions:
        possible = list(changes(body))
        chosen = sorted(random.Random(subject).sample(possible, min(each, len(possible))))
        for number, (start, end, new) in enumerate([(0, 0, ""), *chosen]):
            changed = body[:start] + new + body[end:]
            line = changed.splitlines()[body.count("\n", 0, start)].strip()
            change = f"'{body[start:end]}' to '{new}' in {line}" if number else ""
            name = f"{subject}_{number}"
            made.append(Mutant(subject, name, change, f"{result} {name}{parameters}{changed}\n"))
    return made


def write(chosen: list[Mutant], folder: Path) -> None:
    """Writes them as one C file, with their contracts and libFuzzer's list of them."""
    specification = (HERE / "subjects.sofl").read_text()
    processes = dict(re.findall(r"^process (\w+)(\(.*?^end_process;\n)", specification,
                                re.MULTILINE | re.DOTALL))
    helpers = specification[:specification.index("\nprocess ")]
    (folder / "mutants.c").write_text(
        "#include <stddef.h>\n#include <string.h>\n" + "".join(m.text for m in chosen))
    (folder / "mutants.sofl").write_text(
        helpers + "".join(f"\nprocess {m.name}{processes[m.subject]}" for m in chosen))
    (folder / "mutants.inc").write_text("".join(f"MUTANT({m.subject}, {m.name})\n" for m in chosen))
