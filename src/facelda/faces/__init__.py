"""Detect faces, and cut them out aligned."""
