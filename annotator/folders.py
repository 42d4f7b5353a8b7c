"""Which of the server's folders the people at the window may reach."""

import os
from dataclasses import dataclass
from pathlib import Path

from annotator.errors import WorkflowError


@dataclass(frozen=True)
class Folders:
    """One's own machine is open. A team reaches only the `roots` named at start."""

    roots: tuple[Path, ...] = ()
    confined: bool = False

    @classmethod
    def only(cls, roots: list[Path]) -> "Folders":
        return cls(tuple(root.expanduser().resolve() for root in roots), confined=True)

    def allows(self, path: Path) -> bool:
        """Links are followed first, so none leads out."""
        return not self.confined or any(_real(path).is_relative_to(root) for root in self.roots)

    def allow(self, path: str | Path) -> Path:
        """The real path, or a refusal that does not tell whether it exists."""
        if self.allows(Path(path)):
            return _real(Path(path))
        if not self.roots:
            raise WorkflowError("This server shares no folders; start it with --folder to add one.")
        shared = ", ".join(map(str, self.roots))
        raise WorkflowError(f"This server shares only these folders: {shared}.")


ANYWHERE = Folders()


def _real(path: Path) -> Path:
    # Unlike pathlib's, these raise nothing for an unknown ~user or a loop of links.
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111
