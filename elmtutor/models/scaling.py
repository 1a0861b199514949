"""Column scalings, learnt from the training rows and kept as a dict of arrays."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.models.rows import Rows

Scaling = dict[str, np.ndarray]


@dataclass(frozen=True)
class Scaler:
    """What happens to inputs before they reach the neurons.

    Training says nothing about a column that never changed, so such a column is held at its
    training value. `constants` has those values, and NaN for the other columns.
    """

    scaling: Scaling
    constants: Vector | None

    def scaled(self, X: Matrix) -> Matrix:
        if self.constants is not None:
            X = np.where(np.isnan(self.constants), X, self.constants)
        return scale(X, self.scaling)

    def having_seen(self, rows: Rows) -> Self:
        """Set free the columns that these further training rows vary."""
        if self.constants is None:
            return self
        seen = rows.reduce(_moments, _merge)
        low, high = np.minimum(seen.low, self.constants), np.maximum(seen.high, self.constants)
        varies = _varies(low, high, rows.X.dtype)
        return replace(self, constants=np.where(varies, np.nan, self.constants))


def fit_scaler(kind: str | None, rows: Rows) -> Scaler:
    """Learn how to scale each column of `rows.X`."""
    total, mean, squares, low, high = rows.reduce(_moments, _merge)
    varies = _varies(low, high, rows.X.dtype)
    scaling: Scaling = {}
    if kind == "quantile":
        scaling = _quantiles(rows.sample(10_000).X)
    elif kind is not None:
        offset, spread = (low, high - low) if kind == "minmax" else (mean, np.sqrt(squares / total))
        gain = 1 / np.where(varies & (spread > 0), spread, 1)
        # As in mapminmax, a constant passes through, unless it could saturate the neurons.
        passes = (kind == "minmax") & (np.abs(high) <= 10)
        scaling = {"offset": np.where(varies, offset, np.where(passes, 0, high)), "gain": gain}
    return Scaler(scaling, None if varies.all() else np.where(varies, np.nan, high))


def scale(X: Matrix, scaling: Scaling) -> Matrix:
    """Apply a scaling from `fit_scaler`."""
    if "knots" in scaling:
        columns = zip(X.T, scaling["knots"], scaling["levels"], strict=True)
        return np.column_stack([np.interp(*column) for column in columns])
    if not scaling:
        return X
    scaled = X - scaling["offset"]
    scaled *= scaling["gain"]  # in place: X may be a whole data set
    return scaled


def unscale(X: Matrix, scaling: Scaling) -> Matrix:
    """Undo a "standard" or "minmax" scaling."""
    return X / scaling["gain"] + scaling["offset"] if scaling else X


def _varies(low: Vector, high: Vector, dtype: np.dtype) -> Vector:
    """Say which columns vary by more than rounding, as in 0.1 + 0.2 against 0.3."""
    size = np.maximum(np.abs(low), np.abs(high))
    rounding = 2 * np.finfo(np.float32).eps if dtype == np.float32 else 1e-13
    # What is left of 0.1 + 0.2 − 0.3 is tiny and has few digits. A tiny measurement has many.
    mantissas, _ = np.frexp([low, high])
    residue = (size < 1e-12) & (mantissas * 1024 % 1 == 0).all(axis=0)
    return (high - low > rounding * size) & ~residue


def _quantiles(X: Matrix) -> Scaling:
    """Map each column to its rank, spread evenly with mean 0 and variance 1."""
    ordered = np.sort(X.T.astype(float), axis=1)
    knots = ordered[:, np.linspace(0, len(X) - 1, min(len(X), 1000)).round().astype(int)]
    # Equal values share the middle of their ranks.
    ranks = [
        (np.searchsorted(column, at) + np.searchsorted(column, at, side="right")) / 2
        for column, at in zip(ordered, knots, strict=True)
    ]
    return {"knots": knots, "levels": (np.array(ranks) / len(X) - 0.5) * np.sqrt(12)}


class _Moments(NamedTuple):
    total: float
    mean: Vector
    squares: Vector  # of deviations, which stay accurate when a column's mean is huge
    low: Vector
    high: Vector


def _moments(rows: Rows) -> _Moments:
    X, weight = np.asarray(rows.X, dtype=float), rows.weight
    counted = X if weight.all() else X[weight > 0]
    mean = weight @ X / (weight.sum() or 1)
    low, high = counted.min(axis=0, initial=np.inf), counted.max(axis=0, initial=-np.inf)
    return _Moments(weight.sum(), mean, weight @ (X - mean) ** 2, low, high)


def _merge(a: _Moments, b: _Moments) -> _Moments:
    share, gap = b.total / (a.total + b.total or 1), b.mean - a.mean
    squares = a.squares + b.squares + gap**2 * a.total * share
    low, high = np.minimum(a.low, b.low), np.maximum(a.high, b.high)
    return _Moments(a.total + b.total, a.mean + share * gap, squares, low, high)
