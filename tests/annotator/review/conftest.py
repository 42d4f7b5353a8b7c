import pytest

from tests.review_window import Window, review_client


@pytest.fixture
def client(project, monkeypatch):
    # These tests store predictions themselves, so no worker need start.
    monkeypatch.setattr("annotator.workflows.lookahead.start_job", lambda *_: None)
    with review_client(project) as opened:
        yield opened


@pytest.fixture
def ann(client):
    return Window(client, "Ann")


@pytest.fixture
def bob(client):
    return Window(client, "Bob")
