"""Failures as the user reads them."""

import sqlite3

from sqlalchemy.exc import DBAPIError, OperationalError

from detector.errors import DetectorError
from storage.errors import StorageError


class WorkflowError(Exception):
    """Something the user can act on. The message is one plain sentence, shown as it is."""


EXPECTED = (WorkflowError, StorageError, DetectorError)
# Such as a full disk: the same request may succeed later.
MACHINE_FAULTS = (OSError, OperationalError)


def explain(error: BaseException) -> str:
    """One sentence for any failure."""
    match error:
        case _ if isinstance(error, EXPECTED):
            return str(error)
        case OSError(strerror=str(reason), filename=file):
            return f"{reason}: {file}." if file else f"{reason}."
        case DBAPIError(orig=sqlite3.Error() as cause):
            return explain(cause)
        case sqlite3.Error():
            return f"The project's database failed: {error}."
        case _:
            first_line = str(error).partition("\n")[0]
            return f"Unexpected {type(error).__name__}: {first_line}"
