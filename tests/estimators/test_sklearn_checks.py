from sklearn.utils.estimator_checks import parametrize_with_checks

from facelda import estimators

GAUSSIAN = [estimators.RegularizedLDA(rule="gaussian"), estimators.TwoDPCA(rule="gaussian")]


@parametrize_with_checks([getattr(estimators, name)() for name in estimators.__all__] + GAUSSIAN)
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)
