"""What every tab is built with."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import wraps
from html import escape
from typing import Any

import gradio as gr
import plotly.graph_objects as go

from annotator.errors import EXPECTED, MACHINE_FAULTS, explain
from annotator.folders import Folders
from annotator.jobs.job import JobState
from storage.project import Project

TRUTH_BLUE = "#2f7df6"
SERIES_COLOURS = ("#0d9488", "#d97706", "#7c3aed", "#db2777", "#65a30d", "#64748b")

QUIET: dict[str, Any] = {"show_progress": "hidden"}
# By default Gradio drops an event that comes before the last one is answered.
LIVE = QUIET | {"trigger_mode": "always_last"}


@dataclass(frozen=True)
class Page:
    project: Project
    window: gr.Blocks
    tabs: gr.Tabs
    tab: gr.Tab
    folders: Folders

    def on_show(self, handler: Callable[..., Any], inputs: Any = None, outputs: Any = None) -> Any:
        """Run `handler` whenever this tab comes into view, as the opening tab too."""
        return self.tab.select(plainly(handler), inputs, outputs, show_progress="hidden")

    def timer(self, seconds: float) -> gr.Timer:
        """A timer that ticks only while this tab is showing."""
        timer = gr.Timer(seconds, active=False)
        showing = f"document.getElementById('{self.tab.elem_id}').style.display !== 'none'"
        gr.on(
            [self.tab.select, self.tabs.change],
            outputs=timer,
            fn=None,
            js=f"() => ({{ __type__: 'update', active: {showing} }})",
        )
        return timer


def plainly[**P, R](handler: Callable[P, R]) -> Callable[P, R]:
    """Show a handler's expected failures as one sentence."""

    @wraps(handler)
    def guarded(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return handler(*args, **kwargs)
        except (*EXPECTED, *MACHINE_FAULTS) as error:
            raise gr.Error(escape(explain(error)), print_exception=False) from error

    return guarded


def notice(text: str, tone: str = "info") -> str:
    """HTML for one sentence. The tones are info, good, warn and bad."""
    return f'<p class="notice {tone}" role="status">{escape(text)}</p>'


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{escape(title)}</th>" for title in header)
    cells = ("".join(f"<td>{escape(cell)}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in cells)
    return f'<table class="sheet"><tr>{head}</tr>{body}</table>'


def job_status(state: JobState) -> str:
    """HTML for a running or failed job, and nothing for any other."""
    if state.phase in ("failed", "interrupted"):
        return notice(state.message, "bad")
    if state.phase != "running":
        return ""
    value = f' value="{state.fraction:.3f}"' if state.total else ""
    return f'<label class="job">{escape(state.message)}<progress{value}></progress></label>'


def figure(title: str, x_title: str = "", y_title: str = "", height: int | None = 280) -> go.Figure:
    """An empty plot that reads well in light and dark. Escape users' text before adding it."""
    grid = {
        "gridcolor": "rgba(128,128,128,.2)",
        "zeroline": False,
        "automargin": True,
        "ticklabelstandoff": 4,
    }
    return go.Figure(
        layout={
            "template": "none",
            "title": {"text": title, "x": 0.02, "font": {"size": 14}},
            "height": height,
            "margin": {"l": 60, "r": 12, "t": 40, "b": 50},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "font": {"color": "#7b8594", "size": 12},
            "colorway": SERIES_COLOURS,
            "legend": {"orientation": "h", "y": -0.28},
            "xaxis": {"title": x_title, **grid},
            "yaxis": {"title": y_title, **grid},
            "uirevision": title,
        }
    )
