"""What long work tells whoever started it."""


class Progress:
    """Reports nowhere and never stops. Commands and workers subclass it."""

    def update(self, done: float, total: float, message: str) -> None:
        """Say how far the work is. Cheap enough to call for every photo."""

    def stop_requested(self) -> bool:
        """Once this is true, work should keep what it has and return soon."""
        return False


SILENT = Progress()
