"""The window: six tabs in the order of the work."""

from typing import Any

import gradio as gr

from annotator import ASSETS
from annotator.ui import findings, models, photos, retrain, review, weather
from annotator.ui.page import Page
from storage.project import Project

TABS = {
    "Photos": photos,
    "Review": review,
    "Weather": weather,
    "Retrain": retrain,
    "Models": models,
    "Findings": findings,
}


def build_window(project: Project) -> gr.Blocks:
    with (
        gr.Blocks(title="Lineside", analytics_enabled=False, fill_width=True) as window,
        gr.Tabs(elem_id="tabs") as tabs,
    ):
        for label, module in TABS.items():
            with gr.Tab(label, id=label.lower(), elem_id=f"{label.lower()}-tab") as tab:
                module.build(Page(project, window, tabs, tab))
    return window


def appearance() -> dict[str, Any]:
    sheets = sorted((ASSETS / "styles").glob("*.css"))
    return {
        "theme": gr.themes.Default(primary_hue="teal", neutral_hue="slate"),
        "head": "".join(f'<link rel="stylesheet" href="/ui/styles/{s.name}">' for s in sheets),
        "footer_links": [],
    }
