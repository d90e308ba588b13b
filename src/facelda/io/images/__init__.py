"""Decode photos into upright pixels."""
