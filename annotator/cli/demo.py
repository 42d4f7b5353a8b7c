"""The demo survey."""

import typer

commands = typer.Typer()
