"""Read a sheet as people save it, and say what was understood."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.cells import as_text
from elmtutor.lab.sheets.columns import (
    Column,
    read_times,
    time_columns,
    to_groups,
    to_numbers,
    to_text,
)
from elmtutor.lab.sheets.dates import in_order
from elmtutor.lab.sheets.matching import Needs, match, read_features, read_target
from elmtutor.lab.sheets.opening import FORECAST, Sheet, naming, open_sheet, without_gaps
from elmtutor.lab.sheets.targets import choose_targets, read_targets, targets_in_file
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

Columns = str | int | Iterable[str | int]
Value = TypeVar("Value", bound=str | float)
TRANSPOSE = Note(" If each sample is a column, use ", Option("transpose", True), ".")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Table:
    """What `read_table` found. Print it to see its notes.

    Attributes
    ----------
    X : DataFrame
        The features, one sample in each row: floats, or text for a category.
    y : Series, DataFrame or None
        The target: a DataFrame if there are several, and None if `target` was None.
    task : {"classification", "regression"} or None
    notes : list of str
        What was understood, each with the option that changes it.
    columns : list of str
        The names of all the columns in the file's order, with the target and any left out.
    rows : ndarray
        The row of the file that each sample came from, counted from 1 as in Excel.
    groups : Series or None
        The column that `group` named.
    times : Series or None
        When each row was measured: from the column that `time` named, or else the first dates.
    identifiers : dict of Series
        The columns that look as if they name a machine or a patient with several rows.
    """

    X: pd.DataFrame
    y: pd.Series | pd.DataFrame  # None only where no target was asked for
    task: str | None
    notes: list[Note]
    columns: list[str]
    rows: np.ndarray
    groups: pd.Series | None = None
    times: pd.Series | None = None
    identifiers: dict[str, pd.Series] = field(default_factory=dict)

    def take(self, rows: np.ndarray) -> "Table":
        """Return the samples at these positions, counted from 0."""
        parts = {name: getattr(self, name) for name in ("X", "y", "groups", "times")}
        taken = {name: part.iloc[rows] for name, part in parts.items() if part is not None}
        identifiers = {name: part.iloc[rows] for name, part in self.identifiers.items()}
        return replace(self, **taken, rows=self.rows[rows], identifiers=identifiers)

    def __repr__(self) -> str:
        size = f"Table of {len(self.X):,} samples and {self.X.shape[1]:,} features"
        return "\n- ".join([size, *self.notes])


def read_table(
    path: str | os.PathLike[str],
    *,
    target: Columns | None = -1,
    task: str | None = None,
    sheet: str | int | None = None,
    header: int | str | None = "auto",
    rows: str | None = None,
    drop: Columns = (),
    keep: Columns = (),
    categorical: Columns = (),
    missing: str = "refuse",
    na_values: str | float | Iterable[str | float] = (),
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    target_file: str | os.PathLike[str] | None = None,
    group: str | int | None = None,
    time: str | int | None = None,
    like: Table | None = None,
) -> Table:
    """Read features and a target from a workbook, a text file or a .mat file.

    Every guess is listed in the table's `notes`, and a guess that leaves data out also raises a
    warning. A cell that cannot be read is an error that names it as Excel does.

    A column is given by its name, its Excel letter, or its position (0 is the first, -1 the last).
    Where several may be given, so may a range, such as "M:DE".

    Parameters
    ----------
    path : str or path
        An .xlsx, .xls, CSV, TSV, space-separated, ARFF or .mat file.
    target : column, list of columns or None, default -1
        What to predict. Several columns mean regression. Use None for a sheet of new samples.
    task : {"classification", "regression"}, optional
        By default, text or a few whole numbers are classes.
    sheet : str or int, optional
        A sheet's name or position, or the variables of a .mat file, as in "X,y".
        The default is the first visible sheet that holds a table.
    header : int, None or "auto", default "auto"
        The row of names, counted from 1 as in Excel, or None if there is none.
    rows : str, optional
        The rows of samples, as in "2-40,45-". By default titles, notes and totals are left out.
    drop, keep, categorical : column or list of columns
        Columns to leave out; to use although they look like identifiers or dates; and to read
        as categories although they hold numbers.
    missing : {"refuse", "drop", "impute"}, default "refuse"
        "drop" leaves out rows with a gap. "impute" leaves NaN in `X`, for
        `TableEncoder(impute=True)` to fill in from the training rows alone.
    na_values : str, number or list
        Further values that mean "missing", such as -999.
    separator, decimal, encoding : str, optional
        For example ";" (or "tab" or "space"), "," and "gbk". The default is to detect them.
    transpose : bool, default False
        Whether each sample is a column of the file.
    target_file : str or path, optional
        A second file that holds the target, row for row. `target` then names its columns, and
        the default is all of them.
    group, time : column, optional
        The machine or patient of each row, and when it was measured. Neither is a feature.
    like : Table, optional
        The training table, if this file is its test set. The same columns are read, as the same
        kinds, and matched as `elmtutor predict` matches them.

    Returns
    -------
    Table

    Examples
    --------
    >>> from elmtutor import datasets, read_table
    >>> table = read_table(datasets.example_path())
    >>> table.X.shape, table.y.name, table.task
    ((172, 13), 'cultivar', 'classification')
    """
    path = Path(path).expanduser()
    if task not in (None, "classification", "regression"):
        raise ValueError(f'task must be "classification" or "regression", not {task!r}.')
    with naming(path):
        found = open_sheet(
            path,
            sheet=sheet,
            header=header,
            rows=rows,
            separator=separator,
            decimal=decimal,
            encoding=encoding,
            na_values=_as_list(na_values),
            transpose=transpose,
        )
        wanted = found.without(dropped := _as_list(drop))
        kept, texts = (found.select(_as_list(keys)) for keys in (keep, categorical))
        keys = None if isinstance(target, int) and target == -1 else _as_list(target)
        aside = []
        if target_file is not None:
            aside = targets_in_file(found, Path(target_file), keys, transpose, _as_list(na_values))
        if like is not None:
            return _warned(_table_like(like, found, wanted, aside, missing), path)

        grouping, timing = ([found.find(key) for key in _as_list(one)] for one in (group, time))
        wanted = [c for c in wanted if c not in grouping + timing or c.name in kept]
        targets = aside or choose_targets(found, keys, wanted)
        y, task = read_targets(targets, task, found.notes) if targets else ({}, None)
        if dropped:
            found.notes.append(Note(f"Left out as asked: {some(found.select(dropped).values())}."))
        others = [column for column in wanted if column not in targets]
        X = _features(others, kept, texts, found.notes, path)
        found.notes += _wild_cell(others + targets, X | y)
        found.columns += aside
        needed = {c.name: to_text(c, []) for c in grouping if missing == "drop"} | X | y
        frame = without_gaps(found, needed, missing, targets=y)
        proven = found.grid.target_name or aside  # a separate target shows how the samples lie
        if targets and found.header is None and len(found.columns) > len(frame) and not proven:
            found.notes.append(Caution("There are more columns than rows.", TRANSPOSE))
        times = _times(timing or time_columns(others), named=bool(timing))
        table = _table(found, frame[list(X)], frame[list(y)], task, grouping, times)
    identifiers = {
        column.name: pd.Series(pd.factorize(column.codes[frame.index])[0], name=column.key)
        for column in others
        if column.names_groups
    }
    return _warned(replace(table, identifiers=identifiers), path)


def _table_like(
    like: Table, found: Sheet, wanted: list[Column], aside: list[Column], missing: str
) -> Table:
    """Read a test set: the columns of the training table, as the same kinds."""
    features, targets = list(like.X), list(pd.DataFrame(like.y))
    needs = Needs(features, targets, like.columns, list(like.X.select_dtypes(exclude="number")))
    columns = match(needs, wanted, found.notes)
    if len(aside) == len(targets):
        columns |= dict(zip(targets, aside, strict=True))
    if lacking := [name for name in targets if name not in columns]:
        apart = Option("target_file", flag="test_target_file")
        raise refusal(
            f"A test set needs the target, {some(map(quote, lacking))}. Add it, or use ", apart, "."
        )
    label = like.y.iloc[0] if like.task == "classification" else None
    X = read_features(needs, columns, found.notes)
    y = {columns[name].name: read_target(columns[name], label, found.notes) for name in targets}
    found.columns += aside
    frame = without_gaps(found, X | y, missing, targets=y).set_axis([*features, *targets], axis=1)
    grouping = [c for c in wanted if like.groups is not None and c.name == like.groups.name]
    times = None if like.times is None else _times(time_columns(wanted), named=False)
    table = _table(found, frame[features], frame[targets], like.task, grouping, times)
    if label is not None and isinstance(table.y.iloc[0], str) != isinstance(label, str):
        odd = some(quote(text) for text in table.y.unique() if not text.lstrip("-").isdigit())
        raise ValueError(
            f"The classes are whole numbers in training, but here is {odd}. Correct it."
        )
    return table


def _table(
    found: Sheet,
    X: pd.DataFrame,
    y: pd.DataFrame,
    task: str | None,
    grouping: list[Column],
    times: pd.Series | None,
) -> Table:
    """Gather the parts. The index of X holds the positions of the samples that are left."""
    left = X.index
    X, y = (part.reset_index(drop=True).infer_objects() for part in (X, y))
    return Table(
        X=X,
        y=y.squeeze(axis="columns") if len(y.columns) else None,
        task=task,
        notes=found.notes,
        columns=[column.name for column in found.columns],
        rows=found.rows[left] + 1,
        groups=to_groups(grouping[0], left, []) if grouping else None,
        times=None if times is None else times.iloc[left].reset_index(drop=True),
    )


def _warned(table: Table, path: Path) -> Table:
    for note in table.notes:
        if note.level == "warning":
            warnings.warn(Note(f"{path.name}: ", note), stacklevel=3)
    return table


def _features(
    columns: list[Column],
    keep: dict[str, Column],
    categorical: dict[str, Column],
    notes: list[Note],
    path: Path,
) -> dict[str, np.ndarray]:
    """Read each column as numbers or as a category, or leave it out."""
    features, left_out = {}, []
    way_out = Note(" Or read it in another way", see("rows", "na_values", "categorical", "drop"))
    for column in columns:
        name, alone = column.name, len(columns) == 1
        reason = column.reason_to_leave_out(first=column is columns[0], alone=alone)
        if reason and name not in keep | categorical:
            notes.append(Caution(f"Left out {column}: {reason}", see("keep")))
            left_out += [" ", notes[-1]]
        elif column.kind == "text" or name in categorical:
            features[name] = to_text(column, notes)
            listed = some(map(quote, sorted(set(features[name]) - {None})), 5)
            notes.append(
                Note(f"{column} is a category, to be one-hot encoded: {listed}", see("drop"))
            )
        else:
            features[name] = to_numbers(column, notes, way_out)
            # Row numbers that were scaled and rounded, or that start again once or twice.
            counts = len(column.cells) >= 20 and column.uneven_steps(tolerance=0.1) <= 2
            if counts and not alone and name not in keep:
                notes.append(
                    Caution(
                        f"The values of {column} change in equal steps, as row numbers do, and so "
                        "can give a sorted target away.",
                        Note(" Use ", Option("drop", column.key), ", or "),
                        Note(Option("keep", column.key), " if it is a feature."),
                    )
                )
    if features:
        return features
    need = "No column of features was found beside the target."
    series = Note(" If its values follow one another in time,", FORECAST)
    if columns:
        raise refusal(need, *([series] if time_columns(columns) else left_out))
    raise refusal(
        need,
        series,
        Note(
            " If the features are in another file, read that with ",
            Option("target_file", path.name),
        ),
        Note(". If one cell holds a whole row, name the ", Option("separator"), "."),
    )


def _wild_cell(columns: list[Column], values: dict[str, np.ndarray]) -> list[Note]:
    """Warn of the first value that lies so far out that scaling would flatten the rest."""
    for column in (c for c in columns if c.name in values and values[c.name].dtype == float):
        if len(known := np.unique(column.known)) < 15:  # too few to show a range
            continue
        low, high = known[1], known[-2]
        for value, gap in (known[0], low - known[0]), (known[-1], known[-1] - high):
            if gap > 8 * (high - low):  # the others would get a ninth of the scale, or less
                at = int(np.argmax(column.numbers == value))
                fact = (
                    f"Cell {column.address(at)} ({quote(column.name)}) holds {value:.12g}, and "
                    f"nearly all the others lie from {low:.4g} to {high:.4g}. If it means that a "
                    "value is missing, use "
                )
                mark = Option("na_values", as_text(column.cells[at]))
                return [Caution(fact, mark, " with ", Option("missing", "impute"), ".")]
    return []


def _times(columns: list[Column], *, named: bool) -> pd.Series | None:
    if not columns:
        return None
    if named and columns[0].kind == "number":
        return pd.Series(to_numbers(columns[0], []), name=columns[0].name)
    # Only their order matters here, so the reading that puts the rows in order will do.
    times, *others = sorted(read_times(columns).values(), key=in_order, reverse=True)
    if not others or in_order(times):
        return pd.Series(times, name=columns[0].name)
    if named:
        raise ValueError(
            f"In {columns[0]}, day and month cannot be told apart. Put the year first."
        )
    return None


def _as_list(value: Value | Iterable[Value] | None) -> list[Value]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]
