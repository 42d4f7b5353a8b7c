"""What a route needs to know of its request."""

import getpass
from typing import Annotated

from fastapi import Depends, Request

from storage.project import Project


# Async only so that FastAPI spends no thread on them.
async def _project(request: Request) -> Project:
    return request.app.state.project


OpenProject = Annotated[Project, Depends(_project)]


def author_of(request: Request, claimed: str | None = None) -> str:
    """Who signs an edit: the login if there is one, else the name given, else the system user."""
    return request.scope.get("login") or (claimed or "").strip() or getpass.getuser()
