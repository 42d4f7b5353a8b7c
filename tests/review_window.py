"""A window of the editor without the browser, and predictions without a network."""

import secrets

from fastapi import FastAPI
from fastapi.responses import JSONResponse
from fastapi.testclient import TestClient

from annotator.errors import EXPECTED
from annotator.web import review
from storage.models import add_model, set_active
from storage.predictions import store_predictions


def review_client(project):
    """The review routes alone, which spares the seconds that Gradio takes."""
    app = FastAPI()
    app.state.project = project
    app.include_router(review.router)
    for kind in EXPECTED:
        app.add_exception_handler(kind, lambda _, error: JSONResponse({"detail": str(error)}, 400))
    return TestClient(app)


def new_model(project, by_photo, threshold=0.5):
    """Activate a model that predicted rows of x1, y1, x2, y2, class id and score, by photo id."""
    with project.writing() as db:
        model = add_model(db, "model", threshold=threshold)
        store_predictions(db, model.id, by_photo)
        set_active(db, model.id)
    return model


def place(op, photo_id, xyxy, class_id=1):
    box_id = secrets.randbelow(2**52) + 1
    return {"op": op, "id": box_id, "photo_id": photo_id, "xyxy": xyxy, "class_id": class_id}


class Window:
    """`state` is the open photo as this window last saw it."""

    def __init__(self, client, author):
        self.client = client
        self.author = author
        self.window = secrets.token_hex(4)
        self.state = {}

    @property
    def corners(self):
        return sorted(box["xyxy"] for box in self.state["boxes"])

    def get(self, path, **parameters):
        return self.client.get(f"/api{path}", params=parameters).raise_for_status().json()

    def open(self, photo_id):
        self.state = self.get(f"/photos/{photo_id}")
        return self.state

    def sign(self, **body):
        signed = {"key": secrets.token_hex(8), "author": self.author, "window": self.window}
        if self.state:
            signed |= {"base": self.state["revision"], "photo_id": self.state["id"]}
        return signed | body

    def send(self, path, expect=(200,), **body):
        response = self.client.post(f"/api{path}", json=self.sign(**body))
        assert response.status_code in expect, response.text
        reply = response.json()
        self.state = reply.get("state") or self.state
        return reply

    def edit(self, *ops, **options):
        return self.send("/edits", ops=ops, **options)

    def place(self, op, xyxy, class_id=1):
        """Add, accept or reject on the open photo, and return the new id."""
        made = place(op, self.state["id"], xyxy, class_id)
        self.edit(made)
        return made["id"]

    def move(self, box_id, xyxy, **options):
        return self.edit({"op": "move", "id": box_id, "xyxy": xyxy}, **options)

    def mark(self, status, expect=(200,), **more):
        op = {"op": "status", "photo_id": self.state["id"], "status": status, **more}
        return self.edit(op, expect=expect)
