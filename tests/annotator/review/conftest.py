import pytest

from tests.reviewer import Reviewer, review_client


@pytest.fixture
def client(project, monkeypatch):
    # These tests store predictions themselves, so no worker need start.
    monkeypatch.setattr("annotator.workflows.lookahead.start_job", lambda *_: None)
    with review_client(project) as opened:
        yield opened


@pytest.fixture
def ann(client):
    return Reviewer(client, "Ann")


@pytest.fixture
def bob(client):
    return Reviewer(client, "Bob")
