"""A project: one folder with the database, models, runs and a disposable cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, create_engine, event

from storage import migrations

DATABASE_NAME = "lineside.db"
BUSY_SECONDS = 60


def now() -> datetime:
    """UTC without a zone, as the database keeps time."""
    return datetime.now(UTC).replace(tzinfo=None)


class Project:
    def __init__(self, folder: Path) -> None:
        """Open the project in `folder`, creating it when missing."""
        self.folder = folder.expanduser().resolve()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.cache = self.folder / "cache"
        self._engine = create_engine(
            URL.create("sqlite", database=str(self.folder / DATABASE_NAME)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure)
        with self.writing() as db:
            migrations.upgrade(db)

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


def _configure(connection: Any, _record: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")
