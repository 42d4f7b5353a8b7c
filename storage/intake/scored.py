"""Another model's boxes, which become predictions and never labels."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection

from storage.classes import ensure_classes
from storage.formats.sheet import Label
from storage.intake.arrivals import Arrival
from storage.intake.recording import Recorder
from storage.models import add_model, model_with_fingerprint, set_last_used
from storage.photos.fingerprint import fingerprint
from storage.predictions import predicted_ids, store_predictions
from storage.schema.photos import imports

Output = dict[str, list[Label]]
"""A model's boxes for each photo's fingerprint."""

BATCH_PHOTOS = 200


def outputs(arrivals: list[Arrival]) -> Iterator[tuple[str, str, Output]]:
    """Name, fingerprint and boxes of each model: one for a file, or for a folder of files."""
    by_place: dict[str, Output] = defaultdict(dict)
    for arrival in arrivals:
        for sheet in arrival.scored_sheets:
            file = Path(sheet.file)
            place = str(file.parent if sheet.alone else file.with_suffix(""))
            by_place[place].setdefault(arrival.fingerprint, sheet.labels)
    for place, output in by_place.items():
        # Known by its content, so that importing it again makes no second model.
        identity = fingerprint(repr(sorted(output.items())).encode())
        yield f"imported-{Path(place).name[:40]}", identity, output


def record_output(
    db: Connection, recorder: Recorder, name: str, identity: str, output: Output
) -> None:
    model = model_with_fingerprint(db, identity)
    if model is None:
        model = add_model(db, name, fingerprint=identity)
        recorder.remember(db, imports.c.model_ids, model.id)
        set_last_used(db, model.id)
    by_id = {recorder.photo_ids[photo]: labels for photo, labels in output.items()}
    for photo_id in predicted_ids(db, model.id, by_id):
        del by_id[photo_id]
    class_ids = ensure_classes(db, sorted({each.name for some in by_id.values() for each in some}))
    rows = {
        photo_id: [(*label[1:5], class_ids[label.name], label.score or 0) for label in labels]
        for photo_id, labels in by_id.items()
    }
    store_predictions(db, model.id, rows)
    added = sum(map(len, rows.values()))
    recorder.added["predictions"] += added
    recorder.summary.count(f"Scored boxes kept as predictions of '{model.name}'", added)
