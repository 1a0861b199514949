"""A seed must give the model that it gave in the release.

The expected scores were written by running this file with the released package (cb731f3).
"""

import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import is_classifier
from sklearn.datasets import load_diabetes, load_digits, load_wine, make_friedman1

import elmtutor as elm

EXPECTED = Path(__file__).parents[1] / "fixtures" / "seeded_predictions.json"
WINE, DIABETES = load_wine(return_X_y=True), load_diabetes(return_X_y=True)
LONG = make_friedman1(9000, noise=1, random_state=0)
TWO_TARGETS = DIABETES[0][:, 1:], np.column_stack([DIABETES[1], DIABETES[0][:, 0]])
IMAGES = load_digits().images[:150], load_digits().target[:150]
SHORT = {"iterations": 20}

SETTINGS = {
    "default": {},
    "wide": {"n_hidden": 500},
    "fixed": {"alpha": 0.1, "activation": "tanh", "weight_scale": 2.0},
    "unpenalised": {"n_hidden": 20, "alpha": 0},
    "links": {"direct_links": True, "scaling": "quantile", "activation": "relu"},
    "tutorial": {"n_hidden": 20, "weights": "tutorial", "scaling": "minmax", "solver": "pinv"},
    "unscaled": {"n_hidden": 20, "scaling": None, "weight_scale": 0.01},
    "float32": {"dtype": "float32", "alpha": 1.0},
    **{name: {"weights": name} for name in ["anchored", "gradient", "pairs", "sparse", "single"]},
    **{
        name: {"n_hidden": 20, "solver": name, "solver_options": SHORT}
        for name in ["adam", "admm", "lbfgs", "sta-warm"]
    },
    "entries": {"n_hidden": 20, "solver": "sta", "solver_options": {"moves": "entries"}},
}
CASES = {
    **{f"classifier {k}": (elm.ELMClassifier(**v), WINE) for k, v in SETTINGS.items()},
    **{f"regressor {k}": (elm.ELMRegressor(**v), DIABETES) for k, v in SETTINGS.items()},
    "balanced": (elm.ELMClassifier(class_weight="balanced"), WINE),
    "weighted": (elm.ELMRegressor(), DIABETES),
    "in chunks": (elm.ELMRegressor(30), DIABETES),
    "long": (elm.ELMRegressor(), LONG),
    "two targets": (elm.ELMRegressor(), TWO_TARGETS),
    "sta one output": (elm.ELMRegressor(20, solver="sta", solver_options=SHORT), DIABETES),
    "sta rows": (elm.ELMClassifier(20, solver="sta", solver_options={"moves": "rows"}), WINE),
    "tuned classifier": (elm.ELMClassifierCV(max_hidden=40), WINE),
    "tuned regressor": (elm.ELMRegressorCV(max_hidden=40), TWO_TARGETS),
    "soft ensemble": (elm.ELMEnsembleClassifier(n_estimators=3), WINE),
    "hard ensemble": (elm.ELMEnsembleClassifier(elm.ELMClassifier(3), voting="hard"), WINE),
    "mean ensemble": (elm.ELMEnsembleRegressor(n_estimators=3), DIABETES),
    "broad classifier": (elm.BLSClassifier(), WINE),
    "broad regressor": (elm.BLSRegressor(alpha=0.1), DIABETES),
    "images": (elm.ImageELMClassifier(8), IMAGES),
    "images, few centres": (elm.ImageELMClassifier(8, n_hidden=30, mirror=True), IMAGES),
    "images, fixed": (elm.ImageELMClassifier(8, alpha=0.1), IMAGES),
}


def scores(name):
    model, (X, y) = CASES[name]
    new = np.arange(len(y)) % (len(y) // 5) == 1
    X_fit, y_fit = X[~new], y[~new]
    model.set_params(random_state=7)
    if name == "weighted":
        model.fit(X_fit, y_fit, np.linspace(0.1, 2, len(y_fit)))
    elif name == "in chunks":
        model.fit(X_fit[:100], y_fit[:100]).partial_fit(X_fit[100:], y_fit[100:])
    else:
        model.fit(X_fit, y_fit)
    return model.predict_proba(X[new]) if is_classifier(model) else model.predict(X[new])


@pytest.mark.parametrize("name", CASES)
def test_a_seed_gives_the_released_model(name):
    single = "float32" in name or "images" in name or "sta-warm" in name
    tolerance = 2e-3 if single else 1e-6
    expected = json.loads(EXPECTED.read_text())[name]
    np.testing.assert_allclose(scores(name), expected, rtol=tolerance, atol=tolerance)


if __name__ == "__main__":
    CASES["sta rows"][0].set_params(solver_options=None)  # the release had no other reading
    lines = [f'"{name}": {scores(name).round(9).tolist()}' for name in CASES]
    EXPECTED.write_text("{\n" + ",\n".join(lines) + "\n}\n")
