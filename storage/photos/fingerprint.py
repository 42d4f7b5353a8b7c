"""What a photo is known by, in every project and on every machine."""

from pathlib import Path

import xxhash

CHUNK_BYTES = 1 << 18


def fingerprint(content: bytes) -> str:
    """128 bits over every byte: a sample would take a retouched photo for its original.

    Model files carry these, so the function can never change.
    """
    return xxhash.xxh3_128_hexdigest(content)


def fingerprint_file(file: Path | str) -> str:
    """`fingerprint` of a file's content, without holding it in memory."""
    digest = xxhash.xxh3_128()
    with open(file, "rb", buffering=0) as stream:  # noqa: PTH123
        while chunk := stream.read(CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
