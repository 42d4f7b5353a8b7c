"""A card's minutes are scarce, so the command that proves one is tried on the CPU first."""

import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
def test_each_part_reports_with_no_network(offline):
    parts = ["machine", "boxes"]
    command = [sys.executable, "-m", "benchmarks.gpu", "--device", "cpu", "--parts", *parts]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert all(f"## {part}: passed" in done.stdout for part in parts)
