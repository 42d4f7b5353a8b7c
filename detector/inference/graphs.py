"""ONNX graphs without weights, one for each architecture, and models made from them.

Exporting takes many seconds and needs torch. Filling a graph with weights takes neither.
"""

import gzip
from pathlib import Path

import numpy as np
import onnx
from safetensors.numpy import load_file

from detector.architecture import Architecture
from detector.errors import DetectorError

# Raise it when `CandidateNetwork` changes, and run `python -m scripts.graphs`.
VERSION = 1


def graph_name(architecture: Architecture) -> str:
    """Equal for architectures that differ only in their loss."""
    parts = {
        architecture.size: True,
        "".join(f"p{level}" for level in sorted(set(architecture.heads))): True,
        f"lska{architecture.lska_kernel}": architecture.lska_kernel,
        "srconv": architecture.sr_conv,
        "bifpn": architecture.bifpn,
    }
    return "-".join(part for part, present in parts.items() if present) + f".v{VERSION}.onnx.gz"


def export_graph(architecture: Architecture, *, sparse: bool = True) -> bytes:
    from detector.inference.onnx_export import candidate_graph

    return gzip.compress(candidate_graph(architecture, sparse=sparse).SerializeToString(), mtime=0)


def with_weights(graph: bytes, model_file: Path) -> bytes:
    """A whole ONNX model, whose one input is `pixels`."""
    model = onnx.load_from_string(gzip.decompress(graph))
    stored = load_file(model_file)
    weights = model.graph.input[1:]
    if not all(each.name in stored and _fits(stored[each.name], each) for each in weights):
        raise DetectorError(
            f"The weights in {model_file.name} do not fit the network it describes."
        )
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(stored[each.name].astype(np.float32), each.name)
        for each in weights
    )
    del model.graph.input[1:]
    return model.SerializeToString()


def _fits(weight: np.ndarray, place: onnx.ValueInfoProto) -> bool:
    """A length that depends on the number of classes is left open, and reads as 0."""
    lengths = [axis.dim_value for axis in place.type.tensor_type.shape.dim]
    return weight.ndim == len(lengths) and all(
        wanted in (0, actual) for wanted, actual in zip(lengths, weight.shape, strict=True)
    )
