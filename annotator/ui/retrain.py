"""The Retrain tab: one button, and the run's curves as they grow."""

import time
from functools import partial
from html import escape
from typing import Any

import gradio as gr

from annotator.jobs.job import Work
from annotator.jobs.workers import start_job, stop_job
from annotator.ui.page import Page, job_status, notice, plainly
from annotator.ui.retrain_settings import ExpertSettings
from annotator.ui.runs import curve_plots, run_figures
from annotator.workflows.retrain import training
from annotator.workflows.retrain.gpu_check import gpu_warning_for_server
from annotator.workflows.retrain.overview import Overview, caveats, facts, overview
from annotator.workflows.retrain.runs import DEFAULT_MINUTES, Run
from annotator.workflows.survey_prediction import start_survey_after

BUDGETS = [("2 min", 2), ("10 min", DEFAULT_MINUTES), ("1 hour", 60), ("8 hours", 480)]
_INVITATION = (
    "Retrain teaches the model from the photos marked done. You can go on reviewing meanwhile, "
    "and the new model takes over only if it scores better."
)


def build(page: Page) -> None:
    project = page.project
    with gr.Row():
        with gr.Column(scale=0, min_width=340):
            budget = gr.Radio(BUDGETS, value=DEFAULT_MINUTES, label="Time budget", elem_id="budget")
            start = gr.Button("Retrain", variant="primary", elem_id="retrain")
            stop = gr.Button("Stop and keep the best so far", variant="stop", visible=False)
            resume = gr.Button("Resume the unfinished run", visible=False)
            details = gr.HTML(elem_id="run-facts")
            expert = ExpertSettings(page)
        with gr.Column():
            gpu = gr.HTML(elem_id="gpu-warning", visible=False)
            status = gr.HTML(elem_id="run-status")
            plots = curve_plots()
    shown = gr.State({})
    outputs = [shown, start, stop, resume, status, details, *plots]

    def refresh(before: dict[str, Any]) -> dict[Any, Any]:
        now = overview(project)
        after = {
            "buttons": (now.running, now.resumable, now.shortfall),
            "curves": now.run and (now.run.folder, len(now.run.points), now.run.baseline),
        }
        updates = {shown: after, status: _status(now), details: _details(now.run)}
        if after["buttons"] != before.get("buttons"):
            updates |= zip((start, stop, resume), _buttons(now), strict=True)
        if after["curves"] != before.get("curves", ()):
            updates |= zip(plots, run_figures([now.run] if now.run else []), strict=True)
        return updates

    def launch(work: Work) -> None:
        start_job(project, training.JOB, partial(work, began=time.time()))
        start_survey_after(project, training.JOB, only_for_new_model=True)

    def begin(*values: Any) -> None:
        launch(partial(training.retrain, settings=expert.read(*values)))

    clicks = [
        start.click(plainly(begin), [budget, *expert.inputs]),
        resume.click(plainly(lambda: launch(training.resume))),
        stop.click(partial(stop_job, project, training.JOB)),
    ]
    for listen in (page.timer(1).tick, page.tab.select, *(click.then for click in clicks)):
        listen(refresh, shown, outputs, show_progress="hidden")
    page.on_show(_gpu_notice, outputs=gpu)


def _gpu_notice() -> gr.HTML:
    warning = gpu_warning_for_server()
    return gr.HTML(notice(warning, "warn"), visible=bool(warning))


def _buttons(now: Overview) -> list[gr.Button]:
    return [
        gr.Button(
            now.shortfall or "Retrain", visible=not now.running, interactive=not now.shortfall
        ),
        gr.Button(visible=now.running),
        gr.Button(visible=now.resumable),
    ]


def _status(now: Overview) -> str:
    if said := job_status(now.job):
        return said
    if now.run and now.run.phase == "failed":
        return notice(now.run.cause, "bad")
    if not (now.run and (outcome := now.run.outcome)):
        return notice(_INVITATION)
    said = outcome["sentence"]
    if outcome["map50"] is not None:
        said += " On whole photos: mAP@0.5 {map50:.3f}, mAP@0.5:0.95 {map50_95:.3f}.".format(
            **outcome
        )
    return notice(said, "good" if outcome["promoted"] else "warn")


def _details(run: Run | None) -> str:
    if run is None:
        return ""
    rows = "".join(
        f"<tr><th>{label}</th><td>{escape(text)}</td></tr>" for label, text in facts(run)
    )
    notes = "".join(f'<p class="muted">{escape(sentence)}</p>' for sentence in caveats(run))
    return f'<table class="sheet">{rows}</table>{notes}'
