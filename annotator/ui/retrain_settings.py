"""The Retrain tab's expert settings."""

from typing import Any

import gradio as gr

from annotator.ui.page import Page
from annotator.workflows.retrain.runs import COCO, SCRATCH, Settings
from detector.architecture import FAMILY_TITLES
from storage.models import list_models
from storage.project import Project

AUTOMATIC = ""
_RECIPES = [
    ("Lineside: crops at the working scale", "lineside"),
    ("General: all sizes, colours and angles", "general"),
    ("C5LS paper: whole photo at 640 px", "c5ls-paper"),
    ("SR-YOLO paper: whole photo at 640 px", "sr-yolo-paper"),
]
_SPLITS = [("85% train, 15% validation", "85:15"), ("5:2:1, as the C5LS paper", "5:2:1")]


class ExpertSettings:
    def __init__(self, page: Page) -> None:
        self._page = page
        same = ("As the starting model", AUTOMATIC)
        families = [(title, family) for family, title in FAMILY_TITLES.items()]
        with gr.Accordion("Expert settings", open=False):
            self.start = gr.Dropdown(
                _start_choices([]),
                value=AUTOMATIC,
                label="Starting weights",
                info="Or type the path of a model file or a YOLOv8 .pt.",
                allow_custom_value=True,
            )
            self.inputs = [
                self.start,
                gr.Dropdown([same, *families], value=AUTOMATIC, label="Architecture"),
                gr.Dropdown(
                    [same, ("n: quick", "n"), ("s: as the papers", "s")],
                    value=AUTOMATIC,
                    label="Size",
                ),
                gr.Dropdown(_RECIPES, value="lineside", label="Recipe"),
                gr.Dropdown(_SPLITS, value="85:15", label="Split of new photos"),
                gr.Number(
                    0, minimum=0, precision=0, label="Epochs", info="0 fits the time budget."
                ),
            ]
        page.on_show(self._offer_models, outputs=self.start)

    def read(
        self,
        minutes: float,
        start: str | None,
        family: Any,
        size: Any,
        recipe: Any,
        split: Any,
        epochs: int | None,
    ) -> Settings:
        if start and start not in (SCRATCH, COCO, *_model_names(self._page.project)):
            start = str(self._page.folders.allow(start))
        return Settings(
            minutes=minutes,
            epochs=epochs or None,
            start=start or None,
            family=family or None,
            size=size or None,
            recipe=recipe,
            split=split,
        )

    def _offer_models(self) -> gr.Dropdown:
        return gr.Dropdown(choices=_start_choices(_model_names(self._page.project)))


def _model_names(project: Project) -> list[str]:
    with project.reading() as db:
        return [model.name for model in list_models(db) if model.path]


def _start_choices(names: list[str]) -> list[tuple[str, str]]:
    return [
        ("The active model", AUTOMATIC),
        *zip(names, names, strict=True),
        ("COCO YOLOv8 (downloads from Ultralytics)", COCO),
        ("None: from scratch", SCRATCH),
    ]
