"""One-line changes to C and C++ that tend to plant undefined behaviour or a leak."""

from __future__ import annotations

import itertools
import random
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Edit = tuple[str, int, int, str]  # the kind, a span of the line, and its new text

TYPE = r"(?:char|short|int|long|double|float|unsigned|bool|\w+_t|stbi_uc)"
DECLARATOR = re.compile(rf"^\s*(?:(?:static|const|register|unsigned)\s+)*{TYPE}\b[^=(]*$")
OPERAND = r"(?:[^()&|]|\([^()]*\))+"
SIGNED = {
    "unsigned char": "signed char", "unsigned int": "int", "unsigned long": "long", "size_t": "long",
    "uint8_t": "signed char", "uint16_t": "short", "uint32_t": "int", "__uint32_t": "int",
}
BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
# Each is a kind, a pattern whose first group is replaced, and what may replace it.
RULES = [
    ("guard", r"\bif\s*\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))+)\)", ["0"]),
    ("guard", rf"\(({OPERAND}(?:&&|\|\|))", [""]),
    ("guard", rf"((?:&&|\|\|){OPERAND})(?=\)|$)", [""]),
    ("size", r"alloc\s*\(((?:[^(),]|\([^()]*\))+)[,)]", ["({}) - 1"]),
    ("shift", r"(?:<<|>>)=?\s*([A-Za-z_]\w*\b(?![\[(.]|->)|\([^()]*\)(?!\s*\w))", ["({} + 1)", "({} + 8)"]),
    ("shift", r"<<=?\s*(1?\d|2[0-3])\b", ["({} + 8)"]),
    ("divisor", r"[\w)]\s*[/%]=?\s*([a-z_]\w*\b(?![\[(.]|->))", ["({} - 1)"]),
    ("unset", rf"\b{TYPE}[\s*]+\w+(\s*=[^=;,{{]+);", [""]),
    ("unset", r"^\s*(\w+\s*=\s*(?:0|NULL|false))\s*;", [""]),
    ("leak", r"\b(free\s*\([^;]*\))\s*;", ["(void)0"]),
]
LOST_IN_C = "{{ extern void *malloc(__SIZE_TYPE__); char *lost = malloc(16); *lost = 0; {} }}"
LOST_IN_CXX = "{{ char *lost = new char[16]; *lost = 0; {} }}"


@dataclass(frozen=True)
class Mutant:
    unit: str
    kind: str
    file: str  # relative to the package's root
    line: int
    text: str  # the whole line, which takes the place of the old one

    def applied_to(self, root: Path) -> bytes:
        lines = (root / self.file).read_bytes().split(b"\n")
        lines[self.line - 1] = self.text.encode("latin-1")
        return b"\n".join(lines)


def without_comments(source: str) -> str:
    """The same lines and columns, with blanks for comments and literals."""
    pattern = r"/\*.*?\*/|//[^\n]*|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'"

    def blank(match: re.Match[str]) -> str:
        return re.sub(r"[^\n]", " " if match[0].startswith("/") else "'", match[0])

    return re.sub(pattern, blank, source, flags=re.DOTALL)


def edits(code: str, line: str, language: str) -> Iterator[Edit]:
    """`code` is `line` without its comments."""
    lost = LOST_IN_CXX if language == "c++" else LOST_IN_C
    for kind, pattern, forms in [*RULES, ("leak", r"(\breturn\b[^;]*;)", [lost])]:
        for match, form in itertools.product(re.finditer(pattern, code), forms):
            yield kind, *match.span(1), form.format(line[match.start(1):match.end(1)])
    for match in re.finditer(r"(?<=[\w\])])\s*\[([^\[\]]+)\]", code):
        inner = line[match.start(1):match.end(1)]
        if DECLARATOR.match(code[:match.start()]):
            yield from (("size", *match.span(1), f"({inner}) {less}") for less in ("- 1", "/ 2"))
        else:
            yield from (("index", *match.span(1), f"({inner}) {step}") for step in ("+ 1", "- 1"))
    for match in re.finditer(r"(?<![<>-])[<>]=?(?![<>])", code):
        yield "bound", *match.span(), BOUNDS[match[0]]
    for match in re.finditer(rf"\b(?:{'|'.join(SIGNED)})\b", code):
        yield "signed", *match.span(), SIGNED[match[0]]


def mutants_of(unit: str, language: str, root: Path, lines: dict[str, list[int]]) -> list[Mutant]:
    made = []
    for file, numbers in sorted(lines.items()):
        source = (root / file).read_bytes().decode("latin-1")
        texts, codes = source.split("\n"), without_comments(source).split("\n")
        for number in numbers:
            text, code = texts[number - 1], codes[number - 1]
            if not code.lstrip().startswith("#"):
                made += [Mutant(unit, kind, file, number, text[:start] + new + text[end:])
                         for kind, start, end, new in edits(code, text, language)]
    return list(dict.fromkeys(made))


def interleaved(groups: Iterable[list[Item]]) -> list[Item]:
    return [item for turn in itertools.zip_longest(*groups) for item in turn if item is not None]


def drawn(mutants: list[Mutant], seed: int) -> list[Mutant]:
    """All of them in a random order in which the kinds take turns, and in each the functions."""
    shuffled = random.Random(seed).sample(mutants, len(mutants))
    kinds: dict[str, dict[str, list[Mutant]]] = {}
    for mutant in shuffled:
        kinds.setdefault(mutant.kind, {}).setdefault(mutant.unit, []).append(mutant)
    return interleaved(interleaved(units.values()) for units in kinds.values())
