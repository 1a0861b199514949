import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_friedman1
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneOut, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import elmtutor as elm
from elmtutor.core import swarms
from elmtutor.models.swarm import OPTIMIZERS

X, Y = make_friedman1(900, 5, noise=0.5, random_state=0)


@pytest.mark.parametrize("kind", [elm.SwarmELMClassifier, elm.SwarmELMRegressor])
def test_scikit_learns_checks(kind):
    check_estimator(kind(iterations=3, population=5))


def sphere(points):
    return np.sum((points - np.linspace(-0.6, 0.7, points.shape[1])) ** 2, axis=1)


def ackley(points):
    z = 8 * (points - np.linspace(0.5, -0.7, points.shape[1]))
    return (
        20
        + np.e
        - 20 * np.exp(-0.2 * np.sqrt(np.mean(z**2, 1)))
        - np.exp(np.cos(2 * np.pi * z).mean(1))
    )


@pytest.mark.parametrize("name", OPTIMIZERS)
@pytest.mark.parametrize("f", [sphere, ackley])
def test_each_beats_random_search_on_a_shifted_function_at_equal_cost(name, f):
    def best(search, seed):
        seen, start = [], np.random.default_rng(seed).uniform(-1, 1, (20, 8))
        x, history = search(lambda points: f(seen.append(points) or points), start, 100, seed + 9)
        seen = np.vstack(seen)
        assert len(seen) == 20 * 101 and np.abs(seen).max() <= 1
        assert len(history) == 100 and (np.diff(history) <= 0).all()
        assert history[-1] == f(x[None])[0] == f(seen).min()
        return history[-1]

    found, control = (
        [best(search, seed) for seed in range(7)]
        for search in (OPTIMIZERS[name], swarms.random_search)
    )
    # Whales favour the origin: on this Ackley function mealpy's have 6.7, and random search 7.8.
    share = 0.9 if (name, f) == ("woa", ackley) else 0.6
    assert np.median(found) < share * np.median(control)


def test_grey_wolves_reach_their_published_figure():
    """Mirjalili, Mirjalili and Lewis give 6.59e-28 for 30 wolves, 30 dimensions, 500 iterations."""
    start = np.random.default_rng(0).uniform(-100, 100, (30, 30))
    _, history = swarms.gwo(lambda x: np.sum(x**2, axis=1), start, 500, seed=1, bound=100)
    assert 1e-34 < history[-1] < 1e-25


@pytest.mark.parametrize("alpha", [0.1, 1e-6])
@pytest.mark.parametrize("cv", [None, TimeSeriesSplit(3)])
def test_the_fitness_is_the_error_on_left_out_rows(alpha, cv):
    x, y = X[:50], (Y[:50] - Y[:50].mean()) / Y[:50].std()
    model = elm.SwarmELMRegressor(6, iterations=3, alpha=alpha, cv=cv, random_state=0).fit(x, y)
    H, ridge = model.hidden_output(x), Ridge(alpha, fit_intercept=False)
    errors = [ridge.fit(H[a], y[a]).predict(H[b]) - y[b] for a, b in (cv or LeaveOneOut()).split(H)]
    assert model.history_[-1] == pytest.approx(np.sqrt(np.mean(np.concatenate(errors) ** 2)), 1e-3)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_search_improves_a_small_network_on_new_rows(name):
    searched = elm.SwarmELMRegressor(10, optimizer=name, random_state=0).fit(X[:300], Y[:300])
    plain = [
        elm.ELMRegressor(10, random_state=s).fit(X[:300], Y[:300]).score(X[300:], Y[300:])
        for s in range(5)
    ]
    assert searched.score(X[300:], Y[300:]) > max(plain)


def test_an_optimizer_of_ones_own_is_used_and_its_model_is_saved(tmp_path):
    def first(f, start, iterations, rng):
        return start[0], f(start[:1])

    model = elm.SwarmELMRegressor(optimizer=first, random_state=0).fit(X, Y)
    elm.save_model(model, tmp_path / "model.npz")
    loaded = elm.load_model(tmp_path / "model.npz")
    assert_allclose(loaded.predict(X), model.predict(X))
    with pytest.raises(ValueError, match="unless it is a function.*<function first>"):
        loaded.fit(X, Y)
    with pytest.raises(ValueError, match="must return a point"):
        model.set_params(optimizer=lambda *_: None).fit(X, Y)
    with pytest.raises(ValueError, match="one point in each row"):
        model.set_params(optimizer=lambda f, start, *_: f(start[0])).fit(X, Y)


def test_a_classifier_is_unsure_on_noise():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 20)), rng.integers(2, size=600)
    fits = (elm.SwarmELMClassifier(random_state=seed).fit(X[:100], y[:100]) for seed in range(5))
    assert np.mean([fit.predict_proba(X[100:]).max(axis=1) for fit in fits]) < 0.6


def test_whales_close_in_on_the_origin():
    """On the sphere, whales get far below grey wolves' 6.59e-28 at the same cost."""
    start = np.random.default_rng(0).uniform(-100, 100, (30, 30))
    _, history = swarms.woa(lambda x: np.sum(x**2, axis=1), start, 500, seed=1, bound=100)
    assert history[-1] < 1e-30


@pytest.mark.parametrize("name", ["random_search", "ga", "pso", "gwo", "ssa", "woa", "de"])
def test_a_start_outside_the_box_is_refused(name):
    start = np.random.default_rng(0).uniform(-100, 100, (20, 2))
    with pytest.raises(ValueError, match="larger bound"):
        getattr(swarms, name)(sphere, start, 5)
    best, _ = getattr(swarms, name)(lambda x: sphere(x - 50), start, 100, seed=0, bound=100)
    assert_allclose(best, 50, atol=5)


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimiser_tunes_a_kernel_as_well_as_a_grid_search(name):
    grid = {"gamma": np.logspace(-3, 0, 7), "alpha": np.logspace(-6, 0, 7)}
    rival = make_pipeline(StandardScaler(), GridSearchCV(KernelRidge(kernel="rbf"), grid))
    model = elm.KernelELMRegressor(optimizer=name, random_state=0)
    ours, theirs = (1 - m.fit(X[:120], Y[:120]).score(X[120:], Y[120:]) for m in (model, rival))
    assert ours < 1.3 * theirs
    assert len(model.history_) == 20 and (np.diff(model.history_) <= 0).all()


def test_a_readers_optimiser_sets_the_kernel_and_a_given_setting_stays(tmp_path):
    def corner(f, start, iterations, rng):
        return np.ones(2), f(np.ones((1, 2)))

    model = elm.KernelELMClassifier(width=3.0, optimizer=corner).fit(X[:60], Y[:60] > 14)
    assert (model.width_, model.alpha_) == (3, pytest.approx(1000))
    elm.save_model(model, tmp_path / "model.npz")
    assert_allclose(elm.load_model(tmp_path / "model.npz").history_, model.history_)
