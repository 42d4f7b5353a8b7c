"""The photos of an import, each once, with all that its files say of it."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from storage.errors import StorageError
from storage.files import read_within
from storage.formats.sheet import Sheet, cause_of
from storage.intake.summary import Summary
from storage.photos.copies import keep_copy, stored_path
from storage.photos.fingerprint import fingerprint
from storage.photos.header import MAX_FILE_BYTES, Capture, Header, read_header
from storage.photos.records import Photo


@dataclass(slots=True)
class Arrival:
    fingerprint: str
    # Where it was found, and what the database is to keep: the same, or the project's copy.
    file: str
    path: str
    file_size: int
    modified_ns: int
    header: Header
    # The project's record, when it has this photo already.
    known: Photo | None = None
    sheets: list[Sheet] = field(default_factory=list)
    scored_sheets: list[Sheet] = field(default_factory=list)
    split: str | None = None
    # Its boxes may be incomplete, so it is not done.
    doubtful: bool = False


class Arrivals:
    def __init__(self, project_folder: Path, known: list[Photo], summary: Summary) -> None:
        self.by_fingerprint: dict[str, Arrival] = {}
        self.by_file: dict[str, Arrival] = {}
        self._folder = project_folder
        self._summary = summary
        self._known = {photo.fingerprint: photo for photo in known}
        self._known_at = {photo.path: photo for photo in known}

    def admit(self, file: str, *, copy: bool) -> None:
        """Look at one file. What is wrong with it goes into the summary."""
        path = stored_path(self._folder, file)
        earlier = self._known_at.get(path)
        if earlier and not copy and _untouched(file, earlier):
            self.by_file[file] = self.recall(earlier)
            return
        try:
            content, modified_ns = read_within(file, MAX_FILE_BYTES)
            header = read_header(content)
        except (OSError, StorageError) as error:
            self._summary.problem(file, cause_of(error))
            return
        identity = fingerprint(content)
        if earlier and earlier.fingerprint != identity:
            self._summary.problem(
                file,
                "The file has changed since it was imported; its labels stay with the old photo.",
            )
        if twin := self.by_fingerprint.get(identity):
            shown = self._summary.shown(twin.file)
            self._summary.problem(file, f"It is the same photo as {shown}, and was added once.")
            self.by_file[file] = twin
            return
        known = self._known.get(identity)
        arrival = Arrival(identity, file, path, len(content), modified_ns, header, known)
        if known and self._may_stay(known, path, copy):
            arrival.path, arrival.modified_ns = known.path, known.modified_ns
        elif copy:
            name = known.name if known else file.rpartition(os.sep)[2]
            arrival.path, arrival.modified_ns = keep_copy(self._folder, identity, name, content)
            self._summary.count("Photos copied into the project")
        self.by_file[file] = self.by_fingerprint[identity] = arrival

    def recall(self, photo: Photo) -> Arrival:
        """A photo of the project, without reading its file."""
        header = Header(photo.width, photo.height, Capture(photo.orientation))
        place = photo.path, photo.path, photo.file_size, photo.modified_ns
        arrival = Arrival(photo.fingerprint, *place, header, photo)
        return self.by_fingerprint.setdefault(photo.fingerprint, arrival)

    def _may_stay(self, photo: Photo, path: str, copy: bool) -> bool:
        """Whether the record keeps its place, now that the photo has also turned up at `path`."""
        if photo.path == path or (copy and not photo.copied):
            return False
        if photo.is_at_hand(self._folder):
            return True
        self._summary.count("Missing photos found again")
        return False


def _untouched(file: str, photo: Photo) -> bool:
    try:
        found = os.stat(file)  # noqa: PTH116
    except OSError:
        return False
    return (found.st_size, found.st_mtime_ns) == (photo.file_size, photo.modified_ns)
