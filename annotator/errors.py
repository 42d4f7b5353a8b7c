"""Failures as the user reads them."""

from sqlalchemy.exc import DBAPIError

from detector.errors import DetectorError
from storage.errors import StorageError


class WorkflowError(Exception):
    """Something the user can act on. The message is one plain sentence, shown as it is."""


EXPECTED = (WorkflowError, StorageError, DetectorError)


def explain(error: BaseException) -> str:
    """One sentence for any failure."""
    match error:
        case _ if isinstance(error, EXPECTED):
            return str(error)
        case OSError(strerror=str(cause), filename=file):
            return f"{cause}: {file}." if file else f"{cause}."
        case DBAPIError():
            return f"The project's database failed: {error.orig}."
        case _:
            first_line = str(error).partition("\n")[0]
            return f"Unexpected {type(error).__name__}: {first_line}"
