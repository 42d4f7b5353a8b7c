"""Reviewing: what a photo holds, editing it, and choosing what to look at next."""
