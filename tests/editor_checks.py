"""What the editor's browser tests share."""

from contextlib import contextmanager

import numpy as np

from tests.editor_page import WINDOW, EditorPage

SIZE_WH = (800, 600)
A, B, C = [100, 100, 200, 160], [400, 300, 520, 380], [600, 80, 700, 150]


@contextmanager
def window(browser, server, **options):
    with browser.new_context(**{"viewport": WINDOW, **options}) as context:
        opened = EditorPage(context, server.url)
        yield opened
        assert not opened.errors


def assert_boxes(editor, *expected, photo_id=None, within=0.3):
    wanted = np.reshape(sorted(expected), (-1, 4))
    np.testing.assert_allclose(editor.corners(photo_id), wanted, atol=within)


def toast(editor, text):
    return editor.page.locator(".ls-toast", has_text=text)
