"""Choose how a model runs on this machine. For workers and commands, never for the server.

Importing torch takes longer than predicting several photos, so it is put off until it is needed.
"""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from annotator import ASSETS
from detector.architecture import Architecture
from detector.card import ModelCard, read_card
from detector.inference.detector import Detector
from detector.inference.runtime import Runtime
from storage.files import replacing
from storage.models import Model
from storage.project import Project

# Many photos; or one at a time, with somebody waiting for each.
Workload = Literal["survey", "single"]

# Those of the named architectures, so that nobody waits for an export.
SHIPPED_GRAPHS = ASSETS / "graphs"
GPU_TOOLS = ("nvidia-smi", "rocm-smi", "amd-smi")


def open_detector(
    project: Project, model: Model, workload: Workload = "single", device: str | None = None
) -> Detector:
    """Its boxes carry the project's class ids."""
    file = model.file(project.folder)
    card = read_card(file)
    runtime = _openvino(project, file, card, workload) if _is_cpu(device) else _torch(file, device)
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


def _openvino(project: Project, file: Path, card: ModelCard, workload: Workload) -> Runtime:
    from detector.inference.graphs import with_weights
    from detector.inference.openvino_runtime import OpenVinoRuntime

    onnx = with_weights(_graph(project, card.architecture), file)
    return OpenVinoRuntime(onnx, card.architecture, one_at_a_time=workload == "single")


def _graph(project: Project, architecture: Architecture) -> bytes:
    from detector.inference.graphs import export_graph, graph_name

    name = graph_name(architecture)
    cached = project.cache / "graphs" / name
    for file in (SHIPPED_GRAPHS / name, cached):
        with suppress(FileNotFoundError):
            return file.read_bytes()
    graph = export_graph(architecture)
    # The cache is a convenience: prediction goes on if it is deleted or the disk is full.
    with suppress(OSError), replacing(cached) as scratch:
        scratch.write_bytes(graph)
    return graph
