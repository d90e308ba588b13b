from sklearn.utils.estimator_checks import parametrize_with_checks

from facelda import estimators


@parametrize_with_checks([getattr(estimators, name)() for name in estimators.__all__])
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)
