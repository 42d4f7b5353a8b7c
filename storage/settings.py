"""Small choices that belong to the project, as JSON under a name."""

from typing import Any

from sqlalchemy import Connection, select
from sqlalchemy.dialects.sqlite import insert

from storage.schema.base import settings


def get_setting(db: Connection, name: str, default: Any = None) -> Any:
    value = db.scalar(select(settings.c.value).where(settings.c.name == name))
    return default if value is None else value


def set_setting(db: Connection, name: str, value: Any) -> None:
    db.execute(insert(settings).prefix_with("OR REPLACE").values(name=name, value=value))
