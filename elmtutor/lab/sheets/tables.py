"""Read a sheet as people save it, and say what was understood."""

import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.columns import Column, to_text
from elmtutor.lab.sheets.dates import time_columns
from elmtutor.lab.sheets.doubts import key_of, names_groups, wild_cells
from elmtutor.lab.sheets.matching import Needs, match, read_features, read_target
from elmtutor.lab.sheets.opening import Sheet, naming, open_sheet, without_gaps
from elmtutor.lab.sheets.roles import (
    choose_features,
    choose_targets,
    read_groups,
    read_times,
    target_columns,
)
from elmtutor.lab.sheets.targets import read_targets
from elmtutor.notes import Caution, Note, Option, quote, refusal, some

__all__ = ["Table", "read_table"]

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
        dropped, kept, texts = (found.select(_as_list(keys)) for keys in (drop, keep, categorical))
        wanted = [column for column in found.columns if column.name not in dropped]
        keys = None if isinstance(target, int) and target == -1 else _as_list(target)
        aside = []
        if target_file is not None:
            aside = target_columns(found, Path(target_file), keys, transpose, _as_list(na_values))
        if like is not None:
            return _table_like(like, found, wanted, aside, missing, path)
        grouping, timing = ([] if key is None else [found.find(key)] for key in (group, time))
        wanted = [c for c in wanted if c not in grouping + timing or c.name in kept]
        targets = aside or choose_targets(found, keys, wanted)
        y, task = read_targets(targets, task, found.notes) if targets else ({}, None)
        if dropped:
            found.notes.append(Note(f"Left out as asked: {some(dropped.values())}."))
        others = [column for column in wanted if column not in targets]
        X = choose_features(others, kept, texts, found.notes, path)
        found.notes += wild_cells([c for c in others + targets if c.name in X | y], X | y)
        found.columns += aside
        needed = {c.name: to_text(c, []) for c in grouping if missing == "drop"} | X | y
        frame = without_gaps(found, needed, missing, targets=y)
        times = read_times(timing or time_columns(others), named=bool(timing))
        groups = read_groups(grouping[0], frame.index) if grouping else None
        identifiers = {
            c.name: pd.Series(pd.factorize(c.cells[frame.index])[0], name=key_of(c))
            for c in others
            if names_groups(c, is_feature=c.name in X)
        }

    proven = found.grid.target_name or aside  # a separate target shows which way the samples lie
    if targets and found.header is None and len(found.columns) > len(frame) and not proven:
        found.notes.append(Caution("There are more columns than rows.", TRANSPOSE))
    table = _table(found, frame, list(X), list(y), task, path)
    times = None if times is None else times.iloc[frame.index].reset_index(drop=True)
    return replace(table, groups=groups, times=times, identifiers=identifiers)


def _table(
    found: Sheet, frame: pd.DataFrame, X: list[str], y: list[str], task: str | None, path: Path
) -> Table:
    for note in found.notes:
        if note.level == "warning":
            warnings.warn(Note(f"{path.name}: ", note), stacklevel=3)
    sources = found.rows[frame.index] + 1
    frame = frame.reset_index(drop=True).infer_objects()
    return Table(
        X=frame[X],
        y=frame[y].squeeze(axis="columns") if y else None,
        task=task,
        notes=found.notes,
        columns=[column.name for column in found.columns],
        rows=sources,
    )


def _as_list(value: Value | Iterable[Value] | None) -> list[Value]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def _table_like(
    like: Table, found: Sheet, wanted: list[Column], aside: list[Column], missing: str, path: Path
) -> Table:
    features, targets = list(like.X), list(pd.DataFrame(like.y))
    texts = list(like.X.select_dtypes(exclude="number"))
    needs = Needs(features, targets, like.columns, texts)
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
    table = _table(found, frame, features, targets, like.task, path)
    if label is not None and isinstance(table.y.iloc[0], str) != isinstance(label, str):
        odd = some(quote(text) for text in table.y.unique() if not text.lstrip("-").isdigit())
        raise ValueError(
            f"The classes are whole numbers in training, but here is {odd}. Correct it."
        )
    if (
        like.times is not None
        and (times := read_times(time_columns(wanted), named=False)) is not None
    ):
        table = replace(table, times=times.iloc[frame.index].reset_index(drop=True))
    if like.groups is None or like.groups.name not in (names := {c.name: c for c in wanted}):
        return table
    return replace(table, groups=read_groups(names[like.groups.name], frame.index))
