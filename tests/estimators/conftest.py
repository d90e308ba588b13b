import pytest

from facelda import estimators

# Every class with its defaults, and the settings that need further statistics.
SETTINGS = [(name, {}) for name in estimators.__all__] + [
    ("OptimizedLDA", {"n_eigenvectors": 7, "scatter": "within"}),
    ("WeightedLDA", {"weighting": "kullback-leibler"}),
    ("RegularizedLDA", {"weighting": "apac", "shrinkage": 0.1, "n_components": 2}),
    ("WeightedTwoDLDA", {"weighting": "kullback-leibler", "two_sided": True}),
]


@pytest.fixture(params=SETTINGS, ids=lambda setting: "-".join([setting[0], *setting[1]]))
def estimator(request):
    name, parameters = request.param
    return getattr(estimators, name)(**parameters)
