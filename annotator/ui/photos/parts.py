"""What the tab's sections share: panels with buttons, and showing a job."""

from collections import defaultdict
from typing import Any

import gradio as gr

from annotator.jobs.job import JobState
from annotator.templates import render
from annotator.ui.page import job_status

POLL_SECONDS = 0.5


def panel(elem_id: str) -> gr.HTML:
    """HTML whose buttons raise `click`, with their `data-` attributes as the event's."""
    script = "import('/ui/photos/actions.js').then(({ attach }) => attach(element, trigger))"
    return gr.HTML(js_on_load=script, elem_id=elem_id)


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
    return render(
        "job.html", state=state, status=job_status(state), problems=files_by_message, **values
    )
