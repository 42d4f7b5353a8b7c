"""An architecture as named layers of stock YOLOv8 blocks.

A layer has the same name in every architecture, whatever its index. Those names are the map by
which weights move between architectures, and the keys of a model file.
"""

from dataclasses import dataclass
from typing import Any

from detector.architecture import Architecture

_WIDTHS = {"n": 0.25, "s": 0.5}
_BACKBONE_REPEATS = {2: 3, 3: 6, 4: 6, 5: 3}


@dataclass(frozen=True)
class Layer:
    name: str
    block: str
    arguments: tuple[Any, ...] = ()
    # Empty means the layer before.
    inputs: tuple[str, ...] = ()
    repeats: int = 1


def layers_of(architecture: Architecture) -> list[Layer]:
    layers = [Layer("stem", "Conv", (_channels(1), 3, 2))]
    for level, repeats in _BACKBONE_REPEATS.items():
        layers += [
            Layer(f"reduce{level}", "Conv", (_channels(level), 3, 2)),
            Layer(f"backbone{level}", "C2f", (_channels(level), True), repeats=repeats),
        ]
    if architecture.lska_kernel:
        layers.append(Layer("lska", "nn.Identity"))
    layers.append(Layer("sppf", "SPPF", (_channels(5), 5)))

    latest = {5: "sppf"}
    finest = min(3, *architecture.heads)
    for level in range(4, finest - 1, -1):
        layers.append(Layer(f"enlarge{level}", "nn.Upsample", (None, 2, "nearest")))
        latest[level] = f"top_down{level}"
        layers += _fused(latest[level], level, layers[-1].name, f"backbone{level}")
    for level in range(finest + 1, max(architecture.heads) + 1):
        layers.append(Layer(f"shrink{level}", "Conv", (_channels(level - 1), 3, 2)))
        skips = [f"backbone{level}"] if architecture.bifpn and level < 5 else []
        layers += _fused(f"bottom_up{level}", level, layers[-1].name, latest[level], *skips)
        latest[level] = f"bottom_up{level}"
    heads = tuple(latest[level] for level in sorted(set(architecture.heads)))
    return [*layers, Layer("detect", "Detect", ("nc",), heads)]


def ultralytics_config(architecture: Architecture, class_count: int) -> dict[str, Any]:
    layers = layers_of(architecture)
    index = {layer.name: i for i, layer in enumerate(layers)}
    rows = [
        [
            [index[name] for name in layer.inputs] or -1,
            layer.repeats,
            layer.block,
            list(layer.arguments),
        ]
        for layer in layers
    ]
    return {
        "nc": class_count,
        "depth_multiple": 0.33,
        "width_multiple": _WIDTHS[architecture.size],
        "backbone": rows[: index["sppf"] + 1],
        "head": rows[index["sppf"] + 1 :],
    }


def _channels(level: int) -> int:
    return 32 << level


def _fused(name: str, level: int, *inputs: str) -> list[Layer]:
    return [
        Layer(f"join_{name}", "Concat", (1,), inputs),
        Layer(name, "C2f", (_channels(level),), repeats=3),
    ]
