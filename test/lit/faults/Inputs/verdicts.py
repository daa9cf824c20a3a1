"""Prints each unit of a report with its result, its failures and its assumptions."""

import json
import sys

for unit in json.load(open(sys.argv[1] + "/report.json"))["units"]:
    result = "failed" if unit["failures"] else unit["stop"]
    failures = [f"{each['clause']} at {each['place']['line']}" for each in unit["failures"]]
    assumed = [each["text"] or "in words" for each in unit["assumptions"]]
    print(f"{unit['name']}: {'; '.join([result, *sorted(failures), *assumed])}.")
    assert not unit["internalErrors"], unit["internalErrors"]
