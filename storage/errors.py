class StorageError(Exception):
    """Something the user can act on. The message is one plain sentence, shown as it is."""
