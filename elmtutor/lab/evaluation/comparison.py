"""Several models on the same folds, and whether their differences are more than chance."""

import itertools
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from numbers import Integral
from typing import TypeAlias

import numpy as np
import pandas as pd
import scipy.stats
from numpy.typing import ArrayLike
from sklearn import compose, ensemble, linear_model, multioutput, preprocessing, svm
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, check_cv, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.parallel import Parallel, delayed
from tqdm import tqdm

from elmtutor import TableEncoder
from elmtutor.lab.evaluation.measures import Answers, headline
from elmtutor.lab.sheets.targets import guess_task
from elmtutor.models import MODELS, STRENGTHS, family_class, model_name
from elmtutor.models.checks import as_rows
from elmtutor.models.folds import Fold, Split, Splitter, enough, folds_from, learnable
from elmtutor.models.settings import check_settings, one_of
from elmtutor.notes import Option, refusal

Model: TypeAlias = str | BaseEstimator
SEARCH_ROWS = 4000  # a search on more rows than this takes too long
_SHOWN = {True: ["accuracy", "balanced_accuracy", "macro_f1"], False: ["rmse", "mae", "r2"]}
_INNER_FOLDS = 3


def compare(
    models: Mapping[str, Model] | Iterable[Model],
    X: ArrayLike,
    y: ArrayLike,
    *,
    cv: Splitter = 5,
    groups: ArrayLike | None = None,
    split: str = "random",
    repeats: int | None = None,
    task: str | None = None,
    class_weight: str | None = None,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool = True,
    per_fold: bool = False,
) -> pd.DataFrame:
    """Cross-validate several models on the same folds, and test each against the best.

    Parameters
    ----------
    models : list or dict of names and estimators
        "elm", "bp", "svm", "forest", "boosting" and "linear" each get a small search of their own,
        inside every training fold. "baseline" answers the largest class or the mean.
        "tuned", "kernel", "swarm" and "blend" are elmtutor's
        estimators with their defaults. An estimator of yours is cloned and used as it is, except
        that with groups or time each `cv` parameter in it gets folds that respect them.
    X, y : array-like or DataFrame
        The samples, in rows, and their labels or targets.
    cv : int, splitter or list of (train, test), default 5
        A number of shuffled folds, which are stratified for classes, or the folds themselves.
    groups : array-like, optional
        The machine or patient of each row. No group is divided, in the folds or in a search.
    split : {"random", "time"}, default "random"
        "time" says that the rows come oldest first: each fold then trains on the rows before it.
        A `TimeSeriesSplit` as `cv` says the same.
    repeats : int, optional
        How many times a number of folds is drawn. The default is 3. Time has only one order.
    task : {"classification", "regression"}, optional
        The default is that of your estimators. With names alone, it is guessed as in `overview`.
    class_weight : "balanced", optional
        Weigh the classes equally in the named models, and rank all by balanced accuracy.
    seed : int, default 0
        For the folds and the named models.
    n_jobs : int, optional
        How many fits joblib runs at once. Times are fairest with one.
    progress : bool, default True
        Whether a comparison that takes more than a second shows a progress bar.
    per_fold : bool, default False
        Return a row for each model and fold instead.

    Returns
    -------
    DataFrame
        A row for each `model`, best first. `mean` and `std` summarise the `measure` over the
        `folds`: accuracy, balanced accuracy or RMSE. The means of two further measures follow.
        `seconds` is the time of one fit with its search. `p_value` is NaN for the best model.

    Notes
    -----
    Folds share training rows, so a plain paired t-test finds differences that are not there. The
    variance is corrected as Nadeau and Bengio propose. Since the best model is picked from the
    same scores, the p-values are then adjusted by Holm's method over all pairs of models. A large
    p-value does not show that two models are equal.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.2, random_state=0)
    >>> table = compare(["linear", "elm"], X, y, repeats=1, progress=False)
    >>> table["model"].tolist(), bool(table["p_value"][1] < 0.05)
    (['elm', 'linear'], True)
    """
    named, (X, y) = _named(models), as_rows(X, y)
    one_of("balanced", None).check("class_weight", class_weight)
    classify = _is_classification(named.values(), y, task)
    if class_weight and not classify:
        raise refusal(Option("class_weight"), " needs classes, and the target is a quantity.")
    apart = Split.of("time" if isinstance(cv, TimeSeriesSplit) else split, groups, len(y))
    folds = _outer_folds(cv, apart, y, classify, repeats, seed)
    measure = headline(classify, class_weight)

    runs = list(itertools.product(range(len(folds)), named))
    finished = Parallel(n_jobs, return_as="generator")(
        delayed(_score)(named[name], X, y, folds[k], apart, measure, seed + k) for k, name in runs
    )
    scores = list(tqdm(finished, "compare", len(runs), leave=False, delay=1, disable=not progress))
    table = pd.DataFrame(runs, columns=["fold", "model"]).join(pd.DataFrame(scores))
    overlap = np.mean([len(test) for _, test in folds]) / np.mean([len(rows) for rows, _ in folds])
    return table if per_fold else _summary(table, measure, float(overlap))


def rival(
    name: str, classify: bool, shape: tuple[int, int], folds: list[Fold], scoring: str, seed: int
) -> GridSearchCV:
    """Return a model that chooses its settings on these folds. `shape` is (features, targets)."""
    model, grid = (
        family_class(name, classify)(**MODELS[name].settings),
        dict(MODELS[name].grid or {}),
    )
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    if "gamma" in grid:  # squared distances grow with the features
        grid["gamma"] = [gamma / shape[0] for gamma in grid["gamma"]]
    if "n_components" in grid:
        most = min(shape[0], *(len(train) - 1 for train, _ in folds))
        grid["n_components"] = sorted({min(count, most) for count in grid["n_components"]})
    if isinstance(model, linear_model.LogisticRegression):
        # Its setting is C up to scikit-learn 1.9, and alpha = 1/C from then on.
        grid = {"alpha": STRENGTHS[::-1]} if "alpha" in model.get_params() else {"C": STRENGTHS}
    path = "model__"
    if shape[1] > 1 and isinstance(model, svm.SVR | ensemble.HistGradientBoostingRegressor):
        model, path = multioutput.MultiOutputRegressor(model), f"{path}estimator__"
    model = Pipeline([("scale", preprocessing.StandardScaler()), ("model", model)])
    if not classify:
        model = compose.TransformedTargetRegressor(
            model, transformer=preprocessing.StandardScaler()
        )
        path = f"regressor__{path}"
    choices = {path + key: values for key, values in grid.items()}
    return GridSearchCV(model, choices, scoring=scoring, cv=enough(folds, SEARCH_ROWS))


def corrected_p_value(differences: np.ndarray, test_to_train: float) -> float:
    """Return the two-sided p-value of Nadeau and Bengio's corrected resampled t-test."""
    count = len(differences)
    if count < 2:
        return np.nan
    variance = np.var(differences, ddof=1) * (1 / count + test_to_train)
    if variance == 0:
        return float(differences[0] == 0)
    return 2 * scipy.stats.t.sf(abs(np.mean(differences)) / np.sqrt(variance), count - 1)


def _summary(runs: pd.DataFrame, measure: str, test_to_train: float) -> pd.DataFrame:
    means = runs.drop(columns="fold").groupby("model", sort=False).mean()
    means = means.sort_values(measure, ascending=measure == "rmse", kind="stable")
    scores = runs.pivot(index="fold", columns="model", values=measure)
    pairs = list(itertools.combinations(means.index, 2))  # the best model's come first
    raw = np.array(
        [corrected_p_value((scores[a] - scores[b]).to_numpy(), test_to_train) for a, b in pairs]
    )
    order = np.argsort(raw)
    holm = np.empty(len(pairs))
    holm[order] = np.maximum.accumulate(raw[order] * np.arange(len(pairs), 0, -1)).clip(max=1)
    first = {"measure": measure, "mean": means.pop(measure), "std": scores.std()[means.index]}
    last = {"p_value": np.r_[np.nan, holm[: len(means) - 1]], "folds": len(scores)}
    return pd.DataFrame(first).join(means).assign(**last).rename_axis("model").reset_index()


def _named(models: Mapping[str, Model] | Iterable[Model]) -> dict[str, Model]:
    if isinstance(models, str | BaseEstimator):
        raise TypeError('models must be a list or a dict, such as ["elm", "svm"].')
    given = models.values() if isinstance(models, Mapping) else models
    listed = [model_name(model) if isinstance(model, str) else model for model in given]
    for model in listed:
        if not hasattr(model, "get_params"):
            one_of(*MODELS).check("A model that is no estimator", model)
    own = (model if isinstance(model, str) else type(model).__name__ for model in listed)
    named = dict(zip(models if isinstance(models, Mapping) else own, listed, strict=True))
    if not named or len(named) < len(listed):
        raise ValueError("Give at least one model, and each its own name: {name: model, ...}.")
    return named


def _is_classification(models: Iterable[Model], y: np.ndarray, task: str | None) -> bool:
    one_of("classification", "regression", None).check("task", task)
    said = {is_classifier(model) for model in models if not isinstance(model, str)}
    said |= set() if task is None else {task == "classification"}
    if len(said) > 1:
        raise ValueError("Classifiers and regressors cannot be compared with each other.")
    return said.pop() if said else guess_task(y)[0] == "classification"


def _outer_folds(
    cv: Splitter, apart: Split, y: np.ndarray, classify: bool, repeats: int | None, seed: int
) -> list[Fold]:
    check_settings({"repeats": 1 if repeats is None else repeats})
    cv = 5 if cv is None else cv
    repeatable = isinstance(cv, Integral) and apart.times is None
    if not repeatable and repeats not in (None, 1):
        raise refusal(
            "These folds come out the same every time. Leave out ", Option("repeats"), "."
        )
    if not isinstance(cv, Integral):
        return folds_from(check_cv(cv, y, classifier=classify), y, apart.groups, False) or []
    if int(cv) < 2:
        raise refusal(Option("cv", flag="folds"), f" must be 2 or more, not {cv}.")
    draws = range(repeats or (3 if repeatable else 1))
    return [fold for draw in draws for fold in apart.folds(y, classify, int(cv), seed + draw)]


def _inner_folds(apart: Split, y: np.ndarray, classify: bool, seed: int) -> list[Fold]:
    """Where too few groups or times are left to divide, shuffle. The test fold stays honest."""
    with suppress(ValueError):
        folds = apart.folds(y, classify, _INNER_FOLDS, seed)
        if folds := learnable(folds, y) if classify else folds:
            return folds
    return Split().folds(y, classify, _INNER_FOLDS, seed)


def _score(
    model: Model,
    X: pd.DataFrame | np.ndarray,
    y: np.ndarray,
    fold: Fold,
    apart: Split,
    measure: str,
    seed: int,
) -> dict[str, float]:
    train, classify, options = fold[0], measure != "rmse", {}
    weighting = {"class_weight": "balanced"} if measure == "balanced_accuracy" else {}
    encoder = TableEncoder(impute=True)
    if isinstance(model, str) and MODELS[model].grid is not None:
        shape = len(encoder.fit(X.take(train, axis=0)).get_feature_names_out()), np.size(y[0])
        inner = _inner_folds(apart.take(train), y[train], classify, seed)
        scoring = measure if classify else "neg_mean_squared_error"
        estimator = make_pipeline(encoder, rival(model, classify, shape, inner, scoring, seed))
        if weighting:
            weights = compute_sample_weight("balanced", y, indices=train)
            options = {"gridsearchcv__model__sample_weight": weights}
    else:
        estimator = (
            make_pipeline(
                encoder,
                family_class(model, classify)(
                    **MODELS[model].parameters(**weighting, random_state=seed)
                ),
            )
            if isinstance(model, str)
            else clone(model)
        )
        if apart.kind != "random":  # any search of its own must keep the same rows together
            inner = _inner_folds(apart.take(train), y[train], classify, seed)
            names = (name for name in estimator.get_params() if name.split("__")[-1] == "cv")
            estimator.set_params(**dict.fromkeys(names, inner))

    def figures(fitted: BaseEstimator, X: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
        found = Answers(pd.DataFrame(y), pd.DataFrame(fitted.predict(X)), classify).figures()
        return {name: np.nan if (v := found[name]) is None else v for name in _SHOWN[classify]}

    with warnings.catch_warnings():
        if isinstance(model, str):  # a setting that stops early, or a fold that lacks a class
            warnings.simplefilter("ignore", UserWarning)
        found = cross_validate(
            estimator, X, y, cv=[fold], scoring=figures, params=options, error_score="raise"
        )
    scores = {name: float(found[f"test_{name}"][0]) for name in _SHOWN[classify]}
    return scores | {"seconds": float(found["fit_time"][0])}
