"""HTML from the templates in `assets/report`, which the Findings tab and the report share."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from annotator import ASSETS
from storage.findings import SEVERITIES


def local_time(utc: datetime) -> datetime:
    return utc.replace(tzinfo=UTC).astimezone()


def _counted(count: int, one: str) -> str:
    return f"{count:,} {one}{'' if count == 1 else 's'}"


_templates = Environment(
    loader=FileSystemLoader(ASSETS / "report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "counted": _counted,
    "day": lambda utc: local_time(utc).date().isoformat(),
    "number": "{:,}".format,
    "severity": SEVERITIES.get,
}


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)
