"""Print the scope that a TextMate grammar gives each piece of a file: scopes.py GRAMMAR FILE."""

import json
import re
import sys

grammar = json.load(open(sys.argv[1], encoding="utf-8"))


def rules_of(rule):
    for inner in rule.get("patterns", []):
        if "include" in inner:
            inner = grammar["repository"][inner["include"][1:]]
        yield from [inner] if "match" in inner or "begin" in inner else rules_of(inner)


def show(scope, text):
    if scope and text.strip():
        print(scope.removesuffix(".sofl"), text.strip())


stack = [grammar]
for line in open(sys.argv[2], encoding="utf-8").read().splitlines():
    at = 0
    while True:
        within = stack[-1]
        tries = [(within["end"], None)] if "end" in within else []
        tries += [(rule.get("match") or rule["begin"], rule) for rule in rules_of(within)]
        found = [(match, rule) for pattern, rule in tries if (match := re.compile(pattern).search(line, at))]
        match, rule = min(found, key=lambda pair: pair[0].start(), default=(None, None))
        show(within.get("contentName") or ("end" in within and within.get("name")),
             line[at:match.start() if match else None])
        if not match:
            break
        at = match.end()
        if not rule:
            stack.pop()
            continue
        for group, capture in (rule.get("captures") or rule.get("beginCaptures", {})).items():
            show(capture["name"], match[int(group)])
        if "begin" in rule:
            stack.append(rule)
        else:
            show(rule.get("name"), match[0])
