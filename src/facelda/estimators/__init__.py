"""Thin scikit-learn classes over the subspace core."""
