"""The relatives of ELM, each against an independent answer."""

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import MultiTaskLasso, Ridge
from sklearn.metrics.pairwise import rbf_kernel

from elmtutor import ELMRegressor
from elmtutor.core.autoencoder import autoencoder, encode, stack_autoencoders
from elmtutor.core.evolved import search_layer, self_adaptive_de
from elmtutor.core.hidden import hidden_output
from elmtutor.core.kernel import fourier_layer, kernel_gaps, kernel_predict, kernel_train
from elmtutor.core.online import online_start, online_update
from elmtutor.core.sizing import grow, prune

rng = np.random.default_rng(0)
X = rng.normal(size=(120, 3))
T = np.column_stack([np.sin(2 * X[:, 0]), X[:, 1] * X[:, 2]])
H = hidden_output(X, *fourier_layer(3, 30, 2.0, seed=0), "sin")


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.lists(st.integers(1, 119), unique=True, max_size=8))
def test_online_updates_equal_partial_fit_and_scikit_learns_ridge(cuts):
    model = ELMRegressor(20, alpha=0.1, scaling=None, random_state=0)
    beta, P = online_start(20, 2, 0.1)
    for chunk in np.split(np.arange(120), sorted(cuts)):
        model.partial_fit(X[chunk], T[chunk])
        beta, P = online_update(beta, P, model.hidden_output(X[chunk]), T[chunk])
    assert_allclose(beta, model.output_weights_, atol=1e-8)
    batch = Ridge(0.1, fit_intercept=False).fit(model.hidden_output(X), T)
    assert_allclose(beta, batch.coef_.T, atol=1e-8)


def test_kernel_elm_is_kernel_ridge_regression():
    expected = KernelRidge(alpha=0.1, kernel="rbf", gamma=1 / 4).fit(X, T).predict(X + 0.3)
    assert_allclose(kernel_predict(X + 0.3, X, kernel_train(X, T, 4, 0.1), 4), expected, atol=1e-9)


def test_fourier_neurons_approach_the_kernel():
    wide = hidden_output(X[:20], *fourier_layer(3, 20_000, 4, seed=0), "sin")
    assert_allclose(2 * wide @ wide.T / 20_000, rbf_kernel(X[:20], gamma=1 / 4), atol=0.03)


def test_growing_matches_refitting_at_every_size_and_skips_repeats():
    repeated = np.column_stack([H[:, :3], H[:, 1], np.zeros(120), H[:, 3:]])
    kept, beta, errors = grow(repeated, T)
    assert_array_equal(repeated[:, kept], H)
    assert_allclose(beta, np.linalg.lstsq(H, T, rcond=None)[0], atol=1e-9)
    squares = [np.linalg.lstsq(H[:, :n], T, rcond=None)[1].sum() for n in range(1, 31)]
    assert_allclose(errors, np.sqrt(np.array(squares) / T.size))
    assert len(grow(H, T, goal=errors[9] + 1e-12)[0]) == 10


def test_growing_with_several_tries_matches_brute_force():
    chosen = []
    for offered in np.arange(30).reshape(-1, 5):
        left = [np.linalg.lstsq(H[:, [*chosen, j]], T, rcond=None)[1].sum() for j in offered]
        chosen.append(offered[np.argmin(left)])
    assert_array_equal(grow(H, T, tries=5)[0], chosen)


@pytest.mark.parametrize("strength", [0.02, 0.3])
def test_pruning_matches_the_multi_task_lasso(strength):
    alpha = strength * np.linalg.norm(H.T @ T, axis=1).max() / len(H)
    expected = (
        MultiTaskLasso(alpha, fit_intercept=False, tol=1e-12, max_iter=10**4).fit(H, T).coef_.T
    )
    kept, beta = prune(H, T, strength)
    assert 0 < len(kept) < 30
    assert_array_equal(kept, np.flatnonzero(expected.any(axis=1)))
    assert_allclose(beta, expected[kept], atol=1e-5)


def test_self_adaptive_de_finds_the_minimum_that_scipy_finds():
    def f(x):
        return np.sum((x - [3, -2, 0.5]) ** 2) + np.cos(x[0] - x[1])

    best, history = self_adaptive_de(
        f, np.random.default_rng(0).uniform(-5, 5, (20, 3)), 120, seed=0
    )
    assert_allclose(best, scipy.optimize.minimize(f, [3, -2, 0.5]).x, atol=1e-3)
    assert history[-1] == f(best)
    assert (np.diff(history) <= 0).all()


def test_the_searched_layer_has_the_validation_error_that_it_reports():
    options = {"population": 8, "iterations": 15, "seed": 0}
    W, b, history = search_layer((X[:80], T[:80]), (X[80:], T[80:]), 6, **options)
    found = 1 / (1 + np.exp(-(X @ W + b)))
    predicted = Ridge(1e-3, fit_intercept=False).fit(found[:80], T[:80]).predict(found[80:])
    assert history[-1] == pytest.approx(np.sqrt(np.mean((predicted - T[80:]) ** 2)))
    assert history[-1] < history[0]


def test_the_autoencoder_finds_the_plane_that_pca_finds():
    flat = X[:, :2] @ np.random.default_rng(1).normal(size=(2, 8))
    beta = autoencoder(flat, 2, alpha=1e-6, seed=0)
    assert scipy.linalg.subspace_angles(beta.T, PCA(2).fit(flat).components_.T).max() < 1e-6


def test_each_stacked_layer_is_an_autoencoder_of_the_one_below():
    layers = stack_autoencoders(X, [10, 4], seed=0)
    draws, below = np.random.default_rng(0), X
    for W, size in zip(layers, [10, 4], strict=True):
        z = below @ autoencoder(below, size, seed=draws).T
        assert_allclose(below @ W, z / z.std())
        below = np.tanh(z / z.std())
    assert_allclose(encode(X, layers), below)


@pytest.mark.parametrize("dtype", [int, np.uint8, bool])
@pytest.mark.parametrize(
    ("kernel", "metric"),
    [("laplace", "euclidean"), ("gaussian", "sqeuclidean"), ("manhattan", "cityblock")],
)
def test_gaps_between_whole_numbers_are_their_distances(kernel, metric, dtype):
    rows = np.random.default_rng(0).integers(0, 200 if dtype is not bool else 2, (9, 4))
    found = kernel_gaps(rows.astype(dtype), rows[:4].astype(dtype), kernel)
    assert_allclose(found, cdist(rows, rows[:4], metric), rtol=1e-6)
