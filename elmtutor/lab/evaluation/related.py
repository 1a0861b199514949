"""Find the rows that belong together, which a shuffle would put on both sides of a split."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.cluster import DBSCAN
from sklearn.neighbors import NearestNeighbors

from elmtutor.lab.sheets.columns import Column
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.copies import equal_by_chance
from elmtutor.models.folds import Split
from elmtutor.models.rows import Rows
from elmtutor.notes import Note, Option, quote, refusal

_PROBES = 300  # rows whose neighbours are looked at. They give a share to within six points
_MANY_GROUPS = 10  # an ordinary category seldom has so many values
_FEW_TIMES = 5  # with fewer dates, there is no series to speak of
_MOST_TWINS = 50  # of one row
_GAP = 4  # twins are this many times nearer than any other row


def readings(table: Table, keep: Sequence[str]) -> Iterator[tuple[Table, str]]:
    """Yield each way in which the rows are related, with the reason. The plainest comes first.

    The table that is yielded has groups, or else is a series.
    """
    for name, codes in table.identifiers.items():
        others = table.X.drop(columns=name, errors="ignore")
        if name in keep or name == getattr(table.times, "name", None) or others.empty:
            continue
        # The note that it is a category, or was left out, would no longer be true.
        about = (f"{quote(name)} (", f"{name} is", f"Left out {quote(name)}", f"Left out {name}:")
        notes = [note for note in table.notes if not note.startswith(about)]
        grouped = replace(table, X=others, groups=codes.rename(name), notes=notes)
        if _can_be_tested(grouped) and _are_groups(grouped, table.X.get(name)):
            reason = f"The rows come in {codes.nunique():,} groups, by {quote(name)}"
            yield grouped, f"{reason}, so it is no feature and each group stays on one side"
    if table.times is not None and _is_series(table):
        dated, name = replace(table, times=table.times.ffill().bfill()), quote(table.times.name)
        if _can_be_tested(dated):
            yield dated, f"The rows are a series in {name}, so the latest ones test"
    twins = _twins(_points(table.X))
    share = twins.duplicated(keep=False).mean()
    paired = replace(table, groups=twins.rename("sets of twins"))
    if share >= 0.05 and _can_be_tested(paired):  # fewer could not move a score by much
        reason = f"{share:.0%} of the rows have a copy or a near twin, so twins stay on one side"
        yield paired, reason


def _can_be_tested(table: Table) -> bool:
    """Say whether most classes would be on both sides. A sheet filled in class by class fails."""
    classify = table.task == "classification"
    split = Split(times=table.times) if table.groups is None else Split(table.groups.to_numpy())
    try:
        train, test = map(table.take, split.holdout(table.y, classify, 0.7, seed=0))
    except ValueError:  # one date, or one group for each class
        return False
    return not classify or len(set(train.y) & set(test.y)) > table.y.nunique() / 2


def _are_groups(table: Table, labels: pd.Series | None) -> bool:
    """Tell machines from an ordinary category by two of three signs: name, number and likeness."""
    groups = pd.Series(table.groups)
    column = Column(groups.name, groups.name, 0, table.rows, groups.to_numpy(), turned=False)
    probes, _, nearest = _neighbours(_points(table.X), 1)
    together = np.mean(groups.to_numpy()[probes] == groups.to_numpy()[nearest[:, 0]])
    by_chance = np.sum(groups.value_counts(normalize=True) ** 2)
    one_target = (pd.DataFrame(table.y).groupby(groups).nunique() == 1).to_numpy().all()
    alike = one_target or together > (1 + by_chance) / 2
    named, many = column.named_as("identifier", "subject"), groups.nunique() >= _MANY_GROUPS
    if many and not named and labels is not None and not is_numeric_dtype(labels):
        if labels.dropna().astype(str).str.contains(r"\d").all():  # codes, such as L1349
            return alike or (table.task == "regression" and _explained(table) > 0.5)
        if alike:  # words may as well name materials, which new rows will share
            raise refusal(
                f"The rows of each {quote(groups.name)} are alike. If new rows will have other ",
                Note("values of it, use ", Option("group", str(groups.name))),
                Note(". If they will have these, use ", Option("keep", str(groups.name)), "."),
            )
    return named + many + int(alike) >= 2


def _explained(table: Table) -> float:
    """Return the share of the target's variance that lies between the groups."""
    y = pd.DataFrame(table.y)
    return 1 - (y.groupby(table.groups).var().mean() / y.var()).mean()


def _is_series(table: Table) -> bool:
    """Dates make a series if the sheet follows them, or if the target does."""
    times = pd.Series(table.times).dropna()
    if times.nunique() < _FEW_TIMES:
        return False
    steps = times.rank().diff().dropna()
    if max((steps >= 0).mean(), (steps <= 0).mean()) > 0.8:  # series may stand below each other
        return True
    target = pd.DataFrame(table.y).iloc[:, 0].rank()
    return target[times.sort_values().index].autocorr() > max(0.3, 3 / len(times) ** 0.5)


def _twins(points: np.ndarray) -> pd.Series:
    """Give one number to each set of copies, or of repeated measurements."""
    if equal_by_chance(Rows(points, np.zeros(len(points))), len(points)):
        return pd.Series(np.arange(len(points)))  # new rows will have twins too
    distinct, copy_of = np.unique(points, axis=0, return_inverse=True)
    _, gaps, _ = _neighbours(distinct, int(np.clip(len(distinct) // 10, 2, _MOST_TWINS)))
    jumps = gaps[:, 1:] > _GAP * gaps[:, :-1]
    # Along one feature, a third of unrelated rows have such a jump.
    if jumps.any(axis=1).mean() < 0.5 + len(gaps) ** -0.5:
        return pd.Series(copy_of.ravel())
    reach = np.median(gaps[:, 1:][jumps]) / _GAP
    return pd.Series(DBSCAN(reach, min_samples=1).fit_predict(distinct)[copy_of.ravel()])


def _points(X: pd.DataFrame) -> np.ndarray:
    """Return the rows as points, with numbers in standard deviations and categories one-hot."""
    numbers = X.select_dtypes("number")
    scaled = (numbers - numbers.mean()) / numbers.std()
    return pd.get_dummies(X.assign(**scaled.fillna(0))).to_numpy(float)


def _neighbours(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return some rows, the distances to their nearest other rows, and which rows those are."""
    probes = np.random.default_rng(0).permutation(len(points))[:_PROBES]
    search = NearestNeighbors(n_neighbors=count + 1, algorithm="brute").fit(points)
    gaps, nearest = search.kneighbors(points[probes])
    return probes, gaps[:, 1:], nearest[:, 1:]
