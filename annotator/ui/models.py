"""The Models tab: which model is active, how good it is, and models in and out."""

from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from annotator.errors import EXPECTED, explain
from annotator.ui import insight, prediction, runs, score_sheets
from annotator.ui.page import LIVE, QUIET, Page, notice, plainly
from annotator.ui.scoreboard import Scoreboard
from annotator.workflows import compare, model_export
from annotator.workflows.models import (
    activate,
    active_model,
    add_model_file,
    card_of,
    move_threshold,
)
from annotator.workflows.survey_prediction import start_survey
from storage.history import latest_revision
from storage.models import Model, get_model, get_previous, list_models
from storage.project import Project

NO_OTHER = 0
# A download button needs its file before the click, so a hidden one is pressed once it has it.
_DOWNLOAD = "() => { setTimeout(() => document.getElementById('model-download').click(), 100) }"


def build(page: Page) -> None:
    tab = _ModelsTab(page)
    with gr.Row(elem_id="models"):
        with gr.Column(scale=0, min_width=280):
            tab.lay_out_list()
            prediction.build(page)
        with gr.Column(min_width=600):
            tab.lay_out_model()
            with gr.Accordion("Training curves", open=False):
                runs.build_comparison(page)
            with gr.Accordion("Labels and scenes", open=False):
                insight.build(page)
    tab.connect()


class _ModelsTab:
    def __init__(self, page: Page) -> None:
        self.page, self.project = page, page.project

    def lay_out_list(self) -> None:
        self.chosen = gr.Radio([], label="Models, newest first", elem_id="model-list")
        self.back = gr.Button(size="md", visible=False)
        self.upload = gr.UploadButton("Import a model file", size="md")

    def lay_out_model(self) -> None:
        with gr.Row(elem_id="model-heading"):
            self.heading = gr.HTML()
            self.use = gr.Button(
                "Make active", variant="primary", size="md", scale=0, visible=False
            )
            self.save = gr.Button("Export model file", size="md", scale=0)
            self.save_onnx = gr.Button("Export ONNX", size="md", scale=0)
        self.download = gr.DownloadButton(elem_id="model-download")
        with gr.Row(elem_id="model-compare"):
            self.other = gr.Dropdown(
                [], label="Compare with", container=False, filterable=False, scale=0, min_width=260
            )
            hint = "Only done photos that a model has never trained on count in its score."
            self.board = Scoreboard(self.page, compare.JOB, "Score", hint)
        self.scored = gr.State()
        with gr.Row():
            self.summary = gr.HTML(elem_id="model-summary")
            with gr.Column(min_width=340):
                self.curve = gr.Plot(show_label=False, visible=False)
                self.threshold = gr.Slider(
                    0.01,
                    0.99,
                    step=0.01,
                    label="Confidence threshold",
                    info="Lower finds more; higher raises fewer false alarms.",
                    buttons=[],
                )
        self.details = gr.HTML(elem_id="model-details")

    def connect(self) -> None:
        pair = [self.chosen, self.other]
        figures = [self.summary, self.curve]
        scores = [*figures, self.details]
        buttons = [self.back, self.use, self.save, self.save_onnx]
        everything = [*pair, self.heading, self.threshold, *buttons, *scores]
        self.page.on_show(self.show, None, everything)
        self.chosen.input(plainly(self.show), self.chosen, everything, **QUIET)
        self.use.click(plainly(self.make_active), self.chosen, everything, **QUIET)
        self.back.click(plainly(self.go_back), None, everything, **QUIET)
        self.upload.upload(plainly(self.take_in), self.upload, everything, **QUIET)
        gr.on([self.other.input, self.scored.change], plainly(self.scores), pair, scores, **QUIET)
        self.threshold.input(plainly(self.move), [*pair, self.threshold], figures, **LIVE)
        self.board.connect(
            lambda chosen, other: partial(compare.compare, model_id=chosen, other_id=other),
            pair,
            lambda result: [result],
            [self.scored],
        )
        for button, suffix in ((self.save, ".safetensors"), (self.save_onnx, ".onnx")):
            export = plainly(partial(self.export, suffix))
            ready = button.click(export, self.chosen, self.download, show_progress_on=self.heading)
            ready.success(None, js=_DOWNLOAD)

    def show(self, model_id: int | None = None) -> dict[Any, Any]:
        """By default the newest model, beside the one it replaced or would replace."""
        active = active_model(self.project)
        with self.project.reading() as db:
            models, previous = list_models(db)[::-1], get_previous(db)
        if not models:
            return {self.heading: notice("There is no model yet. Retrain makes one.")}
        model = next((each for each in models if each.id == model_id), models[0])
        is_active = model == active
        other = previous if is_active else active
        other_id = other.id if other else NO_OTHER
        listed = [(each.name + " · active" * (each == active), each.id) for each in models]
        others = [(f"Beside {label}", each) for label, each in listed if each != model.id]
        return {
            self.chosen: gr.Radio(listed, value=model.id),
            self.other: gr.Dropdown(
                [("On its own", NO_OTHER), *others], value=other_id, visible=bool(others)
            ),
            self.heading: _heading(self.project, model, is_active),
            self.back: gr.Button(
                f"Go back to {previous and previous.name}", visible=bool(previous)
            ),
            self.use: gr.Button(visible=not is_active),
            self.save: gr.Button(visible=bool(model.path)),
            self.save_onnx: gr.Button(visible=bool(model.path)),
            self.threshold: model.threshold,
            **self.scores(model.id, other_id),
        }

    def scores(self, model_id: int | None, other_id: int | None) -> dict[Any, Any]:
        with self.project.reading() as db:
            models = [get_model(db, each) for each in (model_id, other_id) if each]
            revision = latest_revision(db)
        comparison = compare.stored_comparison(self.project, *models) if model_id else None
        if comparison is None:
            hint = notice("Not scored yet. Press Score to see how well it does on your photos.")
            return {self.summary: hint, self.curve: gr.Plot(visible=False), self.details: ""}
        sheet, contrast = comparison.sheet, comparison.contrast
        sheets = [each for each in (sheet, contrast and contrast.other) if each]
        shown = list(zip(models, sheets, strict=False))
        summary = score_sheets.summary(comparison, models, shown)
        if comparison.revision != revision:
            summary += notice("Labels have changed since. Press Score to bring this up to date.")
        details = score_sheets.changes(contrast) if contrast else ""
        return {
            self.summary: summary,
            self.curve: gr.Plot(score_sheets.curve_plot(shown), visible=bool(shown)),
            self.details: details + (score_sheets.breakdown(sheet) if sheet else ""),
        }

    def move(self, model_id: int, other_id: int, threshold: float) -> list[Any]:
        move_threshold(self.project, model_id, threshold)
        scores = self.scores(model_id, other_id)
        return [scores[self.summary], scores[self.curve]]

    def make_active(self, model_id: int) -> dict[Any, Any]:
        activate(self.project, model_id)
        start_survey(self.project)
        return self.show(model_id)

    def go_back(self) -> dict[Any, Any]:
        with self.project.reading() as db:
            previous = get_previous(db)
        return self.make_active(previous.id) if previous else self.show()

    def take_in(self, file: str) -> dict[Any, Any]:
        return self.show(add_model_file(self.project, Path(file)).id)

    def export(self, suffix: str, model_id: int) -> str:
        return str(model_export.prepare_download(self.project, model_id, suffix))


def _heading(project: Project, model: Model, is_active: bool) -> str:
    badge = '<span class="badge">active</span>' * is_active
    return f"<h3>{escape(model.name)}{badge}</h3>{_facts(project, model)}"


def _facts(project: Project, model: Model) -> str:
    if model.path is None:
        return '<p class="muted">Imported predictions. Make them active to see them in Review.</p>'
    try:
        card = card_of(project, model)
    except EXPECTED as error:
        return notice(explain(error), "bad")
    facts = (
        card.architecture.title,
        f"finds {', '.join(dict.fromkeys(card.classes))}",
        f"has learnt from {len(card.seen):,} photos",
        f"added {model.created_at:%Y-%m-%d}",
    )
    whole = " · ".join(f'<span class="fact">{escape(fact)}</span>' for fact in facts)
    lines = (whole, escape(card.description))
    return "".join(f'<p class="muted">{line}</p>' for line in lines if line)
