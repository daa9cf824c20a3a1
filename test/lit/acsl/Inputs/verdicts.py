"""Prints a line for each failure of each unit in OUT, or how the unit stopped; then its notes."""
import json
import sys

for unit in json.load(open(sys.argv[1] + "/report.json"))["units"]:
    name = unit["name"]
    for failure in unit["failures"]:
        print(f"{name}: {failure['kind']}: {failure['clause']}: {failure.get('detail', '')}",
              json.dumps(failure["inputs"]))
    if not unit["failures"]:
        print(f"{name}: {unit['stop']}", unit.get("reason", ""))
    for gap in unit["gaps"]:
        print(f"{name}: gap: {gap['kind']}")
    for note in unit.get("notes", []):
        print(f"{name}: note: {note}")
