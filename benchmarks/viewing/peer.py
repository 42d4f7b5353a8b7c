"""`gradio_image_annotation` showing one photo after another, as files: its fastest way."""

import sys

import gradio as gr
from gradio_image_annotation import image_annotator


def serve(port: int, files: list[str]) -> None:
    upcoming = iter(files)
    with gr.Blocks(analytics_enabled=False, fill_width=True) as app:
        button = gr.Button("Next", elem_id="next")
        annotator = image_annotator(image_type="filepath", height=650)
        button.click(
            lambda: {"image": next(upcoming), "boxes": []},
            outputs=annotator,
            queue=False,
            show_progress="hidden",
        )
    app.launch(
        server_name="127.0.0.1", server_port=port, allowed_paths=files, ssr_mode=False, quiet=True
    )


if __name__ == "__main__":
    serve(int(sys.argv[1]), sys.argv[2:])
