"""Write `requirements.lock` anew. Arguments go to uv: `--upgrade` takes every latest release.

It is a list of versions and not a `uv.lock`, which would fix one build of torch for every machine.
"""

import re
import subprocess
import sys
import tomllib

from environment import LOCK, PYTHON_VERSION, ROOT, UV, install_uv

HEADER = "# The version of every library. `python3 scripts/lock.py` writes this file.\n"
# Each build of torch names its own versions of these.
TORCH_PARTS = re.compile(r"(cuda-|nvidia-(?!ml-py)|triton==)")

if __name__ == "__main__":
    install_uv()
    building = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["build-system"]
    sources = ["-", *sorted(file.name for file in ROOT.glob("requirements*.txt"))]
    options = ["--universal", "--python-version", PYTHON_VERSION, "--no-header", "--no-annotate"]
    subprocess.run(
        [UV, "pip", "compile", *sources, *options, "--quiet", "-o", LOCK, *sys.argv[1:]],
        input="\n".join(building["requires"]).encode(),
        cwd=ROOT,
        check=True,
    )
    pins = LOCK.read_text("utf-8").splitlines(keepends=True)
    LOCK.write_text(HEADER + "".join(pin for pin in pins if not TORCH_PARTS.match(pin)), "utf-8")
