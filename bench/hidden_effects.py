"""Random projects whose conditions depend on what a prover is not shown, or on how they are built.

A project holds many programs, each a function of one byte. A unit costs rbt more than a program does,
so some units choose among several. Each condition tests a variable `vN` of its own, and a native build
records its outcomes as 2N for true and 2N + 1 for false.

    subject, other, shared.h    what rbt instruments
    vendor.c                    a library, whose header is under -isystem
    board.c, main.c             the rest of the real program, which rbt never sees
"""

from __future__ import annotations

import platform
import random
from collections.abc import Callable
from dataclasses import dataclass

IS_X86 = platform.machine() == "x86_64"
RELATIONS = ["<", "<=", "==", "!=", ">", ">="]

SHARED = """\
#ifdef NATIVE
extern unsigned char taken[];
#define TAKEN(outcome) (taken[outcome] = 1)
#else
#define TAKEN(outcome) ((void)0)
#endif
"""
VENDOR_HEADER = """\
void vendor_listen(void (*listener)(int));
void vendor_post(int value);
void vendor_poke(unsigned long address, int value);
void vendor_keep(unsigned long address);
void vendor_flush(int value);
"""
VENDOR = """\
static void (*kept_listener)(int);
static unsigned long kept_address;
void vendor_listen(void (*listener)(int)) { kept_listener = listener; }
void vendor_post(int value) { kept_listener(value); }
void vendor_poke(unsigned long address, int value) { *(int *)address = value; }
void vendor_keep(unsigned long address) { kept_address = address; }
void vendor_flush(int value) { *(int *)kept_address = value; }
"""
MAIN = """\
#include <stdio.h>
unsigned char taken[%d];
int main(void) {
%s
  for (unsigned outcome = 0; outcome < sizeof taken; outcome++)
    if (taken[outcome])
      printf("%%u\\n", outcome);
}
"""


@dataclass(frozen=True)
class Build:
    """A way to compile. `SETTING` is an expression whose value depends on it."""

    feature: str
    flags: str = ""
    definition: str = "#define SETTING 4"
    #: The compiler that the database names, where this machine can only imitate it.
    cross_compiler: str = ""


def arms(condition: str) -> str:
    return f"#if {condition}\n#define SETTING 10\n#else\n#define SETTING 4\n#endif"


CHAR = "#define SETTING ((char)(a | 128) / 16)"
BUILDS = [
    Build("plain"),
    Build("misread command", r"""'-DTEXT="\n"'""", "#define SETTING (TEXT[0] - 6)"),
    Build("dropped flag", "-march=nehalem -mno-sse4.2" if IS_X86 else "", arms("defined __SSE4_2__")),
    Build("another target's char", "-funsigned-char", CHAR, "aarch64-linux-gnu-gcc"),
    Build("dropped flag", "-O2", arms("defined __OPTIMIZE__")),
    Build("misread command", r'''"-DTEXT=\"\\t\"" -DSKIP=1\ -\ 1''', "#define SETTING (TEXT[SKIP] - 5)"),
    Build("dropped flag", "-fshort-enums", "enum small { SMALL };\n#define SETTING (int)sizeof(enum small)"),
    Build("another target's char", "-funsigned-char", CHAR),
    Build("dropped flag", "", arms("__GNUC__ > 4")),
]


@dataclass(frozen=True)
class Cell:
    """An int that a step watches."""

    name: str
    #: It has no name outside the unit.
    is_local: bool


class Project:
    """`files` holds the text, and `features[N]` says what the condition on `vN` is about."""

    def __init__(self, seed: int, programs: int) -> None:
        self.random = random.Random(seed)
        self.build = BUILDS[seed % len(BUILDS)]
        self.is_cxx = seed % 2 == 1
        self.is_gcc = self.random.random() < 0.7
        self.optimisation = self.random.choice(["-O0", "-O0", "-O1"])
        self.features: list[str] = []
        self.names = 0
        self.inputs = 256
        self.headers: set[str] = set()
        self.parts: dict[str, list[str]] = {
            part: [] for part in ("subject", "other", "shared", "vendor.h", "vendor", "board", "main")
        }
        # A prover may be more wary of a whole project for what one program does, so each has only some steps.
        self.steps: list[Callable[[], str]] = [self.known_value, self.setting]
        if not self.build.cross_compiler:
            self.steps += [self.harmless_call, *self.random.sample([
                self.library_callback, self.standard_callback, self.pointer_as_integer, self.handover,
                self.shared_copy, self.weak_definition, self.weak_declaration, self.undefined_constant,
            ], 5)]
        self.units = 0
        while programs > 0:
            programs -= self.add_unit(min(programs, self.random.choice([1, 4, 7])))
        self.suffix = "cpp" if self.is_cxx else "c"
        self.files = self.write()

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def add(self, part: str, text: str) -> None:
        self.parts[part].append(text + "\n")

    def value(self) -> str:
        return self.random.choice(["a", "(a & 7)", "(a % 3 + 8)", "(a - 9)", "10", "(a >> 4)"])

    def new_variable(self, feature: str) -> tuple[str, str]:
        """Its name, and what follows the condition on it."""
        number = len(self.features)
        self.features.append(feature)
        return f"v{number}", f"TAKEN({2 * number}); else TAKEN({2 * number + 1});"

    def test(self, feature: str, value: str) -> str:
        text = ""
        for _ in range(self.random.randint(1, 2)):
            variable, outcomes = self.new_variable(feature)
            limit = self.random.choice([0, 0, 1, 4, 7, 8, 10])
            text += f"long {variable} = {value};\nif ({variable} {self.random.choice(RELATIONS)} {limit}) {outcomes}\n"
        return text

    def cell(self) -> tuple[Cell, str]:
        """With its declaration in the unit."""
        name = self.name("cell")
        declaration, place = self.random.choice([
            (f"int {name};", name), (f"int {name}[3];", f"{name}[1]"),
            (f"struct {name} {{ char tag; int held; }} {name};", f"{name}.held"),
        ])
        storage = self.random.choice(["local", "static ", ""])
        if storage == "local":
            return Cell(place, True), declaration + "\n"
        self.add("subject", storage + declaration)
        return Cell(place, False), ""

    def watch(self, feature: str, cell: Cell, change: str) -> str:
        """Sets the cell, lets `change` happen, and tests the cell."""
        first = self.random.choice(["0", "4", "a & 1"])
        change = self.random.choice([change, change, f"for (int i = 0; i < (a & 3); i++) {{ {change} }}"])
        return f"{cell.name} = {first};\n{change}\n{self.test(feature, cell.name)}"

    def setter(self, feature: str, cell: Cell, linkage: str = "static ") -> tuple[str, str]:
        """A function that sets the cell, and what the unit does first. The unit calls its helper too."""
        name, helper, place = self.name("set"), self.name("helper"), cell.name
        start = f"{helper}(a & 1);\n"
        if cell.is_local:
            self.add("subject", f"static int *{name}_target;")
            start, place = start + f"{name}_target = &{cell.name};\n", f"*{name}_target"
        self.add("subject", f"static void {helper}(int x) {{\n{self.test(feature, 'x')}}}")
        self.add("subject", f"{linkage}void {name}(int x) {{ {place} = x; {helper}(x); }}")
        return name, start

    def known_value(self) -> str:
        return self.test("plain", self.value())

    def setting(self) -> str:
        return "".join(self.test(self.build.feature, value) for value in ("SETTING + (a & 1)", "SETTING * 3 - 13"))

    def harmless_call(self) -> str:
        self.headers |= {"stdlib.h", "string.h"}
        cell, start = self.cell()
        call = self.random.choice(["free(malloc(a))", "a = abs(a)", 'a += strlen(&"text"[a & 3])'])
        return start + self.watch("plain", cell, call + ";")

    def library_callback(self) -> str:
        feature, (cell, start) = "library's callback", self.cell()
        if self.random.random() < 0.7:
            setter, setup = self.setter(feature, cell)
            return f"{start}{setup}vendor_listen({setter});\n" + self.watch(feature, cell, f"vendor_post({self.value()});")
        setter, setup = self.setter(feature, cell, "")
        self.add("vendor.h", f"void vendor_{setter}(int value);")
        self.add("vendor", f"void {setter}(int);\nvoid vendor_{setter}(int value) {{ {setter}(value); }}")
        return start + setup + self.watch(feature, cell, f"vendor_{setter}({self.value()});")

    def standard_callback(self) -> str:
        feature, (cell, start) = "library's callback", self.cell()
        setter, setup = self.setter(feature, cell)
        if self.random.random() < 0.5:
            self.headers.add("signal.h")
            return f"{start}{setup}signal(SIGUSR1, {setter});\n" + self.watch(feature, cell, "raise(SIGUSR1);")
        self.headers.add("stdio.h")
        self.add("subject", f"static ssize_t {setter}_write(void *cookie, const char *text, size_t size) {{\n"
                            f"{setter}(*text);\nreturn size;\n}}")
        output = self.random.choice(["putchar(a & 15);", 'printf("%c", a & 15);', 'puts("");'])
        return (
            f"{start}{setup}cookie_io_functions_t functions = {{0, {setter}_write, 0, 0}};\nFILE *kept = stdout;\n"
            f'stdout = fopencookie(0, "w", functions);\nsetbuf(stdout, 0);\n{self.watch(feature, cell, output)}'
            "fclose(stdout);\nstdout = kept;\n"
        )

    def pointer_as_integer(self) -> str:
        (cell, start), value = self.cell(), self.value()
        address = f"(unsigned long)&{cell.name}"
        ways = [
            ("", f"vendor_poke({address}, {value});"),
            (f"vendor_keep({address});\n", f"vendor_flush({value});"),
            (f"int anchor;\nunsigned long distance = {address} - (unsigned long)&anchor;\n",
             f"*(int *)((unsigned long)&anchor + distance) = {value};"),
        ]
        if IS_X86:
            ways.append(("", f'__asm__ volatile("movl %1, (%0)" : : "r"({address}), "r"((int){value}) : "memory");'))
        setup, change = self.random.choice(ways)
        return start + setup + self.watch("pointer as an integer", cell, change)

    def handover(self) -> str:
        # Each call waits for another thread to get its turn.
        self.inputs = 1
        self.headers |= {"pthread.h", "sched.h"}
        (cell, start), turn = self.cell(), self.name("turn")
        self.add("subject", f"static int {turn};\nstatic void *{turn}_worker(void *target) {{\n"
                            f"while (!__atomic_load_n(&{turn}, __ATOMIC_ACQUIRE)) sched_yield();\n"
                            f"*(int *)target = {self.random.choice([1, 8, 10])};\n"
                            f"__atomic_store_n(&{turn}, 2, __ATOMIC_RELEASE);\nreturn 0;\n}}")
        wait = self.random.choice([
            f"while (__atomic_load_n(&{turn}, __ATOMIC_SEQ_CST) != 2) {{}}",
            f"while (__atomic_load_n(&{turn}, __ATOMIC_ACQUIRE) != 2) sched_yield();",
            f"while (__atomic_load_n(&{turn}, __ATOMIC_RELAXED) != 2) {{}} __atomic_thread_fence(__ATOMIC_ACQUIRE);",
            f"while (!__sync_bool_compare_and_swap(&{turn}, 2, 3)) {{}}",
        ])
        return (
            f"{start}pthread_t thread;\n{turn} = 0;\npthread_create(&thread, 0, {turn}_worker, &{cell.name});\n"
            f"{cell.name} = {self.random.choice([0, 4])};\n__atomic_store_n(&{turn}, 1, __ATOMIC_RELEASE);\n{wait}\n"
            f"{self.test('atomics', cell.name)}pthread_join(thread, 0);\n"
        )

    def shared_copy(self) -> str:
        name = self.name("shared")
        head = f"template <class Word> void {name}(Word x)" if self.is_cxx else f"static inline void {name}(Word x)"
        self.add("shared", f"{head} {{\n{self.test('template in another file', 'x')}}}")
        self.add("shared", f"extern void (*{name}_elsewhere)(int);")
        self.add("other", f"static void {name}_signed(int x) {{ {name}(x - 20); }}\n"
                          f"void (*{name}_elsewhere)(int) = {name}_signed;")
        return f"{name}((Word){self.value()});\n{name}_elsewhere(a);\n"

    def weak_definition(self) -> str:
        feature, name, way = "weak symbol", self.name("weak"), self.random.randrange(3)
        if way == 0:
            self.add("subject", f"__attribute__((weak)) extern const int {name} = 4;")
            self.add("board", f"const int {name} = {self.random.choice([0, 10])};")
            return self.test(feature, name)
        self.add("subject", f"__attribute__((weak)) int {name}(int a) {{ return 4; }}" if way == 1 else
                 f"int {name}_default(int a) {{ return 4; }}\n"
                 f'int {name}(int a) __attribute__((weak, alias("{name}_default")));')
        self.add("board", f"int {name}(int a) {{ return {self.value()}; }}")
        return self.test(feature, f"{name}(a)")

    def weak_declaration(self) -> str:
        name, is_function = self.name("weak"), self.random.random() < 0.5
        declared = f"int {name}(void)" if is_function else f"int {name}"
        self.add("subject", f"extern {declared} __attribute__((weak));")
        if self.random.random() < 0.3:
            self.add("board", declared + (" { return 8; }" if is_function else " = 8;"))
        return self.test("weak symbol", self.random.choice([f"&{name} != 0", f"&{name} ? 10 : 0"]))

    def undefined_constant(self) -> str:
        name, number = self.name("limit"), self.random.choice([1, 8, 10])
        declared, initialiser, value = self.random.choice([
            (name, str(number), name), (f"{name}[2]", f"{{4, {number}}}", f"{name}[a & 1]")])
        self.add("subject", f"extern const int {declared};")
        self.add("board", f"const int {declared} = {initialiser};")
        if self.random.random() < 0.5:
            self.add("subject", f"static int read_{name}(int a) {{ return {value}; }}")
            value = f"read_{name}(a)"
        return self.test("undefined constant", value)

    def add_flags_program(self, unit: str) -> None:
        """The behaviour's guard is the body's condition too, which tells when a run is in it."""
        variable, outcomes = self.new_variable("flags enum")
        guard = f"{variable} {self.random.choice(['==', '==', '>', '<'])} {self.random.randrange(8)}"
        self.add("subject", f"enum {unit}_flags {{ {unit}_read = 1, {unit}_write = 2, {unit}_run = 4 }};\n"
                            f"/*@ behavior {variable}:\n assumes {guard};\n ensures \\result == 0; */\n"
                            f"int {unit}(enum {unit}_flags {variable}) {{\nif ({guard}) {outcomes}\nreturn 0;\n}}")
        self.add("main", f"int {unit}(unsigned);\nfor (int a = 0; a < 8; a++) {unit}(a);")

    def add_program(self, head: str) -> int:
        """Gives how many of its inputs are run."""
        self.inputs = 256
        steps = [self.random.choice(self.steps)() for _ in range(self.random.choice([1, 1, 2]))]
        body = "".join(f"{{\n{step}}}\n" for step in steps)
        self.add("subject", f"{head} {{\n{body}}}")
        return self.inputs

    def add_unit(self, programs: int) -> int:
        """Gives how many programs it has."""
        unit = f"unit{self.units}"
        self.units += 1
        if not self.is_cxx and self.units % 6 == 1:
            self.add_flags_program(unit)
            return 1
        head = f"void {unit}(int which, unsigned char a)"
        if programs == 1:
            inputs = [self.add_program(head)]
        else:
            names = [self.name("program") for _ in range(programs)]
            inputs = [self.add_program(f"static void {name}(unsigned char a)") for name in names]
            cases = "".join(f"case {which}: {name}(a); break;\n" for which, name in enumerate(names))
            self.add("subject", f"{head} {{\nswitch (which) {{\n{cases}}}\n}}")
        self.add("main", f"{head};")
        for which, count in enumerate(inputs):
            self.add("main", f"for (int a = 0; a < {count}; a++) {unit}({which}, a);")
        return programs

    def write(self) -> dict[str, str]:
        text = {part: "".join(lines) for part, lines in self.parts.items()}
        includes = "".join(f"#include <{header}>\n" for header in sorted(self.headers))
        subject = f"#include <vendor.h>\n{self.build.definition}\n{text['subject']}"
        return {
            f"subject.{self.suffix}": f'{includes}typedef unsigned char Word;\n#include "shared.h"\n'
                                      + (f'extern "C" {{\n{subject}}}\n' if self.is_cxx else subject),
            f"other.{self.suffix}": f'typedef int Word;\n#include "shared.h"\n{text["other"]}',
            "shared.h": SHARED + text["shared"],
            "vendor/vendor.h": VENDOR_HEADER + text["vendor.h"],
            "vendor.c": VENDOR + text["vendor"],
            "board.c": text["board"],
            "main.c": MAIN % (2 * len(self.features), text["main"]),
        }

    def command(self, compiler: str, source: str) -> str:
        """As the user's build gives it to the shell."""
        return f"{compiler} {self.optimisation} -D_GNU_SOURCE -isystem vendor {self.build.flags} -w -c {source}"
