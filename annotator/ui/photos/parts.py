"""What the tab's sections share: their templates, and showing a job."""

from collections import defaultdict
from functools import cache
from typing import Any

import gradio as gr
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from annotator import ASSETS
from annotator.jobs.job import JobState
from annotator.ui.page import job_status
from annotator.wording import counted

POLL_SECONDS = 0.5
# By default Gradio drops a click that comes before the last one is answered.
AT_ONCE: dict[str, Any] = {"show_progress": "hidden", "trigger_mode": "always_last"}


def panel(elem_id: str) -> gr.HTML:
    """HTML whose buttons raise `click`, with their `data-` attributes as the event's."""
    script = "import('/ui/photos/actions.js').then(({ attach }) => attach(element, trigger))"
    return gr.HTML(js_on_load=script, elem_id=elem_id)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(f"{template}.html").render(values)


def moment(state: JobState) -> str:
    """Changes whenever what is shown of the job should."""
    if state.phase == "idle":
        return state.phase
    return f"{state.started} {state.phase} {state.message} {state.done}"


def job_view(state: JobState, **values: Any) -> str:
    """Progress and Stop while the job runs; afterwards what it did, and every problem."""
    files_by_message = defaultdict(list)
    for problem in state.result.get("problems", ()):
        files_by_message[problem["message"]].append(problem["file"])
    return render("job", state=state, status=job_status(state), problems=files_by_message, **values)


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(ASSETS / "photos")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    templates.filters["counted"] = counted
    return templates
