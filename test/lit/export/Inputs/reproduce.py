"""reproduce.py OUT: follows the commands at the top of each reproducer, and says how it ended."""

import json
import re
import subprocess
import sys
from pathlib import Path

out = Path(sys.argv[1])
for unit in json.loads((out / "report.json").read_text())["units"]:
    for note in unit["notes"]:
        if "reproducer" in note:
            print(f"{unit['name']}: {note}")
    for path in (out / failure["reproducer"] for failure in unit["failures"] if failure["reproducer"]):
        *build, run = re.findall(r"(?m)^ +\$ (.*)", path.read_text().partition("*/")[0].replace("\\\n", ""))
        subprocess.run(" && ".join(build), shell=True, cwd=path.parent, check=True)
        ran = subprocess.run(run, shell=True, cwd=path.parent, capture_output=True, text=True, errors="replace")
        print(f"{unit['name']} {'fails' if ran.returncode else 'passes'}:", *ran.stderr.split()[:150])
