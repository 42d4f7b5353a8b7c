"""What the editor sends with every edit, and what it is told in return."""

from dataclasses import asdict
from typing import Annotated

from fastapi import Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from annotator.errors import WorkflowError
from annotator.web.context import author_of
from annotator.workflows.review.editing import Outcome
from annotator.workflows.review.ops import Id
from annotator.workflows.review.state import photo_state
from storage.history import Signature
from storage.photos.records import get_photo
from storage.project import Project

Revision = Annotated[int, Field(ge=0, lt=2**53)]


class Signed(BaseModel):
    """See `storage.history.Signature`."""

    key: str = Field(min_length=1, max_length=100)
    author: str = Field("", max_length=100)
    window: str = Field("", max_length=100)
    base: Revision | None = None
    # The open photo, whose fresh state the reply carries.
    photo_id: Id | None = None
    # Keeps a queued edit out of another project that is later served at the same address.
    fingerprint: str | None = None

    def signature(self, request: Request) -> Signature:
        if self.photo_id:
            with request.app.state.project.reading() as db:
                if self.fingerprint not in (None, get_photo(db, self.photo_id).fingerprint):
                    raise WorkflowError("That edit was made in another project.")
        # A sender that names no window has seen nothing but its base.
        window = self.window or self.key
        return Signature(author_of(request, self.author), self.key, window, self.base)


def reply(project: Project, sent: Signed, outcome: Outcome) -> JSONResponse:
    """Answer a committed edit: 409 when some of it was refused, which a retry will not change."""
    with project.reading() as db:
        state = photo_state(db, sent.photo_id) if sent.photo_id else None
    return JSONResponse({**asdict(outcome), "state": state}, 409 if outcome.refused else 200)
