"""HTTP routes beside Gradio's, and the middleware that guards both."""
