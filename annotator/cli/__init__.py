"""The `lineside` command."""

import os
import sys

import typer

from annotator.cli import demo, models, photos, report, serve, training, upkeep
from annotator.errors import explain

app = typer.Typer(
    help="Find, review and report insulators in railway drone photos.",
    add_completion=False,
    pretty_exceptions_enable=False,
)
for module in (serve, demo, photos, models, training, report, upkeep):
    app.add_typer(module.commands)


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] != "--help"):
        arguments = ["serve", *arguments]
    try:
        app(arguments, prog_name="lineside")
    except Exception as error:
        if os.environ.get("LINESIDE_DEBUG"):
            raise
        sys.exit(explain(error))
