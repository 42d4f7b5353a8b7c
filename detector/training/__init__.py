"""Training: crops in, weights out."""
