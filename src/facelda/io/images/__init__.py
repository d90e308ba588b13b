"""Decode photos into upright pixels, and encode them."""
