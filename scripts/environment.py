"""Have uv set up `.venv` with the project in it. Runs on whichever Python the user has."""

import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
_PROGRAMS = "Scripts" if os.name == "nt" else "bin"
VENV = ROOT / ".venv"
PYTHON = VENV / _PROGRAMS / "python"
PYTHON_VERSION = (ROOT / ".python-version").read_text().strip()
# Our own copy, because an older uv does not know the newer builds of torch.
UV_HOME = ROOT / ".uv"
UV = UV_HOME / _PROGRAMS / "uv"
UV_VERSION = "0.14.1"
LOCK = ROOT / "requirements.lock"
RECIPES = (".python-version", "pyproject.toml", "requirements.lock", "package-lock.json")
OPENSEADRAGON = ROOT / "assets" / "vendor" / "openseadragon.min.js"


def install(*, tools: bool) -> None:
    """Install the app, with `tools` what its checks need too. Returns at once if that is done."""
    stamps = [VENV / "app.stamp", *([VENV / "tools.stamp"] if tools else [])]
    if OPENSEADRAGON.exists() and all(map(is_current, stamps)):
        return
    if reason := unsupported():
        sys.exit(reason)
    print("Setting up .venv. The first time, this downloads a few gigabytes.", file=sys.stderr)
    install_uv()
    if not _is_our_venv():
        run(UV, "venv", "--clear", "--python", PYTHON_VERSION, VENV)
    project = ("--editable", ".[dev]" if tools else ".")
    torch_build = os.environ.get("UV_TORCH_BACKEND", "auto")
    if not succeeds(*uv_install(*project), "--torch-backend", torch_build):
        print("Trying again with the standard build of torch.", file=sys.stderr)
        os.environ.pop("UV_TORCH_BACKEND", None)
        run(*uv_install(*project))
    for stamp in stamps:
        mark_current(stamp)


def install_uv() -> None:
    stamp = UV_HOME / f"{UV_VERSION}.stamp"
    if stamp.exists():
        return
    # Debian and Ubuntu ship this part of Python separately.
    if not find_spec("ensurepip") and shutil.which("apt-get"):
        apt_install("python3-venv")
    run(sys.executable, "-m", "venv", "--clear", UV_HOME)
    pip = (UV_HOME / _PROGRAMS / "python", "-m", "pip", "--disable-pip-version-check")
    run(*pip, "install", "--quiet", f"uv=={UV_VERSION}")
    stamp.touch()


def uv_install(*wanted: str) -> list[object]:
    """The command that installs the locked versions, with no compiler."""
    # By its name alone, because uv splits these two options at spaces.
    locked = ("--constraints", LOCK.name, "--build-constraints", LOCK.name)
    built = ("--only-binary", ":all:", "--no-binary", "lineside", "--compile-bytecode")
    return [UV, "pip", "install", "--python", VENV, *locked, *built, *wanted]


def unsupported() -> str:
    """Why a library that we need has no build for this machine, or nothing."""
    system, processor = platform.system(), platform.machine().lower()
    if system == "Darwin" and processor != "arm64":
        return "Lineside cannot run on an Intel Mac or on Python for Intel: torch has no build."
    if system == "Darwin" and _older(platform.mac_ver()[0], "14"):
        return "Lineside needs macOS 14 or newer: torch has no build for older versions."
    glibc = "2.28" if processor == "x86_64" else "2.35"
    if system == "Linux" and _older(platform.libc_ver()[1], glibc):
        return f"Lineside needs a Linux with glibc {glibc} or newer: OpenVINO has no other build."
    return ""


def is_current(stamp: Path) -> bool:
    return stamp.exists() and stamp.read_text() == _recipe()


def mark_current(stamp: Path) -> None:
    stamp.write_text(_recipe())


def apt_install(package: str) -> None:
    apt = ["apt-get"] if os.geteuid() == 0 else ["sudo", "apt-get"]
    run(*apt, "update")
    run(*apt, "install", "--yes", "--no-install-recommends", package)


def run(*command: object) -> None:
    if not succeeds(*command):
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


def succeeds(*command: object) -> bool:
    # Standard output is kept for the command that the user asked for.
    return not subprocess.run(list(map(str, command)), cwd=ROOT, stdout=sys.stderr).returncode


def _older(version: str, wanted: str) -> bool:
    have, want = ([int(part) for part in re.findall(r"\d+", each)] for each in (version, wanted))
    return have < want


def _recipe() -> str:
    """Changes when the dependencies do, and when the checkout is moved."""
    texts = [os.fsencode(ROOT), *((ROOT / name).read_bytes() for name in RECIPES)]
    return hashlib.sha256(b"".join(texts)).hexdigest()


def _is_our_venv() -> bool:
    """One that pip made holds two builds of OpenCV in one folder, so it is not kept."""
    settings = VENV / "pyvenv.cfg"
    made_by_uv = f"version_info = {PYTHON_VERSION}"
    return bool(shutil.which(PYTHON)) and made_by_uv in settings.read_text("utf-8")
