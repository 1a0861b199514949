"""With their defaults, the estimators survive a wild cell and follow only a real trend."""

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import RidgeCV
from sklearn.metrics import root_mean_squared_error as rmse

import elmtutor as elm

every_regressor = pytest.mark.parametrize(
    "model",
    [
        elm.ELMRegressor(random_state=0),
        elm.ELMRegressorCV(max_hidden=100, random_state=0),
        elm.KernelELMRegressor(),
        elm.SwarmELMRegressor(iterations=10, random_state=0),
        elm.ELMBlendRegressor(random_state=0),
        elm.ELMEnsembleRegressor(n_estimators=3, random_state=0),
        elm.BLSRegressor(random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)


def table(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    return X, 2 * X[:, 0] + np.sin(X[:, 1]) + rng.normal(0, 0.2, n_rows)


def spoilt(X, value=1e6):
    X = X.copy()
    X[3, 0] = value
    return X


@every_regressor
@pytest.mark.parametrize(("n_rows", "value"), [(60, 1e6), (200, -9999)])
def test_a_wild_cell_costs_little(model, n_rows, value):
    (X, y), (X_new, y_new) = table(n_rows), table(300, seed=1)
    clean = clone(model).fit(X, y).score(X_new, y_new)
    fitted = clone(model).fit(spoilt(X, value), y)
    assert fitted.score(X_new, y_new) > clean - 0.05 > 0.85
    assert y.min() < fitted.predict(spoilt(X_new, value))[3] < y.max()


@every_regressor
def test_a_trend_is_followed_and_a_plateau_is_not(model):
    rng = np.random.default_rng(0)
    X, far = rng.uniform(0, 10, (200, 2)), rng.uniform([15, 0], [20, 10], (100, 2))
    noise = rng.normal(0, 0.5, 300)
    y, y_far = X @ [3, -1] + noise[:200], far @ [3, -1] + noise[200:]
    by_ridge = rmse(y_far, RidgeCV().fit(X, y).predict(far))
    assert rmse(y_far, clone(model).fit(X, y).predict(far)) < 3 * by_ridge
    for shape in np.minimum(X[:, 0], 6), 3 * np.sin(X[:, 0] / 1.5):
        predicted = clone(model).fit(X, shape + noise[:200] / 5).predict(far)
        assert np.abs(predicted - shape[X[:, 0].argmax()]).mean() < 1


def test_the_trend_takes_over_without_a_jump():
    x = np.linspace(0, 1, 50)[:, None]
    curve = (
        elm.ELMRegressor(random_state=0)
        .fit(x, x[:, 0] ** 2)
        .predict(np.arange(0, 3, 0.001)[:, None])
    )
    assert np.abs(np.diff(curve)).max() < 0.01


def test_rare_ones_sparse_counts_and_far_rows_that_are_true_are_left_as_they_are():
    X, y = table(300)
    rare, counts, cluster, true = np.zeros((4, 300))
    rare[5], counts[:6] = 1, [0.1, 1, 2, 3, 5, 9]
    cluster[:], true[:] = np.random.default_rng(1).normal(size=(2, 300))
    cluster[10:15], true[20], y[20] = 500, 300, 100
    X = np.c_[X, rare, counts, cluster, true]
    robust, standard = (
        elm.ELMRegressor(scaling=scaling, random_state=0).fit(X, y).predict(X)
        for scaling in ("robust", "standard")
    )
    np.testing.assert_array_equal(robust, standard)


def test_bls_copes_with_long_tails():
    (X, y), (X_new, y_new) = table(200), table(2000, seed=1)
    assert elm.BLSRegressor(random_state=0).fit(np.exp(X), y).score(np.exp(X_new), y_new) > 0.7


def test_dask_weights_and_chunks():
    (X, y), new = table(300), table(300, seed=1)
    model, wild = elm.ELMRegressor(random_state=0), spoilt(X)
    expected = clone(model).fit(wild, y).predict(new[0])
    lazy = clone(model).fit(da.from_array(wild, (70, 3)), y)
    np.testing.assert_allclose(lazy.predict(new[0]), expected, atol=1e-6)
    weight = np.where(X[:, 1] > 1, 0, 2)
    weighted = clone(model).fit(wild, y, weight)
    assert weighted.bounds_[2, 1] == X[weight > 0, 1].max() and weighted.bounds_[2, 0] < 5
    for rows in np.array_split(np.arange(300), 3):
        model.partial_fit(spoilt(X[rows]), y[rows])
    assert model.score(*new) > 0.9
    np.testing.assert_array_equal(model.bounds_[2, 1:], X[:, 1:].max(axis=0))


def test_a_winner_keeps_the_names_and_the_bounds_in_its_file(tmp_path):
    X, y = table(60)
    X = pd.DataFrame(spoilt(X), columns=["a", "b", "c"])
    tuned = elm.ELMRegressorCV(max_hidden=20, random_state=0).fit(X, y)
    elm.save_model(tuned.best_estimator_, tmp_path / "model.npz")
    loaded = elm.load_model(tmp_path / "model.npz")
    np.testing.assert_array_equal(loaded.predict(3 * X), tuned.predict(3 * X))
    assert list(loaded.feature_names_in_) == ["a", "b", "c"]


def test_a_very_far_row_keeps_its_side_of_a_class_boundary():
    X = np.random.default_rng(0).uniform(1, 2, (150, 2))
    for limit in 1.3, 1.7:  # the median lies once in each class
        model = elm.ELMClassifier(random_state=0).fit(X, X[:, 0] > limit)
        assert list(model.predict([[30, 1.5], [-30, 1.5]])) == [True, False]
