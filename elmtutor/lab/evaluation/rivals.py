"""An ELM and the models that it is usually compared with, each with a small search of its own."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from elmtutor.models.elm import ELMClassifier, ELMRegressor
from elmtutor.models.folds import Fold, enough

SEARCH_ROWS = 4000
# Name -> the classifier, the regressor, and the settings that both keep.
RIVALS: dict[str, tuple[type[BaseEstimator], type[BaseEstimator], dict[str, object]]] = {
    "elm": (ELMClassifier, ELMRegressor, {}),
    "baseline": (DummyClassifier, DummyRegressor, {}),
    "linear": (LogisticRegression, Ridge, {"max_iter": 1000}),
    "bp": (MLPClassifier, MLPRegressor, {"learning_rate_init": 0.003, "max_iter": 300}),
    "svm": (SVC, SVR, {}),
    "forest": (RandomForestClassifier, RandomForestRegressor, {}),
    # Without a penalty, boosting can diverge on a class with very few rows.
    "boosting": (
        HistGradientBoostingClassifier,
        HistGradientBoostingRegressor,
        {"l2_regularization": 1.0},
    ),
}
_ONE_TARGET_ONLY = (SVR, HistGradientBoostingRegressor)


def rival(
    name: str, classify: bool, shape: tuple[int, int], folds: list[Fold], scoring: str, seed: int
) -> GridSearchCV:
    """Return a model that chooses its settings on these folds. `shape` is (features, targets)."""
    classifier, regressor, settings = RIVALS[name]
    model = (classifier if classify else regressor)(**settings)
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    grid, path = _grid(name, classify, n_features=shape[0]), "model__"
    if shape[1] > 1 and isinstance(model, _ONE_TARGET_ONLY):
        model, path = MultiOutputRegressor(model), f"{path}estimator__"
    model = Pipeline([("scale", StandardScaler()), ("model", model)])
    if not classify:
        model = TransformedTargetRegressor(model, transformer=StandardScaler())
        path = f"regressor__{path}"
    choices = {path + key: values for key, values in grid.items()}
    return GridSearchCV(model, choices, scoring=scoring, cv=enough(folds, SEARCH_ROWS))


def _grid(name: str, classify: bool, n_features: int) -> dict[str, list]:
    grids: dict[str, dict[str, list]] = {
        "elm": {"n_hidden": [50, 500], "weight_scale": [0.5, 2], "alpha": [1e-5, 1e-3, 0.1, 10]},
        "linear": {"C" if classify else "alpha": [0.01, 0.1, 1, 10, 100]},
        "bp": {"hidden_layer_sizes": [(50,), (100, 100)], "alpha": [0.001, 1.0]},
        "svm": {"C": [1, 10, 100], "gamma": list(np.array([1 / 16, 1 / 4, 1, 4]) / n_features)},
        "forest": {"max_features": ["sqrt", 0.7], "min_samples_leaf": [1, 5]},
        "boosting": {"max_leaf_nodes": [6, 31], "min_samples_leaf": [5, 20]},
    }
    return grids.get(name, {})
