"""Crops as an encoder describes them, in the project's disposable cache."""

import json
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

import numpy as np

from storage.project import Project

PRECISION = np.float16


class Descriptors:
    """One encoder's vectors by key. A key says what was cut, so a vector never goes stale."""

    def __init__(self, project: Project, encoder: str) -> None:
        self._file = project.cache / "suspects" / f"{encoder}.db"

    def put(self, vectors: Mapping[str, np.ndarray]) -> None:
        rows = [(key, vector.astype(PRECISION).tobytes()) for key, vector in vectors.items()]
        with self._opened() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def known(self, keys: Sequence[str]) -> set[str]:
        return {key for (key,) in self._select("key", keys)}

    def get(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        """Those of `keys` that are known."""
        rows = self._select("key, vector", keys)
        return {key: np.frombuffer(vector, PRECISION) for key, vector in rows}

    def forget_other_encoders(self) -> None:
        for file in self._file.parent.glob("*.db"):
            if file != self._file:
                file.unlink(missing_ok=True)

    def _select(self, columns: str, keys: Sequence[str]) -> list[tuple]:
        query = f"SELECT {columns} FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        with self._opened() as db:
            return db.execute(query, [json.dumps(keys)]).fetchall()

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        """Anew each time, because the cache may be deleted at any moment."""
        self._file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._file, timeout=30)) as db, db:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
            yield db
