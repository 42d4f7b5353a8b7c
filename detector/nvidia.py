"""Whether this machine has an NVIDIA card, whatever torch makes of it. Needs no torch."""

import subprocess
from contextlib import suppress
from pathlib import Path

PCI_DEVICES = Path("/sys/bus/pci/devices")
_NVIDIA_VENDOR, _DISPLAY_CLASS = "0x10de", "0x03"


def driver_sees_card() -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        return b"GPU" in subprocess.check_output(["nvidia-smi", "--list-gpus"], timeout=20)
    return False


def has_card() -> bool:
    """On Linux, also one that has no driver."""
    return driver_sees_card() or any(
        (device / "vendor").read_text().startswith(_NVIDIA_VENDOR)
        and (device / "class").read_text().startswith(_DISPLAY_CLASS)
        for device in PCI_DEVICES.glob("*")
    )
