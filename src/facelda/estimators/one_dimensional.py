"""The estimators that treat a sample as one row.

All take the parameters of the decision rule, which SubspaceEstimator describes.
"""

from numpy.typing import ArrayLike

from facelda.subspace.weights import Weighting

from .base import Reconstructing, SubspaceEstimator


class Eigenfaces(Reconstructing):
    """Principal component analysis (Turk and Pentland 1991). Labels serve only `predict`.

    Args:
        n_components: axes to keep; by default all along which the samples vary.
    """

    _method = "pca"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())


class Fisherfaces(SubspaceEstimator):
    """PCA, then unit-length Fisher discriminants (Belhumeur, Hespanha and Kriegman 1997).

    Args:
        n_components: discriminants to keep; by default classes - 1.
        n_principal: principal components to look in; by default samples - classes.
    """

    _method = "fisherfaces"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_principal: int | None = None,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())


class WeightedLDA(SubspaceEstimator):
    """Fisherfaces that attends most to the closest classes (Li, Gao and Erdogan 2000).

    Args:
        n_components: discriminants to keep; by default classes - 1.
        n_principal: principal components to look in; by default samples - classes.
        weighting: "inverse-distance", "uniform", "kullback-leibler", "apac", or a function from
            an array of distances between class means to their weights.
        power: q in distance ** -q.
    """

    _method = "weighted-lda"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_principal: int | None = None,
        weighting: Weighting = "inverse-distance",
        power: float = 2.0,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())


class OptimizedLDA(SubspaceEstimator):
    """Weighted LDA within the first e eigenvectors of a scatter (Zhuang, Zhang and Li 2007).

    Args:
        n_components: discriminants to keep; by default classes - 1, or e if that is less.
        n_eigenvectors: the paper's e, or "auto" to validate its five candidates on training data.
        scatter: "total" or "within", the matrix whose eigenvectors are kept.
        weighting, power: as in WeightedLDA.
        between_scale: the factor of the weighted between-class scatter in the total. 1 is the
            paper's literal sum, meant for pixels in 0-255; "auto" suits any unit.
    """

    _method = "optimized-lda"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        n_eigenvectors: int | str = "auto",
        scatter: str = "total",
        weighting: Weighting = "inverse-distance",
        power: float = 2.0,
        between_scale: float | str = "auto",
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())

    @property
    def n_eigenvectors_(self) -> int:
        """The e that was used."""
        return int(self._fitted.solution.chosen["n_eigenvectors"])


class _ShrinkingEstimator(SubspaceEstimator):
    @property
    def shrinkage_(self) -> float:
        """The shrinkage that was used."""
        return self._fitted.solution.chosen["shrinkage"]


class DirectLDA(_ShrinkingEstimator):
    """LDA within the span of the class means (Yu and Yang 2001).

    Args:
        n_components: discriminants to keep; by default classes - 1.
        shrinkage: 0 to 1, or "auto". It keeps the final sphering from dividing by nearly zero:
            0 is the paper's sphering, and 1 is none.
    """

    _method = "direct-lda"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float | str = "auto",
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())


class RegularizedLDA(_ShrinkingEstimator):
    """LDA with the within-class scatter shrunk towards a simple target, and whitened output.

    Args:
        n_components: discriminants to keep; by default classes - 1.
        shrinkage: from 0 (plain LDA) to 1 (the target), or "auto" to choose by leave-one-out.
        target: "diagonal", each feature's own variance, which makes units irrelevant; or "sphere",
            their mean, for features of one unit.
        weighting, power: as in WeightedLDA. They matter only when components are dropped.
    """

    _method = "regularized-lda"

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float | str = "auto",
        target: str = "diagonal",
        weighting: Weighting = "uniform",
        power: float = 2.0,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())
