"""What long work tells whoever started it."""


class Progress:
    """Reports nowhere and never stops. Commands and workers subclass it."""

    def update(self, done: float, total: float, message: str) -> None:
        """Say how far the work is. Cheap enough to call for every photo."""

    def stop_requested(self) -> bool:
        """Once this is true, work should keep what it has and return soon."""
        return False


class Relay(Progress):
    """Passes everything on. Subclasses change one thing on the way."""

    def __init__(self, outer: Progress) -> None:
        self.outer = outer

    def update(self, done: float, total: float, message: str) -> None:
        self.outer.update(done, total, message)

    def stop_requested(self) -> bool:
        return self.outer.stop_requested()


SILENT = Progress()
