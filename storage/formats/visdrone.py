"""VisDrone's text: left, top, width, height, score, category, truncation, occlusion."""

from storage.errors import StorageError
from storage.formats.sheet import Label, Sheet

NAME = "VisDrone"
CLASSES = (
    *("ignored region", "pedestrian", "people", "bicycle", "car", "van", "truck", "tricycle"),
    *("awning-tricycle", "bus", "motor", "others"),
)


def fits(line: str) -> bool:
    return len(_fields(line)) == 8 and not any(" " in field.strip() for field in _fields(line))


def read(file: str, lines: list[str]) -> Sheet:
    sheet = Sheet(file, NAME)
    for line_number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            x, y, width, height, score, category, truncation, _ = map(float, _fields(line))
            name = CLASSES[range(len(CLASSES)).index(category)]  # type: ignore[arg-type]
        except ValueError:
            raise StorageError(f"Line {line_number} is not VisDrone's: '{line[:60]}'.") from None
        # Results have -1 for truncation. In the ground truth a score of 0 means "do not count".
        if truncation == -1 or 0 < score < 1:
            sheet.labels.append(Label(name, x, y, x + width, y + height, score=score))
        else:
            sheet.labels.append(Label(name, x, y, x + width, y + height, not (score and category)))
    return sheet


def _fields(line: str) -> list[str]:
    return line.strip().rstrip(",").split(",")
