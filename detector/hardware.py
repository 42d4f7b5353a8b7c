"""Which device and which precision this machine is best at."""

import re

import torch

from detector.errors import DetectorError
from detector.nvidia import driver_sees_card

_REINSTALL = (
    "connect to the internet and install Lineside again: delete its .venv folder and start it, or "
    "repeat 'uv tool install' with '--reinstall --torch-backend auto'."
)


def choose_device(wanted: str | None = None) -> torch.device:
    """The device named, else CUDA, else Apple's GPU, else the CPU."""
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.insert(0, "mps")
    if torch.cuda.is_available() and not _card_is_too_old():
        present = ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count())), *present]
    name = (wanted or "auto").lower()
    name = {"auto": present[0]}.get(name, f"cuda:{name}" if name.isdigit() else name)
    if name not in present:
        raise DetectorError(f"This machine has no device '{wanted}'; use {' or '.join(present)}.")
    return torch.device(name)


def cuda_problem() -> str:
    """On a machine with an NVIDIA card: why torch cannot use it and the cure, or nothing."""
    if torch.cuda.is_available():
        too_old = f"The card is too old for torch {torch.__version__}; only a newer card helps."
        return too_old if _card_is_too_old() else ""
    if not driver_sees_card():
        return f"The card has no working driver. Install NVIDIA's driver, then {_REINSTALL}"
    if torch.version.cuda is None:
        return f"The installed torch is built without CUDA. To get the right build, {_REINSTALL}"
    return (
        f"The card's driver does not run CUDA {torch.version.cuda}, which torch needs. "
        "Update NVIDIA's driver, then start Lineside again."
    )


def describe_device(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return "Apple GPU" if device.type == "mps" else "CPU"


def cpu_has_bf16() -> bool:
    """Without these instructions bfloat16 is emulated, and slower than float32."""
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def training_dtype(device: torch.device) -> torch.dtype:
    if device.type == "cuda":
        native_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.bfloat16 if native_bf16 else torch.float16
    return torch.bfloat16 if device.type == "cpu" and cpu_has_bf16() else torch.float32


def _card_is_too_old() -> bool:
    """Torch calls such a card available, and fails at the first operation on it."""
    built_for = re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))
    major, minor = torch.cuda.get_device_capability()
    return 10 * major + minor < min(map(int, built_for), default=0)
