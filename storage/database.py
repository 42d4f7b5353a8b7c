"""The SQLite file itself: connecting to it, examining it and copying it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

from storage.errors import StorageError
from storage.files import replacing

DATABASE_NAME = "lineside.db"
BUSY_SECONDS = 60
DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class DamagedError(StorageError):
    def __init__(self, file: Path) -> None:
        super().__init__(f"{file} is damaged; `lineside restore` brings back a sound backup.")


def open_engine(file: Path) -> Engine:
    """Transactions are begun by hand, since the driver would leave reads and DDL outside them."""
    engine = create_engine(
        URL.create("sqlite", database=str(file)),
        connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
        max_overflow=-1,
        pool_use_lifo=True,
    )
    event.listen(engine, "connect", _configure)
    return engine


def _configure(connection: Any, _record: object) -> None:
    # On macOS only fullfsync reaches past the drive's own cache.
    for pragma in ("synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
        connection.execute(f"PRAGMA {pragma}")


def connect(file: Path, timeout: float = BUSY_SECONDS) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(file, timeout=timeout, isolation_level=None))


def revision_of(file: Path) -> str | None:
    """The last migration applied, or None when there is no database yet. Writes nothing."""
    if not file.exists():
        return None
    try:
        with connect(file) as db:
            tables = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
            if "alembic_version" in tables:
                return db.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            raise DamagedError(file) from error
        # SQLite calls it an I/O error when there is no room for the log's index.
        cause = "the disk is full" if error.sqlite_errorname == "SQLITE_IOERR_SHMSIZE" else error
        raise StorageError(f"{file} cannot be opened: {cause}.") from error
    if tables:
        raise StorageError(f"{file} is not a Lineside database.")
    return None


def find_damage(file: Path, *, thorough: bool = True) -> list[str]:
    """What SQLite finds wrong. `thorough` also compares indexes and references with the rows."""
    try:
        with connect(file) as db:
            report = db.execute("PRAGMA integrity_check" if thorough else "PRAGMA quick_check")
            damage = [" ".join(line.split()) for (line,) in report if line != "ok"]
            return damage or (dangling_references(db) if thorough else [])
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            return [str(error)]
        raise


def dangling_references(db: Any) -> list[str]:
    rows = db.execute(
        'SELECT count(*), "table", parent FROM pragma_foreign_key_check GROUP BY 2, 3'
    )
    return [f"{n} of the rows of {table} refer to missing {parent}" for n, table, parent in rows]


def copy_database(source: Path, target: Path) -> None:
    """One moment of `source` as a single file, while others go on writing. Refuses damage."""
    with replacing(target) as scratch:
        with connect(source) as original, connect(scratch) as copy:
            # The scratch file is thrown away on any failure, so it needs no journal.
            copy.execute("PRAGMA journal_mode = OFF")
            original.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        if find_damage(scratch, thorough=False):
            raise DamagedError(source)


def is_in_use(file: Path) -> bool:
    """Whether any other connection is open. Otherwise folds the write-ahead log into the file."""
    try:
        with connect(file, timeout=0) as db:
            db.execute("PRAGMA journal_mode = DELETE")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return True
        if not _is_damage(error):
            raise
    return False


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    # The low byte of an extended result code is its family.
    return error.sqlite_errorcode & 0xFF in DAMAGE_CODES
