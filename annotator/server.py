"""The web application: our routes first, then Gradio."""

import gradio as gr
import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from annotator import ASSETS
from annotator.errors import EXPECTED, explain
from annotator.folders import ANYWHERE
from annotator.ui.window import Window, appearance
from annotator.web import findings, review, tiles
from storage.project import Project


def create_app(project: Project) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.project = project
    for routes in (tiles, review, findings):
        app.include_router(routes.router)
    for kind in EXPECTED:
        app.add_exception_handler(kind, _refuse)
    # Gradio has taken /assets and /static.
    app.mount("/ui", StaticFiles(directory=ASSETS))
    app.state.folders = ANYWHERE
    window = Window(project, ANYWHERE)
    window.choose_opening_tab()
    return gr.mount_gradio_app(app, window.blocks, path="/", **appearance())


def run_server(project: Project, *, port: int) -> None:
    uvicorn.run(create_app(project), host="127.0.0.1", port=port, log_level="warning")


def _refuse(_request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": explain(error)}, status_code=400)
