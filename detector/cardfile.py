"""A model file's identity, and a copy of it under another card. Neither needs torch."""

from pathlib import Path

import xxhash
from safetensors.numpy import load_file, save

from detector.card import ModelCard, read_card


def fingerprint_model(file: Path) -> str:
    """Equal for files that differ at most in threshold, scores and description."""
    card = read_card(file)
    digest = xxhash.xxh3_128(
        card.model_dump_json(include={"architecture", "classes", "scale"}).encode()
    )
    digest.update("".join(sorted(card.seen)).encode())
    for _, weights in sorted(load_file(file).items()):
        digest.update(weights.tobytes())
    return digest.hexdigest()


def with_card(file: Path, card: ModelCard) -> bytes:
    """The bytes of a model file with the same weights."""
    return save(load_file(file), card.as_metadata())
