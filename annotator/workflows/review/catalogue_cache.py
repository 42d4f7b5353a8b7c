"""Each open project's one catalogue, and its copy in the cache, which spares a restart the work."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np
from sqlalchemy import Connection, select

from annotator.errors import EXPECTED, MACHINE_FAULTS
from annotator.workflows.review.catalogue import PREDICTION_NUMBER, Catalogue, Seen
from storage.files import replacing
from storage.project import Project
from storage.schema.labels import edits
from storage.schema.models import predicted
from storage.schema.photos import photos

# The number goes up whenever an array changes its meaning.
FILE_NAME = "catalogue-1.npz"
SAVE_AFTER_PHOTOS = 2000
_IDLE_SECONDS = 3
# A request may have to wait for one slice of the work ahead, so slices are thin and far apart.
SLICE_PHOTOS = 200
_PAUSE_SECONDS = 0.05

_catalogues: WeakKeyDictionary[Project, Catalogue] = WeakKeyDictionary()
_lock = threading.Lock()


@contextmanager
def catalogue_of(project: Project) -> Iterator[tuple[Catalogue, Connection]]:
    """The project's catalogue, for one thread at a time, with the view that it agrees with."""
    file = project.cache / FILE_NAME
    with _lock, project.reading() as db:
        if project not in _catalogues:
            _catalogues[project] = _load(file, db)
        catalogue = _catalogues[project]
        catalogue.follow(db)
        yield catalogue, db
        if catalogue.unsaved >= SAVE_AFTER_PHOTOS:
            _save(file, db, catalogue)


def measure_ahead(project: Project) -> None:
    """For a thread of the server: after a change of model, filters then need not wait."""
    while True:
        time.sleep(_PAUSE_SECONDS if measure_some(project) else _IDLE_SECONDS)


def measure_some(project: Project) -> int:
    """One slice of the photos that are out of date. Returns how many are left."""
    # A request will meet the same failure, and can tell of it.
    with suppress(*EXPECTED, *MACHINE_FAULTS), catalogue_of(project) as (catalogue, db):
        catalogue.refresh(db, np.flatnonzero(catalogue.stale)[:SLICE_PHOTOS])
        return int(catalogue.stale.sum())
    return 0


def _save(file: Path, db: Connection, catalogue: Catalogue) -> None:
    catalogue.unsaved = 0
    notes = {"seen": catalogue.seen.model_dump_json(), "landmarks": _landmarks(db, catalogue)}
    # A full disk must not cost the reviewer the queue.
    with suppress(OSError), replacing(file, durable=False) as scratch, scratch.open("wb") as out:
        np.savez(out, allow_pickle=False, **notes, **_arrays(catalogue))


def _load(file: Path, db: Connection) -> Catalogue:
    with suppress(OSError, EOFError, ValueError, KeyError, BadZipFile), file.open("rb") as source:
        stored, catalogue = np.load(source), Catalogue()
        vars(catalogue).update({name: stored[name] for name in _arrays(catalogue)})
        catalogue.seen = Seen.model_validate_json(str(stored["seen"]))
        if str(stored["landmarks"]) == _landmarks(db, catalogue):
            return catalogue
    return Catalogue()


def _arrays(catalogue: Catalogue) -> dict[str, np.ndarray]:
    return {name: each for name, each in vars(catalogue).items() if isinstance(each, np.ndarray)}


def _landmarks(db: Connection, catalogue: Catalogue) -> str:
    """The last rows that were seen. A database that was restored from a backup has others."""
    queries = (
        select(edits.c.key).where(edits.c.id == catalogue.seen.revision),
        select(predicted).where(PREDICTION_NUMBER.is_(catalogue.seen.last_prediction)),
        select(photos.c.fingerprint).where(photos.c.id == int(catalogue.ids.max(initial=0))),
    )
    return repr([db.execute(query).all() for query in queries])
