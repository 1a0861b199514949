"""The errors of ridge on given folds: for rows that cannot be left out one at a time."""

import operator

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.models.folds import Fold
from elmtutor.models.solvers.left_out import ALPHAS, Spectrum, best_of
from elmtutor.models.solvers.problem import CHECKED_ROWS, Problem, System
from elmtutor.models.solvers.sums import compressed
from elmtutor.models.targets import HeldOut


def validate_penalties(problem: Problem, folds: list[Fold]) -> tuple[Vector, HeldOut]:
    """Return the mean squared error of each of ALPHAS, and some scores of the best."""
    sums, total, checked = np.zeros(len(ALPHAS)), 0.0, []
    for train, validation in folds:
        R, Z = compressed(problem.on(problem.rows.take(train)))
        U, s, Vt = np.linalg.svd(R, full_matrices=False)
        spectrum = Spectrum(s**2, s[:, None] * (U.T @ Z))
        unseen = problem.on(problem.rows.take(validation))
        sums += _errors(unseen, spectrum, Vt)
        total += unseen.with_class_weight(unseen.rows.weight).sum()
        H, T, weight = unseen.on(unseen.rows.sample(1 + CHECKED_ROWS // len(folds))).system()
        checked.append((spectrum, System(H @ Vt.T, T, weight)))
    alpha = ALPHAS[best_of(sums)]
    parts = [spectrum.held_out(rows, np.zeros(len(rows.H)), alpha) for spectrum, rows in checked]
    scores = HeldOut(*map(np.concatenate, zip(*parts, strict=True)))
    return sums / ((total or 1) * problem.targets.size), scores


def _errors(unseen: Problem, spectrum: Spectrum, Vt: Matrix) -> Vector:
    def of(block: Problem) -> Vector:
        H, T, weight = block.system()
        leaving = np.zeros(len(H))  # these rows were never in the fit
        return spectrum.errors(
            System(H @ Vt.T, T, weight), leaving, ALPHAS, block.targets.error_cap
        )

    return unseen.reduce(of, operator.add)
