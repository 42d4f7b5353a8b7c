from typing import Any

from sqlalchemy import JSON, Column, Float, ForeignKey, Integer, MetaData, Table, Text

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def belongs_to(name: str, table: str, **options: Any) -> Column[int]:
    """A required reference whose row goes when its owner does."""
    return Column(
        name, Integer, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=False, **options
    )


def corners() -> list[Column[Any]]:
    """A rectangle in pixels of the upright original."""
    return [Column(name, Float, nullable=False) for name in ("x1", "y1", "x2", "y2")]


settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", JSON, nullable=False),
)
