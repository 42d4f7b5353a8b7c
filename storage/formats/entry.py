"""What every writer takes."""

from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Protocol
from xml.etree.ElementTree import Element, indent, tostring

from storage.formats.sheet import Label


@dataclass(frozen=True, slots=True)
class Entry:
    """One photo of an export."""

    # The photo's base name, inside a folder when it has a namesake.
    name: PurePosixPath
    width: int
    height: int
    split: str | None
    labels: list[Label]


class Writer(Protocol):
    """A format's module."""

    def photo_place(self, entry: Entry) -> PurePosixPath:
        """Where the format expects the photo, inside the export."""

    def write(self, folder: Path, entries: list[Entry], classes: list[str]) -> None: ...


def save(file: Path, content: bytes) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content)


def save_lines(file: Path, lines: list[str]) -> None:
    save(file, "".join(f"{line}\n" for line in lines).encode())


def save_xml(file: Path, root: Element) -> None:
    indent(root)
    save(file, tostring(root, "utf-8", xml_declaration=True))


def number(value: float, places: int = 3) -> str:
    """Whole numbers have no point, for the tools that read nothing else."""
    return f"{value:.{places}f}".rstrip("0").rstrip(".")
