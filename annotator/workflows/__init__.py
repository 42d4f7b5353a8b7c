"""What Lineside does, as plain functions that screens and commands both call."""
