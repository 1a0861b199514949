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
    interval_of,
    lower_case,
    written,
)
from elmtutor.lab.evaluation.scores import Scores, split_of_table
from elmtutor.lab.sheets.dates import in_order
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.copies import equal_by_chance
from elmtutor.models.encoder import TableEncoder
from elmtutor.models.folds import Fold, Split, group_codes
from elmtutor.models.rows import Rows
from elmtutor.notes import Caution, Note, Option, quote

Fit = Callable[[Table, Split], BaseEstimator]

_MOST_IDENTIFIERS = 2
_MOST_TWINS = 50  # of one row
_GAP = 4  # twins are this many times nearer than any other row


class Stricter(NamedTuple):
    """A way to split that keeps related rows apart, and the words to tell of it."""

    table: Table
    split: Split
    rows: Fold
    where: str
    cause: str
    advice: Note


def check_split(table: Table, scores: Scores, fit: Fit, ratio: float, seed: int) -> Iterator[Note]:
    """Yield a note for each stricter split, which is a warning if the score is clearly worse."""
    usual, measure = scores.estimates["test"], scores.measure
    for found in _stricter_splits(table, ratio, seed):
        train, test = (found.table.take(rows) for rows in found.rows)
        with warnings.catch_warnings(action="ignore"):  # they would be about another model
            try:
                model = fit(train, found.split.take(found.rows[0]))
            except ValueError:  # too little is left to learn from
                continue
            answers = Answers.of(model, test.X, test.y)
        strict = estimate(answers, measure)
        units = found.split.take(found.rows[1]).units(len(test.X))
        interval = interval_of(
            estimate(answers, measure, units), measure, " (95% interval {low} to {high})"
        )
        both = (
            f"The {lower_case(measure)} is {written(usual.value, measure)} on shuffled rows and "
            f"{written(strict.value, measure)} {found.where}{interval}"
        )
        if _clearly_worse(strict, usual, scores.classify):
            yield Caution(f"{both}. {found.cause} ", found.advice)
            return
        yield Note(f"{both}, which is not clearly worse.")


def unchecked(table: Table, seed: int) -> Iterator[Note]:
    """Name the stricter splits that the table allows, without scoring them."""
    for found in _stricter_splits(table, 0.7, seed):
        yield Caution(f"Shuffled rows may flatter a model. {found.cause} ", found.advice)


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
    classify = table.task == "classification"
    candidates = []
    for name, groups in list(table.identifiers.items())[:_MOST_IDENTIFIERS]:
        advice = Note("For the score on new ones, use ", Option("group", groups.name), ".")
        cause = f"A shuffle puts rows with the same {quote(name)} on both sides."
        without = replace(table, X=table.X.drop(columns=name, errors="ignore"))
        split = Split(group_codes(groups, len(groups)))
        candidates.append((without, split, f"on new values of {quote(name)}", cause, advice))
    if table.times is not None and table.times.notna().all() and in_order(table.times):
        advice = Note("For the score on the future, use ", Option("split", "time"), ".")
        cause = "A shuffle lets the model see what came before and after each test row."
        candidates.append(
            (table, split_of_table(table, "time"), "on the latest rows", cause, advice)
        )
    for kept, split, where, cause, advice in candidates:
        try:
            rows = split.holdout(table.y, classify, ratio, seed)
        except ValueError:  # one date, or one group for each class
            continue
        # A sheet that was filled in class by class says nothing about the future.
        if not classify or _shares_classes(table, rows[0], ratio):
            yield Stricter(kept, split, rows, where, cause, advice)
    if twins_apart := _without_twins(table, ratio, seed):
        advice = Note("Add a column that names each row's specimen, and use ", Option("group"), ".")
        cause = "Test rows have near twins in training, as copies or repeated measurements do."
        yield Stricter(table, Split(), twins_apart, "with near twins kept apart", cause, advice)


def _shares_classes(table: Table, train: np.ndarray, ratio: float) -> bool:
    """Say whether nine rows in ten are of a class that training has a fair share of."""
    trained = table.y.iloc[train].value_counts() / table.y.value_counts()
    return bool(table.y.map(trained > ratio / 2).mean() > 0.9)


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
