"""Pixels and arrays in, arrays out."""

import os

# Torch's threads wait for each other by spinning. On a machine that other programs keep busy, the
# default of 300,000 turns can make training ten times slower. Torch reads this when it loads.
os.environ.setdefault("GOMP_SPINCOUNT", "10000")
