"""The `lineside` command."""

import os
import sys
from collections.abc import Iterable
from importlib import import_module

import typer

from annotator.errors import explain

# Only the module of the command in use is imported, so that none waits for another's libraries.
MODULES = {
    "serve": "serve",
    "demo": "demo",
    "import": "photos",
    "export": "photos",
    "predict": "models",
    "evaluate": "models",
    "train": "training",
    "report": "report",
    "check": "upkeep",
    "backup": "upkeep",
}


def build_app(modules: Iterable[str] = MODULES.values()) -> typer.Typer:
    app = typer.Typer(
        help="Find, review and report insulators in railway drone photos.",
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for module in dict.fromkeys(modules):
        app.add_typer(import_module(f"annotator.cli.{module}").commands)
    return app


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    try:
        module = MODULES.get(arguments[0])
        app = build_app([module]) if module else build_app()
        app(arguments, prog_name="lineside")
    except Exception as error:
        if os.environ.get("LINESIDE_DEBUG"):
            raise
        sys.exit(explain(error))
