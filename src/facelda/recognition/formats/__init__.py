"""The model file, and each of its formats. See docs/model-format.md."""
