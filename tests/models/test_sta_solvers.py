import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_digits, load_wine
from sklearn.metrics import log_loss

from elmtutor import ELMClassifier, ELMRegressor

X, y = load_wine(return_X_y=True)


def test_history_is_the_log_loss_of_the_predicted_probabilities():
    model = ELMClassifier(20, solver="sta", random_state=0).fit(X, y)
    assert len(model.history_) == 200 and model.alpha_ == 0
    assert model.history_[-1] == pytest.approx(log_loss(y, model.predict_proba(X)))


def test_the_warm_search_nears_the_minimum_that_lbfgs_finds():
    warm, control = (
        ELMClassifier(20, solver=solver, random_state=0).fit(X, y)
        for solver in ("sta-warm", "lbfgs")
    )
    assert warm.alpha_ == control.alpha_
    assert warm.history_[-1] == pytest.approx(control.history_[-1], rel=0.02)


def test_with_many_classes_columns_beat_the_pseudoinverse_and_rows_stall():
    X, y = load_digits(return_X_y=True)

    def accuracy(**solver):
        return (
            ELMClassifier(15, random_state=0, **solver).fit(X[::2], y[::2]).score(X[1::2], y[1::2])
        )

    rows = accuracy(solver="sta", solver_options={"moves": "rows"})
    assert accuracy(solver="sta") > accuracy(solver="pinv") > rows + 0.1


def test_the_warm_search_gets_further_by_columns():
    X, y = load_digits(return_X_y=True)
    entries, columns = (
        ELMClassifier(15, solver="sta-warm", solver_options={"moves": moves, "iterations": 20})
        .set_params(random_state=0)
        .fit(X, y)
        .history_[-1]
        for moves in ("entries", "columns")
    )
    assert columns < entries


def test_no_search_beats_the_pseudoinverse_on_training_error():
    X, y = load_diabetes(return_X_y=True)
    pinv, sta, warm = (
        ELMRegressor(20, solver=solver, alpha=0, random_state=0).fit(X, y).score(X, y)
        for solver in ("pinv", "sta", "sta-warm")
    )
    assert 0.4 < sta < pinv == pytest.approx(warm)


@pytest.mark.parametrize("estimator", [ELMClassifier, ELMRegressor])
@pytest.mark.parametrize("solver", ["sta", "sta-warm"])
def test_a_sample_weight_counts_as_copies(estimator, solver):
    copies = np.arange(len(X)) % 3
    model = estimator(6, solver=solver, alpha=0.1, solver_options={"iterations": 5}, random_state=0)
    weighted = model.fit(X, y, copies).history_
    repeated = model.fit(X.repeat(copies, axis=0), y.repeat(copies)).history_
    np.testing.assert_allclose(weighted, repeated, rtol=1e-4)


@pytest.mark.parametrize(
    ("solver", "option", "value"),
    [
        ("sta", "iterations", 0),
        ("sta", "rotations", 1.5),
        ("sta", "moves", "yes"),
        ("sta", "moves", "diagonals"),
        ("sta-warm", "moves", "rows"),
        ("sta-warm", "iterations", None),
        ("sta-warm", "candidates", -1),
    ],
)
def test_a_bad_option_is_named(solver, option, value):
    with pytest.raises(ValueError, match=f"{option} must be"):
        ELMClassifier(5, solver=solver, solver_options={option: value}).fit(X, y)
