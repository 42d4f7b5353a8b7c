"""The import's progress and summary, and the surveys with what can be done to them."""

from functools import partial
from typing import Any

import gradio as gr

from annotator.jobs.workers import job_state, start_job, stop_job
from annotator.templates import render
from annotator.ui.page import LIVE, Page, plainly
from annotator.ui.photos.parts import job_view, moment, panel
from annotator.web.context import author_of
from annotator.workflows.importing import JOB
from annotator.workflows.removing import import_stakes, remove_survey, survey_stakes, take_back
from annotator.workflows.surveys import list_imports, list_surveys
from storage.project import Project


def build(page: Page, timer: gr.Timer, status: gr.HTML) -> None:
    project = page.project
    table = panel("photos-surveys")
    shown = gr.State("")

    def follow(before: str) -> Any:
        state = job_state(project, JOB)
        if moment(state) == before:
            return gr.skip()
        listed = gr.skip() if before and state.phase == "running" else _table(project)
        return moment(state), job_view(state, out=None), listed

    def act(event: gr.EventData, request: gr.Request) -> str:
        chosen = int(event.id)
        match event.action:
            case "ask-remove":
                return _table(project, ("survey", chosen), survey_stakes(project, chosen))
            case "ask-take-back":
                return _table(project, ("import", chosen), import_stakes(project, chosen))
            case "remove":
                start_job(project, JOB, partial(remove_survey, survey=chosen, force=_warned(event)))
            case "take-back":
                author = author_of(request.request)
                work = partial(take_back, import_id=chosen, force=_warned(event), author=author)
                start_job(project, JOB, work)
        return _table(project)

    outputs = [shown, status, table]
    page.on_show(lambda: follow(""), None, outputs)
    timer.tick(follow, shown, outputs, show_progress="hidden")
    status.click(lambda: stop_job(project, JOB))
    table.click(plainly(act), None, table, **LIVE)


def _warned(event: gr.EventData) -> bool:
    """Whether the question that was answered named people's work."""
    return event.warned == "yes"


def _table(project: Project, asked: tuple[str, int] | None = None, stakes: object = None) -> str:
    surveys, imports = list_surveys(project), list_imports(project)
    return render("surveys.html", surveys=surveys, imports=imports, asked=asked, stakes=stakes)
