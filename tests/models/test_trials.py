import numpy as np
import pytest
from sklearn.linear_model import Ridge

from elmtutor.core.losses import one_hot
from elmtutor.models import tuned
from elmtutor.models.folds import dealt_folds
from elmtutor.models.rows import Rows
from elmtutor.models.targets import HeldOut


@pytest.mark.parametrize("n_rows", [8, 40], ids=["dual", "primal"])
def test_predictions_and_tallies_match_scikit_learn(n_rows):
    rng = np.random.default_rng(0)
    H, H_new = rng.normal(size=(n_rows, 15)), rng.normal(size=(9, 15))
    T, T_new = one_hot(rng.integers(3, size=n_rows), 3), one_hot(rng.integers(3, size=9), 3)
    alphas = np.array([0.01, 10])
    [predictions] = tuned.predictions(H, T, H_new, alphas)
    judged = HeldOut(predictions, T_new, np.ones(9))
    for k, alpha in enumerate(alphas):
        Y = Ridge(alpha, fit_intercept=False).fit(H, T).predict(H_new)
        np.testing.assert_allclose(predictions[k], Y, atol=1e-9)
        squares, baseline = np.sum((Y - T_new) ** 2), np.sum((T_new - T_new.mean(axis=0)) ** 2)
        hits = np.sum(Y.argmax(axis=1) == T_new.argmax(axis=1))
        found = judged.squares()[k], judged.error()[k], judged.hits()[k]
        np.testing.assert_allclose(found, [squares, squares / baseline, hits])


def test_a_penalty_lost_in_rounding_gives_no_prediction():
    H, T = np.ones((16, 3), dtype="float32"), np.ones((16, 1), dtype="float32")
    [predictions] = tuned.predictions(H, T, H, np.array([1e-12, 1.0]))
    assert np.isnan(predictions).all(axis=(1, 2)).tolist() == [True, False]


@pytest.mark.parametrize(("n_rows", "n_folds"), [(2, 2), (200, 4), (2000, 2), (4000, 1)])
def test_folds_are_disjoint_and_stratified(n_rows, n_folds):
    rare = np.arange(n_rows) < n_rows // 10
    folds = dealt_folds(Rows(np.arange(n_rows), one_hot(rare, 2)), True, np.random.default_rng(0))
    assert len(folds) == n_folds
    for train, validation in folds:
        assert sorted([*train, *validation]) == list(range(n_rows))
        assert rare[validation].sum() == rare.sum() // 4
    validated = np.concatenate([validation for _, validation in folds])
    assert len(set(validated)) == len(validated)
