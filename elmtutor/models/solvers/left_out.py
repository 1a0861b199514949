"""The errors of ridge on left-out rows, for every penalty from one eigendecomposition.

A row's left-out residual is r / (1 − h): its ordinary residual r, and its leverage h. Copies of
the row leave with it, so h is the row's pull on its own prediction times all their weight. A row
that validates a fold was never in the fit: no weight leaves with it, and h is 0.
"""

from collections.abc import Iterable, Iterator
from operator import add
from typing import NamedTuple

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.models.copies import distinct, leaving_weight
from elmtutor.models.rows import Rows, blocks_of
from elmtutor.models.solvers.problem import CHECKED_ROWS, Problem, Solution, System
from elmtutor.models.solvers.sums import compressed
from elmtutor.models.targets import HeldOut

ALPHAS = np.logspace(-8, 5, 27)
_BATCH_COLUMNS = 1024  # enough to make one matrix product quick, too few to fill the memory


class Sample(NamedTuple):
    """Rows to leave out in turn, and the weight that leaves with each."""

    problem: Problem
    leaving: Vector


class Spectrum(NamedTuple):
    """HᵀH and HᵀT in the basis V of eigenvectors."""

    eigenvalues: Vector
    moment: Matrix


class LeftOut(NamedTuple):
    """A block of rows to score, with HV in place of H."""

    spectrum: Spectrum
    rotated: System
    leaving: Vector
    checked: Vector  # marks the rows on which to calibrate

    def errors(self, alphas: Vector, cap: float) -> Vector:
        """Return each penalty's weighted sum of squared errors, with no row's above `cap`."""
        residual, remaining = self._residuals(alphas)
        squares = np.einsum("rak,rak->ra", residual, residual) / remaining**2
        return self.rotated.weight @ np.minimum(squares, cap)

    def held_out(self, alpha: float) -> HeldOut:
        (_, T, weight), (residual, remaining) = self.rotated, self._residuals(np.array([alpha]))
        return HeldOut(T - residual[:, 0] / remaining, T, weight)

    def only_checked(self) -> "LeftOut":
        rotated = System(*(array[self.checked] for array in self.rotated))
        return self._replace(rotated=rotated, leaving=self.leaving[self.checked])

    def _residuals(self, alphas: Vector) -> tuple[np.ndarray, Matrix]:
        """Return r, as (rows, penalties, outputs), and 1 − h, as (rows, penalties)."""
        (Z, T, _), (eigenvalues, moment) = self.rotated, self.spectrum
        inverses = 1 / (eigenvalues[:, None] + alphas)
        betas = (inverses[:, :, None] * moment[:, None, :]).astype(Z.dtype)
        residual = (Z @ betas.reshape(len(betas), -1)).reshape(len(Z), *betas.shape[1:])
        np.subtract(T[:, None, :].astype(Z.dtype), residual, out=residual)
        return residual, remainder(self.leaving[:, None] * (Z**2 @ inverses.astype(Z.dtype)))


def best_penalty(blocks: Iterable[LeftOut], alphas: Vector, cap: float) -> Solution:
    """Choose the penalty with the least error. The output weights are left for the caller."""
    sums, total, kept = np.zeros(len(alphas)), 0.0, []
    for block in blocks:
        n_outputs = block.rotated.T.shape[1]
        n_batches = min(1 + len(alphas) * n_outputs // _BATCH_COLUMNS, len(alphas))
        sums += np.hstack([block.errors(batch, cap) for batch in np.array_split(alphas, n_batches)])
        total += block.rotated.weight.sum() * n_outputs
        kept.append(block.only_checked())
    # Of those that tie with the best, the largest: rounding should not decide.
    alpha = float(alphas[sums <= sums.min() * (1 + 1e-4)][-1])
    parts = zip(*(block.held_out(alpha) for block in kept), strict=True)
    scores = HeldOut(*map(np.concatenate, parts))
    return Solution(np.empty(0), alpha, scores, alphas=alphas, loo_errors=sums / (total or 1))


def sample_blocks(
    sample: Sample, spectrum: Spectrum, V: Matrix, n_checked: int = CHECKED_ROWS
) -> Iterator[LeftOut]:
    """Yield the blocks in turn: after an eigendecomposition, BLAS's threads are the quickest."""
    numbers = np.arange(len(sample.leaving))
    checked = np.isin(numbers, Rows(numbers, numbers).sample(n_checked).y)
    for block in blocks_of(len(numbers)):
        H, T, weight = sample.problem.take(block).system()
        rotated = System(H @ V.astype(H.dtype, copy=False), T, weight)
        yield LeftOut(spectrum, rotated, sample.leaving[block], checked[block])


def fold_blocks(problem: Problem) -> Iterator[LeftOut]:
    """Yield the validation rows of the problem's folds, each with the fit of its training rows."""
    folds = problem.folds or []
    for train, validation in folds:
        R, Z = compressed(problem.take(train))
        U, s, Vt = np.linalg.svd(R, full_matrices=False)
        unseen = Sample(problem.take(validation), np.zeros(len(validation)))
        spectrum = Spectrum(s**2, s[:, None] * (U.T @ Z))
        yield from sample_blocks(unseen, spectrum, Vt.T, 1 + CHECKED_ROWS // len(folds))


def without_copies(whole: Problem) -> Sample:
    """Return all the rows, with the copies of each merged into one heavier row."""
    merged = whole.on(distinct(whole.rows))
    leaving = leaving_weight(merged.rows, merged.rows.weight, len(whole.rows))
    return Sample(merged, merged.with_class_weight(leaving))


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
        count, total, squares = problem.reduce(powers, add)
        size *= count / total * squares / total
    return int(min(size, 200_000))


def trusted_alphas(eigenvalues: Vector, noise: float) -> Vector:
    """Return the penalties that rounding in the Gram matrix does not drown."""
    trusted = ALPHAS[max(eigenvalues[0], 0) + ALPHAS >= noise]
    return trusted if len(trusted) > 1 else noise * np.logspace(0, 6, 13)


def remainder(leverage: np.ndarray) -> np.ndarray:
    """Return 1 − h, kept above 0."""
    return np.maximum(1 - leverage, 1e-15)
