"""Rows that live in Dask arrays. Dask is imported only once the caller has passed one.

Outside this module, a Dask array goes by the type of the NumPy array that it stands for.
"""

import functools
import itertools
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeGuard, cast

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import assert_all_finite

from elmtutor.core.arrays import Vector
from elmtutor.models.rows import Result, Rows

if TYPE_CHECKING:
    from dask.array import Array

_FAN_IN = 4


def is_dask(X: object) -> TypeGuard["Array"]:
    """Say whether X is a Dask array."""
    return "dask.array" in sys.modules and isinstance(X, sys.modules["dask.array"].Array)


def whole_rows(X: "Array") -> "Array":
    """Return X with every chunk holding complete rows."""
    if X.ndim != 2 or np.isnan(X.shape).any():
        raise ValueError(
            f"X must be two-dimensional with known chunk sizes, but its shape is {X.shape}. "
            "X.compute_chunk_sizes() finds unknown sizes."
        )
    return X.rechunk({1: -1})


def chunked_like(X: "Array", values: ArrayLike) -> np.ndarray:
    """Return targets or weights as a Dask array with the same row chunks as X."""
    import dask.array

    column = values if is_dask(values) else dask.array.from_array(np.asarray(values), chunks=-1)
    if column.shape[:1] != X.shape[:1]:
        raise ValueError(f"X has shape {X.shape}, but y or sample_weight has {column.shape}.")
    return column.rechunk((X.chunks[0], *column.shape[1:]))


def map_rows(function: Callable[[np.ndarray], np.ndarray], X: "Array") -> np.ndarray:
    """Return function(X) lazily, for a function that answers each row on its own."""
    X = whole_rows(X)
    empty = function(np.zeros((1, X.shape[1])))[:0]
    return X.map_blocks(
        lambda chunk: function(chunk) if len(chunk) else empty,
        chunks=(X.chunks[0], *empty.shape[1:]),
        drop_axis=[1] if empty.ndim == 1 else [],
        meta=empty,
    )


class DaskRows(Rows):
    """Each chunk contributes its sums on a worker; only the small totals travel."""

    def reduce(
        self, visit: Callable[[Rows], Result], combine: Callable[[Result, Result], Result]
    ) -> Result:
        from dask import delayed

        visit_later = delayed(lambda *arrays: _checked(*arrays).reduce(visit, combine))
        combine_later = delayed(lambda *results: functools.reduce(combine, results))
        parts = [visit_later(*arrays) for _, _, arrays in self._chunks()]
        while len(parts) > 1:
            groups = range(0, len(parts), _FAN_IN)
            parts = [combine_later(*parts[start : start + _FAN_IN]) for start in groups]
        return parts[0].compute()

    def take(self, index: slice | Vector) -> Rows:
        """Pick the rows chunk by chunk. Dask's own indexing would hold many chunks at once."""
        from dask import compute, delayed

        wanted = np.arange(*index.indices(len(self))) if isinstance(index, slice) else index
        pick_later = delayed(lambda rows, *arrays: [array[rows] for array in arrays])
        parts = [
            pick_later(rows - start, *arrays)
            for start, stop, arrays in self._chunks()
            if len(rows := wanted[(wanted >= start) & (wanted < stop)])
        ]
        return _checked(*map(np.concatenate, zip(*compute(*parts), strict=True)))

    def _chunks(self) -> Iterator[tuple[int, int, list]]:
        """Yield where each chunk starts and stops, with its X, y and weights, all still lazy."""
        arrays = [cast("Array", a) for a in (self.X, self.y, self.sample_weight) if a is not None]
        # Optimised apart, an X and a y that share a source would each compute it.
        lazy = [array.to_delayed(optimize_graph=False).ravel() for array in arrays]
        edges = itertools.pairwise(itertools.accumulate(arrays[0].chunks[0], initial=0))
        for (start, stop), *chunk in zip(edges, *lazy, strict=True):
            if stop > start:
                yield start, stop, chunk


def _checked(X: np.ndarray, y: np.ndarray, sample_weight: Vector | None = None) -> Rows:
    assert_all_finite(X, input_name="X")
    assert_all_finite(y, input_name="y")
    return Rows(X, y, sample_weight)
