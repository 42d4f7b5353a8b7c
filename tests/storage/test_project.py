import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from storage import migrations
from storage.database import DamagedError, connect, find_damage, revision_of
from storage.errors import StorageError
from storage.project import Project
from storage.schema import metadata
from storage.settings import get_setting, set_setting
from tests.factories import add_photos

REBUILD_PHOTOS = """
    with op.batch_alter_table("photos", recreate="always") as table:
        table.add_column(sa.Column("lens", sa.Text()))
"""


def ask(database, query):
    with connect(database) as db:
        return db.execute(query).fetchall()


def dump(database):
    with connect(database) as db:
        return list(db.iterdump())


@pytest.fixture
def next_release(project, tmp_path, monkeypatch):
    """Gives the migrations one more revision, with the body passed in."""
    add_photos(project, 2)
    project.close()

    def release(body):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "migrations")
        (scripts / "versions" / "9000_next.py").write_text(
            "import os\nimport sqlalchemy as sa\nfrom alembic import op\n"
            f"revision = '9000'\ndown_revision = {migrations.revisions()[-1]!r}\n"
            f"def upgrade():{body}"
        )
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        return scripts

    return release


def test_commits_wait_for_the_disk_and_references_are_enforced(project):
    with project.reading() as db:
        pragmas = ("journal_mode", "synchronous", "foreign_keys")
        assert [db.exec_driver_sql(f"PRAGMA {name}").scalar() for name in pragmas] == ["wal", 2, 1]


def test_the_migrations_give_the_schema(project, tmp_path):
    with project.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), metadata) == []

    # Alembic overlooks defaults, AUTOINCREMENT, checks, triggers and partial indexes.
    def words(database):
        rows = ask(database, "SELECT name, sql FROM sqlite_master WHERE name NOT LIKE '%alembic%'")
        return {name: sorted(re.findall(r"\w+", sql or "")) for name, sql in rows}

    engine = create_engine(f"sqlite:///{tmp_path / 'declared.db'}")
    metadata.create_all(engine)
    engine.dispose()
    assert words(project.database) == words(tmp_path / "declared.db")
    assert revision_of(project.database) == migrations.revisions()[-1]


def test_a_current_project_opens_during_a_write_and_without_alembic(project):
    opening = (
        "import sys, pathlib, storage.project as p; p.Project(pathlib.Path(sys.argv[1]));"
        "sys.exit('alembic' in sys.modules)"
    )
    with project.writing():
        subprocess.run([sys.executable, "-c", opening, project.folder], check=True)


def test_several_can_create_one_project_at_once(tmp_path):
    def open_and_write(number):
        opened = Project(tmp_path / "Überleitung 100% ?#'")
        with opened.writing() as db:
            set_setting(db, "count", get_setting(db, "count", 0) + number)
        opened.close()
        return opened.database

    with ThreadPoolExecutor(4) as pool:
        (database,) = set(pool.map(open_and_write, [1, 2, 3, 4]))
    assert ask(database, "SELECT value + 0 FROM settings WHERE name = 'count'") == [(10,)]


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_newer_database_is_refused_untouched(project, journal):
    project.close()
    ask(project.database, "UPDATE alembic_version SET version_num = '9999'")
    ask(project.database, f"PRAGMA journal_mode = {journal}")
    before = {file: file.read_bytes() for file in project.folder.iterdir()}
    with pytest.raises(StorageError, match="newer Lineside"):
        Project(project.folder)
    assert {file: file.read_bytes() for file in project.folder.iterdir()} == before


def test_other_files_are_not_taken_for_the_database(tmp_path):
    ask(tmp_path / "lineside.db", "CREATE TABLE recipes (name)")
    with pytest.raises(StorageError, match="not a Lineside database"):
        Project(tmp_path)
    (tmp_path / "lineside.db").write_bytes(b"not a database, but long enough to be read" * 9)
    with pytest.raises(DamagedError, match="lineside restore"):
        Project(tmp_path)


def test_a_folder_that_cannot_be_written_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    with pytest.raises(StorageError, match=r"cannot be made .* --project"):
        Project(tmp_path / "file" / "project")
    # Permission bits would not hold back a test that runs as root.
    monkeypatch.setattr(os, "access", lambda *_: False)
    with pytest.raises(StorageError, match="is read-only"):
        Project(tmp_path)


def test_a_migration_is_backed_up_and_keeps_the_children_of_a_rebuilt_table(project, next_release):
    before = dump(project.database)
    next_release(REBUILD_PHOTOS)
    Project(project.folder).close()
    assert ask(project.database, "SELECT count(*), max(lens) FROM boxes, photos") == [(12, None)]
    assert [dump(file) for file in project.backups.newest_first("upgrade")] == [before]


def test_a_migration_that_breaks_references_is_rolled_back(project, next_release):
    before = dump(project.database)
    next_release(" op.execute('DELETE FROM photos')")
    with pytest.raises(StorageError, match="refer to missing photos"):
        Project(project.folder)
    assert dump(project.database) == before


@pytest.mark.slow
def test_a_kill_during_a_migration_changes_nothing(project, next_release):
    before = dump(project.database)
    # The small page cache makes the half-done work reach the disk.
    scripts = next_release(
        f"\n    op.execute('PRAGMA cache_size = 1'){REBUILD_PHOTOS}    os._exit(9)"
    )
    opening = (
        "import sys, pathlib, storage.project as p;"
        "p.migrations.SCRIPTS = pathlib.Path(sys.argv[2]); p.Project(pathlib.Path(sys.argv[1]))"
    )
    killed = subprocess.run([sys.executable, "-c", opening, project.folder, scripts])
    assert killed.returncode == 9
    assert find_damage(project.database) == []
    assert dump(project.database) == before
