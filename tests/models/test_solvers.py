import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.linear_model import LogisticRegression

from elmtutor import ELMClassifier, ELMRegressor, load_model, save_model
from elmtutor.models.solvers import SOLVERS

X, y = load_wine(return_X_y=True)
DATA = {
    ELMClassifier: (X, np.array(["a", "b", "c"])[y]),
    ELMRegressor: load_diabetes(return_X_y=True),
}
ITERATIVE = [name for name in SOLVERS if name not in ("pinv", "ridge")]
both_estimators = pytest.mark.parametrize("Model", DATA)


@both_estimators
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_learns_on_the_same_layer_and_survives_a_file(Model, solver, dtype, tmp_path):
    X, y = DATA[Model]
    model = Model(20, solver=solver, dtype=dtype, random_state=0).fit(X, y)
    ridge = Model(20, random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.input_weights_, ridge.input_weights_)
    np.testing.assert_array_equal(model.biases_, ridge.biases_)
    assert model.score(X, y) > ridge.score(X, y) - 0.1
    save_model(model, tmp_path / "model.npz")
    loaded = load_model(tmp_path / "model.npz")
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X))
    np.testing.assert_array_equal(loaded.history_, model.history_)


@both_estimators
@pytest.mark.parametrize("solver", ITERATIVE)
def test_each_iteration_is_recorded_and_progress_changes_nothing(Model, solver):
    model = Model(20, solver=solver, solver_options={"iterations": 3}, random_state=0)
    history = model.fit(*DATA[Model]).history_
    assert len(history) == 3 or solver == "lbfgs"  # which stops at the minimum
    model.set_params(verbose=True)
    np.testing.assert_array_equal(model.fit(*DATA[Model]).history_, history)


@both_estimators
@pytest.mark.parametrize("solver", ["pinv", "adam", "admm", "lbfgs"])
def test_a_weight_counts_as_copies_of_the_row(Model, solver):
    X, y = DATA[Model]
    copies = np.arange(len(y)) % 3
    model = Model(10, solver=solver, alpha=0.1, random_state=0)
    scores = "decision_function" if Model is ELMClassifier else "predict"
    weighted = getattr(model.fit(X, y, sample_weight=copies), scores)(X)
    repeated = getattr(model.fit(X.repeat(copies, axis=0), y.repeat(copies)), scores)(X)
    np.testing.assert_allclose(weighted, repeated, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        ("admm", {}),
        ("adam", {"loss": "squared_error"}),
        ("lbfgs", {"loss": "squared_error"}),
        ("lbfgs", {"loss": "squared_error", "whiten": False, "tolerance": 1e-8, "iterations": 999}),
    ],
)
def test_squared_error_leads_to_ridge(solver, options):
    ridge = ELMClassifier(20, random_state=0).fit(X, y)
    model = ELMClassifier(20, solver=solver, solver_options=options, random_state=0).fit(X, y)
    assert model.alpha_ == ridge.alpha_
    np.testing.assert_allclose(model.output_weights_, ridge.output_weights_, atol=1e-3)


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_cross_entropy_leads_to_logistic_regression(solver):
    model = ELMClassifier(20, solver=solver, alpha=0.5, random_state=0).fit(X, y)
    H = model.hidden_output(X)
    logistic = LogisticRegression(fit_intercept=False, solver="newton-cg", tol=1e-10)
    logistic.fit(H, y, np.full(len(y), 2))  # doubling the rows halves its penalty of 1
    np.testing.assert_allclose(model.predict_proba(X), logistic.predict_proba(H), atol=1e-3)


def test_l21_switches_whole_neurons_off():
    options = {"penalty": "l21"}
    model = ELMClassifier(solver="admm", alpha=1.0, solver_options=options, random_state=0)
    assert np.sum(model.fit(X, y).output_weights_.any(axis=1)) < 40
    assert model.score(X, y) > 0.97


@pytest.mark.parametrize(
    ("solver", "options"),
    [
        *[(solver, {"iterations": 0}) for solver in ITERATIVE],
        ("adam", {"rate": -1}),
        ("adam", {"epsilon": 0}),
        ("adam", {"decays": (0.9, 1)}),
        ("adam", {"decays": 0.9}),
        ("admm", {"rho": 0}),
        ("admm", {"penalty": "l2"}),
        ("admm", {"penalty": "l1"}),  # with alpha="loo"
        ("lbfgs", {"loss": "cross_entropy"}),  # for a regressor
        ("lbfgs", {"whiten": "yes"}),
        ("lbfgs", {"tolerance": np.nan}),
    ],
)
def test_a_bad_option_is_named(solver, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ELMRegressor(5, solver=solver, solver_options=options).fit(X, y)
