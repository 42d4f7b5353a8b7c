"""The Photos tab."""

from annotator.ui.page import Page


def build(page: Page) -> None:
    pass
