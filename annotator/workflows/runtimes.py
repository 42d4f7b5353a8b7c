"""Choose how a model runs on this machine. For workers and commands, never for the server.

Importing torch takes longer than predicting several photos, so it is put off until it is needed.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from detector.card import ModelCard, read_card
from detector.inference.detector import Detector
from detector.inference.runtime import Runtime
from storage.files import replacing
from storage.models import Model
from storage.project import Project

# Many photos; a few, with no time to compile; or one at a time, with somebody waiting for each.
Workload = Literal["survey", "brief", "single"]

# Raise it when `CandidateNetwork` changes, so that older exports are not used.
EXPORT_VERSION = 1
KEPT_EXPORTS = 3
GPU_TOOLS = ("nvidia-smi", "rocm-smi", "amd-smi")


def open_detector(
    project: Project, model: Model, workload: Workload = "single", device: str | None = None
) -> Detector:
    """Its boxes carry the project's class ids."""
    file = model.file(project.folder)
    card = read_card(file)
    export = project.cache / "networks" / f"{model.fingerprint}-{EXPORT_VERSION}.onnx"
    if _is_cpu(device) and (workload != "brief" or export.is_file()):
        runtime = _openvino(_exported(file, export), card, workload)
    else:
        runtime = _torch(file, device)
    return Detector(runtime, card.scale, model.class_ids)


def _is_cpu(device: str | None) -> bool:
    may_have_gpu = sys.platform == "darwin" or any(map(shutil.which, GPU_TOOLS))
    if device == "cpu" or (device is None and not may_have_gpu and "torch" not in sys.modules):
        return True
    from detector.hardware import choose_device

    return choose_device(device).type == "cpu"


def _torch(file: Path, device: str | None) -> Runtime:
    from detector.hardware import choose_device
    from detector.inference.torch_runtime import TorchRuntime
    from detector.modelfile import load_model

    return TorchRuntime(load_model(file)[0], choose_device(device))


def _openvino(onnx: bytes, card: ModelCard, workload: Workload) -> Runtime:
    from detector.inference.openvino_runtime import OpenVinoRuntime

    return OpenVinoRuntime(onnx, card.architecture, one_at_a_time=workload == "single")


def _exported(file: Path, export: Path) -> bytes:
    with suppress(FileNotFoundError):
        return export.read_bytes()
    from detector.inference.onnx_export import candidate_onnx
    from detector.modelfile import load_model

    onnx = candidate_onnx(load_model(file)[0])
    # The cache is a convenience: prediction goes on if it is deleted or the disk is full.
    with suppress(OSError):
        with replacing(export) as scratch:
            scratch.write_bytes(onnx)
        exports = sorted(export.parent.glob("*.onnx"), key=lambda each: each.stat().st_mtime)
        for old in exports[:-KEPT_EXPORTS]:
            old.unlink()
    return onnx
