"""Choose the runtime for a model file on this machine."""

from pathlib import Path
from typing import Literal

from detector.inference.runtime import Runtime

# Many photos; a few, with no time to compile; or one at a time, with somebody waiting for each.
Workload = Literal["survey", "brief", "single"]


def open_runtime(
    file: Path, compiled: Path, workload: Workload, device: str | None = None
) -> Runtime:
    from detector.hardware import choose_device
    from detector.inference.torch_runtime import TorchRuntime
    from detector.modelfile import load_model

    return TorchRuntime(load_model(file)[0], choose_device(device))
