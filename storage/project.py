"""A project: one folder with the database, models, runs and a disposable cache."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from sqlalchemy import Connection

from storage import migrations
from storage.backups import Backups
from storage.database import DATABASE_NAME, connect, open_engine
from storage.errors import StorageError


def now() -> datetime:
    """UTC without a zone, as the database keeps time."""
    return datetime.now(UTC).replace(tzinfo=None)


class Project:
    def __init__(self, folder: Path) -> None:
        """Open the project in `folder`, creating it when missing."""
        self.folder = folder.expanduser().resolve()
        self.cache = self.folder / "cache"
        self.database = self.folder / DATABASE_NAME
        self.backups = Backups(self.folder)
        _make_writable_folder(self.folder)
        if not self._is_current():
            self._upgrade()
        self._engine = open_engine(self.database)
        with self._engine.connect() as db:
            # Takes a lock only when it changes something, as after a restore.
            db.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """One consistent view of the database. It never blocks a writer."""
        with self._engine.connect() as db:
            db.exec_driver_sql("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, on disk when the block ends. Keep it short: editors wait for it."""
        with self._engine.begin() as db:
            # Taking the lock first lets writers queue; upgrading a read would fail at once.
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db

    def close(self) -> None:
        self._engine.dispose()

    def _is_current(self) -> bool:
        return migrations.known_revision(self.database) == migrations.revisions()[-1]

    def _upgrade(self) -> None:
        with FileLock(self.folder / ".upgrade.lock"):
            if self._is_current():
                return
            if migrations.known_revision(self.database):
                self.backups.take("upgrade")
            elif self.backups.newest_first():
                # An empty project would hide the loss, and in time push out the backups.
                raise StorageError(f"{self.database} is gone; `lineside restore` brings it back.")
            with connect(self.database) as db:
                db.execute("PRAGMA journal_mode = WAL")
            migrations.upgrade(self.database)


def _make_writable_folder(folder: Path) -> None:
    advice = "choose another folder with --project"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise StorageError(f"{folder} cannot be made ({error.strerror}); {advice}.") from error
    for path in (folder, folder / DATABASE_NAME):
        if path.exists() and not os.access(path, os.W_OK):
            raise StorageError(f"{path} is read-only; make it writable, or {advice}.")
