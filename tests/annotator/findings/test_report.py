import base64
import csv
import io
import json
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from annotator.errors import WorkflowError
from annotator.jobs.progress import Progress
from annotator.workflows.findings.overview import fly_over
from annotator.workflows.report import kept_in, write_report
from annotator.workflows.report.tables import kept_as_text
from tests.factories import add_photo, add_photos
from tests.served import lineside

HOSTILE = '<script>alert(1)</script> {{ 7*7 }} "絶縁体"'


@pytest.fixture
def flight(project, inspector):
    """Finding 1 is on the first two photos, and 2 is fixed and on the one without GPS."""
    flown = [
        *add_photos(project, 1, status="approved", latitude=55.75, longitude=48.74),
        *add_photos(project, 1, status="done", latitude=55.76, longitude=48.75),
        *add_photos(project, 2, status="new", latitude=55.77, longitude=48.76),
        *add_photos(project, 1, status="done", name="no-gps.jpg"),
    ]
    boxes = [inspector.boxes_of(photo)[0] for photo in flown]
    inspector.flag(*boxes[:2], one_insulator=True, severity=3, note=HOSTILE, place="=1+1")
    inspector.flag(boxes[4], state="fixed", defect=HOSTILE)
    return flown


def rows_in(folder):
    with (folder / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def page_in(folder):
    return (folder / "report.html").read_text(encoding="utf-8")


def pictures_in(folder):
    found = re.findall(r"data:image/jpeg;base64,([^\"]+)", page_in(folder))
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(each)))) for each in found]


@pytest.mark.slow
def test_the_command_writes_one_row_a_finding(project, flight, tmp_path):
    result = lineside(project.folder, "report", "--out", tmp_path / "отчёт", "--survey", "Flight")
    assert (result["findings"], result["photos"], result["not_reviewed"]) == (2, 5, 2)
    assert (tmp_path / "отчёт" / "findings.csv").read_bytes().startswith(b"\xef\xbb\xbffinding,")
    first, second = rows_in(tmp_path / "отчёт")
    assert (first["note"], first["mast_or_km"], first["severity"]) == (HOSTILE, "'=1+1", "high")
    assert (first["drone_latitude"], first["also_seen_in"]) == ("55.75", "Flight: 0002.jpg")
    assert (second["state"], second["drone_latitude"]) == ("fixed", "")


def test_the_page_stands_alone_and_says_what_was_not_covered(project, flight, tmp_path):
    write_report(project, out=tmp_path)
    page = page_in(tmp_path)
    assert "<script" not in page
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7*7 }}" in page
    assert set(re.findall(r'(?:src|href)="(.{5})', page)) == {"data:"}
    assert page.count("<article") == 2
    words = " ".join(re.sub(r"<[^>]+>", "", page).split())
    assert "Not reviewed: 2 of 5 photos" in words
    assert "0003.jpg to 0004.jpg (2)" in words
    assert "1 photo without GPS cannot be shown on a map: Flight: no-gps.jpg" in words
    assert "55.750000, 48.740000" in words


def test_geojson_has_a_point_for_each_located_photo(project, flight, tmp_path):
    write_report(project, out=tmp_path)
    features = json.loads((tmp_path / "survey.geojson").read_bytes())["features"]
    assert features[0]["geometry"] == {"type": "Point", "coordinates": [48.74, 55.75]}
    shown = [[f["finding"] for f in each["properties"]["findings"]] for each in features]
    assert shown == [[1], [1], [], []]
    assert [each["properties"]["worst_severity"] for each in features[1:3]] == ["high", None]


def test_progress_counts_a_linked_finding_once(project, flight):
    assert fly_over(project, None).outstanding == {flight[0].survey_id: 1}


def test_the_crop_shows_the_box_in_a_rotated_photo(project, inspector, tmp_path):
    photo = add_photo(project, [[200, 30, 300, 70]], orientation=6)
    inspector.flag(*inspector.boxes_of(photo))
    write_report(project, out=tmp_path)
    crop, context = pictures_in(tmp_path)
    assert (crop.shape, context.shape) == ((70, 130, 3), (256, 320, 3))
    assert crop[20:50, 20:110, 0].min() > 200 > crop[:10, :, 0].max()


def test_a_surveys_report_leads_with_its_own_sighting(project, inspector, flight, tmp_path):
    (later,) = add_photos(project, 1, survey="Autumn", name="later.jpg")
    inspector.send("/findings/1/link", box_ids=inspector.boxes_of(later)[:1])
    write_report(project, out=tmp_path, survey_id=later.survey_id)
    (row,) = rows_in(tmp_path)
    assert (row["finding"], row["photo"], row["drone_latitude"]) == ("1", "later.jpg", "55.75")


def test_an_empty_project_is_told_to_import(project, tmp_path):
    with pytest.raises(WorkflowError, match="import a flight"):
        write_report(project, out=tmp_path)


def test_the_demo_is_reported_only_while_it_is_alone(project, inspector, tmp_path):
    inspector.flag(inspector.boxes_of(add_photos(project, 1, survey="Demo", demo=True)[0])[0])
    assert write_report(project, out=tmp_path)["findings"] == 1
    assert "synthetic" in page_in(tmp_path)
    add_photos(project, 1)
    assert write_report(project, out=tmp_path)["findings"] == 0
    assert "Demo" not in page_in(tmp_path)


def test_a_missing_photo_costs_its_picture_and_no_finding(project, flight, tmp_path):
    flight[0].file(project.folder).unlink()
    (problem,) = write_report(project, out=tmp_path)["problems"]
    assert flight[0].name in problem
    assert len(rows_in(tmp_path)) == 2
    assert page_in(tmp_path).count("No picture") == 1


def test_a_stopped_report_writes_nothing(project, flight, tmp_path):
    class Stopped(Progress):
        def stop_requested(self):
            return True

    write_report(project, out=tmp_path / "out", progress=Stopped())
    assert list((tmp_path / "out").iterdir()) == []


def test_only_reports_are_served(project, client, flight):
    write_report(project, out=kept_in(project) / "one")
    assert client.get("/api/reports/one/findings.csv").status_code == 200
    for path in ("two/findings.csv", "%2e%2e/lineside.db", "one/other.txt"):
        assert client.get(f"/api/reports/{path}").status_code == 404


@pytest.mark.parametrize("mast", ["12/4", "3-11", "007", "12.300", "1.2.3", "2e5"])
def test_a_mast_number_stays_what_was_typed(mast):
    assert kept_as_text(mast) == f"'{mast}"


@pytest.mark.parametrize("text", ["41", "12.35", "12+300", "a-b", "碍子 7", ""])
def test_harmless_text_is_left_alone(text):
    assert kept_as_text(text) == text


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text('=+-@;,"\t\r\n a', max_size=8), st.sampled_from(",;\t"))
def test_no_cell_starts_a_formula_whatever_the_list_separator(text, separator):
    line = io.StringIO(newline="")
    csv.writer(line).writerow([1, kept_as_text(text), 2])
    line.seek(0)
    for row in csv.reader(line, delimiter=separator):
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in row)
