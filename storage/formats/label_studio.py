"""Label Studio's JSON export. Corners are in per cent of the photo's sides."""

import re
from typing import Any
from urllib.parse import unquote

from storage.formats.sheet import Label, Sheet, turned

NAME = "Label Studio"
Document = dict[str, Any]

# Put before the name of every uploaded file.
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")


def read(file: str, tasks: list[Document]) -> list[Sheet]:
    sheets = []
    for task in tasks:
        references = _references(task["data"])
        made = [each for each in task.get("annotations") or () if not each.get("was_cancelled")]
        if made:
            latest = max(
                made, key=lambda a: (bool(a.get("ground_truth")), a.get("updated_at") or "")
            )
            sheets.append(_sheet(file, references, latest))
            if len(made) > 1:
                sheets[-1].remark(
                    f"Of {len(made)} annotations, the ground truth or else the latest was used."
                )
        # A plain export lists predictions only by their ids.
        guesses = [each for each in task.get("predictions") or () if isinstance(each, dict)]
        if guesses:
            sheets.append(_sheet(file, references, guesses[-1], scored=True))
    return sheets


def _references(data: Document) -> tuple[str, ...]:
    address = data.get("image") or next((v for v in data.values() if isinstance(v, str)), "")
    # Local files are given as /data/local-files/?d=folder/name.jpg.
    path = unquote(address.rpartition("?d=")[2].partition("?")[0])
    return path, _UPLOAD_PREFIX.sub("", path.rpartition("/")[2])


def _sheet(file: str, references: tuple[str, ...], work: Document, scored: bool = False) -> Sheet:
    sheet = Sheet(file, NAME, references, alone=False, relative=True, scored=scored)
    with sheet.reading():
        for result in work["result"]:
            score = float(result.get("score") or work.get("score") or 1) if scored else None
            if "value" in result:
                _add(sheet, result, score)
    return sheet


def _add(sheet: Sheet, result: Document, score: float | None) -> None:
    kind, value = result["type"], result["value"]
    names = value.get(kind) if kind.endswith("labels") else None
    name = str(names[0]) if names else ""
    if kind in ("rectangle", "polygon", "choices", "textarea"):
        # Attributes, and bare shapes, whose class and corners follow in a result of their own.
        return
    if "points" in value:
        sheet.add_outline(name, [(x / 100, y / 100) for x, y in value["points"]], score=score)
    elif "height" in value:
        x, y, width, height = (value[key] / 100 for key in ("x", "y", "width", "height"))
        if not value.get("rotation"):
            sheet.labels.append(Label(name, x, y, x + width, y + height, score=score))
            return
        # It turns about its top left corner, in pixels.
        aspect = result["original_width"] / result["original_height"]
        level = x * aspect, y, (x + width) * aspect, y + height
        corners = turned(level, level[:2], value["rotation"])
        sheet.add_outline(name, [(x / aspect, y) for x, y in corners], score=score)
    else:
        sheet.remark(f"A shape of the kind '{kind}' cannot be read as a box.", doubtful=True)
