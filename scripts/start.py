"""Set up whatever is missing, then run `lineside` with the arguments given."""

import os
import signal
import subprocess
import sys

from environment import PYTHON, ROOT, install

if __name__ == "__main__":
    install(tools=False)
    command = [str(PYTHON), str(ROOT / "app.py"), *sys.argv[1:]]
    if os.name != "nt":
        os.execv(command[0], command)
    # Windows cannot replace a process, so this one waits, and leaves Ctrl+C to the app.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.run(command).returncode)
