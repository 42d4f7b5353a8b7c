"""Who may sign in to a team's server.

Logins lie beside the database and not in it, so that no backup or restore carries them.
"""

import hashlib
import hmac
import secrets
import time
import unicodedata
from pathlib import Path
from urllib.parse import quote, unquote

from pydantic import BaseModel, Field, TypeAdapter

from storage.errors import StorageError
from storage.files import replacing

LOGINS_NAME = "logins.json"
SHORTEST_PASSWORD = 8
LONGEST_NAME = 60
SESSION_SECONDS = 30 * 24 * 3600


class _Login(BaseModel):
    salt: str = Field(default_factory=secrets.token_hex)
    scrypt: str = ""
    # Signs this login's sessions, so a new password ends them.
    secret: str = Field(default_factory=secrets.token_hex)

    def hash(self, password: str) -> str:
        # One of OWASP's equal-strength settings; it takes 32 MB.
        cost = {"n": 2**15, "r": 8, "p": 3, "maxmem": 2**26}
        return hashlib.scrypt(_composed(password).encode(), salt=self.salt.encode(), **cost).hex()

    def sign(self, claim: str) -> str:
        return hmac.new(self.secret.encode(), claim.encode(), "sha256").hexdigest()


_LOGINS = TypeAdapter(dict[str, _Login])


class Logins:
    """Reads the file at each use, so a change reaches a running server at once."""

    def __init__(self, project_folder: Path) -> None:
        self._file = project_folder / LOGINS_NAME

    def names(self) -> list[str]:
        return sorted(self._read())

    def add(self, name: str, password: str) -> None:
        """Make a login, or give an existing one a new password."""
        name = _composed(name.strip())
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise StorageError(f"A login's name needs 1 to {LONGEST_NAME} printable characters.")
        if len(password) < SHORTEST_PASSWORD:
            raise StorageError(f"A password needs at least {SHORTEST_PASSWORD} characters.")
        login = _Login()
        login.scrypt = login.hash(password)
        self._write(self._read() | {name: login})

    def remove(self, name: str) -> None:
        logins = self._read()
        if not logins.pop(_composed(name.strip()), None):
            raise StorageError(f"There is no login named {name}.")
        self._write(logins)

    def open_session(self, name: str, password: str) -> str | None:
        """A token for a cookie if the password is right. It outlasts a restart of the server."""
        name = _composed(name.strip())
        # An unknown name takes as long as a wrong password.
        login = self._read().get(name, _Login())
        if not hmac.compare_digest(login.hash(password), login.scrypt):
            return None
        claim = f"{int(time.time()) + SESSION_SECONDS}:{quote(name, safe='')}"
        return f"{login.sign(claim)}:{claim}"

    def holder_of(self, token: str) -> str | None:
        """The name behind a session that is still good."""
        signature, _, claim = token.partition(":")
        expiry, _, quoted = claim.partition(":")
        name = unquote(quoted)
        login = self._read().get(name)
        signed = login and hmac.compare_digest(login.sign(claim).encode(), signature.encode())
        return name if signed and int(expiry) > time.time() else None

    def _read(self) -> dict[str, _Login]:
        return _LOGINS.validate_json(self._file.read_bytes()) if self._file.exists() else {}

    def _write(self, logins: dict[str, _Login]) -> None:
        with replacing(self._file) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_bytes(_LOGINS.dump_json(logins, indent=2))


def _composed(text: str) -> str:
    """Keyboards differ in how they spell an accent."""
    return unicodedata.normalize("NFC", text)
