"""Getting photos and labels in and out."""

import typer

commands = typer.Typer()
