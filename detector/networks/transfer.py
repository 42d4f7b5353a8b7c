"""Carry what one network has learnt into another."""

from collections.abc import Mapping

from torch import Tensor

from detector.errors import DetectorError
from detector.networks.network import Network

Weights = dict[str, Tensor]
_CLASS_OUTPUTS = ("2.weight", "2.bias")


def transfer(source: Network, target: Network, outputs: Mapping[int, int]) -> float:
    """Fill `target` part by part, and return the share of its weights that were filled.

    `outputs` gives, for each of the target's classes that the source knows, the source's output.
    """
    if source.architecture.size != target.architecture.size:
        raise DetectorError(
            f"A network of size {target.architecture.size} cannot start from one of size "
            f"{source.architecture.size}."
        )
    source_parts = source.parts()
    filled = 0
    for name, part in target.parts().items():
        if name not in source_parts:
            continue
        theirs, ours = source_parts[name].state_dict(), part.state_dict()
        if name.startswith("class_head"):
            _pair_class_outputs(theirs, ours, outputs)
        if _fits(theirs, ours, may_grow=name.startswith(("class_head", "bottom_up"))):
            filled += sum(_fill(ours[key], tensor) for key, tensor in theirs.items())
    return filled / sum(tensor.numel() for tensor in target.named_weights().values())


def _pair_class_outputs(theirs: Weights, ours: Weights, outputs: Mapping[int, int]) -> None:
    """Replace the output layers by one entry for each class that both know."""
    for key in _CLASS_OUTPUTS:
        their_rows, our_rows = theirs.pop(key), ours.pop(key)
        for our_row, their_row in outputs.items():
            theirs[f"{key}.{our_row}"] = their_rows[their_row : their_row + 1]
            ours[f"{key}.{our_row}"] = our_rows[our_row : our_row + 1]


def _fits(theirs: Weights, ours: Weights, *, may_grow: bool) -> bool:
    """A part grows at its end: by a skip input, or by channels for very many classes."""
    return theirs.keys() == ours.keys() and all(
        old == new or (may_grow and old < new)
        for key, tensor in theirs.items()
        for old, new in zip(tensor.shape, ours[key].shape, strict=True)
    )


def _fill(ours: Tensor, theirs: Tensor) -> int:
    if theirs.ndim > 1:
        # New inputs start with no say in the old outputs.
        ours[: len(theirs)] = 0
    ours[tuple(slice(size) for size in theirs.shape)] = theirs
    return theirs.numel()
