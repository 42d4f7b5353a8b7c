"""Findings and their sightings."""
