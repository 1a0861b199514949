"""The windows of many series, made a block at a time, and the network that reads them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.forecasting import lag_windows, naive_error, seasonal_naive
from elmtutor.core.hidden import hidden_output

ANCHORS = {  # the safest first
    "last": "the last value",
    "season": "the last season",
    "mean": "the window's mean",
    "level": "the mean of the whole series",
}
_BLOCK_CELLS = 2_000_000
_MOST_INPUT_LAGS = 48


class Layout(NamedTuple):
    """How a window becomes the network's inputs."""

    lags: int
    anchor: str  # what is subtracted, so that level and trend do not matter
    log: bool
    rescale: bool  # whether each window is divided by its own spread, or by that of its series


class Block(NamedTuple):
    """Some windows. A forecast is base + scale × scores, in logarithms if the layout has them."""

    X: Matrix
    base: Matrix
    scale: Matrix
    unit: Matrix  # each series' naive error, in which errors are comparable
    T: Matrix  # NaN beyond the end of a series


def habits_of(series: list[Vector], season: int) -> np.ndarray:
    """Return (2, series, 5), for values and for logs: mean, spread, naive error, lowest, resting.

    Resting is the share of repeated zeros, in a series with nothing lower.
    """
    habits = np.ones((2, len(series), 5))
    for number, values in enumerate(series):
        for log, part in enumerate([values, np.log(values)] if values.min() > 0 else [values]):
            error = naive_error(part, season if season < len(part) else 1) if len(part) > 1 else 0
            spread = part.std() or 1.0
            resting = (np.sum(part == 0) - 1) / len(part) if part.min() == 0 else 0
            habits[log, number] = (
                part.mean(),
                spread,
                max(error, 1e-3 * spread),
                part.min(),
                resting,
            )
    return habits


@dataclass(frozen=True)
class Windows:
    """Series end to end, with room for a horizon after each. An origin is a first unknown value."""

    values: Vector
    starts: Vector
    ends: Vector
    habits: np.ndarray
    inputs: Matrix  # (times, columns), standardised and shared by all the series
    n_future: int  # the last columns of the inputs are known ahead
    horizon: int
    season: int

    @classmethod
    def of(
        cls,
        series: list[Vector],
        habits: np.ndarray,
        inputs: Matrix,
        n_future: int,
        horizon: int,
        season: int,
    ) -> "Windows":
        room, lengths = np.full(horizon, np.nan), np.array(list(map(len, series)))
        values = np.concatenate([part for one in series for part in (one, room)])
        ends = np.cumsum(lengths + horizon) - horizon
        return cls(values, ends - lengths, ends, habits, inputs, n_future, horizon, season)

    def origins(self, first: Vector, stop: Vector, most: int) -> Vector:
        """Return each series' origins from `first` whose horizon ends by `stop`, or a sample."""
        every = np.concatenate(list(map(np.arange, first, stop - self.horizon + 1)))
        if len(every) <= most:
            return every
        return np.sort(np.random.default_rng(0).choice(every, most, replace=False))

    def owner(self, origins: Vector) -> Vector:
        return np.searchsorted(self.starts, origins, side="right") - 1

    def around(self, origins: Vector, lags: int) -> tuple[Matrix, Matrix]:
        """Return the values before each origin, and those from it on."""
        before, after = lag_windows(self.values, lags, self.horizon)
        return before[origins - lags], after[origins - lags]

    def blocks(self, origins: Vector, layout: Layout, width: int = 0) -> Iterator[Block]:
        """`width` is the number of neurons. Their sums are large, so it pays to add few of them."""
        step = max(500, 2 * width, _BLOCK_CELLS // (layout.lags + self.horizon + width))
        for start in range(0, len(origins), step):
            yield self._block(origins[start : start + step], layout)

    def _block(self, origins: Vector, layout: Layout) -> Block:
        owner, (before, after) = self.owner(origins), self.around(origins, layout.lags)
        mean, spread, unit, lowest, _ = self.habits[int(layout.log), owner].T[:, :, None]
        if layout.log:  # a new value of 0 or less counts as very small
            before, after = (
                np.log(np.maximum(part, np.exp(lowest) / 10)) for part in (before, after)
            )
        X, base = self._anchored(before, layout.anchor, mean)
        if not layout.rescale:
            scale = spread
        else:
            scale = np.sqrt(np.mean(X**2, axis=1, keepdims=True)) + 0.1 * unit
        columns = [X / scale]
        for number, column in enumerate(self.inputs.T):
            earlier, ahead = (
                part[origins - self.starts[owner] - layout.lags]
                for part in lag_windows(column, layout.lags, self.horizon)
            )
            earlier, level = self._anchored(earlier, layout.anchor, np.zeros((len(X), 1)))
            columns.append(earlier[:, -_MOST_INPUT_LAGS:])
            if number >= self.inputs.shape[1] - self.n_future:
                columns.append(ahead - level)
        return Block(np.hstack(columns), base, scale, unit, (after - base) / scale)

    def _anchored(self, before: Matrix, anchor: str, mean: Matrix) -> tuple[Matrix, Matrix]:
        """Return the window less its anchor, and the anchor carried on over the horizon."""
        if anchor in ("last", "season"):
            season, lags = self.season if anchor == "season" else 1, before.shape[1]
            repeated = before[:, np.arange(-lags, 0) % season - season]
            return before - repeated, seasonal_naive(before, self.horizon, season)
        level = mean if anchor == "level" else before.mean(axis=1, keepdims=True)
        return before - level, level


def window_features(X: Matrix, W: Matrix, b: Vector) -> Matrix:
    """Return H: a constant, the inputs themselves, then the relu neurons."""
    X = X.astype(W.dtype)
    return np.hstack([np.ones((len(X), 1), W.dtype), X, hidden_output(X, W, b, "relu")])


def in_own_units(values: Matrix, log: bool) -> Matrix:
    return np.exp(np.minimum(values, 300)) if log else values
