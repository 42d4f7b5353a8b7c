"""The Review tab. The editor runs in the browser, from `assets/editor`, and talks to `/api`."""

import gradio as gr

from annotator.ui.page import Page

START = "import('/ui/editor/main.js').then(({ start }) => start(element.querySelector('#editor')))"


def build(page: Page) -> None:
    # Gradio patches this element back whenever its text changes, so the text is constant.
    gr.HTML(
        '<div id="editor" data-view="loading" data-save="saved"></div>',
        head='<script src="/ui/vendor/openseadragon.min.js"></script>',
        js_on_load=START,
        apply_default_css=False,
    )
