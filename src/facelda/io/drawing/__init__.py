"""Draw boxes and names on pictures."""
