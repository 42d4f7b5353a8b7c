"""Bring a database up to this release's schema.

A revision is a file `versions/NNNN_subject.py` whose `revision` is `NNNN`. Knowing that, opening a
current project needs no Alembic, which is slow to import.
"""

from pathlib import Path

from storage.database import dangling_references, open_engine, revision_of
from storage.errors import StorageError

SCRIPTS = Path(__file__).parent


def revisions() -> list[str]:
    return sorted(file.name[:4] for file in SCRIPTS.glob("versions/[0-9]*.py"))


def known_revision(file: Path) -> str | None:
    """The database's revision. One from a later release is refused before anything is written."""
    revision = revision_of(file)
    if revision is not None and revision not in revisions():
        raise StorageError(f"{file} was saved by a newer Lineside; update Lineside to open it.")
    return revision


def upgrade(file: Path) -> None:
    """Apply every missing revision in one transaction, so that a kill changes nothing."""
    from alembic import command
    from alembic.config import Config

    engine = open_engine(file)
    try:
        with engine.begin() as db:
            # Batch mode changes a table by dropping it, which would cascade to its children.
            db.exec_driver_sql("PRAGMA foreign_keys = OFF")
            db.exec_driver_sql("BEGIN IMMEDIATE")
            config = Config(attributes={"connection": db})
            config.set_main_option("script_location", str(SCRIPTS).replace("%", "%%"))
            command.upgrade(config, "head")
            if broken := dangling_references(db.connection):
                raise StorageError(f"The project was left as it was, because {broken[0]}.")
    finally:
        engine.dispose()
