"""The validation error of many hidden layers at once, for a search among them."""

from dataclasses import replace
from typing import cast

import numpy as np
from scipy.linalg.lapack import dtrtri

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.hidden import hidden_output
from elmtutor.models.folds import enough
from elmtutor.models.layers import RandomLayer
from elmtutor.models.solvers.left_out import without_copies
from elmtutor.models.solvers.problem import Problem
from elmtutor.models.solvers.ridge import penalty_for
from elmtutor.models.solvers.sums import cholesky

FITNESS_ROWS = 4000
_CACHED_CELLS = 100_000


def layer_at(point: Vector, n_features: int, scale: float) -> tuple[Matrix, Vector]:
    """Read a point of [−1, 1]ⁿ as W and b. A uniform point has the spread of `normal_layer`."""
    neurons = np.sqrt(3) * scale * point.reshape(-1, n_features + 1)
    return neurons[:, 1:].T / np.sqrt(n_features), neurons[:, 0]


class LayerFitness:
    """Call it with points as rows. It returns the RMSE of each one's ridge fit on left-out rows."""

    def __init__(self, problem: Problem, scale: float) -> None:
        self.layer, self.scale = cast(RandomLayer, problem.layer), scale
        self.cap, self.folds = problem.targets.error_cap, []
        if problem.folds:
            folds = enough(problem.folds, FITNESS_ROWS)
            used = np.unique(np.concatenate([rows for fold in folds for rows in fold]))
            self.folds = [[np.searchsorted(used, rows) for rows in fold] for fold in folds]
            alpha, problem = penalty_for(problem), problem.on(problem.rows.take(used))
        else:
            rows = without_copies(problem.on(problem.rows.sample(FITNESS_ROWS))).problem.rows
            # A table that is repeated as a whole gives the same search.
            rows = replace(rows, sample_weight=rows.weight / rows.weight.min())
            problem, self.leaving = without_copies(problem.on(rows))
            alpha = penalty_for(problem)
        self.weight = problem.with_class_weight(problem.rows.weight)
        size = self.weight.sum() * self.layer.size  # about the trace of HᵀH
        self.alpha = max(alpha, 1e-12 * size)
        bounded = self.layer.activation != "relu" and "offset" in self.layer.scaling
        self.dtype = np.dtype("float32" if bounded and alpha > 3e-8 * size else "float64")
        arrays = self.layer.scaled(problem.rows.X), problem.targets.encode(problem.rows.y)
        self.X, self.T = (np.ascontiguousarray(array.T, self.dtype) for array in arrays)

    def __call__(self, points: Matrix) -> Vector:
        n_hidden, (n_features, n_rows) = self.layer.size, self.X.shape
        if np.ndim(points) != 2 or np.shape(points)[1] != (n_features + 1) * n_hidden:
            raise ValueError("The fitness takes a matrix with one point in each row, like `start`.")
        step, errors = max(1, _CACHED_CELLS // (n_rows * n_hidden)), []
        for start in range(0, len(points), step):  # their neurons together, as one wide layer
            layer = layer_at(np.asarray(points[start : start + step]), n_features, self.scale)
            W, b = (array.astype(self.dtype) for array in layer)
            H = hidden_output(W.T, self.X, b[:, None], self.layer.activation)
            errors.append(self._errors(H.reshape(-1, n_hidden, n_rows)))
        return np.nan_to_num(np.sqrt(np.concatenate(errors) / len(self.T)), nan=np.inf)

    def _errors(self, H: np.ndarray) -> Vector:
        """H is (layers, neurons, rows): with the rows last, every product reads memory in order."""
        if not self.folds:
            Z = self._whitening(H, self.weight) @ H
            leverage = self.leaving * np.einsum("lnr,lnr->lr", Z, Z)
            squares = self._squares(Z, self.T, self.weight, Z, self.T)
            squares = squares / np.maximum(1 - leverage, 1e-6) ** 2
            return np.minimum(squares, self.cap) @ self.weight / self.weight.sum()
        sums, total = np.zeros(len(H)), 0.0
        for train, rest in self.folds:
            Z = self._whitening(H[..., train], self.weight[train]) @ H
            seen = Z[..., train], self.T[:, train], self.weight[train]
            squares = self._squares(*seen, Z[..., rest], self.T[:, rest])
            sums += np.minimum(squares, self.cap) @ self.weight[rest]
            total += self.weight[rest].sum()
        return sums / total

    def _whitening(self, H: np.ndarray, weight: Vector) -> np.ndarray:
        """Return each layer's L⁻¹, where LLᵀ = HᵀH + αI. For Z = HL⁻ᵀ, ridge is just ZᵀT."""
        if (weight != 1).any():
            H = H * np.sqrt(weight, dtype=self.dtype)
        inverses = []
        for gram in (H @ H.transpose(0, 2, 1)).astype(float):
            L = cholesky(gram, self.alpha)
            inverses.append(gram * np.nan if L is None else dtrtri(L, lower=True)[0])
        return np.array(inverses, self.dtype)

    def _squares(
        self, Z: np.ndarray, T: Matrix, weight: Vector, Z_new: np.ndarray, T_new: Matrix
    ) -> Matrix:
        residuals = (T * weight).astype(self.dtype) @ Z.transpose(0, 2, 1) @ Z_new - T_new
        return np.einsum("lkr,lkr->lr", residuals, residuals)
