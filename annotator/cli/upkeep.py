"""Checks, backups and logins."""

import typer

commands = typer.Typer()
