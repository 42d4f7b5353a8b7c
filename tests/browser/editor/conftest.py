"""One real server and one window for each file of tests. Each test brings its own photos."""

import pytest
from playwright.sync_api import expect

from storage.project import Project
from tests.editor_checks import SIZE_WH, window
from tests.factories import add_photo, class_id
from tests.review_window import new_model
from tests.served import Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    opened = Project(tmp_path_factory.mktemp("editor") / "project")
    with opened.writing() as db:
        class_id(db, "damper")
    # A model with no file, so that no worker starts.
    new_model(opened, {add_photo(opened).id: []})
    yield opened
    opened.close()


@pytest.fixture(scope="module")
def server(project):
    app = Server(project.folder).start()
    yield app
    app.kill()


@pytest.fixture(scope="module")
def shared(browser, server):
    with window(browser, server) as opened:
        yield opened.load(1)


@pytest.fixture
def editor(shared):
    yield shared
    assert not shared.errors


@pytest.fixture
def show(project, editor):
    """Open a new photo, with predictions as `(xyxy, score)`. Gives its `EditorPage.fitted`."""

    def show(boxes=(), predictions=(), status="new", **options):
        photo = add_photo(project, boxes, size_wh=SIZE_WH, status=status, **options)
        if predictions:
            new_model(project, {photo.id: [(*xyxy, 1, score) for xyxy, score in predictions]})
        return editor.open(photo.id).fitted(SIZE_WH)

    return show
