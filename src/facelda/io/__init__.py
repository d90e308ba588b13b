"""Files in and out: images, photo sources, drawing and downloads."""
