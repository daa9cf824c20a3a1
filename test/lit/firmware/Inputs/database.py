"""Write compile_commands.json, in which each FILE is built by COMMAND: database.py FILE... -- COMMAND..."""

from __future__ import annotations

import json
import os
import sys

cut = sys.argv.index("--")
with open("compile_commands.json", "w") as database:
    json.dump([{"directory": os.getcwd(), "file": file, "arguments": [*sys.argv[cut + 1:], "-c", file]}
               for file in sys.argv[1:cut]], database)
