"""A renderer of synthetic railway photos, with the exact box of every insulator.

The world is in metres: x across the line, y along it, z up. Pictures are RGB uint8.
"""
