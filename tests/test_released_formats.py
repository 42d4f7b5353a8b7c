"""What each release wrote still opens, whole. `tests/fixtures/make.py` adds a release."""

import json
import tarfile
from pathlib import Path

import pytest

from annotator.workflows.checking import check
from annotator.workflows.report import write_report
from annotator.workflows.retrain.runs import latest_run
from storage.logins import Logins
from storage.project import Project
from tests.fixtures.make import PASSWORD, outputs_of
from tests.review_window import Window, review_client

ARCHIVES = sorted((Path(__file__).parent / "fixtures").glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name)
def frozen(request, tmp_path):
    with tarfile.open(request.param) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def expected(frozen, name):
    return json.loads((frozen / "expected.json").read_bytes())[name]


def holds(actual, wanted):
    """Later releases may add keys."""
    if isinstance(wanted, dict):
        return all(key in actual and holds(actual[key], value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return len(actual) == len(wanted) and all(map(holds, actual, wanted))
    return actual == wanted


@pytest.mark.slow
def test_its_model_files_compute_the_same(frozen):
    for name, outputs in expected(frozen, "outputs").items():
        assert outputs_of(frozen / name) == pytest.approx(outputs, rel=1e-3, abs=1e-4)


def test_its_project_opens_whole(frozen):
    project = Project(frozen / "project")
    assert check(project, read_photos=True) == {
        "ok": True,
        "photos": 8,
        "models": 1,
        "problems": [],
    }
    window = Window(review_client(project), "inspector")
    assert holds(window.open(1), expected(frozen, "photo"))
    assert [2, 2, 14.25, 9] in window.corners
    window.send("/undo")
    assert [2, 2, 12, 9] in window.corners

    write_report(project, out=frozen / "report")
    assert "Third shed, côté voie" in (frozen / "report" / "findings.csv").read_text("utf-8")
    assert latest_run(project).points
    assert Logins(project.folder).open_session("inspector", PASSWORD)
    project.close()
