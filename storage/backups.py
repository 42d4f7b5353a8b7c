"""The database's automatic backups, and putting one back."""

import shutil
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from filelock import FileLock

from storage import migrations
from storage.database import DATABASE_NAME, copy_database, find_damage, is_in_use
from storage.errors import StorageError
from storage.files import replacing

Reason = Literal["daily", "upgrade", "removal"]
KEPT: dict[Reason, int] = {"daily": 7, "upgrade": 3, "removal": 3}


class Backups:
    def __init__(self, project_folder: Path) -> None:
        self.folder = project_folder / "backups"
        self._database = project_folder / DATABASE_NAME

    def newest_first(self, *reasons: Reason) -> list[Path]:
        files = (file for why in reasons or KEPT for file in self.folder.glob(f"*_{why}.db"))
        return sorted(files, reverse=True)

    def take_daily(self) -> None:
        if not any(self.folder.glob(f"{date.today()}_*_daily.db")):
            self.take("daily")

    def take(self, reason: Reason) -> None:
        """Older backups go only once the new one is known to be sound."""
        self.folder.mkdir(exist_ok=True)
        with FileLock(self.folder / ".lock"):
            for cut_off in self.folder.glob(".*.part*"):
                cut_off.unlink()
            backup = self._name(reason)
            copy_database(self._database, backup)
            # The new one stays even if a clock set back has made it look the oldest.
            others = [file for file in self.newest_first(reason) if file != backup]
            for old in others[KEPT[reason] - 1 :]:
                old.unlink()

    def newest_sound(self) -> Path:
        for backup in self.newest_first():
            if not find_damage(backup):
                return backup
        raise StorageError(f"There is no sound backup in {self.folder}.")

    def restore(self, backup: Path) -> Path | None:
        """Make `backup` the database. Returns where the one it replaced is kept, for good."""
        if not backup.is_file() or find_damage(backup) or not migrations.known_revision(backup):
            raise StorageError(f"{backup} is not a sound Lineside backup.")
        self._database.parent.mkdir(parents=True, exist_ok=True)
        kept = None
        with replacing(self._database) as scratch:
            copy_database(backup, scratch)
            if self._database.exists():
                if is_in_use(self._database):
                    raise StorageError("The project is in use; close Lineside, then restore.")
                kept = self._name("replaced")
                with replacing(kept) as aside:
                    shutil.copyfile(self._database, aside)
            # A log left by the old database would be played into the new one.
            for log in self._database.parent.glob(f"{DATABASE_NAME}-*"):
                self.folder.mkdir(exist_ok=True)
                log.replace(f"{kept or self._name('replaced')}-{log.name.rpartition('-')[2]}")
        return kept

    def _name(self, reason: str) -> Path:
        return self.folder / f"{datetime.now():%Y-%m-%d_%H-%M-%S.%f}_{reason}.db"
