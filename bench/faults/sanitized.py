"""libFuzzer with ASan, UBSan and LSan, made to go past the failures that a function has anyway."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import time
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from peers import CLANG, cpu_seconds, input_sizes  # type: ignore[import]

# A place is "file:line", with the file's base name. Its value says what happened there.
Failures = dict[str, str]

SANITIZE = ["-fsanitize=fuzzer,address,undefined", "-fsanitize-recover=address,undefined"]
ENVIRONMENT = {"ASAN_OPTIONS": "halt_on_error=0:detect_leaks=1:allocator_may_return_null=1",
               "ASAN_SYMBOLIZER_PATH": shutil.which("llvm-symbolizer-19") or "llvm-symbolizer-19"}
REPORT = re.compile(
    r"^(?P<file>\S+?):(?P<line>\d+):\d+: runtime error: (?P<undefined>.*)\n"
    r"|ERROR: (?:Address|Leak)Sanitizer: (?P<what>.*)\n(?P<stack>(?:.*\n)*?)SUMMARY", re.MULTILINE)

# libFuzzer saves only the inputs that end it.
SAVE_WITNESSES = r"""
#include <cstdint>
#include <cstdio>
static const uint8_t *input;
static size_t length;
static void save() {
  static int count;
  char name[32];
  snprintf(name, sizeof name, "witnesses/%d", count++);
  if (FILE *file = fopen(name, "wb")) {
    fwrite(input, 1, length, file);
    fclose(file);
  }
}
extern "C" {
int __real_LLVMFuzzerTestOneInput(const uint8_t *, size_t);
int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  return __real_LLVMFuzzerTestOneInput(input = data, length = size);
}
void __ubsan_on_report() { save(); }
void __asan_on_error() { save(); }
}
"""


@dataclass(frozen=True)
class Fuzzer:
    """One build of a unit. It works in its binary's folder."""

    unit: dict[str, Any]
    binary: Path

    def build(self, root: Path, objects: list[Path]) -> bool:
        command = [CLANG[1], "-x", self.unit["language"], *self.unit["flags"], "-w", "-O0",
                   "-gline-tables-only", *SANITIZE, *self.unit["sources"], "-x", "none", *objects,
                   "-fuse-ld=lld", "-Wl,--wrap=LLVMFuzzerTestOneInput", "-o", self.binary]
        return subprocess.run(command, cwd=root, capture_output=True, check=False).returncode == 0

    def failures_in(self, log: str) -> Failures:
        found = {}
        for report in REPORT.finditer(log):
            if report["undefined"]:
                found[f"{Path(report['file']).name}:{report['line']}"] = report["undefined"]
            else:
                frame = re.search(r"/_src/\S*?([^/\s:]+:\d+)", report["stack"])
                found[frame[1] if frame else "outside:0"] = report["what"].split(" on ")[0]
        return found

    def fuzz(self, seconds: float, seed: int) -> Generator[tuple[float, Failures], None, None]:
        """Yields the CPU seconds so far and the failures, whenever there are more of those.

        When a crash, a leak or a hang ends libFuzzer, it is started again on its corpus.
        """
        folder = self.binary.parent
        for name in ("corpus", "witnesses"):
            shutil.rmtree(folder / name, ignore_errors=True)
            (folder / name).mkdir()
        first, longest = input_sizes(self.unit)
        (folder / "corpus" / "zero").write_bytes(bytes(first))
        log, spent = folder / "fuzzer.log", 0.0
        found: Failures = {}
        while spent < seconds:
            command = [str(self.binary), "-use_value_profile=1", "-reload=0", "-verbosity=0", "-timeout=1",
                       f"-seed={seed}", f"-max_len={longest}", "-artifact_prefix=witnesses/", "corpus"]
            with log.open("w") as output, subprocess.Popen(
                command, cwd=folder, env=os.environ | ENVIRONMENT, stdout=output, stderr=output
            ) as process:
                try:
                    used, ended = 0.02, False
                    while not ended and spent + used < seconds:
                        time.sleep(0.04)
                        used = max(used, cpu_seconds(process.pid))
                        ended = process.poll() is not None
                        latest = self.failures_in(log.read_text(errors="replace"))
                        if latest.keys() - found.keys():
                            found = latest | found
                            yield spent + used, found
                finally:
                    process.kill()
            spent, seed = spent + used, seed + 1000

    def replay(self, witnesses: Path, folder: Path) -> Failures:
        found: Failures = {}
        for witness in sorted(witnesses.iterdir()):
            done = subprocess.run([str(self.binary), "-timeout=2", str(witness)], cwd=folder, check=False,
                                  env=os.environ | ENVIRONMENT, capture_output=True)
            found |= self.failures_in(done.stderr.decode(errors="replace"))
        return found
