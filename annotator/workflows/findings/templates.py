"""HTML from the templates in `assets/report`, which the Findings tab and the report share."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from annotator import ASSETS
from annotator.wording import counted
from storage.findings import SEVERITIES


def local_time(utc: datetime) -> datetime:
    return utc.replace(tzinfo=UTC).astimezone()


_templates = Environment(
    loader=FileSystemLoader(ASSETS / "report"),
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


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
