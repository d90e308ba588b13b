"""What the nine estimators share: fitting, transforming and classifying."""

from collections.abc import Callable
from dataclasses import fields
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
from facelda.subspace.checks import check_finite
from facelda.subspace.methods import METHODS
from facelda.subspace.projection import Projection
from facelda.subspace.training import TrainingSet

from . import chunked
from .classifier import Classifier, Rule, Scorer, project, reconstruct
from .validation import NotFittedError, checked_labels, checked_outputs, checked_samples, own_errors

RULE_PARAMETERS = [field.name for field in fields(Rule)]


class SubspaceEstimator(
    ClassNamePrefixFeaturesOutMixin,  # type: ignore[misc]
    ClassifierMixin,  # type: ignore[misc]
    TransformerMixin,  # type: ignore[misc]
    BaseEstimator,  # type: ignore[misc]
):
    """A linear projection, and a classifier in its output: by nearest neighbours or Gaussian.

    X is rows (n, features) or images (n, height, width), in memory or as a Dask array.

    Args:
        rule: "neighbors", a vote of the nearest training samples; or "gaussian", a Gaussian for
            each class with a shared covariance, which is linear.
        priors: (C,), the classes' shares where the model is used; by default those in training.
        n_neighbors: the gallery rows that vote.
        metric: "euclidean" or "cosine", by which they are found.

    Attributes:
        classes_: the sorted labels, (C,).
        image_shape_: the (height, width) of the training images, or None for plain rows.
        n_features_in_: the features of a row, or the pixels of an image.
    """

    _method: ClassVar[str]

    def _store(self, arguments: dict[str, Any]) -> None:
        """Keep a constructor's arguments under their own names, as scikit-learn requires."""
        for name in arguments.keys() - {"self"}:
            setattr(self, name, arguments[name])

    def fit(self, X: Any, y: Any) -> Self:
        """Learn the projection from X and its labels y (n,), and project the gallery."""
        self._forget()
        data = self._read(X, y, first=True)
        classifier = self._solve(data)
        self._classifier: Classifier | None = classifier
        self._remember(classifier.data)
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
        return chunked.applied(function, samples, example.dtype, projection.n_outputs)

    def predict(self, X: Any) -> Any:
        """The label (n,) that `predict_proba` finds likeliest."""
        scorer = self._fitted.scorer(self._rule, needs_scores=False)
        samples, _ = self._samples(X, reset=False)
        return chunked.applied(scorer.predict, samples, self.classes_.dtype)

    def predict_proba(self, X: Any) -> Any:
        """The probability (n, C) of each class, calibrated on held-out training samples."""
        return self._scored(X, Scorer.predict_proba, len(self.priors_))

    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`, also where that rounds to 0."""
        return self._scored(X, Scorer.predict_log_proba, len(self.priors_))

    def decision_function(self, X: Any) -> Any:
        """Log-probabilities (n, C) up to a constant; for two classes, the log-odds (n,)."""
        count = len(self.priors_)
        return self._scored(X, Scorer.decision_function, *([] if count == 2 else [count]))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of X that `predict` labels as y does."""
        predicted = np.asarray(self.predict(X))
        labels = checked_labels(y, len(predicted))
        with own_errors():
            _check_same_kind(labels, self.classes_)
            return float(np.average(predicted == labels, weights=sample_weight))

    @property
    def projection_(self) -> Projection:
        return self._fitted.solution.projection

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
    def explained_variance_ratio_(self) -> Floats:
        """Each axis's share (n_components_,) of the eigenvalues of all that could be kept."""
        strengths = self._fitted.solution.strengths
        return strengths[: self.n_components_] / (strengths.sum() or 1)

    @property
    def priors_(self) -> Floats:
        return self._rule.class_priors(self._fitted.data)

    @property
    def coef_(self) -> Floats:
        """Under the Gaussian rule, the weights (C, features); for two classes, (1, features)."""
        return self._coefficients()[0]

    @property
    def intercept_(self) -> Floats:
        return self._coefficients()[1]

    @property
    def gallery_(self) -> Floats:
        """The projected rows (m, outputs) among which `predict` looks."""
        return self._fitted.gallery.rows

    @property
    def gallery_labels_(self) -> Labels:
        return self.classes_[self._fitted.gallery.labels]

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

    @property
    def _rule(self) -> Rule:
        return Rule(*(getattr(self, name) for name in RULE_PARAMETERS))

    def _parameters(self) -> dict[str, Any]:
        """The parameters of the method, without those of the decision rule."""
        return {k: v for k, v in self.get_params(deep=False).items() if k not in RULE_PARAMETERS}

    def _coefficients(self) -> tuple[Floats, Floats]:
        if not self._rule.is_gaussian:
            raise AttributeError("coef_ and intercept_ exist only with rule='gaussian'.")
        return self._fitted.scorer(self._rule, needs_scores=True).coefficients()

    def _scored(self, X: Any, method: Callable[[Scorer, Floats], Floats], *width: int) -> Any:
        samples, _ = self._samples(X, reset=False)
        scorer = self._fitted.scorer(self._rule, needs_scores=True)
        return chunked.applied(partial(method, scorer), samples, float, *width)

    def _samples(self, X: Any, reset: bool) -> tuple[Any, Floats]:
        """Check X. Return it, and an in-memory array of the same sample shape and float type."""
        if chunked.is_dask_array(X) and X.ndim > 0:
            X = chunked.in_row_blocks(X)
            example = checked_samples(self, chunked.placeholder(X), reset=reset)
        else:
            X = example = checked_samples(self, X, reset=reset)
        shape = example.shape[1:] if example.ndim == 3 else None
        if reset:
            self._sample_shape = example.shape[1:]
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
        return Classifier.fit(self._method, self._parameters(), data, self._rule)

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


class Reconstructing(SubspaceEstimator):
    """An estimator whose axes are orthonormal."""

    def inverse_transform(self, X: Any) -> Any:
        """Reconstruct samples, shaped as they were in `fit`, from their outputs (n, outputs)."""
        projection = self.projection_
        features = checked_outputs(X, projection.n_outputs)
        function = partial(reconstruct, projection=projection, shape=self._sample_shape)
        dtype = np.float32 if features.dtype == np.float32 else float
        return chunked.applied(function, features, dtype, *self._sample_shape)


def _check_same_kind(labels: Labels, classes: Labels) -> None:
    """NumPy would silently turn numbers into text, or find them all unequal."""
    if isinstance(labels[0], str) != isinstance(classes[0], str):
        raise ParameterError(
            f"The label {labels.item(0)!r} and the known class {classes.item(0)!r} mix text and "
            "numbers; use one kind."
        )
