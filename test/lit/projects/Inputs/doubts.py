"""Prints each unit of an OUT folder with its doubt."""

import json
import sys
from pathlib import Path

for unit in json.loads((Path(sys.argv[1]) / "units.json").read_text())["units"]:
    print(f"{unit['name']}: {unit['doubt'] or 'trusted'}")
