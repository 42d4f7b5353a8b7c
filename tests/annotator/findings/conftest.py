import pytest

from annotator.web import findings
from tests.review_window import Window, review_client


class Inspector(Window):
    def boxes_of(self, photo):
        return [box["id"] for box in self.open(photo.id)["boxes"]]

    def flag(self, *box_ids, one_insulator=False, expect=(200,), **details):
        details = {"defect": "broken", "severity": 2} | details
        body = {"box_ids": box_ids, "details": details, "one_insulator": one_insulator}
        return self.send("/findings", expect=expect, **body)

    def revise(self, number, expect=(200,), **changed):
        details = self.get(f"/findings/{number}") | changed
        return self.send(f"/findings/{number}", expect=expect, details=details)

    def on(self, photo):
        return self.get(f"/photos/{photo.id}/findings")

    def seen_in(self, number):
        return [each["box_id"] for each in self.get(f"/findings/{number}")["sightings"]]


@pytest.fixture
def client(project):
    client = review_client(project)
    client.app.include_router(findings.router)
    with client:
        yield client


@pytest.fixture
def inspector(client):
    return Inspector(client, "inspector")


@pytest.fixture
def colleague(client):
    return Inspector(client, "colleague")
