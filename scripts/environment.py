"""Set up `.venv` with the project in it. Needs only the standard library."""

import hashlib
import os
import platform
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / "python"
PIP_INSTALL = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")
RECIPES = ("pyproject.toml", "requirements.txt", "requirements-dev.txt", "package-lock.json")
OPENSEADRAGON = ROOT / "assets" / "vendor" / "openseadragon.min.js"


def install(*, tools: bool) -> None:
    """Install the app, with `tools` what its checks need too. Returns at once if that is done."""
    stamps = [VENV / "app.stamp", *([VENV / "tools.stamp"] if tools else [])]
    recipe = _recipe()
    if OPENSEADRAGON.exists() and all(s.exists() and s.read_text() == recipe for s in stamps):
        return
    print("Setting up .venv. The first time, this downloads a few gigabytes.", file=sys.stderr)
    if not shutil.which("pip", path=PROGRAMS):
        _make_venv()
    run(*PIP_INSTALL, "--editable", ".[dev]" if tools else ".")
    _prefer_headless_opencv()
    for stamp in stamps:
        stamp.write_text(recipe)


def install_chromium() -> None:
    """Debian's own build where there is one, and Playwright's elsewhere."""
    stamp = VENV / "chromium.stamp"
    if shutil.which("chromium") or stamp.exists():
        return
    if _is_debian():
        _apt_install("chromium")
    else:
        run(PYTHON, "-m", "playwright", "install", "--with-deps", "chromium")
        stamp.touch()


def run(*command: object) -> None:
    words = [str(word) for word in command]
    # Standard output is kept for the command that the user asked for.
    if subprocess.run(words, cwd=ROOT, stdout=sys.stderr).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(words)}")


def _recipe() -> str:
    """Changes when the dependencies do, and when the checkout is moved."""
    texts = [os.fsencode(ROOT), *((ROOT / name).read_bytes() for name in RECIPES)]
    return hashlib.sha256(b"".join(texts)).hexdigest()


def _make_venv() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Lineside needs Python 3.11 or newer.")
    # Debian and Ubuntu ship this part of Python separately.
    if not find_spec("ensurepip") and shutil.which("apt-get"):
        _apt_install("python3-venv")
    run(sys.executable, "-m", "venv", VENV)


def _prefer_headless_opencv() -> None:
    """Ultralytics and Albumentations ask for two builds of OpenCV, and the one written last wins.

    The headless one does all that we need, and starts without libGL.
    """
    ask = "from importlib.metadata import version; print(version('opencv-python'))"
    version = subprocess.check_output([str(PYTHON), "-c", ask], text=True).strip()
    run(*PIP_INSTALL, "--force-reinstall", "--no-deps", f"opencv-python-headless=={version}")


def _is_debian() -> bool:
    return bool(shutil.which("apt-get")) and platform.freedesktop_os_release()["ID"] == "debian"


def _apt_install(package: str) -> None:
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--no-install-recommends", package)
