"""Predicting, scoring and moving models."""

import typer

commands = typer.Typer()
