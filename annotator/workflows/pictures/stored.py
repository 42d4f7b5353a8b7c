"""Finished pictures on disk, up to a cap.

The folder may vanish or the disk fill up at any moment. That only costs a decode.
"""

import os
import threading
from contextlib import suppress
from pathlib import Path

from storage.files import replacing

DISK_BYTES = 2**30
# Trimming lists the whole folder, so it frees this share of the cap at a time.
HEADROOM = 0.1


class StoredPictures:
    def __init__(self, folder: Path, disk_bytes: int = DISK_BYTES) -> None:
        self._folder = folder
        self._disk_bytes = disk_bytes
        # Unknown until the first trim, which the first write brings about.
        self._room = 0.0
        self._trimming = threading.Lock()

    def read(self, name: str) -> bytes | None:
        with suppress(OSError):
            os.utime(self._folder / name)
            return (self._folder / name).read_bytes()
        return None

    def write(self, name: str, picture: bytes) -> None:
        with suppress(OSError), replacing(self._folder / name, durable=False) as scratch:
            scratch.write_bytes(picture)
        self._room -= len(picture)
        if self._room < 0 and self._trimming.acquire(blocking=False):
            threading.Thread(target=self._trim, daemon=True).start()

    def _trim(self) -> None:
        """Remove the pictures read longest ago."""
        try:
            files = sorted(self._files())
            held = sum(size for _, size, _ in files)
            for _, size, file in files:
                if held <= self._disk_bytes * (1 - HEADROOM):
                    break
                with suppress(OSError):
                    file.unlink()
                held -= size
            self._room = self._disk_bytes - held
        finally:
            self._trimming.release()

    def _files(self) -> list[tuple[float, int, Path]]:
        files = []
        with suppress(OSError):
            for file in self._folder.iterdir():
                with suppress(OSError):
                    facts = file.stat()
                    files.append((facts.st_mtime, facts.st_size, file))
        return files
