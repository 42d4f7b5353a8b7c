"""The web application: guards, then our routes, then Gradio."""

import socket
import threading
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import gradio as gr
import uvicorn
from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.concurrency import run_in_threadpool

from annotator import ASSETS
from annotator.errors import EXPECTED, MACHINE_FAULTS, explain
from annotator.folders import ANYWHERE, Folders
from annotator.jobs.priority import note_editor_activity
from annotator.jobs.workers import end_workers
from annotator.ui.window import Window, appearance
from annotator.web import findings, identity, review, tiles
from annotator.web.gradio_gate import QUIET_OPTIONS, GradioGate
from annotator.web.guard import Guard, own_names
from annotator.web.logins import RequireLogin
from annotator.workflows.review.catalogue_cache import measure_ahead
from annotator.workflows.upkeep import back_up_every_day
from storage.logins import Logins
from storage.project import Project

ROUTERS = (tiles.router, review.router, findings.router, identity.router)


@dataclass(frozen=True)
class Team:
    """What serving other people adds to their logins."""

    folders: Folders
    names: tuple[str, ...] = ()


def create_app(project: Project, team: Team | None = None) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.project = project
    for router in ROUTERS:
        app.include_router(router, dependencies=[Depends(_note_activity)])
    for kind in (*EXPECTED, *MACHINE_FAULTS):
        app.add_exception_handler(kind, _refuse)
    # Gradio has taken /assets and /static.
    app.mount("/ui", StaticFiles(directory=ASSETS))
    _mount_window(app, project, team)
    # The middleware added last sees a request first.
    if team:
        app.add_middleware(RequireLogin, Logins(project.folder))
        app.add_middleware(Guard, [*own_names(), *team.names], any_address=True)
    else:
        app.add_middleware(Guard)
    return app


def run_server(
    project: Project, listener: socket.socket, team: Team | None, certificate: Path | None
) -> None:
    """Serve until Ctrl+C or a request to terminate."""
    config = uvicorn.Config(
        create_app(project, team),
        log_level="warning",
        ssl_certfile=certificate,
        ws="none",
    )
    for chore in (back_up_every_day, measure_ahead):
        threading.Thread(target=chore, args=(project,), daemon=True).start()
    with suppress(KeyboardInterrupt):
        _Server(config, project).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, project: Project) -> None:
        super().__init__(config)
        self._project = project

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        end_workers()
        # An open window holds streams that never end. Edits are sent again until acknowledged.
        for connection in list(self.server_state.connections):
            connection.transport.close()
        await super().shutdown(sockets)
        self._project.close()


def _mount_window(app: FastAPI, project: Project, team: Team | None) -> None:
    gate = GradioGate(project.cache / "transfers")
    window = Window(project, team.folders if team else ANYWHERE, logins=team is not None)

    async def choose_opening_tab(request: Request) -> None:
        if request.scope["path"] == "/":
            await run_in_threadpool(window.choose_opening_tab)

    gr.mount_gradio_app(
        app,
        window.blocks,
        path="/",
        app_kwargs={
            "dependencies": [Depends(gate), Depends(choose_opening_tab)],
            "openapi_url": None,
        },
        **QUIET_OPTIONS,
        **appearance(),
    )


async def _note_activity(request: Request) -> AsyncIterator[None]:
    """Before and after each of the editor's requests, except the one that it makes by itself."""
    wanted_by_person = request.scope["endpoint"] is not review.get_pulse
    if wanted_by_person:
        note_editor_activity(request.app.state.project)
    yield
    if wanted_by_person:
        note_editor_activity(request.app.state.project)


def _refuse(_request: Request, error: Exception) -> JSONResponse:
    """503 tells the editor that the edit itself is fine, and worth sending again."""
    return JSONResponse({"detail": explain(error)}, 400 if isinstance(error, EXPECTED) else 503)
