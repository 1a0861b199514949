"""Read a sheet as one or more series in time, and say what was understood."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from elmtutor.forecasting.calendar import dates_from, step_in_words, time_step
from elmtutor.lab.sheets.cells import fold
from elmtutor.lab.sheets.columns import (
    Column,
    named_as_identifier,
    reason_to_leave_out,
    to_numbers,
    to_text,
)
from elmtutor.lab.sheets.dates import readings, time_columns
from elmtutor.lab.sheets.opening import Sheet, naming, open_sheet
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

_MOST_FILLED = 10  # times as many rows as the sheet has


@dataclass(frozen=True)
class SeriesSheet:
    """Each series up to its last value, and the further columns for as long as the sheet goes."""

    series: list[pd.Series]
    inputs: pd.DataFrame
    step: str | float  # a pandas frequency, if the index holds dates
    time_name: str
    notes: list[Note]
    decimal: str

    @property
    def blank_rows(self) -> int:
        return max(0, len(self.inputs) - len(self.series[0]))

    def following(self, one: pd.Series, count: int) -> pd.Index:
        """Return the times of the next values: those that the sheet gives, then the usual steps."""
        times = self.inputs.index if len(self.inputs) else one.index
        given = times[times > one.index[-1]]
        return given.append(_steps_from(times[-1], self.step, count + 1)[1:])[:count]

    def only(self, names: list[str | None]) -> "SeriesSheet":
        """Return a model's series, in its order. If either side has no names, go by position."""
        own = [one.name for one in self.series]
        unnamed = (
            name is None or re.fullmatch("column [A-Z]+", str(name)) for name in [*own, *names]
        )
        found = {fold(name): one for name, one in zip(own, self.series, strict=True)}
        if lacking := [name for name in names if fold(str(name)) not in found]:
            if len(own) == len(names) and any(unnamed):
                return self
            held = some(map(quote, own))
            raise ValueError(
                f"The model forecasts {some(map(quote, lacking))}, but the sheet has {held}."
            )
        return replace(self, series=[found[fold(str(name))].rename(name) for name in names])

    def for_model(self) -> pd.Series | pd.DataFrame | list[pd.Series]:
        """Return the series as `ELMForecaster` takes them. It wants no dates that have gaps."""
        series = [one.set_axis(_plain_index(one.index, self.step)) for one in self.series]
        if all(one.index.equals(series[0].index) for one in series):
            return pd.concat(series, axis="columns") if series[1:] else series[0]
        return series


def read_series(
    path: Path,
    *,
    target: Sequence[str] = (),
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
    date_order: str | None = None,
    gaps: str = "refuse",
    step: str | None = None,
    **layout: Any,
) -> SeriesSheet:
    """The targets are the columns whose last cells are blank, or else all that hold numbers.

    `step` is that of a model's dates, which a few new rows could not show.
    """
    with naming(path):
        sheet = open_sheet(path, **layout)
        dropped, notes = sheet.select(drop), sheet.notes
        columns = [column for column in sheet.columns if column.name not in dropped]
        timing = [sheet.find(time)] if time else time_columns(columns) or _counter(columns)
        times = _times(sheet, timing, date_order)
        columns = [column for column in columns if column not in timing]
        owner = sheet.find(group) if group else _owner(columns, times)
        asked = list(sheet.select(target).values())
        numeric = _numeric([column for column in columns if column is not owner], asked, notes)
        table = pd.DataFrame({column.name: to_numbers(column, notes) for column in numeric}, times)
        if owner:
            table = _side_by_side(table[[column.name for column in asked or numeric]], owner, notes)
        else:
            _refuse_repeats(times, sheet.rows)
        if len(table) > 1 and table.index.is_monotonic_decreasing:
            notes.append(
                Note("The newest row comes first, so the rows are taken from the bottom up.")
            )
        table, found = _on_grid(table.sort_index(), gaps, step, notes)
        names = list(table) if owner else [column.name for column in asked] or _unfinished(table)
        series, inputs = _without_gaps(table, names, gaps, notes)
    told = some(f"{quote(one.name)} ({len(one):,} values)" for one in series)
    notes.append(Note(f"To forecast: {told}", see("target")))
    return SeriesSheet(
        series, inputs, found, timing[0].name if timing else "step", notes, numeric[0].decimal
    )


def _counter(columns: list[Column]) -> list[Column]:
    """Return the first column if it moves in equal steps, as 1, 2, 3 or seconds do."""
    values = columns[0].plain_numbers if len(columns) > 1 else None
    steps = np.zeros(1) if values is None or len(values) < 3 else np.diff(values)
    return (
        columns[:1]
        if (usual := np.median(steps)) and np.mean(np.isclose(steps, usual, 0.02, 0)) > 0.8
        else []
    )


def _times(sheet: Sheet, timing: list[Column], date_order: str | None) -> pd.Index:
    if not timing:
        sheet.notes.append(
            Note("No dates were found, so the top row is taken to be the oldest", see("time"))
        )
        return pd.RangeIndex(1, len(sheet.rows) + 1)
    column, found = timing[0], readings(timing)
    if date_order in found:
        found = {date_order: found[date_order]}
    times = next(iter(found.values()))
    if times.isna().mean() > 0.5 and column.kind == "number":
        times = pd.Index(to_numbers(column, sheet.notes))
    elif len(found) > 1:
        orders = Option("date_order", "day"), " or ", Option("date_order", "month")
        doubt = f"In {column}, either the day or the month may come first"
        sensible = [
            k for k, dates in found.items() if _is_even(dates.dropna().unique().sort_values())
        ]
        if len(sensible) != 1:
            raise refusal(doubt, ". Use ", *orders, ".")
        times = found[sensible[0]]
        sheet.notes.append(
            Caution(doubt, f". The {sensible[0]} is taken, which leaves no gap", see("date_order"))
        )
    if times.isna().any():
        at = int(times.isna().argmax())
        held = f"Cell {column.address(at)} holds {quote(column.cells[at])}"
        raise refusal(
            held,
            ", which is no date. Write it as 2026-03-01, or leave the row out",
            see("rows", "time"),
        )
    sheet.notes.append(
        Note(
            f"Time: {some(timing)}, from {shown(times.min())} to {shown(times.max())}", see("time")
        )
    )
    return times


def _owner(columns: list[Column], times: pd.Index) -> Column | None:
    """Find the column that tells apart the rows of one time."""
    labels = (
        c for c in columns if not times.is_unique and (c.kind == "text" or named_as_identifier(c))
    )
    telling = (
        c for c in labels if pd.MultiIndex.from_arrays([times, c.cells.astype(str)]).is_unique
    )
    return next((column for column in telling if len(set(column.cells)) <= len(times) / 5), None)


def _numeric(columns: list[Column], asked: list[Column], notes: list[Note]) -> list[Column]:
    kept = []
    for column in columns:
        reason = (
            "it holds text"
            if column.kind == "text"
            else reason_to_leave_out(column, first=False, alone=len(columns) == 1)
        )
        filled = np.count_nonzero(column.cells != "")
        reason = reason or (
            "it has hardly any values" if filled < min(8, len(column.cells) / 5) else None
        )
        if reason and column not in asked:
            notes.append(Caution(f"Left out {column}: {reason}."))
        else:
            kept.append(column)
    if not kept or not set(asked) <= set(kept):
        raise refusal(
            "No column of numbers is left to forecast", see("target", "time", "separator")
        )
    return kept


def _side_by_side(values: pd.DataFrame, owner: Column, notes: list[Note]) -> pd.DataFrame:
    notes.append(Note(f"Each value of {owner} has its own series", see("group")))
    parts: dict[str, pd.Series] = {}
    for name, rows in pd.Series(range(len(values))).groupby(
        to_text(owner, notes), sort=False, dropna=False
    ):
        if pd.isna(name):
            raise ValueError(
                f"Cell {owner.address(rows.iloc[0])} is empty. Give every row its series."
            )
        _refuse_repeats(values.index[rows], owner.rows[rows])
        parts |= {f"{name}: {title}": column.iloc[rows] for title, column in values.items()}
    return pd.DataFrame(parts)


def _refuse_repeats(times: pd.Index, rows: np.ndarray) -> None:
    if not times.is_unique:
        time = times[times.duplicated()][0]
        first, second = rows[times == time][:2] + 1
        fault = f"Rows {first} and {second} have the same time, {shown(time)}. Keep only one."
        raise refusal(fault, " If they belong to different series, name that column", see("group"))


def _on_grid(
    table: pd.DataFrame, gaps: str, trained: str | None, notes: list[Note]
) -> tuple[pd.DataFrame, str | float]:
    """Give each missing time a blank row, unless gaps are to be ignored."""
    times, dated = table.index, isinstance(table.index, pd.DatetimeIndex)
    if len(times) < 2:
        return table, (trained or "1D") if dated else 1
    usual = pd.Series(times).diff().median()
    step = (trained or time_step(times)) if dated else float(usual)
    if (
        dated
        and trained
        and not 0.5 < usual / (np.diff(dates_from(times[0], trained, 9)).mean()) < 2.5
    ):
        own, wanted = (step_in_words(one) for one in (time_step(times), trained))
        raise ValueError(
            f"The sheet's step is: {own}. The model's is: {wanted}. Train on this sheet."
        )
    if dated:
        notes.append(Note(f"Step: {step_in_words(str(step))}."))
    if gaps == "ignore":
        return table, step
    count = int(
        min((times[-1] - times[0]) / usual * (3 if trained else 1.2) + 2, _MOST_FILLED * len(times))
    )
    grid = _steps_from(times[0], step, count)
    places = (
        grid.get_indexer(times)
        if dated
        else grid.get_indexer(times, "nearest", tolerance=usual / 10)
    )
    if (places < 0).any():
        fault = f"The times do not keep to equal steps: see {shown(times[places.argmin()])}."
        raise refusal(
            fault,
            " Correct it, or use ",
            Option("gaps", "ignore"),
            " to take the rows as they come.",
        )
    return table.set_axis(places).reindex(range(places[-1] + 1)).set_axis(
        grid[: places[-1] + 1]
    ), step


def _unfinished(table: pd.DataFrame) -> list[str]:
    return list(table.columns[table.iloc[-1].isna()]) or list(table)


def _without_gaps(
    table: pd.DataFrame, names: list[str], gaps: str, notes: list[Note]
) -> tuple[list[pd.Series], pd.DataFrame]:
    if empty := [name for name in table if table[name].isna().all()]:
        raise refusal(f"{quote(empty[0])} has no value. Leave it out", see("drop"))
    holes = table.isna() & table.ffill().notna() & table.bfill().notna()
    if count := int(holes.to_numpy().sum()):
        name = holes.any().idxmax()
        fault = f"{quote(name)} has no value for {shown(holes[name].idxmax())}" + (
            f" ({count:,} gaps in all)" if count > 1 else ""
        )
        if gaps == "refuse":
            fill, ignore = Option("gaps", "fill"), Option("gaps", "ignore")
            raise refusal(
                fault,
                ". Add it, or use ",
                fill,
                " to repeat the last value, or ",
                ignore,
                " to take the rows as they come.",
            )
        done = (
            "The last value is repeated there" if gaps == "fill" else "Such times are passed over"
        )
        notes.append(Caution(f"{fault}. {done}."))
        table = table.mask(holes, table.ffill()) if gaps == "fill" else table[~holes.any(axis=1)]
    if len(names) < table.shape[1]:  # further inputs need every column from the same start
        table = table[table.ffill().notna().all(axis=1)]
    series = [table[name].dropna() for name in names]
    aligned = all(one.index.equals(series[0].index) for one in series)
    if not aligned and len(names) < table.shape[1]:
        raise refusal(
            "With further columns, the targets must end in the same row. "
            "Name all as targets, or leave some out",
            see("target", "drop"),
        )
    inputs = table.drop(columns=names)
    return series, inputs.loc[series[0].index[0] :] if aligned else inputs.iloc[:0]


def _plain_index(times: pd.Index, step: str | float) -> pd.Index:
    if isinstance(step, str):
        return times if _is_even(times, step) else pd.RangeIndex(len(times))
    whole = (times % 1 == 0).all() and (np.diff(times) == step).all()
    return times.astype(int) if whole else pd.RangeIndex(len(times))


def _steps_from(first: pd.Timestamp | float, step: str | float, count: int) -> pd.Index:
    if isinstance(step, str):
        return dates_from(first, step, count)
    return pd.Index([float(f"{first + step * k:.12g}") for k in range(count)])


def _is_even(times: pd.DatetimeIndex, step: str | None = None) -> bool:
    return len(times) < 2 or bool(
        (dates_from(times[0], step or time_step(times), len(times)) == times).all()
    )


def shown(time: object) -> str:
    """Write a time as briefly as it allows."""
    return str(time).removesuffix(" 00:00:00").removesuffix(".0")
