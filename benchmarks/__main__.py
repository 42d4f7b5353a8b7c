"""Run every benchmark, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import options


def topics() -> list[str]:
    """The modules that are programs; the others are their helpers."""
    files = sorted(Path(__file__).parent.glob("[!_]*.py"))
    return [file.stem for file in files if "\ndef main(" in file.read_text(encoding="utf-8")]


def main() -> None:
    data = options(__doc__).parse_args().data
    failed = []
    for topic in topics():
        print(f"\n# {topic}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{topic}", *(["--data", data] if data else [])]
        if subprocess.run(command).returncode:
            failed.append(topic)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
