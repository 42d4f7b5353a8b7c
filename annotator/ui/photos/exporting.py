"""Export, to a folder on this machine or as a download."""

import uuid
from functools import partial
from pathlib import Path
from typing import Any, get_args

import gradio as gr
from gradio.utils import get_upload_folder

from annotator.jobs.workers import job_state, start_job, stop_job
from annotator.ui.page import Page, plainly
from annotator.ui.photos.parts import job_view, moment, panel
from annotator.workflows.exporting import JOB, Filter, export, export_zip
from annotator.workflows.exporting.selection import filter_choices
from storage.photos.records import SPLITS
from storage.reviews import Status

_FORMATS = {
    "COCO": "coco",
    "YOLO": "yolo",
    "Pascal VOC": "voc",
    "Labelme": "labelme",
    "CVAT for images": "cvat",
    "A picture of every box": "crops",
}
_ANY = [("All", "")]


def build(page: Page, timer: gr.Timer) -> None:
    project = page.project
    with gr.Accordion("Export", open=False, elem_id="photos-export") as section:
        with gr.Row():
            format = gr.Dropdown(list(_FORMATS.items()), label="Format")
            what = gr.Dropdown(["Labels", "Predictions"], label="Boxes")
            survey = _choice("Survey", [])
            status = _choice("Status", get_args(Status))
            split = _choice("Split", SPLITS)
            with_class = _choice("Photos with the class", [])
        with gr.Row():
            out = gr.Textbox(
                "",
                label="Folder",
                placeholder="Leave empty to download a zip",
                max_lines=1,
                scale=4,
            )
            with_photos = gr.Checkbox(True, label="With the photos")
        with gr.Row(elem_classes="photos-buttons"):
            start = gr.Button(
                "Export", variant="primary", scale=0, min_width=140, elem_id="photos-export-start"
            )
            download = gr.DownloadButton("Download the zip", scale=0, min_width=180, visible=False)
        progress = panel("photos-export-job")
    shown = gr.State("")

    def offer() -> list[gr.Dropdown]:
        return [gr.Dropdown(choices=_ANY + each, value="") for each in filter_choices(project)]

    def follow(before: str) -> Any:
        state = job_state(project, JOB)
        if moment(state) == before:
            return gr.skip()
        made = Path(state.result.get("out", ""))
        zipped = made.is_file() and made.is_relative_to(get_upload_folder())
        button = gr.DownloadButton(value=str(made) if zipped else None, visible=zipped)
        return moment(state), job_view(state, out=made if made.is_dir() else None), button

    inputs = [format, what, with_photos, out, survey, split, status, with_class]
    section.expand(offer, None, [survey, with_class], show_progress="hidden")
    page.on_show(offer, None, [survey, with_class])
    start.click(plainly(partial(_start, page)), inputs)
    progress.click(lambda: stop_job(project, JOB))
    timer.tick(follow, shown, [shown, progress, download], show_progress="hidden")


def _choice(label: str, values: Any) -> gr.Dropdown:
    return gr.Dropdown(_ANY + [(value, value) for value in values], value="", label=label)


def _start(page: Page, format: str, what: str, with_photos: bool, out: str, *chosen: Any) -> None:
    options: dict[str, Any] = {
        "format": format,
        "chosen": Filter(*chosen),
        "predictions": what == "Predictions",
        "with_photos": with_photos,
    }
    if folder := out.strip().strip("\"'"):
        work = partial(export, out=page.folders.allow(folder), **options)
    else:
        # Gradio serves what lies in its own folder.
        file = Path(get_upload_folder(), uuid.uuid4().hex, f"lineside-{format}.zip")
        work = partial(export_zip, file=file, **options)
    start_job(page.project, JOB, work)
