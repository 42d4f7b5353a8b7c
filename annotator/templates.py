"""HTML from the templates in `assets`. Every value is escaped."""

from collections.abc import Iterator
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from annotator import ASSETS
from annotator.wording import counted, local_time
from storage.findings import SEVERITIES

_templates = Environment(
    loader=FileSystemLoader([ASSETS / "photos", ASSETS / "report", ASSETS]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "counted": counted,
    "day": lambda utc: local_time(utc).date().isoformat(),
    "number": "{:,}".format,
    "severity": SEVERITIES.get,
}


def stream(template: str, **values: Any) -> Iterator[str]:
    """In pieces, for a page too large to hold twice."""
    return _templates.get_template(template).generate(values)


def render(template: str, **values: Any) -> str:
    return "".join(stream(template, **values))
