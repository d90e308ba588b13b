"""The facelda command: parses arguments and shows results."""
