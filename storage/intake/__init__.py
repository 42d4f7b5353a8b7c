"""The steps of an import: find files, pair labels with photos, choose among them, record.

Paths are plain strings here. At 100,000 files, making `Path` objects would be most of the work.
"""
