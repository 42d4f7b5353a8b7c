"""The report for the crew."""

import typer

commands = typer.Typer()
