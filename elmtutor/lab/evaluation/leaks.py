"""Whether a random split flatters a model: score it again with related rows kept apart."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.metrics import euclidean_distances
from sklearn.preprocessing import scale

from elmtutor.lab.evaluation.measures import (
    Answers,
    Estimate,
    estimate,
    lower_case,
)
from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.sheets.dates import in_order
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.copies import equal_by_chance
from elmtutor.models.encoder import TableEncoder
from elmtutor.models.folds import Fold, Split, group_codes
from elmtutor.models.rows import Rows
from elmtutor.notes import Caution, Note, Option, quote

Fit = Callable[[Table, Split], BaseEstimator]

_MOST_IDENTIFIERS = 2  # each costs one more fit
_MOST_TWINS = 50  # of one row
_GAP = 4  # twins are this many times nearer than any other row


class Stricter(NamedTuple):
    """A way to split that keeps related rows apart, and the words to tell of it."""

    table: Table
    split: Split
    rows: Fold
    where: str
    advice: Note


def check_split(table: Table, scores: Scores, fit: Fit, ratio: float, seed: int) -> Iterator[Note]:
    """Yield a note for each stricter split, which is a warning if the score is clearly worse."""
    usual, measure = scores.estimates["test"], scores.measure
    for kept, split, rows, where, advice in _stricter_splits(table, ratio, seed):
        train, test = map(kept.take, rows)
        with warnings.catch_warnings(action="ignore"):  # they would be about another model
            try:
                model = fit(train, split.take(rows[0]))
            except ValueError:  # too little is left to learn from
                continue
            answers = Answers.of(model, test.X, test.y)
        strict = estimate(answers, measure)
        by_units = estimate(answers, measure, split.take(rows[1]).units(len(test.X)))
        both = (
            f"The {lower_case(measure)} is {usual} on shuffled rows and {strict} {where}"
            + by_units.interval(" (95% interval {low} to {high})")
        )
        if _clearly_worse(strict, usual, scores.classify):
            yield Caution(f"{both}. ", advice)
            return
        yield Note(f"{both}, which is not clearly worse.")


def unchecked(table: Table, seed: int) -> list[Caution]:
    """Name the stricter splits that the table allows, without scoring them."""
    return [
        Caution("Shuffled rows may flatter a model. ", found.advice)
        for found in _stricter_splits(table, 0.7, seed)
    ]


def _clearly_worse(strict: Estimate, usual: Estimate, classify: bool) -> bool:
    """Ask for a gap that is both more than chance and large enough to matter."""
    gap = strict.loss - usual.loss
    if gap <= max(0.3 * usual.loss, 0.02 if classify else 0):
        return False
    if classify or not usual.loss:
        return gap > 2.5 * np.hypot(strict.error, usual.error)
    doubt = np.hypot(strict.error / strict.loss, usual.error / usual.loss)  # squares are skewed
    return np.log(strict.loss / usual.loss) > 3 * doubt


def _stricter_splits(table: Table, ratio: float, seed: int) -> Iterator[Stricter]:
    for name, groups in list(table.identifiers.items())[:_MOST_IDENTIFIERS]:
        split = Split(group_codes(groups, len(groups)))
        if rows := _fair_holdout(table, split, ratio, seed):
            yield Stricter(
                replace(table, X=table.X.drop(columns=name, errors="ignore")),
                split,
                rows,
                where=f"on new values of {quote(name)}",
                advice=Note(
                    f"A shuffle puts rows with the same {quote(name)} on both sides. "
                    "For the score on new ones, use ",
                    Option("group", groups.name),
                    ".",
                ),
            )
    if table.times is not None and table.times.notna().all() and in_order(table.times):
        split = Split(times=table.times.to_numpy())
        if rows := _fair_holdout(table, split, ratio, seed):
            yield Stricter(
                table,
                split,
                rows,
                where="on the latest rows",
                advice=Note(
                    "A shuffle lets the model see what came before and after each test row. "
                    "For the score on the future, use ",
                    Option("split", "time"),
                    ".",
                ),
            )
    if rows := _without_twins(table, ratio, seed):
        yield Stricter(
            table,
            Split(),
            rows,
            where="with near twins kept apart",
            advice=Note(
                "Test rows have near twins in training, as copies or repeated measurements do. "
                "Add a column that names each row's specimen, and use ",
                Option("group"),
                ".",
            ),
        )


def _fair_holdout(table: Table, split: Split, ratio: float, seed: int) -> Fold | None:
    """Split, unless training would lack its share of the classes of over a tenth of the rows.

    A sheet that was filled in class by class says nothing about the future.
    """
    try:
        rows = split.holdout(table.y, table.task == "classification", ratio, seed)
    except ValueError:  # one date, or one group for each class
        return None
    if table.task != "classification":
        return rows
    trained = table.y.iloc[rows[0]].value_counts() / table.y.value_counts()
    return rows if table.y.map(trained > ratio / 2).mean() > 0.9 else None


def _without_twins(table: Table, ratio: float, seed: int) -> Fold | None:
    """Pick test rows at random, and take their twins out of training. None: there are few twins."""
    with warnings.catch_warnings(action="ignore"):
        X = scale(TableEncoder(impute=True).fit_transform(table.X))
    trains, test, twinned, copied = np.ones(len(X), bool), list[int](), 0, 0
    squares = np.sum(X**2, axis=1)
    most = int(np.clip(2e7 // len(X), 100, 1000))
    for row in np.random.default_rng(seed).permutation(len(X)):
        if len(test) == most or trains.mean() <= ratio:
            break
        gaps = euclidean_distances(X[[row]], X, Y_norm_squared=squares)[0]
        gaps[row] = np.inf
        count = min(_MOST_TWINS, max(2, len(X) // 10))
        nearest = np.sort(np.partition(gaps, count)[: count + 1])
        rounding = 1e-6 * (1 + squares[row] ** 0.5)
        jumps = np.flatnonzero(nearest[1:] > _GAP * nearest[:-1])
        twins = gaps <= max(rounding, nearest[jumps[-1]] if len(jumps) else 0)
        twinned, copied = twinned + twins.any(), copied + (nearest[0] <= rounding)
        trains[twins] = trains[row] = False
        test.append(row)
    if twinned < 0.5 * len(test) and copied < 0.05 * len(test):
        return None
    if equal_by_chance(Rows(X, np.zeros(len(X))), len(X)):  # new rows will have twins too
        return None
    return np.flatnonzero(trains), np.array(test)
