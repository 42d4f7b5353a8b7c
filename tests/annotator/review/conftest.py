import pytest

from tests.factories import add_photo
from tests.review_window import Window, review_client


@pytest.fixture
def client(project, monkeypatch):
    # These tests store predictions themselves, so no worker need start.
    monkeypatch.setattr("annotator.workflows.lookahead.ensure_job", lambda *_: None)
    with review_client(project) as opened:
        yield opened


@pytest.fixture
def ann(client):
    return Window(client, "Ann")


@pytest.fixture
def bob(client):
    return Window(client, "Bob")


@pytest.fixture
def photo(project, ann, bob):
    """New and empty, and open in both windows."""
    photo_id = add_photo(project, status="new").id
    ann.open(photo_id)
    bob.open(photo_id)
    return photo_id
