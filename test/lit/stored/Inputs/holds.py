"""holds.py OLD NEW: fails unless the JSON in NEW has every key, element and value of that in OLD."""

import json
import sys


def check(old, new, path):
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{path}.{key} is lost"
            check(value, new[key], f"{path}.{key}")
    elif isinstance(old, list):
        assert len(old) == len(new), f"{path} has {len(new)} elements, not {len(old)}"
        if path.endswith((".units", "].tests")) and ".goals" not in path:
            old, new = (sorted(items, key=lambda item: item.get("unit", item.get("name"))) for items in (old, new))
        for index, pair in enumerate(zip(old, new)):
            check(*pair, f"{path}[{index}]")
    else:
        assert old == new, f"{path} is {new!r}, not {old!r}"


check(*(json.load(open(path)) for path in sys.argv[1:]), "")
