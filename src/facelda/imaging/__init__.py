"""From a photo to a descriptor: read, detect, align, describe."""
