"""What the nine estimators share: fitting, transforming and nearest-neighbour prediction."""

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    ClassNamePrefixFeaturesOutMixin,
    TransformerMixin,
)

from facelda.errors import ParameterError
from facelda.subspace.arrays import Floats, Labels
from facelda.subspace.checks import check_choice, check_count, check_finite
from facelda.subspace.methods import METHODS
from facelda.subspace.neighbours import METRICS
from facelda.subspace.projection import Projection
from facelda.subspace.training import TrainingSet

from . import chunked
from .classifier import Classifier, project
from .validation import NotFittedError, checked_labels, checked_samples, own_errors


class SubspaceEstimator(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A linear projection, and a nearest-neighbour classifier in its output.

    X is rows (n, features) or images (n, height, width), in memory or as a Dask array.

    Attributes:
        classes_: the sorted labels, (C,).
        image_shape_: the (height, width) of the training images, or None for plain rows.
        n_features_in_: the features of a row, or the pixels of an image.
    """

    _method: ClassVar[str]
    n_neighbors: int
    metric: str

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments under their own names, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the projection from X and its labels y (n,), and project the gallery."""
        self._forget()
        data = self._read(X, y, first=True)
        self._classifier: Classifier | None = self._solve(data)
        self._remember(data.compacted())
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Add a batch, which may bring new classes. `classes` is accepted, and not needed.

        The projection is solved when it is next used, so an early batch may be too small for it.
        """
        first = not self.__sklearn_is_fitted__()
        batch = self._read(X, y, first=first)
        check_finite(batch.samples)
        with own_errors():
            self._remember(batch.detached() if first else self._seen.merged(batch))
        self._classifier = None
        return self

    def transform(self, X: Any) -> Any:
        """Project X to rows (n, outputs). A Dask array gives a lazy Dask array."""
        projection = self.projection_
        samples, example = self._samples(X, reset=False)
        function = partial(project, projection=projection)
        if chunked.is_dask_array(samples):
            return chunked.mapped(samples, function, example.dtype, projection.n_outputs)
        return function(samples)

    def predict(self, X: Any) -> Any:
        """The label (n,) that most of each sample's nearest gallery rows have."""
        function = partial(self._fitted.predict, n_neighbors=self.n_neighbors, metric=self.metric)
        samples, _ = self._samples(X, reset=False)
        if chunked.is_dask_array(samples):
            return chunked.mapped(samples, function, self.classes_.dtype)
        return function(samples)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of X that `predict` labels as y does."""
        predicted = np.asarray(self.predict(X))
        labels = checked_labels(y, len(predicted))
        with own_errors():
            _check_same_kind(labels, self.classes_)
            return float(np.average(predicted == labels, weights=sample_weight))

    @property
    def projection_(self) -> Projection:
        return self._fitted.projection

    @property
    def components_(self) -> Floats:
        """The axes as rows: (n_components_, features), or (n_components_, width) in 2-D."""
        return self.projection_.axes.T

    @property
    def n_components_(self) -> int:
        return self.projection_.n_components

    @property
    def mean_(self) -> Floats:
        """The mean of the training samples: (features,), or (height, width) in 2-D."""
        return self.projection_.mean

    @property
    def gallery_(self) -> Floats:
        """The projected rows (m, outputs) among which `predict` looks."""
        return self._fitted.gallery

    @property
    def gallery_labels_(self) -> Labels:
        return self.classes_[self._fitted.gallery_indices]

    @property
    def _n_features_out(self) -> int:
        return self.projection_.n_outputs

    @property
    def _fitted(self) -> Classifier:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        if self._classifier is None:
            self._classifier = self._solve(self._seen)
        return self._classifier

    def _parameters(self) -> dict[str, Any]:
        """The parameters of the method, without those of the neighbour search."""
        parameters = self.get_params(deep=False)
        return {k: v for k, v in parameters.items() if k not in ("n_neighbors", "metric")}

    def _samples(self, X: Any, reset: bool) -> tuple[Any, Floats]:
        """Check X. Return it, and an in-memory array of the same sample shape and float type."""
        if chunked.is_dask_array(X) and X.ndim > 0:
            X = chunked.in_row_blocks(X)
            example = checked_samples(self, chunked.placeholder(X), reset=reset)
        else:
            X = example = checked_samples(self, X, reset=reset)
        shape = example.shape[1:] if example.ndim == 3 else None
        if reset:
            self.image_shape_ = shape or getattr(self, "image_shape", None)
        elif shape and self.image_shape_ is not None and shape != tuple(self.image_shape_):
            raise ParameterError(f"The images are {shape}, and were {self.image_shape_} in fit.")
        return X, example

    def _read(self, X: Any, y: Any, first: bool) -> TrainingSet:
        samples, _ = self._samples(X, reset=first)
        labels = checked_labels(y, len(samples))
        if not first:
            _check_same_kind(labels, self.classes_)
        parameters = self._parameters()
        if parameters.get("image_shape") is None:
            parameters["image_shape"] = self.image_shape_
        training_set = partial(METHODS[self._method].training_set, **parameters)
        if chunked.is_dask_array(samples):
            return chunked.summarised(samples, labels, training_set)
        return training_set(samples, labels)

    def _solve(self, data: TrainingSet) -> Classifier:
        check_choice("metric", self.metric, METRICS)
        classifier = Classifier.of(METHODS[self._method].solve(data, **self._parameters()), data)
        check_count("n_neighbors", self.n_neighbors, len(classifier.gallery), "the gallery's size")
        return classifier

    def _remember(self, data: TrainingSet) -> None:
        self._seen, self.classes_ = data, data.classes

    def _forget(self) -> None:
        """A fit that fails must not leave the old model beside the new data's shape."""
        for name in ("_seen", "_classifier", "classes_"):
            if hasattr(self, name):
                delattr(self, name)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_seen")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _check_same_kind(labels: Labels, classes: Labels) -> None:
    """NumPy would silently turn numbers into text, or find them all unequal."""
    if isinstance(labels[0], str) != isinstance(classes[0], str):
        raise ParameterError(
            f"The label {labels.item(0)!r} and the known class {classes.item(0)!r} mix text and "
            "numbers; use one kind."
        )
