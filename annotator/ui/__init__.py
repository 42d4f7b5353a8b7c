"""The Gradio window, one module per tab."""
