import os
import shutil
import subprocess
import threading

import pytest
from sqlalchemy import delete, func, select

from annotator.errors import WorkflowError
from annotator.workflows.checking import check
from annotator.workflows.upkeep import back_up, back_up_daily, restore
from storage.backups import KEPT
from storage.database import DamagedError, connect
from storage.errors import StorageError
from storage.logins import Logins
from storage.photos.records import list_photos
from storage.project import Project
from storage.schema.labels import boxes
from storage.settings import get_setting, set_setting
from tests.factories import add_photo, add_photos
from tests.served import APP, lineside

# SQLite's file header, which records the journal mode.
HEADER = 100


def box_count(folder):
    opened = Project(folder)
    with opened.reading() as db:
        count = db.scalar(select(func.count()).select_from(boxes))
    opened.close()
    return count


def scribble_on_boxes(database):
    with connect(database) as db:
        (page,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'boxes'").fetchone()
        (size,) = db.execute("PRAGMA page_size").fetchone()
    with database.open("rb+") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


def test_check_names_missing_changed_and_decayed_photos(project):
    files = [photo.file(project.folder) for photo in add_photos(project, 4)]
    assert check(project, read_photos=True)["ok"]
    files[0].unlink()
    files[1].write_bytes(b"another picture")
    was = files[2].stat()
    files[2].write_bytes(files[2].read_bytes()[::-1])
    os.utime(files[2], ns=(was.st_atime_ns, was.st_mtime_ns))

    def named(result):
        return [file for file in files if any(file.name in line for line in result["problems"])]

    assert named(check(project)) == files[:2]
    assert named(check(project, read_photos=True)) == files[:3]


def test_check_finds_rows_without_their_photo(project):
    add_photos(project, 1)
    with connect(project.database) as db:
        db.execute("DELETE FROM photos")
    assert "3 of the rows of boxes refer to missing photos" in str(check(project)["problems"])


@pytest.mark.slow
def test_damage_is_found_and_the_documented_restore_mends_it(project):
    add_photos(project, 2)
    assert lineside(project.folder, "check")["ok"]
    project.close()
    scribble_on_boxes(project.database)
    damaged = project.database.read_bytes()
    failed = subprocess.run([*APP, "check", "--project", project.folder], capture_output=True)
    assert failed.returncode == 1
    assert b"lineside restore" in failed.stdout

    result = lineside(project.folder, "restore")
    assert box_count(project.folder) == 6
    assert (project.folder / result["replaced"]).read_bytes()[HEADER:] == damaged[HEADER:]


def test_one_backup_a_day_and_none_of_an_empty_project(project):
    back_up_daily(project)
    assert project.backups.newest_first() == []
    add_photo(project)
    back_up_daily(project)
    back_up_daily(project)
    (today,) = project.backups.newest_first()
    today.rename(today.with_name("2020-01-01_00-00-00.0_daily.db"))
    back_up_daily(project)
    assert len(project.backups.newest_first()) == 2


def test_backups_are_bounded_and_damage_displaces_none(project):
    add_photos(project, 1)
    project.backups.folder.mkdir()
    for day in range(10, 30):
        (project.backups.folder / f"2020-01-{day}_00-00-00.0_daily.db").touch()
    project.backups.take("daily")
    kept = project.backups.newest_first()
    assert (len(kept), kept[-1].name[:10]) == (KEPT["daily"], "2020-01-24")
    project.close()
    scribble_on_boxes(project.database)
    with pytest.raises(DamagedError):
        project.backups.take("daily")
    assert project.backups.newest_first() == kept


@pytest.mark.parametrize("loss", [os.remove, lambda file: os.truncate(file, 0)])
def test_a_lost_database_is_not_replaced_by_an_empty_one(project, loss):
    add_photos(project, 1)
    back_up_daily(project)
    project.close()
    loss(project.database)
    with pytest.raises(StorageError, match="lineside restore"):
        Project(project.folder)
    restore(project.folder)
    assert box_count(project.folder) == 3


def test_restore_passes_over_a_damaged_backup_and_can_be_taken_back(project):
    for _ in range(2):
        add_photos(project, 1)
        project.backups.take("daily")
    add_photos(project, 1)
    project.close()
    scribble_on_boxes(project.backups.newest_first()[0])
    replaced = restore(project.folder)["replaced"]
    assert box_count(project.folder) == 3
    restore(project.folder, project.folder / replaced)
    assert box_count(project.folder) == 9


def test_restore_refuses_a_project_in_use_and_a_file_that_is_no_backup(project):
    photo = add_photo(project)
    project.backups.take("daily")
    add_photos(project, 1)
    with pytest.raises(StorageError, match="in use"):
        restore(project.folder)
    with pytest.raises(StorageError, match="not a sound"):
        restore(project.folder, photo.file(project.folder))
    assert box_count(project.folder) == 3


def test_a_backup_taken_during_writes_is_one_moment(project, tmp_path):
    add_photos(project, 1)
    stop = threading.Event()

    def write_pairs():
        while not stop.is_set():
            with project.writing() as db:
                number = get_setting(db, "left", 0) + 1
                set_setting(db, "left", number)
                set_setting(db, "right", number)

    writer = threading.Thread(target=write_pairs)
    writer.start()
    try:
        outs = [back_up(project, out=tmp_path / f"backup{n}")["out"] for n in range(3)]
    finally:
        stop.set()
        writer.join()
    for out in outs:
        copy = Project(tmp_path / out)
        with copy.reading() as db:
            assert get_setting(db, "left") == get_setting(db, "right")
        assert check(copy)["ok"]
        copy.close()
    assert box_count(tmp_path / outs[-1]) == 3


def test_a_backup_with_photos_stands_alone(project, tmp_path):
    namesakes = [add_photo(project, name="DJI_0001.JPG") for _ in range(2)]
    contents = [photo.file(project.folder).read_bytes() for photo in namesakes]
    (project.folder / "runs" / "0001").mkdir(parents=True)
    (project.folder / "runs" / "0001" / "run.json").write_text("{}")
    Logins(project.folder).add("first", "long enough")
    assert back_up(project, out=tmp_path / "stick", with_photos=True)["photos"] == 2
    shutil.rmtree(tmp_path / "project-originals")

    moved = Project((tmp_path / "stick").rename(tmp_path / "elsewhere"))
    with moved.reading() as db:
        assert [p.verified_file(moved.folder).read_bytes() for p in list_photos(db)] == contents
    assert (moved.folder / "runs" / "0001" / "run.json").exists()
    assert Logins(moved.folder).names() == []
    moved.close()

    with project.writing() as db:
        db.execute(delete(boxes))
    project.close()
    restore(project.folder, moved.folder)
    assert check(project, read_photos=True)["ok"]


def test_a_backup_tells_of_missing_photos_and_overwrites_nothing(project, tmp_path):
    lost, _ = add_photos(project, 2)
    lost.file(project.folder).unlink()
    result = back_up(project, out=tmp_path / "out", with_photos=True)
    assert result["photos"] == 1
    assert lost.name in result["problems"][0]
    with pytest.raises(WorkflowError, match="already exists"):
        back_up(project, out=tmp_path / "out")
    with pytest.raises(WorkflowError, match="outside"):
        back_up(project, out=project.folder / "models" / "out")
