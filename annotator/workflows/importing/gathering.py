"""The first half of an import: read all that the files say, and write nothing but copies."""

import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from annotator.errors import WorkflowError
from annotator.folders import Folders
from annotator.jobs.progress import Progress
from storage.files import require_room
from storage.formats.legends import Legends
from storage.formats.recognise import LabelReader
from storage.intake.arrivals import Arrival, Arrivals
from storage.intake.assigning import assign_sheets, assign_splits
from storage.intake.searching import Finder
from storage.intake.summary import Summary
from storage.photos.records import Photo, list_photos
from storage.project import Project

# Every camera keeps its photos under this folder of the card.
CARD_FOLDER = "DCIM"
_UNNAMED = (
    "No data.yaml or classes.txt names these YOLO classes, so they are called 'class 0', "
    "'class 1' and so on; rename or merge them in Review."
)


def on_memory_card(path: Path) -> bool:
    return CARD_FOLDER in path.parts or (path / CARD_FOLDER).is_dir()


def tracked(files: Sequence[str], doing: str, progress: Progress) -> Iterator[str]:
    """The files, until a stop is asked for."""
    for index, file in enumerate(files):
        # Small files go by faster than progress can be reported.
        if index < 100 or index % 20 == 0:
            progress.update(index, len(files), f"{doing} {index + 1:,} of {len(files):,}")
            if progress.stop_requested():
                return
        yield file


@dataclass
class Gathering:
    project: Project
    folders: Folders
    summary: Summary
    progress: Progress
    arrivals: list[Arrival] = field(default_factory=list)
    declared_classes: list[str] = field(default_factory=list)

    def gather(self, sources: list[Path], copy: bool | None) -> None:
        """After a stop, `arrivals` has the photos read so far, each with all its labels."""
        with self._unzipping():
            found = self._find(sources)
            roots = {root for root in self.summary.shown_as if Path(root).is_dir()}
            legends = Legends(found.legends, self._near(roots))
            reader = LabelReader(legends)
            for file in tracked(found.labels, "Reading label file", self.progress):
                reader.read(file)
            if self.progress.stop_requested():
                return
            with self.project.reading() as db:
                known = list_photos(db)
            arrivals = self._read_photos(found.photos, known, copy)
        assign_sheets(reader.sheets(), found, arrivals, known, self.summary)
        self.arrivals = list(arrivals.by_fingerprint.values())
        assign_splits(self.arrivals, roots, legends.split_folders())
        for folder in legends.unnamed_folders():
            self.summary.problem(folder, _UNNAMED)
        self.declared_classes = reader.declared_classes()

    @property
    def _unzipped(self) -> Path:
        return self.project.cache / "unzipped"

    @contextmanager
    def _unzipping(self) -> Iterator[None]:
        # Also what a killed import has left.
        shutil.rmtree(self._unzipped, ignore_errors=True)
        try:
            yield
        finally:
            shutil.rmtree(self._unzipped, ignore_errors=True)

    def _find(self, sources: list[Path]) -> Finder:
        found = Finder(self.summary, self.folders.allows)
        for source in sources:
            for _ in found.search(source, self._unzipped):
                self.progress.update(0, 0, f"Looking through {self.summary.shown(str(source))}")
                if self.progress.stop_requested():
                    return found
        if not (found.photos or found.labels):
            raise WorkflowError(self._why_nothing(sources))
        return found

    def _why_nothing(self, sources: list[Path]) -> str:
        for problem in self.summary.problems():
            return f"Nothing can be imported. {problem['file']}: {problem['message']}"
        return f"There are no photos or label files in {self.summary.shown(str(sources[0]))}."

    def _near(self, roots: set[str]) -> Callable[[Path], bool]:
        """One who imports train or train/labels still means the data.yaml above it."""
        named = [Path(root) for root in roots if not Path(root).is_relative_to(self._unzipped)]
        above = {parent for root in named for parent in root.parents[:2]}

        def may_look_in(path: Path) -> bool:
            if path.is_relative_to(self._unzipped):
                return any(map(path.is_relative_to, roots))
            near = path in above or path.parent in above or any(map(path.is_relative_to, named))
            return near and self.folders.allows(path)

        return may_look_in

    def _read_photos(self, files: list[str], known: list[Photo], copy: bool | None) -> Arrivals:
        card, unzipped = f"{os.sep}{CARD_FOLDER}{os.sep}", f"{self._unzipped}{os.sep}"
        to_copy = {
            f for f in files if copy or f.startswith(unzipped) or (copy is None and card in f)
        }
        kept = {(photo.name, photo.file_size) for photo in known if photo.copied}
        sizes = [(file.name, file.stat().st_size) for file in map(Path, to_copy)]
        needed = sum(size for name, size in sizes if (name, size) not in kept)
        require_room(self.project.folder, needed, "Copying the photos")
        arrivals = Arrivals(self.project.folder, known, self.summary)
        for file in tracked(files, "Copying photo" if to_copy else "Reading photo", self.progress):
            arrivals.admit(file, copy=file in to_copy)
        return arrivals
