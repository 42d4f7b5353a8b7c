"""Insert many rows at the speed of SQLite itself."""

from collections.abc import Sequence
from itertools import batched, chain
from typing import Any

from sqlalchemy import Connection, Table

# SQLite takes 32,766 values in a statement.
ROWS_A_STATEMENT = 500


def insert_rows(
    db: Connection, table: Table, columns: Sequence[str], rows: Sequence[Sequence[Any]]
) -> None:
    """Values go in as they are, so they must be numbers, text or None.

    Several times quicker than `insert`, which converts every value in Python.
    """
    names = ", ".join(f'"{table.c[column].name}"' for column in columns)
    blanks = f"({', '.join('?' * len(columns))})"
    for part in batched(rows, ROWS_A_STATEMENT):
        statement = f"INSERT INTO {table.name} ({names}) VALUES {', '.join([blanks] * len(part))}"
        db.exec_driver_sql(statement, tuple(chain.from_iterable(part)))
