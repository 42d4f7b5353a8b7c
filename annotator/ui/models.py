"""The Models tab."""

from annotator.ui.page import Page


def build(page: Page) -> None:
    pass
