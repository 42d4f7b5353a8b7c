"""Recently decoded photos, in bounded memory."""

import threading
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from storage.photos.records import Photo

# Two 55 MP photos at full size, and the fitted views of those around them.
MEMORY_BYTES = 400 * 2**20
# One for the photo on screen and one for those ahead. Each may hold a whole photo twice.
DECODERS = 2


class Decoded(NamedTuple):
    pixels: np.ndarray
    reduction: int


class DecodedPhotos:
    """Keeps only the finest decode of each photo: any coarser picture can be cut from it."""

    def __init__(self, project_folder: Path, memory_bytes: int = MEMORY_BYTES) -> None:
        self._folder = project_folder
        # A photo larger than the whole budget is still kept, or each tile would decode it again.
        self._kept: LRUCache[str, Decoded] = LRUCache(
            memory_bytes, lambda decoded: min(decoded.pixels.nbytes, memory_bytes * 0.9)
        )
        self._underway: dict[tuple[str, int], Future[Decoded]] = {}
        self._lock = threading.Lock()
        self._decoders = ThreadPoolExecutor(DECODERS, "decode")

    def get(self, photo: Photo, reduction: int) -> Decoded:
        """The photo at this reduction or finer. Callers that come together share one decode."""
        with self._lock:
            kept = self._kept.get(photo.fingerprint)
            if kept and kept.reduction <= reduction:
                return kept
            decoding = self._join(photo, reduction) or self._start(photo, reduction)
        return decoding.result()

    def _join(self, photo: Photo, reduction: int) -> Future[Decoded] | None:
        for (fingerprint, fineness), decoding in self._underway.items():
            if fingerprint == photo.fingerprint and fineness <= reduction:
                return decoding
        return None

    def _start(self, photo: Photo, reduction: int) -> Future[Decoded]:
        decoding = self._decoders.submit(self._decode, photo, reduction)
        self._underway[photo.fingerprint, reduction] = decoding
        return decoding

    def _decode(self, photo: Photo, reduction: int) -> Decoded:
        try:
            decoded = Decoded(photo.pixels(self._folder, reduction), reduction)
            with self._lock:
                kept = self._kept.get(photo.fingerprint)
                if not kept or reduction < kept.reduction:
                    self._kept[photo.fingerprint] = decoded
            return decoded
        finally:
            with self._lock:
                del self._underway[photo.fingerprint, reduction]
