"""Splits, metrics, the papers' protocols, and reports."""
