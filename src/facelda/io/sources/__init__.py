"""List photos, and learn who is in each from folders, file names or a CSV list."""
