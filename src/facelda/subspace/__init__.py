"""The mathematics, as plain functions on arrays."""
