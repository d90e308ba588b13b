"""From faces to names: the gallery, its threshold, and its file."""
