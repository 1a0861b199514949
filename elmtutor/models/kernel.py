"""The kernel ELM: a neuron on each training row, and nothing drawn at random."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from elmtutor.core.arrays import Matrix
from elmtutor.models.base import Classifier, Network, Regressor
from elmtutor.models.copies import originals
from elmtutor.models.folds import Splitter
from elmtutor.models.kernel_search import TRIAL_ROWS, Folds, Shape, kernel_weights, metric_of
from elmtutor.models.layers import KernelLayer
from elmtutor.models.rows import Rows
from elmtutor.models.scaling import fit_scaler
from elmtutor.models.settings import RandomState, check_settings
from elmtutor.models.solvers.left_out import without_copies
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.targets import HeldOut, Targets

_METRIC_ROWS = 2000
_CANDIDATES_PER_LANDMARK = 5
_BLOCK_ROWS = 4000


class _Kernel(Network):
    _layer_kind = KernelLayer

    def __init__(
        self,
        kernel: str = "gaussian",
        *,
        width: float | str = "auto",
        alpha: float | str = "auto",
        degree: int = 3,
        metric: str | None = None,
        metric_rounds: int = 2,
        n_landmarks: int = 5000,
        scaling: str | None = "standard",
        cv: Splitter = None,
        random_state: RandomState = None,
    ) -> None:
        self.kernel = kernel
        self.width = width
        self.alpha = alpha
        self.degree = degree
        self.metric = metric
        self.metric_rounds = metric_rounds
        self.n_landmarks = n_landmarks
        self.scaling = scaling
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the width and the penalty on folds that keep `groups` whole, then fit all rows."""
        return self._fit(X, y, groups=groups)

    def _check_settings(self) -> None:
        chosen = {"alpha": "loo"} if isinstance(self.alpha, str) and self.alpha == "auto" else {}
        check_settings(self.get_params() | chosen)

    def _shape(self) -> Shape:
        return Shape(*(getattr(self, name) for name in Shape._fields))

    def _new_layer(self, rows: Rows, targets: Targets, rng: np.random.Generator) -> KernelLayer:
        scaler, sample = fit_scaler(self.scaling, rows), rows.sample(_METRIC_ROWS)
        sample = sample.take(np.random.default_rng(0).permutation(np.unique(originals(sample))))
        metric = metric_of(
            self._shape(), scaler.scaled(sample.X).astype(float), targets.encode(sample.y)
        )
        return KernelLayer(
            scaler.scaling, scaler.constants, np.empty(0), metric, self.kernel, 1.0, self.degree
        )

    def _learn(self, problem: Problem) -> tuple[Problem, Solution]:
        width, alpha = (None if isinstance(v, str) else float(v) for v in (self.width, self.alpha))
        width, held_out = width or (1.0 if self.kernel == "linear" else None), None
        if width is None or alpha is None or problem.classify:
            given = width is not None and alpha is not None  # then only to calibrate probabilities
            folds = Folds(problem, TRIAL_ROWS // 4 if given else TRIAL_ROWS)
            width, alpha, scores = folds.choose(self._shape(), width, alpha)
            held_out = HeldOut(scores.astype(float), folds.T, folds.weight)
        layer = replace(cast(KernelLayer, problem.layer), width=width)
        candidates = problem.rows.sample(_CANDIDATES_PER_LANDMARK * self.n_landmarks)
        different = without_copies(replace(problem.on(candidates), layer=layer)).problem
        if len(candidates) == len(problem.rows) and len(different.rows) <= self.n_landmarks:
            layer, beta = _exact(different, alpha)
        else:
            layer = _with_landmarks(different, alpha, self.n_landmarks)
            beta = _on_landmarks(replace(problem, layer=layer), alpha)
        return replace(problem, layer=layer), Solution(beta, alpha, held_out)


def _exact(problem: Problem, alpha: float) -> tuple[KernelLayer, Matrix]:
    layer = cast(KernelLayer, problem.layer)
    layer = replace(layer, centres=layer.placed(problem.rows.X))
    return layer, kernel_weights(*replace(problem, layer=layer).system(), alpha)


def _with_landmarks(problem: Problem, alpha: float, count: int) -> KernelLayer:
    """Favour the rows that a small fit gets wrong, since that is where more neurons can help."""
    rng, rows = np.random.default_rng(problem.seed), problem.rows
    order = rng.permutation(len(rows))
    trial, beta = _exact(problem.on(rows.take(order[: min(TRIAL_ROWS, 1 + count // 3)])), alpha)
    parts = (
        rows.take(part)
        for part in np.array_split(np.arange(len(rows)), 1 + len(rows) // _BLOCK_ROWS)
    )
    misses = np.concatenate(
        [
            np.linalg.norm(trial.transform(p.X) @ beta - problem.targets.encode(p.y), axis=1)
            for p in parts
        ]
    )
    misses[order[: trial.size]] = misses.mean()  # the trial knew these
    chances = misses + (0.2 * misses.mean() or 1)
    chosen = rng.choice(len(rows), min(count, len(rows)), replace=False, p=chances / chances.sum())
    return replace(trial, centres=trial.placed(rows.X[chosen]))


def _on_landmarks(problem: Problem, alpha: float) -> Matrix:
    """Minimise ‖Hβ − T‖² + αβᵀΩβ, where Ω is the kernel of the landmarks (Nyström's method)."""
    layer, rows = cast(KernelLayer, problem.layer), problem.rows
    gram, moment = alpha * layer.at(layer.centres), np.zeros((layer.size, problem.targets.size))
    # One block at a time, added in place: several sums of this size would fill the memory.
    for start in range(0, len(rows), _BLOCK_ROWS):
        H, T = problem.on(rows.take(slice(start, start + _BLOCK_ROWS))).system().weighted()
        gram += H.T @ H
        moment += H.T @ T
    return kernel_weights(gram, moment, np.ones(layer.size), 0.0)


class KernelELMClassifier(_Kernel, Classifier):
    """A kernel ELM for classes, which chooses its own width and penalty.

    The output weights are (Ω + αI)⁻¹T, where Ω holds the kernel's value for each pair of training
    rows. This is kernel ridge regression on one-hot labels. **The model, and so its file, holds
    training rows.**

    Parameters
    ----------
    kernel : {"gaussian", "laplace", "manhattan", "polynomial", "linear"}, default "gaussian"
        The first three are exp(−gap / width), where the gap is ‖x − x′‖², ‖x − x′‖ or ‖x − x′‖₁.
        The others are (1 + x·x′ / width)^degree and x·x′ / width. scikit-learn's `gamma` is
        1 / width, and its "laplacian" is our "manhattan".
    width, alpha : float or "auto", default "auto"
        "auto" chooses on up to four folds of at most 1,500 training rows. The literature's C is
        1 / alpha.
    degree : int, default 3
    metric : {None, "diagonal", "full"}, default None
        Learn which features, or which mixtures of them, matter, and measure gaps along those. See
        `learn_metric`, or for a "manhattan" kernel's diagonal, `learn_scales`.
    metric_rounds : int, default 2
        More rounds discard useless features more firmly, and overfit sooner.
    n_landmarks : int, default 5000
        The most rows that get a neuron. With more rows than this, all of them still train, a
        block at a time, and memory depends on the landmarks alone.
    random_state : int, optional
        The seed for the choice of landmarks. Nothing else is random.
    scaling, cv, class_weight
        As in `ELMClassifier`.

    Attributes
    ----------
    width_, alpha_ : float
    metric_ : array of shape (features,) or (features, directions), or None
    centres_ : array
        The training rows that have a neuron, scaled and stretched by the metric.
    output_weights_, classes_
        As in `ELMClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.1, random_state=0)
    >>> bool(KernelELMClassifier().fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.95)
    True
    """

    def __init__(
        self,
        kernel: str = "gaussian",
        *,
        width: float | str = "auto",
        alpha: float | str = "auto",
        degree: int = 3,
        metric: str | None = None,
        metric_rounds: int = 2,
        n_landmarks: int = 5000,
        scaling: str | None = "standard",
        cv: Splitter = None,
        class_weight: Mapping | str | None = None,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            kernel,
            width=width,
            alpha=alpha,
            degree=degree,
            metric=metric,
            metric_rounds=metric_rounds,
            n_landmarks=n_landmarks,
            scaling=scaling,
            cv=cv,
            random_state=random_state,
        )
        self.class_weight = class_weight


class KernelELMRegressor(_Kernel, Regressor):
    """A kernel ELM for one or several quantities.

    The parameters and attributes are those of `KernelELMClassifier`, less the ones about classes.
    With `scaling=None` the targets are not centred, and this is scikit-learn's `KernelRidge`.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 100).reshape(-1, 1)
    >>> KernelELMRegressor().fit(x, np.sin(x).ravel()).predict([[1.5708]]).round(2)
    array([1.])
    """
