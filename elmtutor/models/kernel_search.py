"""Choose a kernel's width and penalty on folds, by walking downhill on a grid."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.linalg

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.kernel import kernel_gaps, kernel_values, learn_metric, learn_scales
from elmtutor.models.layers import stretched
from elmtutor.models.rows import Rows
from elmtutor.models.scaling import fit_scaler
from elmtutor.models.search import folds_of
from elmtutor.models.solvers.left_out import without_copies
from elmtutor.models.solvers.problem import Problem

TRIAL_ROWS = 1500
_PLACES = range(-8, 9), range(-16, 7)  # width = mean gap × 2^i, and α = 10^(j / 2)
# A wider kernel needs a smaller penalty, so the valley runs along a diagonal.
_STEPS = [(0, -2), (2, -2), (-2, 2), (0, 2), (-2, 0)], [(0, -1), (1, -1), (-1, 1), (0, 1)]

Place = tuple[int, int]


class Shape(NamedTuple):
    """What a search does not choose, named as the kernel ELM's constructor names it."""

    scaling: str | None
    kernel: str
    metric: str | None = None
    metric_rounds: int = 2
    degree: int = 3


class Choice(NamedTuple):
    width: float
    alpha: float
    scores: Matrix  # of the validation rows


def metric_of(shape: Shape, X: Matrix, T: Matrix) -> Matrix | None:
    """Learn the metric from scaled rows, of which the first must be a fair sample."""
    if shape.metric is None:
        return None
    if (shape.kernel, shape.metric) == ("manhattan", "diagonal"):
        rows = int(np.clip(np.sqrt(4e7 / X.shape[1]), 100, 1000))  # its cost is rows² × features
        return learn_scales(X[:rows], T[:rows], 4 * shape.metric_rounds)
    return learn_metric(X, T, shape.metric_rounds, full=shape.metric == "full")


def kernel_weights(omega: Matrix, T: Matrix, weight: Vector, alpha: float) -> Matrix:
    """Solve (Ω + α / weight)A = T, in Ω's own memory. A least α covers the rounding in Ω."""
    if not np.isfinite(np.trace(omega)):
        raise ValueError("The kernel overflowed. Scale the inputs, or lower the degree.")
    diagonal = omega.diagonal() + alpha / np.maximum(weight, 1e-12)
    least = 1e-15 * float(np.trace(omega)) + 1e-30
    factorise = scipy.linalg.get_lapack_funcs("potrf", [omega])
    while True:
        np.fill_diagonal(omega, diagonal + least)
        L, failed = factorise(omega.T, lower=True, overwrite_a=True, clean=False)
        if not failed:
            return scipy.linalg.cho_solve((L, True), T.astype(L.dtype), check_finite=False)
        omega[:] = np.tril(omega, -1) + np.tril(omega, -1).T  # this half is intact
        least *= 100


class Folds:
    """Small training and validation sets, whose y is T. Copies of a row stay on one side."""

    def __init__(self, problem: Problem, most_rows: int = TRIAL_ROWS) -> None:
        rng = np.random.default_rng(0)

        def encoded(part: Problem) -> Rows:
            weight = part.with_class_weight(part.rows.weight)
            return Rows(part.rows.X.astype(float), part.targets.encode(part.rows.y), weight)

        if not (folds := problem.folds):
            problem = problem.on(problem.rows.sample(8 * most_rows))
            folds = folds_of(encoded(problem), problem.classify, rng)
        self.pairs: list[tuple[Rows, Rows]] = []
        for train, rest in folds:
            if len(train):
                seen = problem.on(problem.rows.take(rng.permutation(train)[:most_rows]))
                unseen = problem.on(problem.rows.take(rng.permutation(rest)[: 2 * most_rows]))
                seen = without_copies(seen).problem
                self.copies = seen.rows.weight.min()  # a doubled table needs a doubled penalty
                self.pairs.append((encoded(seen), encoded(unseen)))
        if not self.pairs:
            raise ValueError("Cannot tune on 1 sample: some rows must be left out for validation.")
        self.usual_weight = max(np.median(seen.weight) for seen, _ in self.pairs)
        self.T = np.vstack([unseen.y for _, unseen in self.pairs])
        self.weight = np.concatenate([unseen.weight for _, unseen in self.pairs])

    def error(self, scores: Matrix) -> float:
        """Return the squared error, as a share of that of the validation rows' own mean."""
        spread = np.sum((self.T - np.average(self.T, 0, self.weight)) ** 2, axis=1)
        error = self.weight @ np.sum((scores - self.T) ** 2, axis=1) / (self.weight @ spread or 1)
        return float(np.nan_to_num(error, nan=np.inf))

    def choose(
        self, shape: Shape, width: float | None = None, alpha: float | None = None
    ) -> Choice:
        """Find the width and the penalty, unless given. Each fold learns its own metric."""
        gaps = []
        for seen, unseen in self.pairs:
            scaler = fit_scaler(shape.scaling, Rows(seen.X, seen.y))
            X, X_new = scaler.scaled(seen.X), scaler.scaled(unseen.X)
            metric = metric_of(shape, X, seen.y)
            Z, Z_new = stretched(X, metric), stretched(X_new, metric)
            gaps.append([kernel_gaps(rows, Z, shape.kernel) for rows in (Z, Z_new)])
        usual = float(np.mean([np.abs(own).mean() for own, _ in gaps])) or 1.0

        # Where the penalty drowns its rounding, float32 chooses as well in half the time.
        bounded = shape.kernel not in ("polynomial", "linear") and 1e-20 < usual < 1e20
        rough = [
            [part.clip(max=1e30).astype(np.float32) for part in pair] for pair in gaps if bounded
        ]

        @cache
        def at(place: Place) -> tuple[float, Choice]:
            settings = (
                width or usual * 2.0 ** place[0],
                self.copies * 10 ** (place[1] / 2) if alpha is None else alpha,
            )
            scores, coarse = [], bounded and settings[1] >= 0.01 * self.usual_weight
            for (seen, _), pair in zip(self.pairs, rough if coarse else gaps, strict=True):
                own, new = (
                    kernel_values(part, shape.kernel, settings[0], shape.degree) for part in pair
                )
                scores.append(new @ kernel_weights(own, seen.y, seen.weight, settings[1]))
            return self.error(np.vstack(scores)), Choice(*settings, np.vstack(scores))

        free = width is None and shape.kernel != "linear", alpha is None
        return at(_downhill(lambda place: at(place)[0], free))[1]


def _downhill(error: Callable[[Place], float], free: tuple[bool, bool]) -> Place:
    """Take long steps and then short ones, for as long as each gains a fifth of a per cent."""
    place = 0, -2
    for steps in _STEPS:
        steps = [(i * free[0], j * free[1]) for i, j in steps]
        while True:
            nearby = (((place[0] + i, place[1] + j), (i, j)) for i, j in steps)
            allowed = (
                pair
                for pair in nearby
                if all(k in ks for k, ks in zip(pair[0], _PLACES, strict=True))
            )
            found = next((pair for pair in allowed if error(pair[0]) < 0.998 * error(place)), None)
            if found is None:
                break
            place, steps = found[0], [found[1], *steps]  # the same way is the likeliest next
    return place
