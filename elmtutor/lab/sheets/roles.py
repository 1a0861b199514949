"""What each column is for: a target, a feature, the group or the time."""

from pathlib import Path

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.cells import as_text
from elmtutor.lab.sheets.columns import Column, reason_to_leave_out, to_numbers, to_text
from elmtutor.lab.sheets.dates import in_order, readings, time_columns
from elmtutor.lab.sheets.doubts import counts_rows
from elmtutor.lab.sheets.formats import letter, progress
from elmtutor.lab.sheets.names import unused_name
from elmtutor.lab.sheets.opening import FORECAST, Sheet, naming, open_sheet
from elmtutor.lab.sheets.targets import doubt_about_last
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some


def choose_targets(
    found: Sheet, keys: list[str | int] | None, wanted: list[Column]
) -> list[Column]:
    if keys is None:
        found.notes += doubt_about_last(wanted[-1], wanted[:-1]) if wanted else []
        return wanted[-1:]
    targets = list(found.select(keys).values())
    if both := [column for column in targets if column not in wanted]:
        raise refusal(f"{both[0]} cannot be both the target and left out", see("target", "drop"))
    return targets


def target_columns(
    found: Sheet,
    path: Path,
    keys: list[str | int] | None,
    transpose: bool,
    na_values: list[str | float],
) -> list[Column]:
    """Return the targets of a second file, once it is clear that its rows are the same samples."""
    decimal = "," if found.columns[0].decimal == "," else None  # 9,99 is then not two cells
    with naming(path):
        other = open_sheet(
            path.expanduser(),
            separator=found.grid.separator if decimal else None,
            decimal=decimal,
            transpose=transpose,
            na_values=na_values,
        )
        if len(other.rows) != len(found.rows):
            raise ValueError(
                f"It has {len(other.rows):,} samples, and the features have {len(found.rows):,}. "
                "Give each file one row for each sample, in the same order."
            )
        shared = {column.heading: column for column in found.columns if column.heading}
        for column in other.columns:
            twin = shared.get(column.heading, column)
            if list(map(as_text, column.cells)) != list(map(as_text, twin.cells)):
                raise ValueError(
                    f"Both files have a column {quote(column.name)}, but with other values. Put "
                    "the rows in the same order, or rename one."
                )
        if keys is None:
            *firsts, last = other.columns
            useful = (c for c in firsts if not reason_to_leave_out(c, first=True, alone=False))
            targets = [*(column for column in useful if column.heading not in shared), last]
        else:
            targets = list(other.select(keys).values())
    names = [column.name for column in found.columns]
    for column in targets:
        stand_in = f"target {letter(column.index)}"
        column.name = unused_name(column.heading or stand_in, names)
    return targets


def read_groups(column: Column, positions: pd.Index) -> pd.Series:
    groups = pd.Series(to_text(column, [])[positions], name=column.name)
    if groups.isna().any():
        cell = column.address(positions[groups.isna().argmax()])
        raise ValueError(f"Cell {cell} ({quote(column.name)}) is empty. Give every row its group.")
    return groups


def read_times(columns: list[Column], *, named: bool) -> pd.Series | None:
    if not columns:
        return None
    if named and columns[0].kind == "number":
        return pd.Series(to_numbers(columns[0], []), name=columns[0].name)
    # Only their order matters here, so the reading that puts the rows in order will do.
    times, *others = sorted(readings(columns).values(), key=in_order, reverse=True)
    if not others or in_order(times):
        return pd.Series(times, name=columns[0].name)
    if named:
        raise ValueError(
            f"In {columns[0]}, day and month cannot be told apart. Put the year first."
        )
    return None


def choose_features(
    columns: list[Column],
    keep: dict[str, Column],
    categorical: dict[str, Column],
    notes: list[Note],
    path: Path,
) -> dict[str, np.ndarray]:
    features, left_out = {}, []
    way_out = Note(" Or read it in another way", see("rows", "na_values", "categorical", "drop"))
    for column in progress(columns):
        name = column.name
        reason = reason_to_leave_out(column, first=column is columns[0], alone=len(columns) == 1)
        if reason and name not in keep | categorical:
            notes.append(Caution(f"Left out {column}: {reason}", see("keep")))
            left_out += [" ", notes[-1]]
        elif column.kind == "text" or name in categorical:
            features[name] = to_text(column, notes)
            values = sorted(set(features[name]) - {None})
            listed = some(map(quote, values), 5)
            notes.append(
                Note(f"{column} is a category, to be one-hot encoded: {listed}", see("drop"))
            )
        else:
            features[name] = to_numbers(column, notes, way_out)
            if len(columns) > 1 and name not in keep:
                notes += counts_rows(column, features[name])
    if not features:
        need = "No column of features was found beside the target."
        series = Note(" If its values follow one another in time,", FORECAST)
        if columns:
            raise refusal(need, *([series] if time_columns(columns) else left_out))
        apart = (
            " If the features are in another file, read that with ",
            Option("target_file", path.name),
        )
        raise refusal(
            need,
            series,
            *apart,
            ". If one cell holds a whole row, name the ",
            Option("separator"),
            ".",
        )
    return features
