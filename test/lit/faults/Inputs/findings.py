"""One line for each thing that OUT/report.json says of a unit."""
import json
import sys

for unit in json.load(open(sys.argv[1] + "/report.json"))["units"]:
    name = unit["name"]
    print(name, unit["stop"] + (": " + unit["reason"] if unit.get("reason") else "").replace("fails", "ends"))
    for failure in unit["failures"]:
        print(name, "fails:", ", also in ".join([failure["clause"], *failure.get("alsoIn", [])]))
    for assumption in unit.get("assumptions", []):
        print(name, "assumes", assumption["evidence"].replace("fails", "breaks"))
    for note in unit.get("notes", []):
        if "dropped" in note:
            print(name, "notes", note.replace("fails", "breaks"))
