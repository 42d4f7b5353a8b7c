"""Long work: its stored state, progress, stopping, and the processes that run it."""
