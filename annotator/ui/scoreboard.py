"""A table of scores that is worked out on request, in a worker."""

from collections.abc import Callable, Sequence
from html import escape
from typing import Any

import gradio as gr

from annotator.jobs.job import Result, Work
from annotator.jobs.workers import job_state, start_job, stop_job
from annotator.ui.page import Page, job_status, plainly, table
from annotator.workflows.samples import PartScore
from detector.scoring import ENOUGH_BOXES

POLL_SECONDS = 0.5


class Scoreboard:
    """The button and its progress. The job's result has `model`, `rows` and `problems`."""

    def __init__(self, page: Page, job: str, label: str, hint: str) -> None:
        self._page, self._job = page, job
        with gr.Row(elem_id=job, elem_classes="scoreboard"):
            self._start = gr.Button(label, size="md", scale=0)
            self._stop = gr.Button("Stop", size="md", scale=0, visible=False)
            self._hint = f'<p class="muted">{escape(hint)}</p>'
            self._status = gr.HTML(self._hint)
        self._timer = gr.Timer(POLL_SECONDS, active=False)

    def connect(
        self,
        work: Callable[..., Work],
        inputs: Sequence[Any],
        show: Callable[[Result | None], Sequence[Any]],
        outputs: Sequence[Any],
    ) -> None:
        """`work` turns `inputs` into the job; `show` turns its result, or None, into `outputs`."""
        project = self._page.project

        def refresh() -> tuple[Any, ...]:
            state = job_state(project, self._job)
            running = state.phase == "running"
            return (
                gr.Button(visible=not running),
                gr.Button(visible=running),
                job_status(state) or self._hint,
                gr.Timer(active=running),
                *show(state.result or None),
            )

        def start(*values: Any) -> tuple[Any, ...]:
            start_job(project, self._job, work(*values))
            return refresh()

        shown = [self._start, self._stop, self._status, self._timer, *outputs]
        started = self._start.click(plainly(start), list(inputs), shown, show_progress="hidden")
        to_top = f"document.getElementById('{self._job}').scrollIntoView({{behavior: 'smooth'}})"
        started.success(None, js=f"() => {{ setTimeout(() => {to_top}, 100) }}")
        self._stop.click(lambda: stop_job(project, self._job))
        self._timer.tick(refresh, None, shown, show_progress="hidden")
        self._page.on_show(refresh, None, shown)


def rows_of(result: Result) -> list[PartScore]:
    return [PartScore(**row) for row in result["rows"]]


def score_table(result: Result, heading: str, note: str = "") -> str:
    """Each row beside the first."""
    rows = rows_of(result)
    titles = (heading, "Photos", "Boxes", "mAP50", "Change", "mAP50-95", "Precision", "Recall")
    lines = []
    for row in rows:
        change = "" if row is rows[0] else f"{row.map50 - rows[0].map50:+.3f}"
        cells = [row.name + " *" * row.provisional, f"{row.photos:,}", f"{row.boxes:,}"]
        cells += [f"{row.map50:.3f}", change, f"{row.map50_95:.3f}"]
        cells += [f"{row.precision:.0%}", f"{row.recall:.0%}"]
        lines.append(cells)
    caption = f"Model '{result['model']}', on done photos that it has not trained on. {note}"
    if any(row.provisional for row in rows):
        caption += f" * Provisional: fewer than {ENOUGH_BOXES} boxes."
    if problems := result["problems"]:
        caption += f" Photos left out as unreadable: {len(problems):,}. {problems[0]}"
    return table(titles, lines) + f'<p class="muted">{escape(caption)}</p>'
