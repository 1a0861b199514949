"""Fit and score many sizes and penalties of one hidden layer, sharing the work between them."""

import operator
from collections.abc import Sequence
from dataclasses import replace
from typing import cast

import numpy as np
import scipy.linalg

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.direct import ridge_path
from elmtutor.core.nested import nested_pinv, nested_ridge
from elmtutor.models.layers import RandomLayer
from elmtutor.models.rows import Rows
from elmtutor.models.solvers.problem import Problem
from elmtutor.models.solvers.ridge import ridge
from elmtutor.models.solvers.sums import Sums, cholesky, compressed, sums_of

Setting = tuple[int, float | str]  # neurons, and a penalty or "loo"
_BATCH = 10  # networks scored by one matrix product


def nested_scores(
    problem: Problem, validation: Rows, sizes: Sequence[int], alphas: Sequence[float | str]
) -> dict[Setting, tuple[float, float]]:
    """Return each setting's accuracy or RMSE on the problem's rows, and on the validation rows.

    The problem has a random layer of the largest size. A smaller network is its first neurons.
    """
    layer = cast(RandomLayer, problem.layer)
    betas: dict[Setting, Matrix] = {}
    if fixed := [float(alpha) for alpha in alphas if alpha != "loo"]:
        links = layer.size - len(layer.biases)
        solved = _solve(problem, [n + links for n in sizes], fixed)
        betas = {(n - links, alpha): beta for (n, alpha), beta in solved.items()}
    for n in sizes if "loo" in alphas else []:
        betas[n, "loo"] = ridge(replace(problem, layer=layer.first(n), alpha="loo")).output_weights

    settings = sorted(betas, key=lambda setting: setting[0])
    ordered = [betas[setting] for setting in settings]
    batches = [_side_by_side(ordered[i : i + _BATCH]) for i in range(0, len(ordered), _BATCH)]
    unseen = problem.on(problem.targets.coded(validation))
    scores = zip(_score(problem, batches), _score(unseen, batches), strict=True)
    return dict(zip(settings, scores, strict=True))


def _solve(problem: Problem, sizes: list[int], alphas: list[float]) -> dict[Setting, Matrix]:
    R, Z, included = _triangle(problem, min(alphas))
    betas: dict[Setting, Matrix] = {}
    if included in alphas:
        found = nested_pinv(R, Z, sizes, len(problem.rows))
        betas = {(n, included): beta for n, beta in zip(sizes, found, strict=True)}
    larger = [alpha for alpha in alphas if alpha > included]
    # One SVD serves every penalty and one QR serves every size. A wide R makes the SVD cheap.
    if larger and (len(larger) > len(sizes) or R.shape[1] > 2 * len(R)):
        for n in sizes:
            path = ridge_path(R[:n, :n], Z[:n], np.array(larger) - included)
            betas |= {(n, alpha): beta for alpha, beta in zip(larger, path, strict=True)}
    else:
        for alpha in larger:
            found = nested_ridge(R, Z, sizes, alpha - included)
            betas |= {(n, alpha): beta for n, beta in zip(sizes, found, strict=True)}
    return betas


def _triangle(problem: Problem, alpha: float) -> tuple[Matrix, Matrix, float]:
    """Return `compress(H, T)`, and the penalty that is already part of it: `alpha` or 0.

    The Cholesky factor of HᵀH + αI is the R of H with its penalty rows. It costs a third of a QR,
    but is safe only if α covers the rounding error in HᵀH.
    """
    if alpha > 0 and problem.layer.size <= len(problem.rows):
        gram, moment, noise = problem.reduce(lambda block: sums_of(block.system()), Sums.plus)
        if alpha >= noise and (L := cholesky(gram, alpha)) is not None:
            return L.T, scipy.linalg.solve_triangular(L, moment, lower=True), alpha
    return *compressed(problem), 0.0


def _side_by_side(betas: list[Matrix]) -> np.ndarray:
    """Stack βs of rising size as (neurons, networks, outputs), with 0 for the neurons one lacks."""
    stacked = np.zeros((len(betas[-1]), len(betas), betas[0].shape[1]))
    for network, beta in enumerate(betas):
        stacked[: len(beta), network] = beta
    return stacked


def _score(problem: Problem, batches: list[np.ndarray]) -> Vector:
    """Return the accuracy or the RMSE of every network, computing H only once."""
    worth = np.ones(problem.targets.size)
    if problem.class_weight is not None:
        counts = np.bincount(problem.rows.y, minlength=len(worth))
        worth = counts.sum() / (np.count_nonzero(counts) * counts.clip(min=1))

    def total(scores: np.ndarray, y: np.ndarray) -> Vector:
        if problem.classify:
            return worth[y] @ (scores.argmax(axis=2) == y[:, None])
        predicted = problem.targets.decode(scores.reshape(-1, scores.shape[2]))
        errors = predicted.reshape(scores.shape) - y.reshape(len(y), 1, -1)
        return np.sum(np.mean(errors**2, axis=2), axis=0)

    def totals(block: Rows) -> Vector:
        H, outputs = problem.layer.transform(block.X), problem.targets.size
        products = (H[:, : len(b)] @ b.reshape(len(b), -1) for b in batches)
        return np.concatenate([total(p.reshape(len(H), -1, outputs), block.y) for p in products])

    mean = problem.rows.reduce(totals, operator.add) / len(problem.rows)
    if not np.isfinite(mean).all():
        raise ValueError("Some values are so large that the scores overflow. Check their units.")
    return mean if problem.classify else np.sqrt(mean)
