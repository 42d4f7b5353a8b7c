import os
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image
from sqlalchemy import select

from annotator.errors import WorkflowError
from annotator.folders import Folders
from annotator.jobs.progress import Progress
from annotator.workflows.importing import import_photos
from annotator.workflows.surveys import list_imports, list_surveys
from storage.classes import list_classes, rename_class
from storage.errors import StorageError
from storage.history import Edit, Signature
from storage.intake import recording
from storage.photos.records import list_photos
from storage.reviews import mark_edited, set_status
from storage.schema.labels import boxes
from tests.factories import STORED_AS, photo_file, survey_folder, voc_file
from tests.held import held, problems

A, B = [(10, 20, 110, 60)], [(150, 100, 250, 200)]


def labelled(file, xyxy, labels=None):
    photo_file(file, xyxy)
    return voc_file(labels or file.with_suffix(".xml"), xyxy)


def done_with(xyxy, split=None):
    return "done", split, [("insulator", *row) for row in xyxy]


def files_under(folder):
    return {each: (each.read_bytes(), each.stat().st_mtime_ns) for each in folder.rglob("*.*")}


def zipped(folder, file):
    return shutil.make_archive(str(file.with_suffix("")), "zip", folder)


@pytest.fixture
def source(tmp_path):
    return tmp_path / "Пролёт 一"


@pytest.mark.parametrize(
    "layout",
    [
        ("{}/DJI_0001.JPG", "{}/DJI_0001.xml"),
        ("{}/images/DJI_0001.JPG", "{}/labels/DJI_0001.xml"),
        ("images/{}/DJI_0001.JPG", "labels/{}/DJI_0001.xml"),
    ],
)
def test_namesakes_keep_their_own_labels(project, source, layout):
    for flight, xyxy in (("north", A), ("south", B)):
        labelled(source / layout[0].format(flight), xyxy, source / layout[1].format(flight))
    # This flight has lost the photo, and its labels must go to no other.
    photo_file(source / layout[0].format("west").replace("0001", "0002"))
    voc_file(source / layout[1].format("west"), A + B)
    result = import_photos(project, [source])
    with project.reading() as db:
        corners = dict(db.execute(select(boxes.c.photo_id, boxes.c.x1)).all())
        found = {"north" in each.path: corners[each.id] for each in list_photos(db)[:2]}
    assert (found, result["boxes"]) == ({True: 10, False: 150}, 2)
    assert "west" in problems(result)
    assert "No photo was found" in problems(result)


def test_labels_that_could_mean_two_photos_go_to_neither(project, source):
    photo_file(source / "north" / "a.jpg")
    photo_file(source / "south" / "a.jpg")
    voc_file(source / "a.xml", A)
    result = import_photos(project, [source])
    assert (result["photos"], result["boxes"]) == (2, 0)
    assert "could mean" in problems(result)


def test_bad_photos_are_named_and_stop_nothing_and_nothing_is_written_there(project, source):
    survey_folder(source, 3)
    whole = (source / "0000.jpg").read_bytes()
    (source / "0000.jpg").write_bytes(whole[: len(whole) // 2])
    (source / "empty.jpg").touch()
    (source / "phone.HEIC").write_bytes(b"x")
    shutil.copy(source / "0001.jpg", source / "0001 copy.jpg")
    before = files_under(source)
    result = import_photos(project, [source])
    assert (result["photos"], result["boxes"], len(result["problems"])) == (2, 6, 4)
    for text in ("0000.jpg: The photo is cut off", "empty.jpg", "HEIC is not", "the same photo"):
        assert text in problems(result)
    assert files_under(source) == before


@pytest.mark.parametrize("orientation", range(1, 9))
def test_boxes_lie_on_their_objects_in_every_orientation(project, source, orientation):
    photo_file(source / "upright.jpg", A, orientation=orientation)
    voc_file(source / "upright.xml", A)
    if orientation >= 5:
        # As labelled by a tool that ignores the orientation.
        mask = Image.new("1", (320, 256))
        mask.paste(1, A[0])
        photo_file(source / "stored.jpg", A, orientation=orientation)
        drawn = mask.transpose(STORED_AS[orientation]).getbbox()
        voc_file(source / "stored.xml", [drawn], size_wh=(256, 320))
    import_photos(project, [source])
    assert all(found == done_with(A)[2] for _, _, found in held(project).values())
    with project.reading() as db:
        for photo in list_photos(db):
            assert np.all(photo.pixels(project.folder)[22:58, 12:108, 0] > 180)


@pytest.mark.parametrize(
    ("photo", "extra", "split"),
    [
        ("valid/images/a.jpg", {}, "val"),
        ("images/train2017/a.jpg", {}, "train"),
        ("obj_test_data/a.jpg", {}, "test"),
        ("VisDrone2019-DET-test-dev/images/a.jpg", {}, "test"),
        ("Train station/a.jpg", {}, None),
        ("JPEGImages/a.jpg", {"ImageSets/Main/val.txt": "01\r\n02\r\n03\r\na\r\n"}, "val"),
        (
            "held/a.jpg",
            {"data.yaml": "val: ../held\nnames: [x]", "held/a.txt": "0 .5 .5 .1 .1"},
            "val",
        ),
    ],
)
def test_splits_are_kept(project, source, photo, extra, split):
    photo_file(source / photo)
    for name, text in extra.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    import_photos(project, [source])
    assert held(project)["a.jpg"][1] == split


def test_a_folder_called_test_is_a_split_only_with_labels(project, tmp_path):
    survey_folder(tmp_path / "test", 2, labelled=1)
    import_photos(project, [tmp_path / "test"])
    assert [split for _, split, _ in held(project).values()] == ["test", None]
    assert "stays in the test" in problems(import_photos(project, [tmp_path / "test"], split="val"))
    assert [split for _, split, _ in held(project).values()] == ["test", "val"]


def test_class_names_are_found_above_the_imported_folder(project, source):
    photo_file(source / "train" / "a.jpg").with_suffix(".txt").write_text("0 .5 .5 .1 .25")
    (source / "data.yaml").write_text("names: [nest]")
    import_photos(project, [source / "train"])
    assert held(project) == {"a.jpg": ("done", "train", [("nest", 144, 96, 176, 160)])}


def test_a_named_photo_brings_the_labels_beside_it(project, source):
    survey_folder(source, 2)
    result = import_photos(project, [source / "0001.jpg"])
    assert (result["photos"], result["boxes"], result["problems"]) == (1, 3, [])


def test_too_many_classes_are_refused_and_add_nothing(project, source):
    photo_file(source / "a.jpg")
    voc_file(source / "a.xml", A * 2001, [f"id {number}" for number in range(2001)])
    with pytest.raises(StorageError, match="the limit is 2,000"):
        import_photos(project, [source])
    assert held(project) == {}


def test_an_import_decodes_no_pixels(project, source, monkeypatch):
    for suffix in ("jpg", "png", "tif", "bmp"):
        photo_file(source / f"a.{suffix}")
    monkeypatch.delattr("cv2.imdecode")
    monkeypatch.setattr(Image, "_getdecoder", lambda *_: pytest.fail("A photo was decoded."))
    assert import_photos(project, [source])["photos"] == 4


def test_options(project, source):
    labelled(source / "a.jpg", A)
    voc_file(source / "more" / "a.xml", B, "DontCare")
    import_photos(project, [source], unreviewed=True, survey=" Line  4 ", ignore=["dontcare"])
    assert held(project)["a.jpg"] == ("started", None, [("!DontCare", *B[0]), ("insulator", *A[0])])
    assert list_surveys(project)[0].name == "Line 4"


def test_importing_again_adds_nothing_and_keeps_corrections(project, source):
    survey_folder(source, 3)
    import_photos(project, [source])
    again = import_photos(project, [source])
    assert (again["photos"], again["boxes"], again["problems"]) == (0, 0, [])
    with project.writing() as db:
        edit = Edit(db, Signature("reviewer"), "corrected")
        edit.delete(boxes, [1, 2, 3])
        edit.change(boxes, {4: {"x1": 1.5}})
        mark_edited(edit, [1, 2])
        rename_class(db, 1, "Isolator")
    corrected = held(project)
    again = import_photos(project, [source])
    assert held(project) == corrected
    assert "were kept" in problems(again)
    assert len(list_surveys(project)) == len(list_imports(project)) == 1
    with project.reading() as db:
        assert [each.name for each in list_classes(db)] == ["Isolator"]


@pytest.mark.parametrize("copy", [False, True])
def test_labels_can_come_later_but_not_over_a_persons_word(project, source, tmp_path, copy):
    survey_folder(source, 2, labelled=0)
    import_photos(project, [source], copy=copy)
    with project.writing() as db:
        set_status(Edit(db, Signature("reviewer"), "found nothing"), [2], "done")
    for stem in ("0000", "0001"):
        voc_file(tmp_path / "later" / f"{stem}.xml", A)
        voc_file(tmp_path / "latest" / f"{stem}.xml", B, "defect")
    result = import_photos(project, [tmp_path / "later"])
    assert held(project) == {"0000.jpg": done_with(A), "0001.jpg": done_with([])}
    assert "0001.xml" in problems(result)
    assert import_photos(project, [tmp_path / "latest"])["boxes"] == 2


def test_a_mended_label_file_completes_its_photo(project, source):
    labelled(source / "a.jpg", A)
    voc_file(source / "defect" / "a.xml").write_text("<annot")
    import_photos(project, [source])
    voc_file(source / "defect" / "a.xml", B, "defect")
    import_photos(project, [source])
    assert held(project)["a.jpg"] == ("done", None, [("defect", *B[0]), ("insulator", *A[0])])


def test_a_file_changed_under_its_name_is_a_new_photo(project, source):
    labelled(source / "a.jpg", A).unlink()
    import_photos(project, [source])
    photo_file(source / "a.jpg", B)
    result = import_photos(project, [source])
    assert result["photos"] == 1
    assert "has changed" in problems(result)


class StopAt(Progress):
    def __init__(self, message, done):
        self.wanted, self.stopped = (message, done), False

    def update(self, done, total, message):
        self.stopped |= message.startswith(self.wanted[0]) and done >= self.wanted[1]

    def stop_requested(self):
        return self.stopped


@pytest.mark.parametrize(
    ("message", "kept"), [("Reading label", 0), ("Reading photo", 2), ("Adding", 2)]
)
def test_a_stopped_import_continues_as_one_survey(project, source, monkeypatch, message, kept):
    monkeypatch.setattr(recording, "BATCH_ROWS", 1)
    survey_folder(source, 5)
    first = import_photos(project, [source], progress=StopAt(message, 2))
    assert (first["photos"], first["boxes"]) == (kept, kept * 3)
    assert "stopped" in first["notes"][-1]
    assert import_photos(project, [source])["boxes"] == 15 - kept * 3
    assert [(each.photos, each.done) for each in list_surveys(project)] == [(5, 5)]


def test_a_crash_between_photo_and_labels_leaves_neither(project, source, monkeypatch):
    survey_folder(source, 2)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(recording.Recorder, "_add_labels", lambda *_: 1 / 0)
        import_photos(project, [source])
    assert held(project) == {}
    assert import_photos(project, [source])["boxes"] == 6


@pytest.mark.parametrize(
    ("folder", "copy", "copied"),
    [("DCIM/100MEDIA", None, True), ("DCIM", False, False), ("x", None, False), ("x", True, True)],
)
def test_photos_are_copied_from_a_card_or_on_request(project, source, folder, copy, copied):
    content = photo_file(source / folder / "DJI_0001.JPG").read_bytes()
    import_photos(project, [source], copy=copy)
    shutil.rmtree(source)
    with project.reading() as db:
        (photo,) = list_photos(db)
    assert (photo.name, photo.is_at_hand(project.folder)) == ("DJI_0001.JPG", copied)
    assert not copied or photo.file(project.folder).read_bytes() == content


def test_a_zip_is_imported_like_its_folder(project, source, tmp_path):
    labelled(source / "val" / "绝缘子.jpg", A)
    file = zipped(source, tmp_path / "flight.zip")
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("__MACOSX/val/._x.jpg", "x")
        for name in ("../../../../outside.xml", "..\\outside.xml", f"{tmp_path}/outside.xml"):
            archive.writestr(name, "<annotation/>")
    result = import_photos(project, [file])
    assert held(project) == {"绝缘子.jpg": done_with(A, "val")}
    assert problems(result).count("points outside the zip") == len(result["problems"]) == 3
    assert not list(tmp_path.rglob("outside.xml")) + list(project.cache.rglob("*.jpg"))
    assert not list_surveys(project)[0].missing


def test_a_zip_that_expands_too_far_or_is_cut_off_is_refused(project, tmp_path, monkeypatch):
    monkeypatch.setattr("storage.intake.archives.FREE_BYTES", 1000)
    file = tmp_path / "bomb.zip"
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", bytes(10**6))
    with pytest.raises(WorkflowError, match="100 times its size"):
        import_photos(project, [file])
    file.write_bytes(file.read_bytes()[:-30])
    with pytest.raises(WorkflowError, match="damaged or cut off"):
        import_photos(project, [file])


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege on Windows.")
def test_a_team_reaches_nothing_outside_its_folders(project, source, tmp_path):
    private = survey_folder(tmp_path / "private", 1)
    (tmp_path / "classes.txt").write_text("secret")
    photo_file(source / "a.jpg").with_suffix(".txt").write_text("0 .5 .5 .1 .1")
    (source / "way out").symlink_to(private)
    (source / "b.jpg").symlink_to(private / "0000.jpg")
    (source / "obj.names").symlink_to(tmp_path / "classes.txt")
    (source / "loop").symlink_to(source)
    shared = Folders.only([source])
    with pytest.raises(WorkflowError, match="shares only"):
        import_photos(project, [source / ".." / "private"], folders=shared)
    result = import_photos(project, [source], folders=shared)
    assert [found[0][0] for _, _, found in held(project).values()] == ["class 0"]
    assert problems(result).count("This link") == 3


def test_a_missing_or_empty_folder_is_an_error(project, source):
    with pytest.raises(WorkflowError, match="no file or folder"):
        import_photos(project, [source])
    source.mkdir()
    with pytest.raises(WorkflowError, match="no photos or label files"):
        import_photos(project, [source])
