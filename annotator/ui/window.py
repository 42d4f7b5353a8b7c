"""The window: six tabs in the order of the work."""

from typing import Any

import gradio as gr
from sqlalchemy import exists, select

from annotator import ASSETS
from annotator.folders import Folders
from annotator.ui import findings, models, photos, retrain, review, weather
from annotator.ui.page import Page
from storage import schema
from storage.project import Project

TABS = {
    "Photos": photos,
    "Review": review,
    "Weather": weather,
    "Retrain": retrain,
    "Models": models,
    "Findings": findings,
}
DAY_SECONDS = 24 * 3600


class Window:
    def __init__(self, project: Project, folders: Folders, *, logins: bool = False) -> None:
        self._project = project
        self.blocks = gr.Blocks(
            title="Lineside",
            analytics_enabled=False,
            fill_width=True,
            delete_cache=(3600, DAY_SECONDS),
        )
        with self.blocks:
            with gr.Tabs(elem_id="tabs") as self._tabs:
                for label, module in TABS.items():
                    with gr.Tab(label, id=label.lower(), elem_id=f"{label.lower()}-tab") as tab:
                        module.build(Page(project, self.blocks, self._tabs, tab, folders))
            if logins:
                gr.HTML(_SIGN_OUT, elem_id="sign-out", padding=False)
        for handler in self.blocks.fns.values():
            # Otherwise Gradio documents each one, in three languages, before the first page.
            handler.api_visibility = "private"

    def choose_opening_tab(self) -> None:
        """Call before serving the page, so that it draws the right tab from the start."""
        with self._project.reading() as db:
            has_photos = db.scalar(select(exists(schema.photos.photos)))
        opening = "review" if has_photos else "photos"
        if self._tabs.selected != opening:
            self._tabs.selected = opening
            self.blocks.config = self.blocks.get_config_file()


_SIGN_OUT = '<form method="post" action="/logout"><button>Sign out</button></form>'


def appearance() -> dict[str, Any]:
    sheets = sorted((ASSETS / "styles").glob("*.css"))
    links = (f'<link rel="stylesheet" href="/ui/styles/{sheet.name}">' for sheet in sheets)
    return {
        "theme": _theme(),
        "head": "".join(links) + '<script type="module" src="/ui/window/tabs.js"></script>',
        "favicon_path": str(ASSETS / "logo.svg"),
        "footer_links": [],
    }


def _theme() -> gr.themes.Base:
    """The system's own fonts: nothing to fetch, and every script is covered."""
    return gr.themes.Default(
        primary_hue="teal",
        neutral_hue="slate",
        font=["system-ui", "Segoe UI", "sans-serif"],
        font_mono=["ui-monospace", "Consolas", "monospace"],
    ).set(
        color_accent="*primary_600",
        layout_gap="12px",
        button_large_text_size="*text_md",
        button_large_padding="8px 16px",
        button_primary_background_fill="*primary_700",
        button_primary_background_fill_hover="*primary_800",
        button_primary_background_fill_dark="*primary_700",
        button_primary_background_fill_hover_dark="*primary_600",
        body_text_color_subdued="*neutral_500",
        body_text_color_subdued_dark="*neutral_400",
    )
