"""The application: the only place where storage and detector meet."""

from pathlib import Path

ASSETS = Path(__file__).resolve().parent.parent / "assets"
