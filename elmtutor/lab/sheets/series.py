"""Read a sheet as one or more series in time, and say what was understood.

The rows get their times, and each series gets a column. Then every missing time gets a blank row,
and the blanks inside a series are refused, filled or passed over.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from elmtutor.forecasting.calendar import dates_from, step_in_words, time_step
from elmtutor.lab.sheets.cells import fold
from elmtutor.lab.sheets.columns import Column, read_times, time_columns, to_groups, to_numbers
from elmtutor.lab.sheets.opening import is_unnamed, naming, open_sheet
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

Step = str | float  # a pandas frequency for dates, and else a number
_AS_THEY_COME = Note(Option("gaps", "ignore"), " to take the rows as they come.")


@dataclass(frozen=True)
class SeriesSheet:
    """Each series up to its last value, and the further columns for as long as the sheet goes."""

    series: list[pd.Series]
    inputs: pd.DataFrame
    step: Step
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
        found = dict(zip(map(fold, own), self.series, strict=True))
        if not (lacking := [name for name in names if fold(str(name)) not in found]):
            return replace(self, series=[found[fold(str(name))].rename(name) for name in names])
        if len(own) == len(names) and any(map(is_unnamed, own + names)):
            return self
        raise ValueError(
            f"The model forecasts {some(map(quote, lacking))}, but the sheet has "
            f"{some(map(quote, own))}."
        )

    def for_model(self) -> pd.Series | pd.DataFrame | list[pd.Series]:
        """Return the series as `ELMForecaster` takes them. It wants no times that have gaps."""
        series = [one.set_axis(_plain_index(one.index, self.step)) for one in self.series]
        if len(series) == 1:
            return series[0]
        return pd.concat(series, axis="columns") if _aligned(series) else series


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
        columns, notes = sheet.without(drop), sheet.notes
        timing = [sheet.find(time)] if time else time_columns(columns) or _counter(columns)
        if timing:
            times = _times(timing, date_order, notes)
        else:
            times = pd.RangeIndex(1, len(sheet.rows) + 1)
            notes.append(
                Note("No dates were found, so the top row is taken to be the oldest", see("time"))
            )
        columns = [column for column in columns if column not in timing]
        owner = sheet.find(group) if group else _owner(columns, times)
        asked = sheet.select(target)
        numeric = _numeric([column for column in columns if column is not owner], asked, notes)
        table = pd.DataFrame({column.name: to_numbers(column, notes) for column in numeric}, times)
        _refuse_repeats(times, owner, sheet.rows)
        if owner:
            table = _side_by_side(table[list(asked or table)], owner, notes)
        if len(table) > 1 and table.index.is_monotonic_decreasing:
            notes.append(
                Note("The newest row comes first, so the rows are taken from the bottom up.")
            )
        table = table.sort_index()
        found = _step(table.index, step, notes)
        if gaps != "ignore" and len(table) > 1:
            table = _with_missing_times(table, found)
        unfinished = list(table.columns[table.iloc[-1].isna()])
        names = list(table) if owner else list(asked or unfinished or table)
        series, inputs = _split(_without_holes(table, gaps, notes), names)
    told = some(f"{quote(one.name)} ({len(one):,} values)" for one in series)
    notes.append(Note(f"To forecast: {told}", see("target")))
    time_name = timing[0].name if timing else "step"
    return SeriesSheet(series, inputs, found, time_name, notes, numeric[0].decimal)


def _counter(columns: list[Column]) -> list[Column]:
    """Return the first column if it mostly moves in equal steps, as 1, 2, 3 or seconds do."""
    counts = len(columns) > 1 and columns[0].uneven_steps(0.02) < (len(columns[0].cells) - 1) / 5
    return columns[:1] if counts else []


def _times(timing: list[Column], date_order: str | None, notes: list[Note]) -> pd.Index:
    column, found = timing[0], read_times(timing)
    times = found.get(str(date_order), next(iter(found.values())))
    if times.isna().mean() > 0.5 and column.kind == "number":
        times = pd.Index(to_numbers(column, notes))
    elif len(found) > 1 and date_order not in found:
        doubt = f"In {column}, either the day or the month may come first"
        even = [
            first
            for first, dates in found.items()
            if _is_even(dates.dropna().unique().sort_values())
        ]
        if len(even) != 1:
            orders = Option("date_order", "day"), " or ", Option("date_order", "month")
            raise refusal(doubt, ". Use ", *orders, ".")
        times = found[even[0]]
        notes.append(
            Caution(f"{doubt}. The {even[0]} is taken, which leaves no gap", see("date_order"))
        )
    if len(unread := np.flatnonzero(times.isna())):
        raise refusal(
            f"Cell {column.address(unread[0])} holds {quote(column.cells[unread[0]])}, which is no "
            "date. Write it as 2026-03-01, or leave the row out",
            see("rows", "time"),
        )
    span = f"from {_shown(times.min())} to {_shown(times.max())}"
    notes.append(Note(f"Time: {some(timing)}, {span}", see("time")))
    return times


def _owner(columns: list[Column], times: pd.Index) -> Column | None:
    """Find the column of names that tells apart the rows of one time, with a few rows for each."""
    names = (c for c in columns if c.kind == "text" or c.named_as("identifier"))
    telling = (c for c in names if pd.MultiIndex.from_arrays([times, c.codes]).is_unique)
    owners = (column for column in telling if len(column.distinct) <= len(times) / 5)
    return None if times.is_unique else next(owners, None)


def _numeric(columns: list[Column], asked: dict[str, Column], notes: list[Note]) -> list[Column]:
    kept = []
    for column in columns:
        reason = column.reason_to_leave_out(alone=len(columns) == 1)
        if column.kind == "text":
            reason = "it holds text"
        elif np.count_nonzero(column.cells != "") < min(8, len(column.cells) / 5):  # remarks
            reason = reason or "it has hardly any values"
        if reason and column.name not in asked:
            notes.append(Caution(f"Left out {column}: {reason}."))
        else:
            kept.append(column)
    if not kept or not set(asked.values()) <= set(kept):
        raise refusal(
            "No column of numbers is left to forecast", see("target", "time", "separator")
        )
    return kept


def _refuse_repeats(times: pd.Index, owner: Column | None, rows: np.ndarray) -> None:
    keys = pd.MultiIndex.from_arrays([times, owner.codes]) if owner else times
    if len(repeats := keys[keys.duplicated()]):
        first, second, *_ = np.flatnonzero(keys.isin(repeats[:1]))
        raise refusal(
            f"Rows {rows[first] + 1} and {rows[second] + 1} have the same time, "
            f"{_shown(times[first])}. Keep only one. If they belong to different series, name "
            "that column",
            see("group"),
        )


def _side_by_side(table: pd.DataFrame, owner: Column, notes: list[Note]) -> pd.DataFrame:
    notes.append(Note(f"Each value of {owner} has its own series", see("group")))
    parts = table.groupby(to_groups(owner, np.arange(len(table)), notes).to_numpy(), sort=False)
    return pd.DataFrame({f"{name}: {title}": part[title] for name, part in parts for title in part})


def _step(times: pd.Index, trained: str | None, notes: list[Note]) -> Step:
    """Return the step between rising times. For dates, that of a trained model comes first."""
    if not isinstance(times, pd.DatetimeIndex):
        return float(_usual_gap(times)) if len(times) > 1 else 1
    if len(times) < 2:
        return trained or "1D"
    # Weekends and the odd gap stretch the steps of a few rows, so only another scale is refused.
    if trained and not 0.5 < _usual_gap(times) / _mean_gap(times[0], trained) < 2.5:
        raise ValueError(
            f"The sheet's step is: {step_in_words(time_step(times))}. "
            f"The model's is: {step_in_words(trained)}. Train on this sheet."
        )
    step = trained or time_step(times)
    notes.append(Note(f"Step: {step_in_words(step)}."))
    return step


def _with_missing_times(table: pd.DataFrame, step: Step) -> pd.DataFrame:
    """Give each missing time a blank row."""
    times, gap = table.index, _mean_gap(table.index[0], step)
    spanned = int((times[-1] - times[0]) / gap * 1.2) + 2  # months and weekends vary a little
    grid = _steps_from(times[0], step, min(spanned, 10 * len(times)))  # a typo may span centuries
    slack = gap * 0 if isinstance(step, str) else gap / 10  # numbers may have been rounded
    places = grid.get_indexer(times, "nearest", tolerance=slack)
    if (places < 0).any():
        fault = f"The times do not keep to equal steps: see {_shown(times[places.argmin()])}."
        raise refusal(fault, " Correct it, or use ", _AS_THEY_COME)
    return table.set_axis(grid[places]).reindex(grid[: places[-1] + 1])


def _without_holes(table: pd.DataFrame, gaps: str, notes: list[Note]) -> pd.DataFrame:
    """Apply the rule for blanks that have values both before and after them."""
    if empty := [name for name in table if table[name].isna().all()]:
        raise refusal(f"{quote(empty[0])} has no value. Leave it out", see("drop"))
    holes = table.isna() & table.ffill().notna() & table.bfill().notna()
    if not (count := holes.to_numpy().sum()):
        return table
    name, in_all = holes.any().idxmax(), f" ({count:,} gaps in all)" if count > 1 else ""
    fault = f"{quote(name)} has no value for {_shown(holes[name].idxmax())}{in_all}."
    if gaps == "refuse":
        fill = Note(Option("gaps", "fill"), " to repeat the last value")
        raise refusal(fault, " Add it, or use ", fill, ", or ", _AS_THEY_COME)
    if gaps == "fill":
        notes.append(Caution(f"{fault} The last value is repeated there."))
        return table.mask(holes, table.ffill())
    notes.append(Caution(f"{fault} Such times are passed over."))
    return table[~holes.any(axis="columns")]


def _split(table: pd.DataFrame, names: list[str]) -> tuple[list[pd.Series], pd.DataFrame]:
    """Return the series with these names, and the other columns from the same start."""
    if has_inputs := len(names) < table.shape[1]:
        table = table[table.ffill().notna().all(axis="columns")]
    series, inputs = [table[name].dropna() for name in names], table.drop(columns=names)
    if _aligned(series):
        return series, inputs.loc[series[0].index[0] :]
    if has_inputs:
        raise refusal(
            "With further columns, the targets must end in the same row. "
            "Name all as targets, or leave some out",
            see("target", "drop"),
        )
    return series, inputs.iloc[:0]


def _aligned(series: list[pd.Series]) -> bool:
    return all(one.index.equals(series[0].index) for one in series)


def _steps_from(first: pd.Timestamp | float, step: Step, count: int) -> pd.Index:
    if isinstance(step, str):
        return dates_from(first, step, count)
    return pd.Index([float(f"{first + step * k:.12g}") for k in range(count)])


def _usual_gap(times: pd.Index) -> pd.Timedelta | float:
    return pd.Series(times).diff().median()


def _mean_gap(first: pd.Timestamp | float, step: Step) -> pd.Timedelta | float:
    return pd.Series(_steps_from(first, step, 11)).diff().mean()


def _is_even(times: pd.Index, step: Step | None = None) -> bool:
    return len(times) < 2 or all(
        _steps_from(times[0], step or time_step(times), len(times)) == times
    )


def _plain_index(times: pd.Index, step: Step) -> pd.Index:
    """Return dates or whole numbers in equal steps, or else a count of the rows."""
    if isinstance(step, str) and _is_even(times, step):
        return times
    whole = not isinstance(step, str) and all(times % 1 == 0) and _is_even(times, step)
    return times.astype(int) if whole else pd.RangeIndex(len(times))


def _shown(time: object) -> str:
    """Write a time as briefly as it allows."""
    return str(time).removesuffix(" 00:00:00").removesuffix(".0")
