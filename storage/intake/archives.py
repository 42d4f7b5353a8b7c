"""Unpack a zip without letting it fill the disk or write outside its folder."""

import errno
import lzma
import re
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from storage.errors import StorageError
from storage.files import require_room
from storage.intake.summary import Summary

# Photos hardly shrink and labels by some 30 times. Small zips are let off.
MAX_EXPANSION = 100
FREE_BYTES = 200 * 10**6
MAX_ENTRIES = 1_000_000

_DAMAGED = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)
_LEADS_OUT = re.compile(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)")


def unpack(
    archive: Path, folder: Path, wanted: Callable[[str], bool], summary: Summary
) -> Iterator[None]:
    """Unpack the entries whose paths are `wanted`, yielding after each."""
    with _opened(archive) as zipped:
        entries = []
        for entry in zipped.infolist():
            name = entry.filename.replace("\\", "/")
            if _LEADS_OUT.search(name):
                summary.problem(str(archive), f"The entry '{name}' points outside the zip.")
            elif not name.endswith("/") and wanted(name):
                entries.append((entry, name))
        folder.mkdir(parents=True)
        # `zipfile` never gives more of an entry than the size it declares.
        _check_limits(archive, folder, [entry.file_size for entry, _ in entries])
        for entry, name in entries:
            # On Windows, a colon would name another drive.
            target = folder / name.replace(":", "_")
            try:
                _unpack_entry(zipped, entry, target)
            except FileExistsError:
                summary.problem(str(target), "The zip has two entries of this name; one was used.")
            except (OSError, *_DAMAGED) as error:
                if getattr(error, "errno", None) == errno.ENOSPC:
                    raise
                with suppress(OSError):
                    target.unlink()
                summary.problem(str(target), "This entry of the zip cannot be unpacked.")
            yield


def _opened(archive: Path) -> zipfile.ZipFile:
    try:
        zipped = zipfile.ZipFile(archive, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise StorageError(
            "Its file names are in a Windows code page; unpack it and import the folder."
        ) from None
    except (OSError, *_DAMAGED):
        raise StorageError("The zip is damaged or cut off.") from None
    if any(entry.flag_bits & 1 for entry in zipped.infolist()):
        zipped.close()
        raise StorageError("The zip has a password; unpack it and import the folder.")
    return zipped


def _check_limits(archive: Path, folder: Path, sizes: list[int]) -> None:
    if len(sizes) > MAX_ENTRIES:
        raise StorageError(f"The zip is past the limit of {MAX_ENTRIES:,} files.")
    if sum(sizes) > max(FREE_BYTES, MAX_EXPANSION * archive.stat().st_size):
        raise StorageError(
            f"The zip would expand past the limit of {MAX_EXPANSION} times its size."
        )
    # Once unpacked, and once more as the project's copies.
    require_room(folder, 2 * sum(sizes), "Unpacking it")


def _unpack_entry(zipped: zipfile.ZipFile, entry: zipfile.ZipInfo, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipped.open(entry) as source, target.open("xb") as copy:
        shutil.copyfileobj(source, copy)
