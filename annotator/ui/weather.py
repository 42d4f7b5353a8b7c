"""The Weather tab."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import gradio as gr

from annotator.errors import EXPECTED, explain
from annotator.jobs.job import Result, Work
from annotator.ui.page import LIVE, Page, notice, plainly
from annotator.ui.previews import heading, picture_layer, prediction_layer
from annotator.ui.scoreboard import Scoreboard, score_table
from annotator.workflows.models import active_model
from annotator.workflows.weather import save_mix, saved_mix, scores
from annotator.workflows.weather.lookout import lookout_of
from annotator.workflows.weather.previews import View, open_view
from detector.weather import WeatherMix

Updates = tuple[Any, ...]

STRENGTHS = {
    "rain": "Rain",
    "snow": "Snow",
    "fog": "Fog",
    "weak_light": "Weak light",
    "motion_blur": "Motion blur",
}
SLIDERS = STRENGTHS | {"share": "Training share"}
NO_PHOTOS = "Add photos, or the demo, in the Photos tab to see them in each weather."
SCORE_HINT = "What each condition, at these strengths, costs the active model on whole photos."

WITH_OPEN_PHOTO = (
    "(_, ...rest) => [+document.querySelector('#editor')?.dataset.photo || 0, ...rest]"
)
# A slider's number is empty or too large for a moment while somebody types it.
WITHIN_RANGE = "(view, ...all) => [view, ...all.map((n) => Math.min(Math.max(n ?? 0, 0), 100))]"
AT_ONCE = LIVE | {"queue": False}


def build(page: Page) -> None:
    WeatherTab(page).connect()


class WeatherTab:
    def __init__(self, page: Page) -> None:
        self.page, self.project = page, page.project
        self.view, self.mix = gr.State(), gr.State()
        self.open_photo = gr.Number(visible=False)
        with gr.Row(elem_id="weather-mix"):
            self.sliders = [
                gr.Slider(0, 100, percent, step=5, label=label, min_width=140)
                for label, percent in zip(SLIDERS.values(), _percents(WeatherMix()), strict=True)
            ]
        with gr.Row(elem_id="weather-tools"):
            self.reroll, self.next_place, self.next_photo = (
                gr.Button(label, size="md", scale=0, min_width=0)
                for label in ("Re-roll", "Next place", "Next photo")
            )
            self.heading = gr.HTML()
            self.legend = gr.HTML(
                '<p class="muted">Loading the model…</p>', elem_id="weather-legend"
            )
            self.save = gr.Button("Saved for Retrain", size="md", scale=0, interactive=False)
        with gr.Column(elem_id="weather-previews"):
            self.pictures = gr.HTML(notice("Opening the photo…"), elem_id="weather-pictures")
            self.predictions = gr.HTML(elem_id="weather-predictions")
        self.board = Scoreboard(page, scores.JOB, "Score each condition", SCORE_HINT)
        self.table = gr.HTML(elem_id="weather-table")

    def connect(self) -> None:
        state = [self.view, self.mix]
        drawn = [self.heading, self.pictures, self.save]
        moved = [self.view, self.predictions, *drawn]
        shown = self.page.tab.select(
            plainly(self.show),
            [self.open_photo, self.mix],
            [self.mix, *self.sliders, *moved],
            js=WITH_OPEN_PHOTO,
            **LIVE,
        )
        slides = [slider.change for slider in self.sliders]
        settings = [self.view, *self.sliders]
        for change in (
            shown,
            gr.on(slides, self.slide, settings, [self.mix, *drawn], js=WITHIN_RANGE, **AT_ONCE),
            self.reroll.click(partial(self.step, View.rerolled), state, moved, **AT_ONCE),
            self.next_place.click(partial(self.step, View.moved_on), state, moved, **AT_ONCE),
            self.next_photo.click(plainly(self.show_next), state, moved, **LIVE),
        ):
            change.then(self.predict, state, [self.predictions, self.legend], **LIVE)
        self.save.click(plainly(self.keep), self.mix, self.save, show_progress="hidden")
        self.board.connect(_scoring, [self.mix], _show_scores, [self.table])

    def show(self, photo_id: int, mix: WeatherMix | None) -> Updates:
        """The photo that is open in Review. Sliders that were moved and not saved stay put."""
        mix = mix or saved_mix(self.project)
        return mix, *_percents(mix), *self._move(open_view(self.project, photo_id), mix)

    def show_next(self, view: View | None, mix: WeatherMix) -> Updates:
        return self._move(view and open_view(self.project, view.photo.id + 1), mix)

    def step(self, change: Callable[[View], View], view: View | None, mix: WeatherMix) -> Updates:
        return self._move(change(view) if view and view.places else view, mix)

    def slide(self, view: View | None, *percents: float) -> Updates:
        mix = WeatherMix(**{name: each / 100 for name, each in zip(SLIDERS, percents, strict=True)})
        return mix, *self._draw(view, mix)

    def predict(self, view: View | None, mix: WeatherMix) -> Updates:
        try:
            model = active_model(self.project)
            if not (view and view.places and model and model.path):
                return "", ""
            found = lookout_of(self.project).predict(model, view, mix)
        except EXPECTED as error:
            return "", notice(f"No predictions. {explain(error)}", "warn")
        name = escape(model.name)
        legend = f'<span class="truth">Boxes</span><span class="prediction">{name}</span>'
        return prediction_layer(view, found), legend

    def keep(self, mix: WeatherMix) -> gr.Button:
        save_mix(self.project, mix)
        return self._save_button(mix)

    def _move(self, view: View | None, mix: WeatherMix) -> Updates:
        return view, "", *self._draw(view, mix)

    def _draw(self, view: View | None, mix: WeatherMix) -> Updates:
        if view and view.places:
            return heading(view, mix), picture_layer(view, mix), self._save_button(mix)
        why = notice(view.problem, "bad") if view else notice(NO_PHOTOS)
        return "", why, self._save_button(mix)

    def _save_button(self, mix: WeatherMix) -> gr.Button:
        if mix == saved_mix(self.project):
            return gr.Button("Saved for Retrain", variant="secondary", interactive=False)
        return gr.Button("Save for Retrain", variant="primary", interactive=True)


def _percents(mix: WeatherMix) -> list[int]:
    return [round(100 * getattr(mix, name)) for name in SLIDERS]


def _scoring(mix: WeatherMix) -> Work:
    return partial(scores.score_conditions, mix=mix)


def _show_scores(result: Result | None) -> Updates:
    if not result:
        return ("",)
    used = (f"{label.lower()} {100 * result['mix'][name]:.0f}" for name, label in STRENGTHS.items())
    return (score_table(result, "Condition", f"Simulated weather: {', '.join(used)}."),)
