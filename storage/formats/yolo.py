"""YOLO's text, in the layouts of Ultralytics, Roboflow and Darknet."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import yaml

from storage.errors import StorageError
from storage.formats.entry import Entry, number, save, save_lines
from storage.formats.sheet import Label, Sheet, pairs, split_named

NAME = "YOLO"
# Boxes may hang over the edge, but a value past this is in pixels.
_LARGEST_SHARE = 2
_UNSPLIT = "unsplit"


@dataclass(frozen=True)
class Legend:
    """What label files leave to `data.yaml` or a list of names."""

    names: dict[float, str]
    # Key points follow each box, and would pass for a polygon.
    pose: bool = False
    # For each split, the folders or lists that hold it, as written.
    places: dict[str, list[str]] = field(default_factory=dict)


def read_legend(name: str, text: str) -> Legend | None:
    """None for a YAML file about something else."""
    if not name.lower().endswith((".yaml", ".yml")):
        return Legend(dict(enumerate(line.strip() for line in text.splitlines() if line.strip())))
    try:
        # Every value stays text: a class may well be called "no" or "007".
        document: Any = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        raise StorageError("It is not valid YAML.") from None
    names = document.get("names") if isinstance(document, dict) else None
    if not isinstance(names, dict | list):
        return None
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    places = {
        split: list(filter(_is_split, [value] if isinstance(value, str) else value))
        for key, value in document.items()
        if (split := split_named(key))
    }
    return Legend({int(n): name.strip() for n, name in numbered}, "kpt_shape" in document, places)


def _is_split(place: str) -> bool:
    return bool(place) and not place.endswith(_UNSPLIT)


def read(file: str, lines: list[str], legend: Legend | None) -> Sheet:
    sheet = Sheet(file, NAME, relative=True)
    for line_number, line in enumerate(lines, 1):
        if fields := line.split():
            try:
                _add(sheet, fields, legend)
            except StorageError as error:
                raise StorageError(f"Line {line_number} {error}: '{line[:60]}'.") from None
    return sheet


def _add(sheet: Sheet, fields: list[str], legend: Legend | None) -> None:
    try:
        class_id, *values = map(float, fields)
    except ValueError:
        raise StorageError("is not numbers with decimal points and spaces between") from None
    name = legend.names.get(class_id) if legend else _unnamed(class_id)
    if name is None:
        raise StorageError("has a class number that the list of classes lacks")
    if legend and legend.pose:
        del values[4:]
    if len(values) < 4:
        raise StorageError("has fewer than the five numbers of a box")
    if max(values) > _LARGEST_SHARE:
        raise StorageError("is in pixels, where YOLO has shares of the photo from 0 to 1")
    score = values.pop() if len(values) % 2 else None
    if len(values) > 4:
        sheet.add_outline(name, pairs(values), score=score)
    else:
        x, y, width, height = values
        across, down = width / 2, height / 2
        row = name, x - across, y - down, x + across, y + down, False, score
        sheet.labels.append(Label._make(row))


def _unnamed(class_id: float) -> str | None:
    return f"class {class_id:.0f}" if class_id >= 0 and class_id.is_integer() else None


def photo_place(entry: Entry) -> PurePosixPath:
    return PurePosixPath("images", entry.split or _UNSPLIT, entry.name)


def write(folder: Path, entries: list[Entry], classes: list[str]) -> None:
    """The format has no ignore regions: entries must come without them."""
    class_ids = {name: class_id for class_id, name in enumerate(classes)}
    for entry in entries:
        lines = []
        for name, x1, y1, x2, y2, _, score in entry.labels:
            values = [(x1 + x2) / 2 / entry.width, (y1 + y2) / 2 / entry.height]
            values += [(x2 - x1) / entry.width, (y2 - y1) / entry.height]
            values += [] if score is None else [score]
            lines.append(" ".join([str(class_ids[name]), *(number(each, 8) for each in values)]))
        place = folder / "labels" / (entry.split or _UNSPLIT) / entry.name
        save_lines(place.with_suffix(".txt"), lines)
    document = {**_places(entries), "names": dict(enumerate(classes))}
    save(
        folder / "data.yaml", yaml.safe_dump(document, allow_unicode=True, sort_keys=False).encode()
    )


def _places(entries: list[Entry]) -> dict[str, Any]:
    present = {entry.split or _UNSPLIT for entry in entries}
    train = [f"images/{name}" for name in ("train", _UNSPLIT) if name in present]
    held_out = {name: f"images/{name}" for name in ("val", "test") if name in present}
    # Ultralytics insists on both keys, so a missing split borrows the folders of another.
    train = train or list(held_out.values())
    learnt = train[0] if len(train) == 1 else train
    return {"train": learnt, "val": learnt} | held_out
