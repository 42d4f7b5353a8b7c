"""What a project holds, in a form to compare."""

from pathlib import Path

from sqlalchemy import select

from storage.schema.labels import boxes, classes, reviews
from storage.schema.photos import photos


def held(project):
    """For each photo, by its name: status, split, and each box as class and rounded corners.

    Namesakes are told apart by their folder, and an ignore region has "!" before its class.
    """
    with project.reading() as db:
        listed = db.execute(select(photos, reviews.c.status).join(reviews)).all()
        ignored = (boxes.c.ignored | classes.c.ignored).label("ignore")
        drawn = db.execute(select(boxes, classes.c.name, ignored).join(classes)).all()
    names = [photo.name for photo in listed]
    return {
        "/".join(Path(photo.path).parts[-2:]) if names.count(photo.name) > 1 else photo.name: (
            photo.status,
            photo.split,
            sorted(
                (
                    "!" * box.ignore + box.name,
                    *(round(v, 2) for v in (box.x1, box.y1, box.x2, box.y2)),
                )
                for box in drawn
                if box.photo_id == photo.id and not box.deleted
            ),
        )
        for photo in listed
    }


def problems(result):
    """An import's problems as one text."""
    return "\n".join(f"{each['file']}: {each['message']}" for each in result["problems"])
