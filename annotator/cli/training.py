"""Training and the papers' ablations."""

import typer

commands = typer.Typer()
