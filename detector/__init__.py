"""Pixels and arrays in, arrays out."""
