"""Label files, one module for each format. They know nothing of the database."""
