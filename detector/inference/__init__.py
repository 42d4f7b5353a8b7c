"""From a photo's pixels to its predictions: passes, windows, a runtime, and the merge."""
