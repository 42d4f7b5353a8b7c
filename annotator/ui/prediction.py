"""One line that shows, starts and stops the prediction of the whole project."""

from html import escape
from typing import Any

import gradio as gr

from annotator.jobs.job import JobState
from annotator.jobs.workers import job_state, stop_job
from annotator.ui.page import Page, job_status, notice, plainly
from annotator.wording import counted
from annotator.workflows.models import active_model
from annotator.workflows.survey_prediction import JOB, photos_left, start_survey
from storage.project import Project

POLL_SECONDS = 1


def build(page: Page) -> None:
    project = page.project
    with gr.Row(elem_classes="prediction-line"):
        start = gr.Button("Predict", size="md", scale=0, visible=False)
        stop = gr.Button("Stop predicting", size="md", scale=0, visible=False)
        status = gr.HTML()

    def begin() -> tuple[Any, ...]:
        start_survey(project)
        return _line(project)

    line = [start, stop, status]
    start.click(plainly(begin), None, line, show_progress="hidden")
    stop.click(lambda: stop_job(project, JOB))
    page.on_show(lambda: _line(project), None, line)
    page.timer(POLL_SECONDS).tick(lambda: _line(project), None, line, show_progress="hidden")


def _line(project: Project) -> tuple[Any, ...]:
    state = job_state(project, JOB)
    if state.phase == "running":
        return gr.Button(visible=False), gr.Button(visible=True), job_status(state)
    model = active_model(project)
    if not (model and model.path and (left := photos_left(project, model))):
        return gr.Button(visible=False), gr.Button(visible=False), ""
    label = f"Predict {counted(left, 'photo')}"
    hint = f"'{model.name}' has yet to look at them. Reviewing goes on meanwhile."
    status = job_status(state) or _problems(state) or f'<p class="muted">{escape(hint)}</p>'
    return gr.Button(label, visible=True), gr.Button(visible=False), status


def _problems(state: JobState) -> str:
    if not (problems := state.result.get("problems")):
        return ""
    more = f" {len(problems) - 1:,} more could not be read either." if problems[1:] else ""
    return notice(problems[0] + more, "warn")
