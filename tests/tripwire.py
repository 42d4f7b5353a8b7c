"""Run a command and kill it at an exact point: `python -m tests.tripwire N PATTERN ARGUMENTS...`.

It dies just before the Nth SQL statement, or renaming of a file, that matches the pattern.
"""

import re
import sys
from itertools import count

import psutil
from sqlalchemy import Engine, event

from annotator.cli import main

if __name__ == "__main__":
    fatal, pattern = int(sys.argv.pop(1)), re.compile(sys.argv.pop(1))
    matches = count(1)

    def step(text):
        if pattern.search(text) and next(matches) == fatal:
            print("tripped", flush=True)
            psutil.Process().kill()

    event.listen(Engine, "connect", lambda connection, _: connection.set_trace_callback(step))
    sys.addaudithook(lambda name, paths: name == "os.rename" and step(f"RENAME {paths[1]}"))
    main()
