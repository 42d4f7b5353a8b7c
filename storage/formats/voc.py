"""Pascal VOC. Corners are read and written as they stand: nothing is added for 1-based pixels."""

import math
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element, SubElement

from storage.errors import StorageError
from storage.formats.entry import Entry, number, save_lines, save_xml
from storage.formats.sheet import Label, Sheet, pairs, turned

NAME = "Pascal VOC"
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read(file: str, root: Element) -> Sheet:
    stated = (root.findtext("filename") or "").strip()
    sheet = Sheet(file, NAME, (stated,) if stated else ())
    if (size := root.find("size")) is not None:
        sheet.state_size(size.findtext("width"), size.findtext("height"))
    for thing in root.iter("object"):
        name = thing.findtext("name") or ""
        ignored = thing.findtext("ignore") == "1"
        score = float(text) if (text := thing.findtext("score")) else None
        if (box := thing.find("bndbox")) is not None:
            x1, y1, x2, y2 = _numbers(box, _CORNERS)
            sheet.labels.append(Label(name, x1, y1, x2, y2, ignored, score))
        elif (box := thing.find("robndbox")) is not None:
            x, y, width, height, radians = _numbers(box, ("cx", "cy", "w", "h", "angle"))
            level = x - width / 2, y - height / 2, x + width / 2, y + height / 2
            sheet.add_outline(name, turned(level, (x, y), math.degrees(radians)), ignored, score)
        elif (polygon := thing.find("polygon")) is not None:
            values = [float(each.text or "") for each in polygon.iter() if each.tag[0] in "xy"]
            sheet.add_outline(name, pairs(values), ignored, score)
        else:
            raise StorageError("An <object> has no <bndbox>.")
    return sheet


def _numbers(parent: Element, tags: tuple[str, ...]) -> list[float]:
    try:
        return [float(parent.findtext(tag) or "") for tag in tags]
    except ValueError:
        found = ", ".join(f"{tag} '{parent.findtext(tag) or ''}'"[:40] for tag in tags)
        raise StorageError(
            f"A <{parent.tag}> needs numbers with decimal points: {found}."
        ) from None


def photo_place(entry: Entry) -> PurePosixPath:
    return "JPEGImages" / entry.name


def write(folder: Path, entries: list[Entry], classes: list[str]) -> None:
    for entry in entries:
        root = Element("annotation")
        _fill(root, folder=str(photo_place(entry).parent), filename=entry.name.name)
        _fill(SubElement(root, "size"), width=entry.width, height=entry.height, depth=3)
        for label in entry.labels:
            thing = SubElement(root, "object")
            # Other tools leave difficult objects out of scores; `ignore` tells us the two apart.
            _fill(thing, name=label.name, truncated=0, difficult=int(label.ignored))
            if label.ignored:
                _fill(thing, ignore=1)
            if label.score is not None:
                _fill(thing, score=number(label.score, 5))
            corners = zip(_CORNERS, map(number, label[1:5]), strict=True)
            _fill(SubElement(thing, "bndbox"), **dict(corners))
        save_xml(folder / "Annotations" / entry.name.with_suffix(".xml"), root)
    for split in {entry.split for entry in entries if entry.split}:
        stems = [str(entry.name.with_suffix("")) for entry in entries if entry.split == split]
        save_lines(folder / "ImageSets" / "Main" / f"{split}.txt", stems)


def _fill(parent: Element, **children: object) -> None:
    for tag, value in children.items():
        SubElement(parent, tag).text = str(value)
