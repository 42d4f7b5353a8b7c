"""Which device and which precision this machine is best at."""

import torch

from detector.errors import DetectorError


def choose_device(wanted: str | None = None) -> torch.device:
    """The device named, else CUDA, else Apple's GPU, else the CPU."""
    present = ["cpu"]
    if torch.backends.mps.is_available():
        present.insert(0, "mps")
    if torch.cuda.is_available():
        present = ["cuda", *(f"cuda:{i}" for i in range(torch.cuda.device_count())), *present]
    name = (wanted or "auto").lower()
    name = {"auto": present[0]}.get(name, f"cuda:{name}" if name.isdigit() else name)
    if name not in present:
        raise DetectorError(f"This machine has no device '{wanted}'; use {' or '.join(present)}.")
    return torch.device(name)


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
