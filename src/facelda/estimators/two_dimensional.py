"""The estimators that keep each image a matrix.

All take the parameters of the decision rule, which SubspaceEstimator describes.
"""

from numpy.typing import ArrayLike

from facelda.subspace.two_dimensional import Components
from facelda.subspace.weights import Weighting

from .base import Reconstructing, SubspaceEstimator


class _TwoDEstimator(SubspaceEstimator):
    def __init__(
        self,
        n_components: Components = None,
        *,
        image_shape: tuple[int, int] | None = None,
        two_sided: bool = False,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())


class TwoDPCA(_TwoDEstimator, Reconstructing):
    """PCA of the images' rows (Yang, Zhang, Frangi and Yang 2004). Labels serve only `predict`.

    Args:
        n_components: axes r, by default up to 5. An (h, w) image gives h * r outputs.
        image_shape: (height, width), when X is rows. Without it a row is an image 1 pixel high.
        two_sided: also project the columns, for r * r outputs. `n_components` may then be a pair
            (left, right).
    """

    _method = "2d-pca"


class TwoDLDA(_TwoDEstimator):
    """Unit-length Fisher discriminants of the images' rows (Li and Yuan 2005).

    Args:
        n_components, image_shape, two_sided: as in TwoDPCA.
    """

    _method = "2d-lda"


class WeightedTwoDLDA(SubspaceEstimator):
    """2D-LDA that attends most to the closest classes (Lee, Oh and Lee 2014).

    Args:
        n_components, image_shape, two_sided: as in TwoDPCA.
        weighting, power: as in WeightedLDA; distances are between whole mean images.
    """

    _method = "weighted-2d-lda"

    def __init__(
        self,
        n_components: Components = None,
        *,
        image_shape: tuple[int, int] | None = None,
        two_sided: bool = False,
        weighting: Weighting = "inverse-distance",
        power: float = 2.0,
        rule: str = "neighbors",
        priors: ArrayLike | None = None,
        n_neighbors: int = 1,
        metric: str = "euclidean",
    ) -> None:
        self._store(locals())
