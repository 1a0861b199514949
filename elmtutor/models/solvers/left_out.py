"""Leave-one-out errors of ridge, for every penalty from one eigendecomposition.

A row's left-out residual is r / (1 − h): its ordinary residual r, and its leverage h. Copies of
the row leave with it, so h is the row's pull on its own prediction times all their weight.
"""

import operator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.models.copies import distinct, leaving_weight
from elmtutor.models.rows import Rows
from elmtutor.models.solvers.problem import CHECKED_ROWS, Problem, System
from elmtutor.models.solvers.sums import in_batches
from elmtutor.models.targets import HeldOut

ALPHAS = np.logspace(-8, 5, 27)


class Sample(NamedTuple):
    """Rows to leave out in turn, and the weight that leaves with each."""

    problem: Problem
    leaving: Vector

    @property
    def total(self) -> float:
        """What turns a weighted sum of squared errors into a mean."""
        weight = self.problem.with_class_weight(self.problem.rows.weight)
        return float(weight.sum() or 1) * self.problem.targets.size

    def checked(self) -> Vector:
        """Mark the rows on which to calibrate."""
        numbers = np.arange(len(self.leaving))
        return np.isin(numbers, Rows(numbers, numbers).sample(CHECKED_ROWS).y)


class Spectrum(NamedTuple):
    """HᵀH and HᵀT in the basis V of eigenvectors. The methods take a system whose H is HV."""

    eigenvalues: Vector
    moment: Matrix

    def errors(self, rotated: System, leaving: Vector, alphas: Vector, cap: float) -> Vector:
        """Return each penalty's weighted sum of squared errors, with no row's above `cap`."""
        sums = []
        for batch in in_batches(alphas, self.moment.shape[1]):
            residual, pull = self._residuals(rotated, batch)
            squares = np.einsum("rak,rak->ra", residual, residual)
            left_out = squares / _remaining(leaving[:, None] * pull) ** 2
            sums.append(rotated.weight @ np.minimum(left_out, cap))
        return np.concatenate(sums)

    def held_out(self, rotated: System, leaving: Vector, alpha: float) -> HeldOut:
        residual, pull = self._residuals(rotated, np.array([alpha]))
        return held_out(rotated.T, residual[:, 0], leaving * pull[:, 0], rotated.weight)

    def _residuals(self, rotated: System, alphas: Vector) -> tuple[np.ndarray, Matrix]:
        """Return the residuals, as (rows, penalties, outputs), and pulls, as (rows, penalties)."""
        Z, T, _ = rotated
        inverses = 1 / (self.eigenvalues[:, None] + alphas)
        betas = (inverses[:, :, None] * self.moment[:, None, :]).astype(Z.dtype)
        residual = (Z @ betas.reshape(len(betas), -1)).reshape(len(Z), len(alphas), -1)
        np.subtract(T[:, None, :].astype(Z.dtype), residual, out=residual)
        return residual, np.square(Z) @ inverses.astype(Z.dtype)


def held_out(T: Matrix, residual: Matrix, leverage: Vector, weight: Vector) -> HeldOut:
    """Return the scores that rows would get if each were left out."""
    return HeldOut(T - residual / _remaining(leverage)[:, None], T, weight)


def without_copies(whole: Problem) -> Sample:
    """Bring the rows into memory, with the copies of each merged into one heavier row."""
    rows = whole.rows.sample(len(whole.rows))
    numbers, totals = distinct(rows)
    problem = whole.on(replace(rows.take(numbers), sample_weight=totals))
    leaving = leaving_weight(problem.rows, totals, len(rows))
    return Sample(problem, problem.with_class_weight(leaving))


def sample_size(problem: Problem) -> int:
    """Return how many rows to leave out: those that a fixed amount of arithmetic pays for.

    The more uneven the weights, the more rows it takes to include the few that matter.
    """

    def powers(block: Problem) -> Vector:
        weight = block.with_class_weight(block.rows.weight)
        return np.array([np.count_nonzero(weight), weight.sum(), weight @ weight])

    n = problem.layer.size
    size = np.clip(1.75e9 / (n * (n + len(ALPHAS) * problem.targets.size)), 1000, 25_000)
    if problem.class_weight is not None or problem.rows.sample_weight is not None:
        count, total, squares = problem.reduce(powers, operator.add)
        size *= count / total * squares / total
    return int(min(size, 200_000))


def trusted_alphas(eigenvalues: Vector, noise: float) -> Vector:
    """Return the penalties that rounding in the Gram matrix does not drown."""
    trusted = ALPHAS[max(eigenvalues[0], 0) + ALPHAS >= noise]
    return trusted if len(trusted) > 1 else noise * np.logspace(0, 6, 13)


def best_of(errors: Vector) -> int:
    """Return the largest penalty that ties with the best, so that rounding does not decide."""
    return int(np.flatnonzero(errors <= errors.min() * (1 + 1e-4))[-1])


def _remaining(leverage: np.ndarray) -> np.ndarray:
    return np.maximum(1 - leverage, 1e-15)
