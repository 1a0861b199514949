"""Small stand-ins for all the rows: the sums HᵀH and HᵀT, or the R of a QR factorisation."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.nested import compress
from elmtutor.models.solvers.problem import Problem, System

# Eigenvalues of a Gram matrix below this share of trace / √size are lost in its rounding.
_ROUNDING = {"float32": 4e-7, "float64": 2e-13}


class Sums(NamedTuple):
    """HᵀH, HᵀT, and the size of the rounding error in HᵀH."""

    gram: Matrix
    moment: Matrix
    noise: float

    def plus(self, other: "Sums") -> "Sums":
        return Sums(self.gram + other.gram, self.moment + other.moment, self.noise + other.noise)


def sums_of(system: System) -> Sums:
    """Return the weighted sums, in float64. This may overwrite H."""
    H, T = system.weighted()
    if H.dtype == np.float64:
        gram = H.T @ H
        return Sums(gram, H.T @ T, noise_in(gram))
    # float32 has no digits to spare for H's mean: take it out, and put its part back in float64.
    root, total = np.sqrt(system.weight), system.weight.sum() or 1.0
    mean = (root / total).astype(H.dtype) @ H
    H -= mean if np.all(root == 1) else np.outer(root.astype(H.dtype), mean)
    centred, mean = H.T @ H, mean.astype(float)
    gram = np.outer(total * mean, mean)
    gram += centred
    moment = H.T @ T.astype(H.dtype) + np.outer(mean, root @ T)
    return Sums(gram, moment, noise_in(centred) + noise_in(gram))


def noise_in(gram: Matrix) -> float:
    """Return the size below which the eigenvalues of a Gram matrix are rounding error."""
    if not np.isfinite(np.trace(gram)):
        raise ValueError("The hidden layer's output overflowed. Scale the inputs first.")
    return _ROUNDING[gram.dtype.name] * float(np.trace(gram)) / len(gram) ** 0.5 + 1e-300


def cholesky(gram: Matrix, alpha: float) -> Matrix | None:
    """Return the L with LLᵀ = gram + αI, or None if rounding has left no such L."""
    penalised = gram.copy()
    penalised.flat[:: len(gram) + 1] += alpha
    factorise = scipy.linalg.get_lapack_funcs("potrf", [gram])
    L, failed = factorise(penalised.T, lower=True, overwrite_a=True)
    return None if failed else L


def cholesky_with_retry(gram: Matrix, penalty: Vector | float) -> Matrix:
    """Factorise gram + diag(penalty) in its own memory, adding what it takes to cover rounding.

    Only the lower triangle of the result is L.
    """
    if not np.isfinite(np.trace(gram)):
        raise ValueError("The kernel overflowed. Scale the inputs, or lower the degree.")
    diagonal, least = gram.diagonal() + penalty, 1e-15 * float(np.trace(gram)) + 1e-30
    factorise = scipy.linalg.get_lapack_funcs("potrf", [gram])
    while True:
        np.fill_diagonal(gram, diagonal + least)
        L, failed = factorise(gram.T, lower=True, overwrite_a=True, clean=False)
        if not failed:
            return L
        gram[:] = np.tril(gram, -1) + np.tril(gram, -1).T  # this half is intact
        least *= 100


def compressed(problem: Problem) -> tuple[Matrix, Matrix]:
    """Return `compress(H, T)` of all the rows, a block at a time."""

    def merge(a: tuple[Matrix, Matrix], b: tuple[Matrix, Matrix]) -> tuple[Matrix, Matrix]:
        return compress(np.vstack([a[0], b[0]]), np.vstack([a[1], b[1]]))

    return problem.reduce(lambda block: compress(*block.system().weighted()), merge)
