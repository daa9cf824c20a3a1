"""Checks a report against what its strictest reader demands."""

import json
import sys
from collections import defaultdict


def lcov(path):
    """The consistency rules of genhtml 2.2 and later."""
    for record in open(path).read().split("end_of_record")[:-1]:
        lines, branches, starts, functions = {}, defaultdict(bool), {}, defaultdict(bool)
        for line in record.split():
            tag, _, rest = line.partition(":")
            fields = rest.split(",")
            if tag == "DA":
                lines[int(fields[0])] = fields[1] != "0"
            elif tag == "BRDA":
                branches[int(fields[0])] |= fields[3] not in ("0", "-")
            elif tag == "FN":
                starts[fields[1]] = int(fields[0])
            elif tag == "FNDA":
                functions[starts[fields[1]]] |= fields[0] != "0"
        assert branches and functions
        for number, is_taken in branches.items():
            assert lines[number] == is_taken, f"line {number} and its branches differ"
        firsts = sorted(functions)
        for first, end in zip(firsts, firsts[1:] + [max(lines) + 1]):
            is_hit = any(lines.get(number) for number in range(first, end))
            assert functions[first] == is_hit, f"the function at {first} and its lines differ"


def sarif(path):
    """What GitHub's code scanning marks as required. Prints each result's region and fingerprint."""
    run = json.load(open(path))["runs"][0]
    for rule in run["tool"]["driver"]["rules"]:
        for key in ("shortDescription", "fullDescription", "help"):
            assert 0 < len(rule[key]["text"]) <= 1024
    for result in run["results"]:
        place = result["locations"][0]["physicalLocation"]
        assert result["message"]["text"] and place["artifactLocation"]["uri"]
        print(result["ruleId"], "{startLine}:{startColumn}-{endLine}:{endColumn}".format(**place["region"]),
              result["partialFingerprints"]["primaryLocationLineHash"])


{"lcov": lcov, "sarif": sarif}[sys.argv[1]](sys.argv[2])
