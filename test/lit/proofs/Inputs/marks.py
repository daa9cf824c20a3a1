"""marks.py SOURCE < ANSWERS: the goals proved infeasible are just those that the source marks.

`// never true` marks a branch on its line. `, assuming WORD` after it says that the proof names an
assumption with that word; otherwise it names none.
"""
import json
import re
import sys

marked = []
for number, line in enumerate(open(sys.argv[1]), 1):
    if mark := re.search(r"// never (\w+)(?:, assuming (\w+))?$", line):
        marked.append((number, mark[1], mark[2]))

proved = []
for answer in map(json.loads, sys.stdin):
    if answer["answer"] == "impossible":
        assumed = " ".join(answer.get("assumptions", []))
        word = next((word for _, _, word in marked if word and word in assumed), assumed or None)
        proved.append((answer["line"], answer["goal"][0].split()[-1], word))

for goal in marked:
    if goal not in proved:
        print("not proved:", goal)
for goal in proved:
    if goal not in marked:
        print("proved, but not marked:", goal)
sys.exit(not marked or sorted(marked, key=str) != sorted(proved, key=str))
