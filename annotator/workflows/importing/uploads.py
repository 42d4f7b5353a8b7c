"""Import files that a browser has sent, each of which arrives in a folder of its own."""

import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from annotator.jobs.job import Result
from annotator.workflows.importing import import_photos
from storage.project import Project


def import_uploads(project: Project, uploads: list[Path], **options: Any) -> Result:
    """Side by side again, as they were where they came from. The uploads are used up."""
    folder = project.cache / "dropped"
    shutil.rmtree(folder, ignore_errors=True)
    uploads = sorted(set(uploads), key=lambda file: file.name)
    namesakes = Counter(file.name.casefold() for file in uploads)
    files = []
    for number, file in enumerate(uploads):
        # No namesake may seem nearer to a label file than another.
        place = folder / str(number) if namesakes[file.name.casefold()] > 1 else folder
        place.mkdir(parents=True, exist_ok=True)
        files.append(shutil.move(file, place / file.name))
    options["copy"] = True
    try:
        return import_photos(project, files, **options)
    finally:
        shutil.rmtree(folder, ignore_errors=True)
