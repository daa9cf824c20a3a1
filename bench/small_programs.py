"""Random C programs whose inputs, two bytes, can be enumerated.

Each ends, and has no undefined behaviour when signed arithmetic wraps around.
"""

from __future__ import annotations

import random
from collections.abc import Callable

PRELUDE = """\
#include <math.h>
#include <stdlib.h>
#include <string.h>
struct pair { short low; unsigned flag : 3; int high; };
static const signed char table[8] = {%s};
static int memory[4], calls;
static int never_written = %d;
"""
TYPES = ["int", "int", "unsigned", "signed char", "unsigned char", "short", "long", "unsigned long"]
RELATIONS = ["<", "<=", "==", "!=", ">", ">="]
VARIABLES = ["x", "y", "z"]


class Writer:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.helpers: list[str] = []
        self.counters: list[str] = []
        self.names = 0

    def pick(self, *makers: Callable[[], str]) -> str:
        return self.random.choice(makers)()

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def constant(self) -> str:
        return str(self.random.choice([0, 1, 2, 3, 4, 7, 8, 9, 15, 100, 127, 255, -1, -5, 0x7FFFFFF0]))

    def variable(self) -> str:
        return self.random.choice(VARIABLES + self.counters)

    def place(self) -> str:
        index = f"{self.variable()} & 3"
        return self.random.choice(
            VARIABLES * 3 + [f"local[{index}]", f"memory[{index}]", "local[1]", "memory[0]", "*p", "*q", "s.low", "s.flag"]
        )

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick(self.variable, self.variable, self.place, self.constant)
        choice, a, b = self.random.choice, self.value(depth - 1), self.value(self.random.randrange(depth))
        return choice([
            a,
            f"({a} {choice('+-&|^')} {b})",
            f"({a} {choice('+-*&')} {self.constant()})",
            f"({a} * {b})",
            f"({a} {choice('/%')} {choice(['3', '4', '10u', f'(({b} & 7) + 1)'])})",
            f"((unsigned){a} {choice(['<<', '>>'])} ({b} & 15))",
            f"({a} >> {choice('137')})",
            f"({choice(TYPES)}){a}",
            f"table[{a} & 7]",
            f"({a} < {b} ? {a} : {self.constant()})",
            choice([f"abs((short){a})", f"__builtin_popcount({a})", f"__builtin_ctz({a} | 64)", "never_written"]),
            f"(int){self.real()}",
        ])

    def real(self) -> str:
        choice = self.random.choice
        small = f"({choice(['double', 'float'])})(signed char){self.variable()}"
        scaled = f"({small} {choice('+-*/')} {choice(['0.1', '2.5f', '-3.0', '1e-3f'])})"
        return choice([scaled, f"floor({scaled})", f"fabs({scaled})", f"({scaled} * {small})", f"-{scaled}"])

    def condition(self, depth: int = 2) -> str:
        choice = self.random.choice
        if depth > 0 and self.random.random() < 0.25:
            return f"({self.condition(depth - 1)} {choice(['&&', '||'])} {self.condition(depth - 1)})"
        return self.pick(
            lambda: f"{self.variable()} {choice(RELATIONS)} {self.constant()}",
            lambda: f"{self.place()} {choice(RELATIONS)} {self.value(0)}",
            lambda: f"{self.value()} {choice(RELATIONS)} {self.value(1)}",
            lambda: f"!({self.value(1)} & {self.constant()})",
            lambda: f"{self.real()} {choice(['/ (y & 1) ', '', ''])}{choice(RELATIONS)} {self.constant()}",
        )

    def loop(self, depth: int) -> str:
        choice, counter = self.random.choice, self.name("i")
        limit = choice(["3", "12", "(a & 7)", "(b & 15)"])
        self.counters.append(counter)
        leave = choice(["", f"if ({self.condition(0)}) {choice(['break', 'continue'])};"])
        body = f"{{\n{leave}\n{self.block(depth)}}}"
        self.counters.pop()
        return f"{choice(['int', 'long', 'unsigned char'])} {counter} = 0;\n" + choice([
            f"for (; {counter} < {limit}; {counter} += {choice('112')}) {body}",
            f"for ({counter} = {limit}; {counter} > 0; {counter}--) {body}",
            f"do {body} while (++{counter} < {limit});",
            f"if (x & 1) goto in_{counter};\nwhile ({counter}++ < {limit}) {{ y++; in_{counter}: {body} }}",
        ])

    def switch(self, depth: int) -> str:
        labels = [f"case {n}" for n in self.random.sample(range(-1, 6), 2)] + ["default"]
        arms = [f"{label}: {{ {self.block(depth)} }} {self.random.choice(['break;', ''])}" for label in labels]
        return f"switch ({self.value(1)} % 4) {{\n" + "\n".join(arms) + "\n}"

    def call(self) -> str:
        choice = self.random.choice
        helper = choice(self.helpers)
        callee = choice([helper, helper, f"(x & 2 ? {helper} : {self.helpers[0]})"])
        pointers = ", ".join(choice(["p", "q", "local + 1", "memory", "&s.high"]) for _ in range(2))
        return f"z = {callee}({self.value(1)}, {self.value(0)}, {pointers});"

    def statement(self, depth: int) -> str:
        choice = self.random.choice
        makers = [
            lambda: f"{self.place()} = {self.value()};",
            lambda: f"{choice(VARIABLES)} {choice('+-&|')}= {self.value(0)};",
            lambda: f"if ({self.condition()}) {choice(['return z', 'calls++', 'p = q', 'q = local + (y & 3)'])};",
            lambda: choice(["memcpy(local, memory, 4 + (x & 7));", "memset(local + 1, y, 5);", "memmove(&s, local, 8);"]),
        ]
        if depth > 0:
            makers += [
                lambda: f"if ({self.condition()}) {{\n{self.block(depth - 1)}}} else {{\n{self.statement(0)}\n}}",
                lambda: f"if ({self.condition()}) {{\n{self.block(depth - 1)}}}",
                lambda: self.loop(depth - 1),
                lambda: self.loop(depth - 1) if self.random.random() < 0.5 else self.switch(0),
            ]
        if self.helpers and not self.counters:
            makers.append(self.call)
        return self.pick(*makers)

    def block(self, depth: int, statements: int = 2) -> str:
        return "".join(self.statement(depth) + "\n" for _ in range(self.random.randint(statements - 1, statements)))

    def body(self, depth: int, statements: int) -> str:
        x, y, z = (self.random.choice(TYPES) for _ in range(3))
        return (
            f"{x} x = a; {y} y = b; {z} z = {self.constant()};\nstruct pair s = {{b, 2, a}};\n"
            f"{self.block(depth, statements)}if ({self.condition()}) z++;\nreturn z;\n}}\n"
        )

    def helper(self) -> str:
        name = self.name("helper")
        recursion = self.random.choice(["", "", f"if (a > 0 && a < 3) b = {name}(a - 1, b + 9, q, p);\n"])
        text = f"static int {name}(int a, int b, int *p, int *q) {{\nint local[4] = {{0}};\n{recursion}{self.body(1, 2)}"
        self.helpers.append(name)
        return text

    def program(self) -> str:
        table = ", ".join(str(self.random.randint(-9, 9)) for _ in range(8))
        helpers = "".join(self.helper() for _ in range(self.random.randint(0, 2)))
        return (
            PRELUDE % (table, self.random.randint(0, 3))
            + helpers
            + "int subject(unsigned char a, signed char b) {\n"
            + "int local[4] = {1, a, b, 4}, *p = local, *q = memory + 1;\n"
            + self.body(2, 4)
        )


def small_program(seed: int) -> str:
    """Defines `int subject(unsigned char a, signed char b)`."""
    return Writer(seed).program()
