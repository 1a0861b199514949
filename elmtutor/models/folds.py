"""Every way in which rows are divided, to choose a model's settings or to score it.

`Split` knows what must stay together: groups, or times. `folds_from` reads a user's own `cv`.
`dealt_folds` serves an estimator that was given neither.
"""

import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    check_cv,
)
from sklearn.pipeline import Pipeline

from elmtutor.core.arrays import Vector
from elmtutor.core.splitting import group_split, random_split, stratified_split, time_split
from elmtutor.models.copies import originals
from elmtutor.models.rows import Rows, is_dask
from elmtutor.models.settings import one_of
from elmtutor.notes import Option, refusal

Fold = tuple[Vector, Vector]  # the numbers of the training rows and of the validation rows
Splitter: TypeAlias = int | BaseCrossValidator | Iterable[Fold] | None

FOLDS = 5
_DEALT_FOLDS = 4
_INNER_FOLDS = 3  # few, since the search is repeated in every outer fold
_ENOUGH_VALIDATION_ROWS = 1000  # with more, a choice of settings hardly changes
_STRETCHES = 10  # of a series, taken to be independent of one another


def folds_from(
    cv: Splitter, y: np.ndarray, groups: ArrayLike | None, classify: bool
) -> list[Fold] | None:
    """Read `cv` as scikit-learn does, except that a number of folds keeps groups whole."""
    if cv is None and groups is None:
        return None
    if is_dask(y):
        raise ValueError("cv and groups need the rows in memory. For Dask, leave them out.")
    codes = None if groups is None else group_codes(groups, len(y))
    if codes is not None and (cv is None or isinstance(cv, Integral)):
        cv = GroupKFold(min(FOLDS if cv is None else int(cv), codes.max() + 1))
    folds = check_cv(cv, y, classifier=classify).split(np.empty((len(y), 0)), y, codes)
    numbers = np.arange(len(y))
    try:
        folds = [(numbers[train], numbers[validation]) for train, validation in folds]
    except IndexError:
        raise ValueError(f"cv names rows that are not among these {len(y):,}.") from None
    if not folds or not all(len(part) for fold in folds for part in fold):
        raise ValueError("cv must give at least one fold, with rows on both of its sides.")
    if classify and not (folds := learnable(folds, y)):
        warnings.warn(
            "No fold has a class on both of its sides, so the settings are chosen on single rows. "
            "Add more groups of each class.",
            stacklevel=6,
        )
    return folds or None


def learnable(folds: list[Fold], y: np.ndarray) -> list[Fold]:
    """Drop validation rows whose class their fold never trains on. No setting can find them."""
    kept = ((train, rest[np.isin(y[rest], y[train])]) for train, rest in folds)
    return [(train, rest) for train, rest in kept if len(rest) and len(set(y[train])) > 1]


def group_codes(groups: ArrayLike, n_rows: int) -> Vector:
    """Number the groups from 0, in the order in which they appear."""
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"groups must have shape {(n_rows,)}, not {np.shape(groups)}.")
    codes, names = pd.factorize(pd.Series(groups))
    if (codes < 0).any():
        raise ValueError("groups has a missing value. Give every row its group.")
    if len(names) < 2:
        raise ValueError("All the rows are in one group, so none can be left out.")
    return codes


def dealt_folds(rows: Rows, classify: bool, rng: np.random.Generator) -> list[Fold]:
    """Deal out rows whose y is T, and keep copies together. A long table gets fewer folds."""
    if len(rows) < 2:
        raise ValueError("Cannot tune on 1 sample: some rows must be left out for validation.")
    order, original = rng.permutation(len(rows)), originals(rows)
    if classify:  # dealing out each class in turn makes the folds stratified
        order = order[np.argsort(rows.y[order].argmax(axis=1), kind="stable")]
    dealt = order[original[order] == order]
    fold_of = np.empty(len(rows), dtype=int)
    fold_of[dealt] = np.arange(len(dealt)) % _DEALT_FOLDS
    fold = fold_of[original[order]]
    needed = int(np.ceil(_DEALT_FOLDS * _ENOUGH_VALIDATION_ROWS / len(dealt)))
    count = min(needed, _DEALT_FOLDS, len(dealt))
    return shuffled([(order[fold != k], order[fold == k]) for k in range(count)], rng)


def shuffled(folds: list[Fold], rng: np.random.Generator) -> list[Fold]:
    """Shuffle both sides of each fold, so that its first rows are a fair sample."""
    return [(rng.permutation(train), rng.permutation(rest)) for train, rest in folds]


def enough(folds: list[Fold], most_rows: int) -> list[Fold]:
    """Cut down the folds of a long table: the last ones alone, with a sample of their rows."""
    kept: list[Fold] = []
    for train, validation in shuffled(folds[::-1], np.random.default_rng(0)):
        if sum(len(rows) for _, rows in kept) < _ENOUGH_VALIDATION_ROWS:
            kept.append((train[:most_rows], validation[:most_rows]))
    return kept


@dataclass(frozen=True)
class Split:
    """At random, unless the rows have groups or times."""

    groups: Vector | None = None
    times: Vector | None = None

    @classmethod
    def of(cls, split: str, groups: ArrayLike | None, n_rows: int) -> Self:
        """Read the arguments of a public function. In time, the rows come oldest first."""
        one_of("random", "time").check("split", split)
        if split == "time" and groups is not None:
            raise refusal(
                "Use ",
                Option("split", "time"),
                " or ",
                Option("groups", flag="group"),
                ", not both.",
            )
        if split == "time":
            return cls(times=np.arange(n_rows))
        return cls(None if groups is None else group_codes(groups, n_rows))

    @property
    def kind(self) -> str:
        if self.times is not None:
            return "time"
        return "random" if self.groups is None else "group"

    def take(self, rows: Vector) -> "Split":
        return Split(*(None if part is None else part[rows] for part in (self.groups, self.times)))

    def holdout(self, y: ArrayLike, classify: bool, ratio: float, seed: int) -> Fold:
        """Return the training rows and the test rows. In time, each come oldest first."""
        y = np.asarray(y)
        if self.times is not None:
            return time_split(self.times, ratio)
        if self.groups is not None:
            return group_split(self.groups, ratio, y=y if classify else None, seed=seed)
        return (
            stratified_split(y, ratio, seed=seed)
            if classify
            else random_split(len(y), ratio, seed=seed)
        )

    def folds(
        self, y: np.ndarray, classify: bool, cv: Splitter, seed: int, repeats: int = 1
    ) -> list[Fold]:
        """Return the folds on which to score a model.

        A number gives up to that many folds in each repeat, less any that trains on one class.
        Any other `cv` is the user's own, and is used as it is.
        """
        if not isinstance(cv, Integral):
            return folds_from(check_cv(cv, y, classifier=classify), y, self.groups, False) or []
        drawn = (
            fold for k in range(repeats) for fold in self._draw(y, classify, int(cv), seed + k)
        )
        usable = [(a, b) for a, b in drawn if len(b) and (not classify or len(set(y[a])) > 1)]
        if not usable:
            raise ValueError("No fold has two classes among its training rows. Add rows.")
        return usable

    def inner_folds(self, y: np.ndarray, classify: bool, seed: int) -> list[Fold]:
        """Return the folds for a search among the training rows of one outer fold.

        Where too few groups or times are left to divide, they are shuffled. The outer fold's test
        rows stay honest.
        """
        with suppress(ValueError):
            folds = self.folds(y, classify, _INNER_FOLDS, seed)
            if folds := learnable(folds, y) if classify else folds:
                return folds
        return Split().folds(y, classify, _INNER_FOLDS, seed)

    def _draw(self, y: np.ndarray, classify: bool, most: int, seed: int) -> list[Fold]:
        shared = self.groups if self.times is None else self.times
        unit = np.arange(len(y)) if shared is None else np.unique(shared, return_inverse=True)[1]
        count = min(most, unit.max() + (self.times is None))
        if count < 2:
            raise ValueError("There are too few rows, groups or times to make two folds.")
        if self.times is not None:  # cut between different times, so that none is on both sides
            cuts = TimeSeriesSplit(count).split(np.arange(unit.max() + 1))
            return [
                (np.flatnonzero(unit < b[0]), np.flatnonzero(np.isin(unit, b))) for _, b in cuts
            ]
        splitter = KFold if shared is None else GroupKFold
        if classify and np.unique(y, return_counts=True)[1].max() >= count:
            splitter = StratifiedKFold if shared is None else StratifiedGroupKFold
        with warnings.catch_warnings(action="ignore"):  # that a rare class misses some folds
            return list(splitter(count, shuffle=True, random_state=seed).split(y, y, self.groups))

    def options(self, model: BaseEstimator, n_rows: int) -> dict[str, Vector]:
        """Prepare one of our models for these training rows, and return what its `fit` needs."""
        last = model[-1] if isinstance(model, Pipeline) else model
        if self.times is not None:
            last.set_params(cv=in_time(n_rows))
        prefix = f"{model.steps[-1][0]}__" if isinstance(model, Pipeline) else ""
        return {} if self.groups is None else {f"{prefix}groups": self.groups}

    def units(self, n_rows: int) -> Vector:
        """Number the sets of rows whose errors are independent of one another."""
        if self.times is not None:
            return np.arange(n_rows) * min(_STRETCHES, n_rows) // n_rows
        return np.arange(n_rows) if self.groups is None else self.groups


def in_time(n_rows: int) -> TimeSeriesSplit:
    """Return the folds of a series: each trains on all that came before it."""
    if n_rows < 3:
        raise ValueError(f"Choosing settings in time needs 3 training rows, not {n_rows}.")
    return TimeSeriesSplit(min(FOLDS, n_rows - 1))
