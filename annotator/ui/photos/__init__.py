"""The Photos tab: get photos and labels in and out."""

from annotator.ui import prediction
from annotator.ui.page import Page
from annotator.ui.photos import adding, exporting, surveys
from annotator.ui.photos.parts import POLL_SECONDS, panel


def build(page: Page) -> None:
    timer = page.timer(POLL_SECONDS)
    adding.build(page)
    status = panel("photos-job")
    prediction.build(page)
    surveys.build(page, timer, status)
    exporting.build(page, timer)
