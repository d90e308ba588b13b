"""Thin scikit-learn classes over the subspace core."""

from .one_dimensional import (
    DirectLDA,
    Eigenfaces,
    Fisherfaces,
    OptimizedLDA,
    RegularizedLDA,
    WeightedLDA,
)
from .two_dimensional import TwoDLDA, TwoDPCA, WeightedTwoDLDA

__all__ = [
    "DirectLDA",
    "Eigenfaces",
    "Fisherfaces",
    "OptimizedLDA",
    "RegularizedLDA",
    "TwoDLDA",
    "TwoDPCA",
    "WeightedLDA",
    "WeightedTwoDLDA",
]
