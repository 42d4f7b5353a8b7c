"""Whom the editor is serving, and on which project."""

import hashlib
import os
from typing import Any

from fastapi import APIRouter, Request

from annotator.web.context import OpenProject, author_of

router = APIRouter(prefix="/api")


@router.get("/identity")
def identity(project: OpenProject, request: Request) -> dict[str, Any]:
    """`project` keeps apart what a browser stores for projects that take turns at one address."""
    return {
        "author": author_of(request),
        "signed_in": bool(request.scope.get("login")),
        "project": hashlib.sha256(os.fsencode(project.folder)).hexdigest()[:16],
    }
