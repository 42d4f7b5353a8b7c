import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from sqlalchemy import update

from annotator.errors import WorkflowError
from annotator.workflows.exporting import WRITERS, Filter, export, export_zip
from annotator.workflows.importing import import_photos
from storage.classes import name_key
from storage.formats.entry import Entry
from storage.formats.legends import Legends
from storage.formats.recognise import LISTED, LabelReader
from storage.formats.sheet import Label
from storage.intake.fitting import fit
from storage.models import add_model, set_last_used
from storage.predictions import store_predictions
from storage.project import Project
from storage.schema.labels import boxes
from tests.factories import add_photo, survey_folder
from tests.held import held
from tests.served import lineside

A, B = [(10.25, 20, 110.5, 60)], [(150, 100, 320, 256)]


@pytest.fixture
def filled(project):
    add_photo(project, A + B, names=["insulator", "绝缘子 <&>"], name="turned.jpg", orientation=6)
    add_photo(project, A, name="train.jpg", split="train", status="approved")
    add_photo(project, B, name="half.jpg", split="val", status="started")
    add_photo(project, name="nothing.png", split="test")
    add_photo(project, name="unseen.jpg", status="new")
    add_photo(project, A, name="DJI_0001.JPG", survey="North")
    add_photo(project, B, name="DJI_0001.JPG", survey="test")
    add_photo(project, A + B, name="dji_0001.png", survey="test")
    add_photo(project, A, name="demo.jpg", survey="Demo", demo=True)
    return project


@pytest.fixture
def other(tmp_path):
    opened = Project(tmp_path / "other")
    yield opened
    opened.close()


def contents(project):
    return sorted(map(repr, held(project).values()))


@pytest.mark.parametrize("format", WRITERS)
def test_an_export_comes_back_as_it_was(filled, other, tmp_path, format):
    result = export(filled, format=format, out=tmp_path / "out")
    assert (result["photos"], result["boxes"], result["not_done"]) == (7, 8, 1)
    assert import_photos(other, [tmp_path / "out"])["problems"] == []
    expected = held(filled)
    del expected["unseen.jpg"], expected["demo.jpg"]
    assert contents(other) == sorted(repr(v).replace("approved", "done") for v in expected.values())
    assert len(list((tmp_path / "out").rglob("DJI_0001.JPG"))) == 2
    back = import_photos(filled, [tmp_path / "out"])
    assert (back["photos"], back["boxes"], back["problems"]) == (0, 0, [])


@pytest.mark.parametrize("format", WRITERS)
def test_ignore_regions_stay_so_or_are_left_out_with_a_note(project, other, tmp_path, format):
    add_photo(project, A + B)
    add_photo(project, B, status="started")
    with project.writing() as db:
        db.execute(update(boxes).where(boxes.c.id > 1).values(ignored=True))
    result = export(project, format=format, out=tmp_path / "out")
    import_photos(other, [tmp_path / "out"])
    ((_, _, found),) = held(other).values()
    assert found == [("!insulator", *B[0])] * (format != "yolo") + [("insulator", *A[0])]
    assert ("left out" in " ".join(result["notes"])) == (format == "yolo")


@st.composite
def entries(draw):
    width, height = draw(st.integers(2, 20_000)), draw(st.integers(2, 12_000))
    names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
    classes = draw(st.lists(names, min_size=1, max_size=3, unique_by=name_key))
    labels = []
    for _ in range(draw(st.integers(0, 4))):
        x1, y1 = draw(st.floats(0, width - 1)), draw(st.floats(0, height - 1))
        x2, y2 = draw(st.floats(x1 + 0.5, width)), draw(st.floats(y1 + 0.5, height))
        labels.append(Label(draw(st.sampled_from(classes)), x1, y1, x2, y2))
    return Entry(Path("a.jpg"), width, height, None, labels), classes


@pytest.mark.parametrize("writer", WRITERS.values(), ids=WRITERS)
@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(entries())
def test_a_round_trip_keeps_boxes_to_a_hundredth_of_a_pixel(writer, made):
    entry, classes = made
    with TemporaryDirectory() as folder:
        writer.write(Path(folder), [entry], classes)
        reader = LabelReader(Legends([], lambda path: path.is_relative_to(folder)))
        for file in Path(folder).rglob("*"):
            if file.suffix in (".xml", ".json", ".txt"):
                reader.read(str(file))
    (sheet,) = [each for each in reader.sheets() if each.format != LISTED]
    fit(sheet, entry.width, entry.height, 1)
    assert sheet.remarks == ()
    for found, label in zip(sheet.labels, entry.labels, strict=True):
        assert (found.name, found[1:5]) == (label.name, pytest.approx(label[1:5], abs=0.01))


def test_pycocotools_loads_coco(filled, tmp_path):
    export(filled, format="coco", out=tmp_path)
    loaded = COCO(tmp_path / "annotations.json")
    assert {k: each["name"] for k, each in loaded.cats.items()} == {1: "insulator", 2: "绝缘子 <&>"}
    assert loaded.imgs[1] == {"id": 1, "file_name": "turned.jpg", "width": 320, "height": 256}
    assert loaded.imgToAnns[1][0]["bbox"] == [10.25, 20, 100.25, 40]
    assert all((tmp_path / "images" / each["file_name"]).is_file() for each in loaded.imgs.values())


LOAD_YOLO = """
import json, sys
import detector.yolo
from ultralytics.data import YOLODataset, utils
utils.check_font = lambda *_: None
data = utils.check_det_dataset(sys.argv[1], autodownload=False)
labels = [each for split in ("train", "val") for each in YOLODataset(data[split], data=data).labels]
rows = [[each[key] for key in ("im_file", "shape", "cls", "bboxes")] for each in labels]
print(json.dumps(rows, default=lambda array: array.tolist()))
"""


@pytest.mark.slow
def test_ultralytics_loads_yolo(filled, tmp_path):
    export(filled, format="yolo", out=tmp_path / "out")
    command = [sys.executable, "-c", LOAD_YOLO, tmp_path / "out" / "data.yaml"]
    output = subprocess.run(command, capture_output=True, check=True, cwd=Path(__file__).parents[3])
    loaded = json.loads(output.stdout.splitlines()[-1])
    assert len(loaded) == 6
    ((_, shape_hw, classes, xywh),) = [each for each in loaded if "turned" in each[0]]
    assert (shape_hw, classes) == ([256, 320], [[0], [1]])
    assert np.multiply(xywh[0], [320, 256] * 2) == pytest.approx([60.375, 40, 100.25, 40], abs=0.01)


@pytest.mark.parametrize("format", WRITERS)
def test_predictions_go_out_with_scores_and_never_come_back_as_labels(
    project, other, tmp_path, format
):
    first, second, _ = (add_photo(project, A).id for _ in range(3))
    with project.writing() as db:
        model = add_model(db, "model")
        set_last_used(db, model.id)
        store_predictions(db, model.id, {first: [(*B[0], 1, 0.5), (*A[0], 1, 0.009)], second: []})
    result = export(project, format=format, out=tmp_path / "out", predictions=True)
    assert (result["photos"], result["boxes"]) == (2, 1)
    assert import_photos(other, [tmp_path / "out"])["predictions"] == 1
    assert list(held(other).values()) == [("new", None, [])] * 2


@pytest.mark.parametrize(
    ("chosen", "count"),
    [
        (Filter(survey="test"), 2),
        (Filter(survey="Demo"), 1),
        (Filter(split="val"), 1),
        (Filter(status="done"), 6),
        (Filter(status="approved"), 1),
        (Filter(with_class="绝缘子<&>"), 1),
    ],
)
def test_filters(filled, tmp_path, chosen, count):
    out = tmp_path / "out"
    result = export(filled, format="coco", out=out, chosen=chosen, with_photos=False)
    assert result["photos"] == len(COCO(out / "annotations.json").imgs) == count
    assert not (out / "images").exists()


def test_unreviewed_photos_without_boxes_are_never_exported(filled, tmp_path):
    with pytest.raises(WorkflowError, match="nothing to export"):
        export(filled, format="yolo", out=tmp_path / "out", chosen=Filter(status="new"))


@pytest.mark.parametrize(
    ("format", "name"), [("coco", "annotations.json"), ("coco", "Images"), ("crops", "crops.json")]
)
def test_nothing_is_overwritten(filled, tmp_path, format, name):
    out = tmp_path / "out"
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(WorkflowError, match="left as it is"):
        export(filled, format=format, out=out)
    assert [(each.name, each.read_text()) for each in out.iterdir()] == [(name, "mine")]


def test_a_missing_photo_is_reported_and_its_labels_still_go_out(project, tmp_path):
    add_photo(project, A).file(project.folder).unlink()
    result = export(project, format="voc", out=tmp_path / "out")
    assert result["boxes"] == 1
    assert "plug in its drive" in result["problems"][0]["message"]


def test_crops_show_their_boxes_at_full_size(project, tmp_path):
    add_photo(project, [(100, 100, 200, 140), (10, 10, 30, 30)], names=["../x", "b"], orientation=8)
    export_zip(project, file=tmp_path / "x.zip", format="crops", chosen=Filter(with_class="../x"))
    shutil.unpack_archive(tmp_path / "x.zip", tmp_path / "out")
    (row,) = json.loads((tmp_path / "out" / "crops.json").read_text())
    assert (row["file"], row["window"]) == ("crops/___x/0001-1.jpg", [90, 90, 210, 150])
    red = np.array(Image.open(tmp_path / "out" / row["file"]))[..., 0]
    assert red.shape == (60, 120)
    assert red[12:48, 12:108].min() > 180 > red[:7].max()


@pytest.mark.slow
def test_the_commands(tmp_path):
    folder = tmp_path / "project"
    added = lineside(
        folder, "import", survey_folder(tmp_path / "in", 3, labelled=2), "--split", "val"
    )
    assert (added["photos"], added["boxes"], added["problems"]) == (3, 6, [])
    out = lineside(
        folder, "export", "--format", "coco", "--out", tmp_path / "out", "--split", "val"
    )
    assert (out["photos"], out["boxes"]) == (2, 6)
    assert lineside(folder, "relink", (tmp_path / "in").rename(tmp_path / "moved"))["photos"] == 3
    assert lineside(folder, "surveys")["surveys"][0]["done"] == 2
    assert lineside(folder, "take-back")["photos"] == 3
