"""The Weather tab."""

from collections.abc import Callable
from functools import partial
from html import escape
from typing import Any

import gradio as gr

from annotator.errors import EXPECTED, explain
from annotator.jobs.job import Result, Work
from annotator.ui.page import Page, notice, plainly
from annotator.ui.previews import heading, picture_layer, prediction_layer
from annotator.ui.scoreboard import Scoreboard, score_table
from annotator.workflows.models import active_model
from annotator.workflows.weather import save_mix, saved_mix, scores
from annotator.workflows.weather.lookout import lookout_of
from annotator.workflows.weather.previews import View, open_view
from detector.weather import WeatherMix

STRENGTHS = {
    "rain": "Rain",
    "snow": "Snow",
    "fog": "Fog",
    "weak_light": "Weak light",
    "motion_blur": "Motion blur",
}
SLIDERS = STRENGTHS | {"share": "Share of training, %"}
OPEN_PHOTO = (
    "(_, ...rest) => [Number(document.querySelector('#editor')?.dataset.photo) || 0, ...rest]"
)
# A burst of changes is answered once more, with the last of them.
LIVE: dict[str, Any] = {"trigger_mode": "always_last", "show_progress": "hidden"}


def build(page: Page) -> None:
    WeatherTab(page).connect()


class WeatherTab:
    def __init__(self, page: Page) -> None:
        self.page, self.project = page, page.project
        self.view = gr.State()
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
            self.heading = gr.HTML(elem_id="weather-heading")
            self.legend = gr.HTML(elem_id="weather-legend")
            self.save = gr.Button("Saved for Retrain", size="md", scale=0, interactive=False)
        with gr.Column(elem_id="weather-previews"):
            self.pictures = gr.HTML(elem_id="weather-pictures")
            self.predictions = gr.HTML(elem_id="weather-predictions")
        hint = (
            "How much each condition, at these strengths, costs the active model on whole photos."
        )
        self.board = Scoreboard(page, scores.JOB, "Score each condition", hint)
        self.table = gr.HTML(elem_id="weather-scores")

    def connect(self) -> None:
        state = [self.view, *self.sliders]
        drawn = [self.heading, self.pictures, self.save]
        moved = [self.view, self.predictions, *drawn]
        changes = [
            self.page.tab.select(
                plainly(self.show),
                [self.open_photo, *state],
                moved + self.sliders,
                js=OPEN_PHOTO,
                **LIVE,
            ),
            gr.on(
                [slider.change for slider in self.sliders],
                plainly(self.draw),
                state,
                drawn,
                queue=False,
                **LIVE,
            ),
            self.reroll.click(partial(self.step, View.rerolled), state, moved, queue=False, **LIVE),
            self.next_place.click(
                partial(self.step, View.moved_on), state, moved, queue=False, **LIVE
            ),
            self.next_photo.click(plainly(self.show_next), state, moved, **LIVE),
        ]
        for change in changes:
            change.then(self.predict, state, [self.predictions, self.legend], **LIVE)
        self.save.click(plainly(self.keep), self.sliders, self.save, show_progress="hidden")
        self.board.connect(_scoring, self.sliders, _show_scores, [self.table])

    def show(self, photo_id: int, view: View | None, *percents: float) -> tuple[Any, ...]:
        """The photo that is open in Review. Sliders that were moved and not saved stay put."""
        if view is None:
            percents = _percents(saved_mix(self.project))
        return *self.move(open_view(self.project, photo_id), *percents), *percents

    def show_next(self, view: View | None, *percents: float) -> tuple[Any, ...]:
        return self.move(open_view(self.project, view.photo.id + 1 if view else 0), *percents)

    def step(
        self, change: Callable[[View], View], view: View | None, *percents: float
    ) -> tuple[Any, ...]:
        return self.move(view and change(view), *percents)

    def move(self, view: View | None, *percents: float) -> tuple[Any, ...]:
        return view, "", *self.draw(view, *percents)

    def draw(self, view: View | None, *percents: float) -> tuple[Any, ...]:
        mix = _mix(percents)
        if view is None:
            empty = notice(
                "Add photos, or the demo, in the Photos tab to see them in each weather."
            )
            return "", empty, self._save_button(mix)
        return heading(view), picture_layer(view, mix), self._save_button(mix)

    def predict(self, view: View | None, *percents: float) -> tuple[str, str]:
        model = active_model(self.project)
        if view is None or model is None or model.path is None:
            return "", ""
        try:
            found = lookout_of(self.project).predict(
                model, list(view.previews(_mix(percents)).values())
            )
        except EXPECTED as error:
            return "", notice(f"No predictions. {explain(error)}", "warn")
        legend = (
            f'<span class="truth">Boxes</span><span class="prediction">{escape(model.name)}</span>'
        )
        return prediction_layer(view, found), legend

    def keep(self, *percents: float) -> gr.Button:
        save_mix(self.project, _mix(percents))
        return self._save_button(_mix(percents))

    def _save_button(self, mix: WeatherMix) -> gr.Button:
        if mix == saved_mix(self.project):
            return gr.Button("Saved for Retrain", variant="secondary", interactive=False)
        return gr.Button("Save for Retrain", variant="primary", interactive=True)


def _mix(percents: tuple[float, ...]) -> WeatherMix:
    return WeatherMix(**{name: each / 100 for name, each in zip(SLIDERS, percents, strict=True)})


def _percents(mix: WeatherMix) -> tuple[float, ...]:
    return tuple(round(100 * getattr(mix, name)) for name in SLIDERS)


def _scoring(*percents: float) -> Work:
    return partial(scores.score_conditions, mix=_mix(percents))


def _show_scores(result: Result | None) -> list[str]:
    if not result:
        return [""]
    used = (f"{label.lower()} {100 * result['mix'][name]:.0f}" for name, label in STRENGTHS.items())
    return [score_table(result, "Condition", f"Simulated weather: {', '.join(used)}.")]
