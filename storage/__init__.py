"""The project on disk: database, photos, history and label formats."""
