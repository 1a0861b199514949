"""A few ELMs and kernel ELMs, averaged with the weights that suit rows they have not seen."""

from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import fields
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils.validation import check_is_fitted
from tqdm import tqdm

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.blending import greedy_weights
from elmtutor.models.base import Classifier, Network, Regressor, forget_rows, pose, scores_of
from elmtutor.models.checks import INPUT_FIELDS
from elmtutor.models.elm import ELMClassifier, ELMRegressor
from elmtutor.models.folds import Splitter
from elmtutor.models.kernel import KernelELMClassifier, KernelELMRegressor
from elmtutor.models.kernel_search import Folds, Shape
from elmtutor.models.layers import Layer
from elmtutor.models.rows import Rows, map_threads, one_blas_thread
from elmtutor.models.search import Candidate, validation_scores
from elmtutor.models.settings import RandomState
from elmtutor.models.targets import Classes, HeldOut, Quantities, Targets

KERNELS = {
    "Gaussian kernel, weighted features": Shape("standard", "gaussian", "diagonal", 1),
    "Gaussian kernel, learnt directions": Shape("standard", "gaussian", "full", 1),
    "Laplace kernel": Shape("standard", "laplace"),
    "Laplace kernel, weighted features": Shape("standard", "laplace", "diagonal", 3),
    "Laplace kernel, learnt directions": Shape("standard", "laplace", "full", 3),
    "Manhattan kernel, weighted features": Shape("standard", "manhattan", "diagonal", 2),
    "Manhattan kernel on ranks": Shape("quantile", "manhattan"),
    "Manhattan kernel on ranks, weighted features": Shape("quantile", "manhattan", "diagonal", 2),
}
ELMS = {
    "ELM, neurons that face the gradient": Candidate("standard", "gradient", "tanh", 1.0),
    "ELM, neurons on a few features": Candidate("standard", "sparse", "tanh", 1.5),
    "ELM, a step on one feature for each neuron": Candidate("quantile", "single", "tanh", 100.0),
}
_TRIAL_ROWS = 1200
_TRIAL_NEURONS = 400
_MOST_NEURONS = 2000
_PENALTIES = np.logspace(-6, 4, 11)
_EXACT_ROWS = 8000  # up to here, a kernel on all the rows is quick and fits in memory
_LANDMARKS = 3200


class _Member(NamedTuple):
    name: str
    settings: dict[str, object]
    scores: Matrix  # of the validation rows


class _Blend(Network):
    """Its hidden layers are those of its members."""

    alpha = "loo"

    def __init__(
        self, *, cv: Splitter = None, verbose: bool = False, random_state: RandomState = None
    ) -> None:
        self.cv = cv
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Weigh the candidates on folds that keep `groups` whole, then fit the chosen ones."""
        self.__dict__.pop("estimators_", None)  # a failed fit must leave no model
        problem = pose(self, X, y, groups=groups)
        rng, folds = np.random.default_rng(problem.seed), Folds(problem, _TRIAL_ROWS)
        tried = _candidates(folds, len(problem.rows), rng)
        members = list(self._progress(tried, "Trying", len(KERNELS) + len(ELMS)))
        weights = _weights(members, folds, least=0.1 if len(problem.rows) < 3000 else 0.2)
        scores = np.tensordot(weights, np.nan_to_num([m.scores for m in members]), axes=1)
        targets = problem.targets.calibrated(HeldOut(scores, folds.T, folds.weight))
        self.__dict__.update({f"{f.name}_": getattr(targets, f.name) for f in fields(targets)})
        errors = [folds.error(member.scores) for member in members]
        table = pd.DataFrame(
            {"model": [m.name for m in members], "error": errors, "weight": weights}
        )
        self.cv_results_ = table.sort_values(["weight", "error"], ascending=[False, True])
        chosen = self.cv_results_.index[self.cv_results_.weight > 0]
        self.cv_results_ = self.cv_results_.reset_index(drop=True)
        self.weights_, self.error_ = weights[chosen], folds.error(scores)
        labels = targets.classes[problem.rows.y] if isinstance(targets, Classes) else problem.rows.y
        fitted = (self._fitted(members[i], problem.rows.X, labels, rng) for i in chosen)
        with one_blas_thread() if len(problem.rows) < 2000 else nullcontext():
            self.estimators_ = list(self._progress(fitted, "Fitting", len(chosen)))
        return self

    def explain(self) -> str:
        """Return a short text that says which models were chosen, and on what evidence."""
        check_is_fitted(self)
        table = self.cv_results_
        lines = [
            f"The blend averages {len(self.estimators_)} of {len(table)} candidates.",
            "",
            "weight  error",
        ]
        lines += [
            f"{f'{row.weight:.0%}' if row.weight else '':>6}  {row.error:<8.3g} {row.model}"
            for row in table.itertuples()
        ]
        return "\n".join([
            *lines,
            "",
            "The error is on validation rows: 0 is perfect, and 1 is no better than the mean.",
            f"The blend has {self.error_:.3g}; the best candidate has {table.error.min():.3g}.",
            "A candidate earns weight by being right where the others are wrong.",
        ])  # fmt: skip

    def hidden_output(self, X: ArrayLike) -> Matrix:
        """Return the H of every member, side by side."""
        inputs = self._new_inputs(X)
        return np.hstack([member.hidden_output(inputs) for member in self.estimators_])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimators_")

    @classmethod
    def __elmtutor_fields__(cls) -> list[str]:
        own = ["estimators_", "weights_", "cv_results_", "error_"]
        kinds = fields(Classes) + fields(Quantities)
        return [*INPUT_FIELDS, *own, *(f"{f.name}_" for f in kinds)]

    def _new_layer(self, rows: Rows, targets: Targets, rng: np.random.Generator) -> Layer:
        return Layer()

    def _scores(self, inputs: np.ndarray) -> Matrix:
        scores = [scores_of(member, inputs) for member in self.estimators_]
        return np.tensordot(self.weights_, scores, axes=1)

    def _fitted(
        self, member: _Member, X: Matrix, y: np.ndarray, rng: np.random.Generator
    ) -> Network:
        kinds = (
            (KernelELMRegressor, KernelELMClassifier)
            if member.name in KERNELS
            else (ELMRegressor, ELMClassifier)
        )
        model = kinds[1 if is_classifier(self) else 0](random_state=int(rng.integers(2**31 - 1)))
        weighting = {"class_weight": self.class_weight} if is_classifier(self) else {}
        forget_rows(model.set_params(**member.settings, **weighting).fit(X, y))
        return model

    def _progress(self, steps: Iterator, title: str, total: int) -> Iterator:
        return tqdm(steps, title, total, delay=1, leave=False, disable=not self.verbose)


def _candidates(folds: Folds, n_rows: int, rng: np.random.Generator) -> Iterator[_Member]:
    """Try them on several threads. Each step is too small for BLAS's own threads to pay."""
    seeds = dict(zip(ELMS, rng.spawn(len(ELMS)), strict=True))

    def tried(name: str) -> _Member:
        if name in ELMS:
            return _elm(name, folds, n_rows, seeds[name])
        width, alpha, scores = folds.choose(KERNELS[name])
        landmarks = _EXACT_ROWS if n_rows <= _EXACT_ROWS else _LANDMARKS
        chosen = {"width": width, "alpha": alpha, "n_landmarks": landmarks}
        return _Member(name, KERNELS[name]._asdict() | chosen, scores)

    return map_threads(tried, [*KERNELS, *ELMS])


def _elm(name: str, folds: Folds, n_rows: int, rng: np.random.Generator) -> _Member:
    field = {ELMS[name]: _PENALTIES}
    paths = [
        np.concatenate(list(batches), axis=1)
        for pair in folds.pairs
        for _, batches in validation_scores(field, _TRIAL_NEURONS, *pair, "float64", rng)
    ]
    each = np.concatenate(paths).transpose(1, 0, 2)
    best = int(np.argmin([folds.error(scores) for scores in each]))
    # More rows can feed more neurons, and more neurons need a larger penalty.
    n_hidden = min(_MOST_NEURONS, _TRIAL_NEURONS * max(1, n_rows // _TRIAL_ROWS))
    size = {"n_hidden": n_hidden, "alpha": _PENALTIES[best] * n_hidden / _TRIAL_NEURONS}
    return _Member(name, ELMS[name]._asdict() | size, each[best])


def _weights(members: list[_Member], folds: Folds, least: float) -> Vector:
    """Drop the lightest member and weigh again, until each that is left is worth its fit."""
    root = np.sqrt(folds.weight)[:, None]
    residuals = np.array([(root * (member.scores - folds.T)).ravel() for member in members])
    weights, kept = np.zeros(len(members)), np.flatnonzero(np.isfinite(residuals).all(axis=1))
    while True:
        found = greedy_weights(residuals[kept])
        kept, found = kept[found > 0], found[found > 0]
        if found.min() >= least:
            weights[kept] = found
            return weights
        kept = np.delete(kept, found.argmin())


class ELMBlendClassifier(_Blend, Classifier):
    """The most accurate ELM for a table of classes: a weighted average of a few different ones.

    Eight kernel ELMs and three ELMs each choose their settings on folds of at most 1,200 training
    rows. Twenty greedy picks then find the average with the least squared error on the validation
    rows. Those with a weight of 10% or more (20%, from 3,000 rows on) are fitted to all the rows.
    There is no gradient descent and there are no trees. **The model, and so its file, holds
    training rows.**

    Parameters
    ----------
    cv, class_weight, verbose, random_state
        As in `ELMClassifierCV`.

    Attributes
    ----------
    estimators_ : list
        The chosen members, heaviest first.
    weights_ : array
        Their weights, which sum to 1.
    cv_results_ : DataFrame
        Every candidate `model`, with its validation `error` and its `weight`.
    error_ : float
        The blend's validation error. It is a little optimistic, so report a test score instead.
    classes_ : array of shape (classes,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = ELMBlendClassifier(random_state=0).fit(X[::2], y[::2])
    >>> bool(model.score(X[1::2], y[1::2]) > 0.9), round(float(model.weights_.sum()), 6)
    (True, 1.0)
    """

    def __init__(
        self,
        *,
        cv: Splitter = None,
        class_weight: Mapping | str | None = None,
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(cv=cv, verbose=verbose, random_state=random_state)
        self.class_weight = class_weight


class ELMBlendRegressor(_Blend, Regressor):
    """The most accurate ELM for a table with one or several quantities to predict.

    The method, parameters and attributes are those of `ELMBlendClassifier`, less the ones about
    classes. Several targets are standardised, count equally, and share the members.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 100).reshape(-1, 1)
    >>> ELMBlendRegressor(random_state=0).fit(x, np.sin(x).ravel()).predict([[1.5708]]).round(2)
    array([1.])
    """
