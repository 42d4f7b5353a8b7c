"""The three ways in: a folder on this machine, dropped files, the demo."""

from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from annotator.errors import WorkflowError
from annotator.jobs.job import Work
from annotator.jobs.workers import start_job
from annotator.templates import render
from annotator.ui.page import LIVE, Page, notice, plainly
from annotator.ui.photos.parts import panel
from annotator.web.context import author_of
from annotator.workflows.browsing import look_in, places, typed_path
from annotator.workflows.demo import add_demo
from annotator.workflows.importing import JOB, import_photos
from annotator.workflows.importing.uploads import import_uploads
from annotator.workflows.relinking import relink
from annotator.workflows.survey_prediction import start_survey_after
from storage.photos.records import SPLITS
from storage.project import Project

_COPY = {"From a memory card": None, "Always": True, "Never": False}
_NO_FOLDERS = "This server shares no folders. Drop files here instead."


def build(page: Page) -> None:
    with gr.Row(elem_id="photos-adding"):
        with gr.Column(scale=3, min_width=480, elem_classes="photos-card"):
            gr.HTML("<h2>Import a folder</h2>")
            path = _browser(page)
            with gr.Row(elem_classes="photos-buttons"):
                take = gr.Button("Import this folder", variant="primary", scale=0)
                find = gr.Button("Relink moved photos", scale=0)
        with gr.Column(scale=2, min_width=320, elem_classes="photos-card"):
            gr.HTML("<h2>Or drop photos, labels and zips</h2>")
            dropped = gr.File(file_count="multiple", show_label=False, elem_id="photos-drop")
            with gr.Row(elem_classes="photos-buttons"):
                demo = gr.Button("Add the demo survey", scale=0)
                gr.HTML('<p class="muted">A rendered railway line, to try everything on.</p>')
    settings = _settings()

    def import_folder(request: gr.Request, text: str, *chosen: Any) -> None:
        paths = [typed_path(text, page.folders)]
        options = _options(request, *chosen)
        _start(page.project, partial(import_photos, paths=paths, folders=page.folders, **options))

    def import_dropped(request: gr.Request, files: list[str], *chosen: Any) -> None:
        options = _options(request, *chosen)
        options["survey"] = options["survey"] or f"Dropped {datetime.now():%Y-%m-%d %H:%M}"
        _start(page.project, partial(import_uploads, uploads=list(map(Path, files)), **options))

    def relink_folder(text: str) -> None:
        place = typed_path(text, page.folders)
        _start(page.project, partial(relink, place=place, folders=page.folders))

    take.click(plainly(import_folder), [path, *settings])
    find.click(plainly(relink_folder), path)
    dropped.upload(plainly(import_dropped), [dropped, *settings]).then(
        None, None, dropped, js="() => null"
    )
    demo.click(plainly(lambda: _start(page.project, add_demo)))


def _browser(page: Page) -> gr.Textbox:
    path = gr.Textbox(
        str(next(iter(places(page.folders)), "")),
        label="Folder",
        container=False,
        max_lines=1,
        placeholder="Paste a folder's path, or choose below",
        elem_id="photos-path",
    )
    listing = panel("photos-browser")

    def show(text: str) -> tuple[str, str]:
        starts = places(page.folders)
        if not starts and page.folders.confined:
            return "", notice(_NO_FOLDERS)
        folder = typed_path(text, page.folders) if text.strip() else next(iter(starts), Path.cwd())
        return str(folder), render(
            "browser.html", places=starts, listing=look_in(folder, page.folders)
        )

    def enter(event: gr.EventData) -> tuple[str, str]:
        return show(event.folder)

    def list_only(text: str) -> Any:
        """The field is left alone, as somebody may be typing in it."""
        try:
            return show(text)[1]
        except (WorkflowError, OSError):
            return gr.skip()

    gr.on([page.tab.select, path.change], plainly(list_only), path, listing, **LIVE)
    path.submit(plainly(show), path, [path, listing], show_progress="hidden")
    listing.click(plainly(enter), None, [path, listing], **LIVE)
    return path


def _settings() -> list[Any]:
    splits = [("As the folders say", ""), *((split, split) for split in SPLITS)]
    with gr.Accordion("Import settings", open=False), gr.Row():
        return [
            gr.Textbox("", label="Survey name", placeholder="The folder's name", max_lines=1),
            gr.Dropdown(list(_COPY), label="Copy photos into the project"),
            gr.Dropdown(splits, value="", label="Split"),
            gr.Textbox("", label="Class of ignore regions", placeholder="DontCare", max_lines=1),
            gr.Checkbox(label="The labels still need review"),
        ]


def _options(
    request: gr.Request, survey: str, copy: str, split: str, ignore: str, unreviewed: bool
) -> dict[str, Any]:
    return {
        "survey": survey,
        "copy": _COPY[copy],
        "split": split or None,
        "ignore": [ignore] if ignore.strip() else [],
        "unreviewed": unreviewed,
        "author": author_of(request.request),
    }


def _start(project: Project, work: Work) -> None:
    start_job(project, JOB, work)
    # Not left to the tab's timer, which stands still once the user has gone on to Review.
    start_survey_after(project, JOB)
