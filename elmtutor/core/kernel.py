"""Kernel ELM, its learnt metric, and the random Fourier neurons that approach it."""

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.lapack import dpotri
from scipy.spatial.distance import cdist

from elmtutor.core.arrays import Matrix, Seed, Vector
from elmtutor.core.direct import ridge_from_sums
from elmtutor.core.images import gaussian_neurons

KERNELS = ["gaussian", "laplace", "manhattan", "polynomial", "linear"]


def kernel_gaps(A: Matrix, B: Matrix, kernel: str) -> Matrix:
    """Return the distance, or the product, that a kernel takes of each row of A with each of B."""
    if kernel == "manhattan":
        return cdist(A, B, "cityblock")
    A, B = (np.asarray(rows, np.result_type(rows, np.float32)) for rows in (A, B))  # no integers
    gaps = A @ B.T
    if kernel in ("gaussian", "laplace"):
        gaps *= -2
        gaps += np.sum(A**2, axis=1)[:, None]
        gaps += np.sum(B**2, axis=1)
        np.maximum(gaps, 0, out=gaps)  # rounding can take ‖a − b‖² below zero
    return np.sqrt(gaps, out=gaps) if kernel == "laplace" else gaps


def kernel_values(gaps: Matrix, kernel: str, width: float, degree: int = 3) -> Matrix:
    """Return Ω: exp(−gap / width), or for products (1 + gap / width)^degree or gap / width."""
    if kernel in ("polynomial", "linear"):
        return gaps / width if kernel == "linear" else (1 + gaps / width) ** degree
    values = gaps * (-1 / float(width))
    np.maximum(values, -25, out=values)  # smaller values change nothing, and slow the arithmetic
    return np.exp(values, out=values)


def learn_metric(X: Matrix, T: Matrix, rounds: int = 2, *, full: bool = False) -> Matrix:
    """Return M, which stretches the directions in which T changes. Use X * M, or if `full`, X @ M.

    Each round fits a Laplace kernel ELM and takes its gradient at some rows. M is the square root
    of the gradients' mean outer product, or of its diagonal.
    """
    M = np.eye(X.shape[1]) if full else np.ones(X.shape[1])
    for _ in range(rounds):
        Z = X @ M if full else X * M
        gaps = kernel_gaps(Z, Z, "laplace")
        width = 3 * gaps.mean() or 1.0
        omega = kernel_values(gaps, "laplace", width)
        A = ridge_from_sums(omega, T - T.mean(axis=0), 0.03)
        at, gaps = Z[:400], gaps[:400]
        pull = omega[:400] / np.where(gaps > 1e-5 * width, gaps, np.inf)  # a peak has no slope
        slopes = np.vstack([(pull @ a)[:, None] * at - pull @ (a[:, None] * Z) for a in A.T])
        if full:
            _, sizes, directions = np.linalg.svd(slopes @ M.T, full_matrices=False)
            found = directions.T * sizes
        else:
            found = np.linalg.norm(slopes, axis=0) * M
        if spread := np.var(X @ found if full else X * found, axis=0).sum():
            M = found * np.sqrt(X.var(axis=0).sum() / spread)  # rows stay about as far apart
    return M


def learn_scales(X: Matrix, T: Matrix, rounds: int = 8) -> Vector:
    """Return a factor for each feature of a Manhattan kernel. Use X * factors.

    That kernel has corners, so gradients say little. Instead, each round compares what a feature
    adds to the fit with what it would add to a fit of noise, and rescales it by their ratio. This
    climbs the kernel's Bayesian evidence, until the leave-one-out error stops falling.
    """
    T, spread = T - T.mean(axis=0), X.std(axis=0)
    factors, alpha = 0.6 / X.shape[1] / np.where(spread > 0, spread, np.inf), 0.1
    error, pace, step = np.inf, np.full(X.shape[1] + 1, 2.0), np.zeros(X.shape[1] + 1)
    for _ in range(rounds if T.any() and spread.any() else 0):
        omega = kernel_values(kernel_gaps(X * factors, X * factors, "manhattan"), "manhattan", 1)
        upper, _ = dpotri(cholesky(omega + max(alpha, 1e-8) * np.eye(len(X))))
        by_chance = upper + np.triu(upper, 1).T  # (Ω + αI)⁻¹, in a third of inv's time
        A = by_chance @ T
        fitted = A @ A.T * len(T) / np.sum(A * T)
        both = np.array([fitted * omega, by_chance * omega], np.float32).reshape(2, -1)
        sums = [-(both @ np.abs(x[:, None] - x).ravel()) for x in X.T.astype(np.float32)]
        sums.append([fitted.trace(), by_chance.trace()])  # the same two for alpha
        gain, cost = np.maximum(sums, 1e-9).T
        pace[(gain - cost) * step < 0] /= 2  # it overshot, as features that are alike do
        step = np.clip(pace * np.log(gain / cost), -1.1, 1.1)
        factors, alpha = factors * np.exp(step[:-1]), alpha * np.exp(step[-1])
        before, error = error, float(np.linalg.norm(A / by_chance.diagonal()[:, None]))
        if error > 0.995 * before:
            break
    return factors * (spread.sum() / (factors @ spread or 1))  # rows stay about as far apart


def kernel_train(X: Matrix, T: Matrix, width: float, alpha: float) -> Matrix:
    """Return A = (Ω + αI)⁻¹T, where Ωᵢⱼ = exp(−‖xᵢ − xⱼ‖² / width) stands in for HHᵀ.

    X is (samples, features). T and A are (samples, outputs). Nothing here is random.
    """
    return ridge_from_sums(gaussian_neurons(X, X, width), T, alpha)


def kernel_predict(X_new: Matrix, X: Matrix, A: Matrix, width: float) -> Matrix:
    """Return the scores of new rows. The training rows X are part of the model."""
    return gaussian_neurons(X_new, X, width) @ A


def fourier_layer(
    n_features: int, n_hidden: int, width: float, seed: Seed = None
) -> tuple[Matrix, Vector]:
    """Draw W and b for "sin" neurons, so that 2HHᵀ / neurons approaches the kernel Ω.

    A sine with a uniform phase is a cosine with a uniform phase: these are random Fourier features.
    """
    rng = np.random.default_rng(seed)
    W = rng.normal(scale=np.sqrt(2 / width), size=(n_features, n_hidden))
    return W, rng.uniform(0, 2 * np.pi, n_hidden)
