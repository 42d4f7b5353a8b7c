"""Set up whatever is missing, then run every check. Arguments are passed to pytest."""

import subprocess
import sys

from environment import PYTHON, ROOT, install, install_chromium

# import-linter has no `python -m` entry.
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command()"
CHECKS = {
    "lint": ["-m", "ruff", "check", "."],
    "format": ["-m", "ruff", "format", "--check", "."],
    "types": ["-m", "mypy"],
    "imports": ["-c", LINT_IMPORTS, "--no-logo"],
    "tests": ["-m", "pytest", *sys.argv[1:]],
}

if __name__ == "__main__":
    install(tools=True)
    install_chromium()
    failed = []
    for name, arguments in CHECKS.items():
        print(f"\n== {name}", flush=True)
        if subprocess.run([str(PYTHON), *arguments], cwd=ROOT).returncode:
            failed.append(name)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")
