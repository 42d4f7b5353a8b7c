"""What an import tells the user afterwards."""

import os
from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Summary:
    # Sentences that take a count, each with its count.
    tallies: Counter[str] = field(default_factory=Counter)
    # For each folder that is searched, the name under which its files are shown.
    shown_as: dict[str, str] = field(default_factory=dict)
    _problems: dict[tuple[str, str], None] = field(default_factory=dict)

    def problem(self, file: str, message: str) -> None:
        self._problems[file, message] = None

    def count(self, what: str, number: int = 1) -> None:
        self.tallies[what] += number

    def shown(self, file: str) -> str:
        """A short path, from the folder or zip that the user named."""
        folder = file
        while folder and folder not in self.shown_as:
            folder = folder.rpartition(os.sep)[0]
        if folder:
            file = (self.shown_as[folder] + file[len(folder) :]).lstrip(os.sep)
        return file.encode(errors="replace").decode()

    def problems(self) -> list[dict[str, str]]:
        return [{"file": self.shown(file), "message": text} for file, text in self._problems]

    def notes(self) -> list[str]:
        return [f"{what}: {number:,}." for what, number in self.tallies.items() if number]
