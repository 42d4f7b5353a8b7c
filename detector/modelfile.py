"""A model is one safetensors file: named weights and a card, and nothing that can run."""

from pathlib import Path

from safetensors.torch import load_file, save

from detector.card import ModelCard, read_card
from detector.errors import DetectorError
from detector.networks.network import Network


def save_model(file: Path, network: Network, card: ModelCard) -> None:
    """Write an unfused network. Half precision halves the file; statistics can exceed it."""
    weights = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in network.named_weights().items()
    }
    file.write_bytes(save(weights, card.as_metadata()))


def load_model(file: Path) -> tuple[Network, ModelCard]:
    """The network in float32 on the CPU, unfused and in evaluation mode."""
    card = read_card(file)
    network = Network(card.architecture, len(card.classes))
    stored, weights = load_file(file), network.named_weights()
    if {n: t.shape for n, t in stored.items()} != {n: t.shape for n, t in weights.items()}:
        raise DetectorError(f"The weights in {file.name} do not fit the network it describes.")
    for name, tensor in weights.items():
        tensor.copy_(stored[name])
    return network.eval(), card
