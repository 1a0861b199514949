"""What is usual in a series, and the ways in which new values can break with it."""

import numpy as np

from elmtutor.core.arrays import Vector
from elmtutor.core.forecasting import naive_error

# "unit" is the naive error, in which the errors of different series can be compared.
# "idle" is the share of repeated zeros, in a series with nothing lower.
HABITS = [(name, float) for name in ("mean", "spread", "unit", "lowest", "idle")]


def habits_of(series: list[Vector], season: int, log: bool) -> np.ndarray:
    """Return a record of `HABITS` for each series, or for its logarithms."""
    rows = []
    for values in map(np.log, series) if log else series:
        spread = values.std() or 1.0
        unit = naive_error(values, season if season < len(values) else 1) if len(values) > 1 else 0
        idle = (np.sum(values == 0) - 1) / len(values) if values.min() == 0 else 0
        rows.append((values.mean(), spread, max(unit, 1e-3 * spread), values.min(), idle))
    return np.array(rows, dtype=HABITS)


def suits_logs(series: list[Vector], season: int) -> bool:
    """Say whether logarithms make most of the series steadier, measured in their own units."""
    if min(map(np.min, series)) <= 0:
        return False
    plain, logs = habits_of(series, season, log=False), habits_of(series, season, log=True)
    return bool(np.mean(logs["unit"] * np.exp(logs["mean"]) < plain["unit"]) > 0.5)


def wild(values: Vector) -> Vector:
    """Mark the lowest or the highest value, if it lies twice the others' range away from them."""
    if len(values) < 12:  # too few to show what is usual
        return np.zeros(len(values), dtype=bool)
    low, high = np.sort(values)[[1, -2]]
    far = 2 * (high - low) or np.inf
    return (values < low - far) | (values > high + far)


def has_jumped(values: Vector, season: int) -> bool:
    """Say whether the last two seasons hold a jump, beside which all earlier ones are small."""
    jumps = np.abs(np.diff(values[season:] - values[:-season]))
    lately = 2 * max(season, 12)
    return len(jumps) > 2 * lately and jumps[-lately:].max() > 2.5 * jumps[:-lately].max() > 0


def in_other_units(new: Vector, old: Vector) -> bool:
    """Say whether new values are far above all the old ones, or far below the quiet ones."""
    new, old = np.abs(new), np.abs(old)
    return np.median(new) > 8 * old.max() > 0 or 0 < 8 * new.max() < np.quantile(old, 0.1)
