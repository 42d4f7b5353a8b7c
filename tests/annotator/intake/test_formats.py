"""Label files as tools and people write them. Expected corners are worked out by hand."""

import json

import pytest

from annotator.workflows.importing import import_photos
from storage.classes import list_classes
from storage.models import get_last_used
from storage.predictions import load_predictions
from tests.factories import photo_file
from tests.held import held, problems

BOX = ("insulator", 20, 10, 60, 50)
SIZE = "<size><width>200</width><height>100</height></size>"
YOLO_LINE = "0 0.2 0.3 0.2 0.4"


def voc(corners=(20, 10, 60, 50), name="insulator", head=SIZE):
    box = "<xmin>{}</xmin><ymin>{}</ymin><xmax>{}</xmax><ymax>{}</ymax>".format(*corners)
    thing = f"<object><name>{name}</name><bndbox>{box}</bndbox></object>"
    return f"<annotation>{head}{thing}</annotation>"


def labelme(points=((20, 10), (60, 50)), kind="rectangle", path="a.jpg", **more):
    shape = {"label": "insulator", "points": points, "shape_type": kind, **more}
    return json.dumps({"shapes": [shape], "imagePath": path}, ensure_ascii=False)


def coco(image=None, **note):
    return json.dumps(
        {
            "images": [image or {"id": 0, "file_name": "a.jpg", "width": 200, "height": 100}],
            "categories": [{"id": 0, "name": "unused"}, {"id": 7, "name": "insulator"}],
            "annotations": [{"image_id": 0, "category_id": 7, "bbox": [20, 10, 40, 40]} | note],
        }
    )


def cvat(shape):
    return (
        f'<annotations><image name="a.jpg" width="200" height="100">{shape}</image></annotations>'
    )


def label_studio(kind="rectanglelabels", **value):
    result = {"type": kind, "original_width": 200, "original_height": 100}
    result["value"] = {kind: ["insulator"], **value}
    data = {"image": "/data/upload/3/0a1b2c3d-a.jpg"}
    return json.dumps([{"data": data, "annotations": [{"result": [result]}]}])


@pytest.fixture
def take(project, tmp_path):
    """Import a 200 x 100 photo a.jpg with these files, and give the result and what it holds."""

    def run(files, photo="a.jpg", **options):
        folder = tmp_path / "in"
        photo_file(folder / photo, size_wh=(200, 100), **options)
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = import_photos(project, [folder])
        ((status, _, boxes),) = held(project).values()
        return result, status, boxes

    return run


NAMES = {"classes.txt": "insulator\n"}
CLEAN = {
    "voc": {"a.xml": voc()},
    "voc with a byte-order mark and a blank line": {"a.xml": "\ufeff" + voc() + "\r\n\r\n"},
    "voc in utf-16": {"a.xml": voc().encode("utf-16")},
    "voc with a wrong filename": {"a.xml": voc(head="<filename>other.jpg</filename>")},
    "voc found by a filename without extension": {"z.xml": voc(head="<filename>a</filename>")},
    "voc with no size": {"a.xml": voc(head="<size><width>0</width><height/></size>")},
    "voc with corners swapped": {"A.XML": voc((60, 50, 20.0, 10))},
    "class in another case, with spaces": {"a.xml": voc(name=" Insulator\n")},
    "labelme": {"a.json": "\ufeff" + labelme()},
    "labelme in drag order": {"a.json": labelme([(60, 10), (20, 50)])},
    "labelme with backslashes": {"labels/z.json": labelme(path="..\\a.jpg")},
    "x-anylabeling": {
        "a.json": labelme([(20, 10), (60, 10), (60, 50), (20, 50)], score=None, flags=None)
    },
    "x-anylabeling, checked": {"a.json": labelme(score=0.8)[:-1] + ', "checked": true}'},
    "coco from 0, with gaps": {"x.json": coco()},
    "coco misspelt": {"x.json": coco({"ID": "0", "filename": "C:\\old\\a.jpg"})},
    "coco with every score 1": {"x.json": coco(score=1.0)},
    "cvat": {"x.xml": cvat('<box label="insulator" xtl="20" ytl="10" xbr="60" ybr="50"/>')},
    "label studio": {"x.json": label_studio(x=10, y=10, width=20, height=40)},
    "yolo": {"labels/a.txt": YOLO_LINE, "data.yaml": "names:\n  0: insulator"},
    "yolo as typed": {"a.txt": "\ufeff\r\n0.0\t.2  0.3 2e-1 0.4 \r\n\r\n", **NAMES},
    "yolo from numpy": {"a.txt": "0.0e+00 2.0e-01 3.0e-01 2.0e-01 4.0e-01", **NAMES},
    "darknet": {"d/a.jpg.txt": "1" + YOLO_LINE[1:], "obj.names": "\ufeffmast\r\ninsulator\r\n"},
    "yolo pose": {
        "a.txt": YOLO_LINE + " 0.9 0.9 2",
        "data.yaml": "names: [insulator]\nkpt_shape: [1, 3]",
    },
    "clutter": {"a.xml": voc(), "._a.jpg": "x", "._a.xml": "x", "Thumbs.db": "x", "read.txt": "Hi"},
}


@pytest.mark.parametrize("files", CLEAN.values(), ids=CLEAN)
def test_ordinary_files_give_the_same_box(take, files):
    result, status, boxes = take(files)
    assert (status, boxes, result["problems"]) == ("done", [BOX], [])
    assert (result["photos"], result["boxes"]) == (1, 1)


ROTATED = "<robndbox><cx>40</cx><cy>30</cy><w>20</w><h>40</h><angle>1.57079633</angle></robndbox>"
POLYGON = "<polygon><x1>20</x1><y1>30</y1><x2>40</x2><y2>10</y2><x3>60</x3><y3>50</y3></polygon>"
THING = "<annotation><object><name>insulator</name>{}</object></annotation>"
SHAPES = {
    "labelme polygon": ({"a.json": labelme([(20, 30), (40, 10), (60, 50)], "polygon")}, BOX[1:]),
    "labelme circle": ({"a.json": labelme([(40, 30), (52, 46)], "circle")}, BOX[1:]),
    "voc rotated": ({"a.xml": THING.format(ROTATED)}, (20, 20, 60, 40)),
    "voc polygon": ({"a.xml": THING.format(POLYGON)}, BOX[1:]),
    "coco polygon": ({"x.json": coco(bbox=[], segmentation=[[20, 30, 40, 10, 60, 50]])}, BOX[1:]),
    "yolo polygon": ({"a.txt": "0 0.1 0.3 0.2 0.1 0.3 0.5", **NAMES}, BOX[1:]),
    "cvat rotated": (
        {
            "x.xml": cvat(
                '<box label="insulator" xtl="30" ytl="10" xbr="50" ybr="50" rotation="90"/>'
            )
        },
        (20, 20, 60, 40),
    ),
    "cvat ellipse": (
        {
            "x.xml": cvat(
                '<ellipse label="insulator" cx="40" cy="30" rx="10" ry="20" rotation="90"/>'
            )
        },
        (20, 20, 60, 40),
    ),
    "label studio rotated": (
        {"x.json": label_studio(x=50, y=10, width=10, height=40, rotation=90)},
        (60, 10, 100, 30),
    ),
    "label studio polygon": (
        {"x.json": label_studio("polygonlabels", points=[(10, 30), (20, 10), (30, 50)])},
        BOX[1:],
    ),
}


@pytest.mark.parametrize(("files", "corners"), SHAPES.values(), ids=SHAPES)
def test_other_shapes_become_enclosing_boxes_and_the_summary_says_so(take, files, corners):
    result, status, boxes = take(files)
    assert (status, boxes) == ("done", [("insulator", *corners)])
    assert "enclosing boxes: 1." in " ".join(result["notes"])


ENTITY = '<!DOCTYPE a [<!ENTITY x SYSTEM "classes.txt">]>'
UNREADABLE = {
    "cut-off xml": ({"a.xml": voc()[:-20]}, "not valid XML"),
    "xml of no bytes": ({"a.xml": ""}, "not valid XML"),
    "cut-off json": ({"a.json": labelme()[:-5]}, "not valid JSON"),
    "chinese code page": ({"a.json": labelme(label="绝缘子").encode("gbk")}, "code page"),
    "xml in a code page": ({"a.xml": voc(name="绝缘子").encode("gbk")}, "code page"),
    "names in a code page": (
        {"a.txt": YOLO_LINE, "classes.txt": "绝缘子".encode("gbk")},
        "classes.txt",
    ),
    "text in utf-16": ({"a.txt": YOLO_LINE.encode("utf-16"), **NAMES}, "UTF-8"),
    "text of zero bytes": ({"a.txt": "\0" * 20, **NAMES}, "no box"),
    "decimal commas": ({"a.xml": voc(("20,5", 10, 60, 50))}, "xmin '20,5'"),
    "yolo with decimal commas": ({"a.txt": "0 0,2 0,3 0,2 0,4", **NAMES}, "Line 1"),
    "one bad line of two": ({"a.txt": YOLO_LINE + "\n0 0.5 0.5", **NAMES}, "Line 2"),
    "yolo in pixels": ({"a.txt": "0 20 10 60 50", **NAMES}, "in pixels"),
    "yolo class past the list": ({"a.txt": "3" + YOLO_LINE[1:], **NAMES}, "list of classes"),
    "not a number": ({"a.xml": voc(("nan", 10, 60, 50))}, "not a number"),
    "coco without the category": ({"x.json": coco(category_id=3)}, "category 3"),
    "coco with a stray annotation": ({"x.json": coco(image_id=5)}, "no photo that it lists"),
    "coco without annotations": ({"x.json": coco().replace("annotations", "notes")}, "labels none"),
    "entities": ({"a.xml": ENTITY + voc(name="&x;"), **NAMES}, "entities"),
    "entities in utf-16": (
        {"a.xml": (ENTITY + voc(name="&x;")).encode("utf-16"), **NAMES},
        "a.xml",
    ),
    "only a point": ({"a.json": labelme([(5, 5)], "point")}, "'point'"),
    "only a box outside": ({"a.xml": voc((300, 10, 360, 50))}, "outside"),
    "no class name": ({"a.xml": voc(name="")}, "class name"),
    "cvat for video": ({"x.xml": "<annotations><track/></annotations>"}, "CVAT for images"),
}


@pytest.mark.parametrize(("files", "cause"), UNREADABLE.values(), ids=UNREADABLE)
def test_an_unreadable_file_is_named_with_its_cause_and_never_taken_as_empty(take, files, cause):
    result, status, boxes = take(files)
    assert (status, boxes) == ("new", [])
    assert cause in problems(result)
    assert result["problems"][0]["file"].removeprefix("in/").removeprefix("in\\") in files


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": "\r\n"},
        {"a.xml": "<annotation/>"},
        {"a.json": '{"shapes": []}'},
        {"x.json": '{"images": [{"id": 1, "file_name": "a.jpg"}], "annotations": []}'},
    ],
)
def test_an_empty_label_file_means_done(take, files):
    assert take(files)[1:] == ("done", [])


def test_no_label_file_means_new(take):
    assert take({})[1:] == ("new", [])


def test_a_box_over_the_edge_is_cut_and_reported(take):
    result, status, boxes = take({"a.xml": voc((-5, 10, 260, 50))})
    assert (status, boxes) == ("done", [("insulator", 0, 10, 200, 50)])
    assert "over the edge" in problems(result)


@pytest.mark.parametrize(
    ("stated", "corners", "done"),
    [((100, 50), (40, 20, 120, 100), "scaled"), ((640, 640), BOX[1:], "as they stand")],
)
def test_another_stated_size_waits_for_review(take, stated, corners, done):
    head = "<size><width>{}</width><height>{}</height></size>".format(*stated)
    result, status, boxes = take({"a.xml": voc(head=head)})
    assert (status, boxes) == ("started", [("insulator", *corners)])
    assert done in problems(result)


def test_ignore_regions(take):
    lines = "20,10,40,40,1,4,0,1,\n0,0,10,10,0,0,0,0\n5,5,10,10,0,11,0,0\n"
    assert take({"annotations/a.txt": lines, "x.json": coco(iscrowd=1)})[2] == [
        ("!ignored region", 0, 0, 10, 10),
        ("!insulator", 20, 10, 60, 50),
        ("!others", 5, 5, 15, 15),
        ("car", 20, 10, 60, 50),
    ]


RESULTS = [{"image_id": 0, "category_id": 7, "bbox": [20, 10, 40, 40], "score": 0.75}]
SCORED = {
    "coco": {"x.json": coco(score=0.75)},
    "coco results": {
        "results.json": json.dumps(RESULTS),
        "x.json": coco().replace("annotations", "notes"),
    },
    "yolo": {"a.txt": YOLO_LINE + " 0.75", **NAMES},
    "x-anylabeling": {"a.json": labelme(score=0.75)},
    "visdrone": {"a.txt": "20,10,40,40,0.75,4,-1,-1"},
}


@pytest.mark.parametrize("files", SCORED.values(), ids=SCORED)
def test_scored_boxes_become_predictions_once(take, project, tmp_path, files):
    result, status, boxes = take(files)
    assert (status, boxes, result["predictions"]) == ("new", [], 1)
    assert import_photos(project, [tmp_path / "in"])["predictions"] == 0
    with project.reading() as db:
        ((row,),) = load_predictions(db, get_last_used(db).id, [1]).values()
    assert [*row[:4], row[5]] == pytest.approx([20, 10, 60, 50, 0.75])


def test_a_models_empty_file_does_not_make_a_photo_done(project, tmp_path):
    for name, text in {"a": YOLO_LINE + " 0.75", "b": ""}.items():
        photo_file(tmp_path / "in" / f"{name}.jpg").with_suffix(".txt").write_text(text)
    import_photos(project, [tmp_path / "in"])
    assert {status for status, _, _ in held(project).values()} == {"new"}


def test_one_photo_in_four_formats_has_its_box_once(take):
    files = {"a.xml": voc((21, 10, 60, 50)), "a.json": labelme(), "x.json": coco()}
    # With no list of names, the YOLO file's class might be any.
    result, status, boxes = take(files | {"yolo/a.txt": YOLO_LINE})
    assert (status, boxes) == ("done", [BOX])
    assert problems(result).count("a.json, which") == 3
    assert "a.xml: It conflicts" in problems(result)
    assert "x.json: It repeats" in problems(result)


def test_files_of_different_classes_merge(take):
    files = {"insulator/a.xml": voc(), "defect/a.xml": voc((30, 20, 40, 30), "defect")}
    result, status, boxes = take(files | {"nest/a.xml": "<annotation/>"})
    assert (status, boxes, result["problems"]) == ("done", [("defect", 30, 20, 40, 30), BOX], [])


def test_one_unreadable_file_of_two_keeps_the_photo_from_being_done(take):
    assert take({"insulator/a.xml": voc(), "defect/a.xml": "<annot"})[1:] == ("started", [BOX])


def test_classes_keep_their_declared_order(take, project):
    take({"a.txt": f"2{YOLO_LINE[1:]}\n{YOLO_LINE}", "data.yaml": "names: [no, unused, 007]"})
    with project.reading() as db:
        assert [each.name for each in list_classes(db)] == ["insulator", "no", "007"]


def test_a_label_file_past_the_limit_is_refused_unread(take, tmp_path, monkeypatch):
    monkeypatch.setattr("storage.formats.recognise.MAX_FILE_BYTES", 50)
    result, status, _ = take({"a.xml": voc()})
    assert status == "new"
    assert "past the limit" in problems(result)
