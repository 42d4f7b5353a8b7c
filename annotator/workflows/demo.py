"""Add the rendered demo survey."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from sqlalchemy import func, select

from annotator.demo.survey import SEEDS, write_photo
from annotator.jobs.job import Result
from annotator.jobs.progress import SILENT, Progress
from annotator.workflows.importing import import_photos
from storage.project import Project
from storage.schema.photos import photos, surveys

SURVEY_NAME = "Demo (synthetic)"
# Each holds some 300 MB.
MOST_RENDERERS = 4


def add_demo(
    project: Project, *, size_wh: tuple[int, int] = (8000, 6000), progress: Progress = SILENT
) -> Result:
    """Returns what an import does. A project that has the demo gets nothing more."""
    nothing = {"photos": 0, "boxes": 0, "predictions": 0, "problems": [], "notes": []}
    with project.reading() as db:
        present = select(func.count()).select_from(photos.join(surveys)).where(surveys.c.demo)
        if db.execute(present).scalar_one() >= len(SEEDS):
            return nothing | {"notes": ["The project has the demo survey already."]}
    folder = project.cache / "demo"
    folder.mkdir(parents=True, exist_ok=True)
    try:
        _render(folder, size_wh, progress)
        if progress.stop_requested():
            return nothing
        return import_photos(
            project,
            [folder],
            copy=True,
            survey=SURVEY_NAME,
            demo=True,
            author="demo",
            progress=progress,
        )
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _render(folder: Path, size_wh: tuple[int, int], progress: Progress) -> None:
    def render(number: int) -> None:
        if not progress.stop_requested():
            write_photo(folder, number, size_wh)

    message = "Rendering the demo's photos"
    progress.update(0, len(SEEDS), message)
    with ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_RENDERERS)) as renderers:
        for done, _ in enumerate(renderers.map(render, range(len(SEEDS))), 1):
            progress.update(done, len(SEEDS), message)
