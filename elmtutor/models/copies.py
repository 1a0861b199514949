"""Find the copies of a row. One that stays in training gives away the row that is left out."""

import numpy as np

from elmtutor.core.arrays import Vector
from elmtutor.models.rows import Rows

_STRIP_CELLS = 500_000  # converted at a time, so that a stack of images is never copied whole
_CHANCE_ROWS = 2000  # enough to tell how common each value is
_FEW_VALUES = 20  # a column with more is a measurement, not a category


def fingerprints(rows: Rows) -> Vector:
    """Return a 64-bit number for each row, which is equal where X and y are. y must be numbers."""
    prints = np.zeros(len(rows), np.uint64)
    rng = np.random.default_rng(0)
    for array in rows.X, rows.y.astype(float):
        cells, dtype = array[0].size, np.result_type(array, np.float32)
        factors = rng.integers(2**64, size=cells * dtype.itemsize // 4, dtype=np.uint64)
        step = 1 + _STRIP_CELLS // cells
        for start in range(0, len(rows), step):
            strip = np.add(array[start : start + step], 0, dtype=dtype, order="C")  # −0 becomes 0
            words = strip.reshape(len(strip), -1).view(np.uint32)
            prints[start : start + step] += np.einsum("rw,w->r", words, factors)
    return prints


def first_copies(rows: Rows) -> Vector:
    """Return, for each row, the number of the first row that equals it."""
    _, first, kind = np.unique(fingerprints(rows), return_index=True, return_inverse=True)
    return first[kind]


def distinct(rows: Rows) -> Rows:
    """Bring the rows into memory, with the copies of each merged into one heavier row."""
    rows = rows.sample(len(rows))
    numbers, kind = np.unique(first_copies(rows), return_inverse=True)
    return Rows(rows.X[numbers], rows.y[numbers], np.bincount(kind, rows.weight))


def originals(rows: Rows) -> Vector:
    """Return `first_copies`, unless equal rows are separate observations that chance made equal."""
    first, own = first_copies(rows), np.arange(len(rows))
    return own if (first == own).all() or equal_by_chance(rows, len(rows)) else first


def equal_by_chance(sample: Rows, n_rows: int) -> bool:
    """Say whether the columns have so few values that `n_rows` independent rows would repeat.

    New rows then repeat old ones too, as in a table of yes and no, and recalling them is no cheat.
    """
    rows = distinct(sample).sample(_CHANCE_ROWS)
    if len(rows) <= _FEW_VALUES // 2:  # too few to tell anything about each other
        return True
    expected = np.full(len(rows), float(n_rows))  # if each column were drawn on its own
    for table in rows.X, rows.y:
        most_values = 0
        for column in table.reshape(len(rows), -1).T:
            _, value, counts = np.unique(column, return_inverse=True, return_counts=True)
            expected *= counts[value] / len(rows)
            most_values = max(most_values, len(counts))
            if np.median(expected) < 1.001:
                return False
        if most_values <= _FEW_VALUES:  # a look-up table, whose y may well follow from X
            break
    return True


def weight_of_copies(prints: Vector, rows: Rows) -> Vector:
    """Return the total weight of the rows that have each of some sorted fingerprints."""
    own = fingerprints(rows)
    place = np.searchsorted(prints, own).clip(max=len(prints) - 1)
    return np.bincount(place, rows.weight * (prints[place] == own), len(prints))


def leaving_weight(sample: Rows, together: Vector, n_rows: int) -> Vector:
    """Return the weight that leaves with each row, given that of its copies among `n_rows`."""
    weight = sample.weight
    alone = np.ones(len(weight)) if (weight % 1 == 0).all() else weight  # a count, or not
    return alone if (together == alone).all() or equal_by_chance(sample, n_rows) else together
