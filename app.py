"""Lineside's entry point: `python app.py` and the installed `lineside` both start here."""

from annotator.cli import main

if __name__ == "__main__":
    main()
