"""Read a sheet as one or more series in time, and say what was understood.

The rows get their times, and the columns their roles. Then every time that the calendar expects
gets a row, and the blanks inside a series are refused, filled or passed over.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from elmtutor.forecasting import ELMForecaster
from elmtutor.forecasting.calendar import Calendar, calendar_of, time_step
from elmtutor.forecasting.habits import wild
from elmtutor.lab.sheets.cells import fold
from elmtutor.lab.sheets.columns import (
    Column,
    read_times,
    time_columns,
    to_groups,
    to_numbers,
    to_text,
)
from elmtutor.lab.sheets.dates import in_order
from elmtutor.lab.sheets.opening import is_unnamed, naming, open_sheet
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

Step = Calendar | float  # of dates, or of numbers
_AS_THEY_COME = Note(Option("gaps", "ignore"), " to take the rows as they come.")


@dataclass(frozen=True)
class SeriesSheet:
    """Each series up to its last value, and its inputs for as long as the sheet goes."""

    series: list[pd.Series]
    inputs: list[pd.DataFrame]
    step: Step
    time_name: str
    notes: list[Note]
    decimal: str

    def following(self, number: int, count: int) -> pd.Index:
        """Return the times of a series' next values: the sheet's own, then the calendar's."""
        times = self.inputs[number].index
        later = _steps_from(times[-1], self.step, count + 1)
        return times[len(self.series[number]) :].append(later[later > times[-1]])[:count]

    def only(self, names: list[str | None]) -> "SeriesSheet":
        """Return a model's series, in its order. If either side has no names, go by position."""
        own = [one.name for one in self.series]
        places = pd.Index(map(fold, own)).get_indexer([fold(str(name)) for name in names])
        if min(places) >= 0:
            series = [self.series[k].rename(name) for k, name in zip(places, names, strict=True)]
            return replace(self, series=series, inputs=[self.inputs[k] for k in places])
        if len(own) == len(names) and any(map(is_unnamed, own + names)):
            return self
        raise ValueError(
            f"The model forecasts {some(map(quote, names))}, but the sheet has "
            f"{some(map(quote, own))}."
        )

    def for_model(self, known: Calendar | None = None) -> pd.Series | pd.DataFrame | list:
        """Return the series as `ELMForecaster` takes them. It wants no times that have gaps."""
        series = [one.set_axis(_plain_index(one.index, known)) for one in self.series]
        if len(series) == 1:
            return series[0]
        aligned = all(one.index.equals(series[0].index) for one in series)
        return pd.concat(series, axis="columns") if aligned else series


def read_series(
    path: Path,
    model: ELMForecaster | None = None,
    *,
    target: Sequence[str] = (),
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
    time: str | None = None,
    group: str | None = None,
    date_order: str | None = None,
    gaps: str = "refuse",
    **layout: Any,
) -> SeriesSheet:
    """A trained `model` knows its columns and its calendar, which a few rows could not show."""
    with naming(path):
        sheet = open_sheet(path, **layout)
        columns, notes = sheet.without(drop), sheet.notes
        timing = [sheet.find(time)] if time else time_columns(columns) or _like_time(columns)
        minutes = [c for c in columns if timing[1:] and fold(c.name) in ("minute", "分", "分钟")]
        times = _times(timing, date_order, notes) if timing else pd.RangeIndex(len(sheet.rows)) + 1
        if minutes:
            times += pd.to_timedelta(to_numbers(minutes[0], notes), "min")
        span = f"Time: {some(timing + minutes)}, from {shown(times.min())} to {shown(times.max())}"
        undated = "No dates were read, so the top row is taken to be the oldest"
        notes.append(Note(span if timing else undated, see("time")))
        columns = [column for column in columns if column not in timing + minutes]
        owner = sheet.find(group) if group else _owner(columns, times)
        columns = [column for column in columns if column is not owner]
        _refuse_repeats(times, owner, sheet.rows)

        asked, kept = list(sheet.select(target).values()), list(sheet.select(keep).values())
        if model:  # its series may be called "shop: sales", and its inputs "day = holiday"
            names = [
                fold(str(name).split(": ", 1)[-1] if owner else str(name)) for name in model.names_
            ]
            asked = [column for column in columns if fold(column.name) in names]
            used = [column_of(name) for part in model.input_names_ for name in part or []]
            kept = [column for column in columns if asked and column.name in used]
        targets, others = _roles(columns, asked, kept, times, notes)
        others = kept if model else others
        table = pd.DataFrame({c.name: to_numbers(c, notes) for c in targets})
        table = table.assign(**{c.name: _input_values(c, notes) for c in others})

        owners = np.full(len(table), "")
        if owner:
            notes.append(Note(f"Each value of {owner} has its own series", see("group")))
            owners = to_groups(owner, table.index, notes).to_numpy() + ": "
        in_turn = times.unique().sort_values()
        step = _step(in_turn, calendar_in(model))
        grid = in_turn if gaps == "ignore" else _grid(in_turn, step)
        series, inputs = [], []
        for prefix, part in table.groupby(owners, sort=False):
            part = part.take(times[part.index].argsort())
            if model is None or model.kernels_:  # a model of format 2 must answer as it did
                part = _without_wild_values(part, targets, notes)
            places = grid.get_indexer(times[part.index], "nearest")
            part = part.set_axis(grid[places]).reindex(grid[places[0] : places[-1] + 1])
            part = _without_holes(part, prefix, gaps, notes)
            for column in targets:
                own = part[[column.name, *(other.name for other in others)]]
                own = own[own.ffill().notna().all(axis="columns")]  # from when all have begun
                series.append(own.pop(column.name).dropna().rename(prefix + column.name))
                inputs.append(own)
        if apart := [one.name for one in series if one.empty]:
            raise refusal(f"{quote(apart[0])} ends before an input begins", see("target", "drop"))
    told = some(quote(one.name) for one in series)
    notes.append(Note(f"To forecast: {told}", see("target")))
    time_name = timing[0].name if timing else "step"
    return SeriesSheet(series, inputs, step, time_name, notes, targets[0].decimal)


def calendar_in(model: ELMForecaster | None) -> Calendar | None:
    """Return the calendar of the dates that a model learnt from, if it had any."""
    step = model and getattr(model.recent_.labels[0], "step", None)
    return step if isinstance(step, Calendar) else None


def column_of(name: object) -> str:
    """Return the column behind an input. One of text gives several, such as "day = holiday"."""
    return str(name).partition(" = ")[0]


def shown(time: object) -> str:
    """Write a time as briefly as it allows."""
    return str(time).removesuffix(" 00:00:00").removesuffix(".0")


def _like_time(columns: list[Column]) -> list[Column]:
    """Find a time that is no known date. To pass over it might be to forecast the past."""
    for column in columns if len(columns) > 1 else []:
        numbers, named = column.kind == "number", column.named_as("time", "quarter")
        coded = re.search(r"(19|20)\d\d|\d\D+\d", str(column.cells[0]))  # as in FY24 P3
        if numbers and named and (column.named_as("date") or in_order(pd.Index(column.numbers))):
            return [column]
        if column.kind in ("date", "text") and (named or (coded and column.reason_to_leave_out())):
            return [column]
    # The first column may mostly move in equal steps, as 1, 2, 3 or seconds do.
    counts = len(columns) > 1 and columns[0].uneven_steps(0.02) < (len(columns[0].cells) - 1) / 5
    return columns[:1] if counts else []


def _times(timing: list[Column], date_order: str | None, notes: list[Note]) -> pd.Index:
    column, found = timing[0], read_times(timing)
    times = found.get(str(date_order), next(iter(found.values())))
    if times.isna().mean() > 0.5 and column.kind == "number":
        times = pd.Index(to_numbers(column, notes))
        if column.named_as("time") and 20_000 < times.min() <= times.max() < 60_000:
            # Excel counts the days, and these are those from 1954 to 2064.
            times = pd.to_datetime(times, unit="D", origin="1899-12-30").round("s")
    elif len(found) > 1 and date_order not in found:
        doubt = f"In {column}, either the day or the month may come first"
        even = [first for first, dates in found.items() if _has_no_gap(dates)]
        if len(even) != 1:
            orders = Option("date_order", "day"), " or ", Option("date_order", "month")
            raise refusal(doubt, ". Use ", *orders, ".")
        times = found[even[0]]
        notes.append(
            Note(f"{doubt}. The {even[0]} is taken, which leaves no gap", see("date_order"))
        )
    if len(unread := np.flatnonzero(times.isna())):
        raise refusal(
            f"Cell {column.address(unread[0])} holds {quote(column.cells[unread[0]])}, which is no "
            "date. Write it as 2026-03-01, or leave out the row or the column",
            see("rows", "drop", "time"),
        )
    return times


def _has_no_gap(dates: pd.DatetimeIndex) -> bool:
    """Months that are misread as days look like 1 to 12 January of each year."""
    calendar = calendar_of(dates.dropna().unique().sort_values())
    return calendar is not None and calendar.cycle != "year"


def _owner(columns: list[Column], times: pd.Index) -> Column | None:
    """Find the column of names that tells apart the rows of one time, with a few rows for each."""
    names = (c for c in columns if c.kind == "text" or c.named_as("identifier"))
    telling = (c for c in names if pd.MultiIndex.from_arrays([times, c.codes]).is_unique)
    owners = (column for column in telling if len(column.distinct) <= len(times) / 5)
    return None if times.is_unique else next(owners, None)


def _refuse_repeats(times: pd.Index, owner: Column | None, rows: np.ndarray) -> None:
    keys = pd.MultiIndex.from_arrays([times, owner.codes]) if owner else times
    if len(repeats := keys[keys.duplicated()]):
        first, second, *_ = np.flatnonzero(keys.isin(repeats[:1]))
        raise refusal(
            f"Rows {rows[first] + 1} and {rows[second] + 1} have the same time, "
            f"{shown(times[first])}. Keep only one. If they belong to different series, name "
            "that column",
            see("group"),
        )


def _roles(
    columns: list[Column],
    asked: list[Column],
    kept: list[Column],
    times: pd.Index,
    notes: list[Note],
) -> tuple[list[Column], list[Column]]:
    """Return the targets and the inputs. Targets end in blanks, or else are all the numbers."""
    reasons = {c: c.reason_to_leave_out(alone=len(columns) == 1) for c in columns}
    reasons |= {  # remarks
        c: "it has hardly any values"
        for c in columns
        if np.count_nonzero(c.cells != "") < min(8, len(times) / 5) and not reasons[c]
    }
    numeric = [c for c in columns if not reasons[c] and c.kind != "text" and c not in kept]
    blank = [c for c in numeric if np.isnan(c.numbers[times == times.max()]).all()]
    measured = [column for column in numeric if not _tells_time(column, times)]
    targets = asked or blank or measured or numeric
    if not targets or not set(targets) <= set(columns):
        raise refusal(
            "No column of numbers is left to forecast", see("target", "time", "separator")
        )
    others = [column for column in columns if column not in targets]
    # Text and the calendar are of use only if they are known ahead.
    ahead = times > times[~np.isnan(targets[0].numbers)].max()
    ended = [column for column in others if not (column.cells[ahead] != "").any()]
    reasons |= {c: "it holds text" for c in ended if c.kind == "text"}
    reasons |= {
        c: "it only repeats the calendar" for c in ended if c in numeric and c not in measured
    }
    for column in _parts_of(targets[0], [c for c in numeric if c in others]):
        reasons[column] = (
            f"it adds up with others to {quote(targets[0].name)}. The parts of a decomposition "
            "are made from later values, so a test on them would see the future"
        )
    unused = [column for column in others if reasons[column] and column not in kept]
    notes += [Note(f"Left out {column}: {reasons[column]}", see("keep")) for column in unused]
    return targets, [column for column in others if column not in unused]


def _tells_time(column: Column, times: pd.Index) -> bool:
    """Say whether the column is a code that the hour, the weekday or the like decides."""
    code = column.whole and len(column.distinct) > 1
    fields = ["hour", "day_of_week", "day", "month", "year"] if code else []
    parts = (pd.Series(column.numbers).groupby(getattr(times, f, times)) for f in fields)
    return any(len(part) <= len(times) / 2 and part.nunique().max() == 1 for part in parts)


def _parts_of(target: Column, columns: list[Column]) -> list[Column]:
    """Return the columns that add up to the target, as the modes of VMD or EMD do."""
    rows = pd.DataFrame({c: c.numbers for c in [*columns, target]}).dropna()
    whole = rows.pop(target)
    weights = np.linalg.lstsq(rows.assign(constant=1.0), whole, rcond=None)[0]
    parts = [c for c, weight in zip(columns, weights, strict=False) if abs(weight - 1) < 0.5]
    rest = whole - rows[parts].sum(axis="columns")  # VMD leaves a little over
    return parts if len(parts) > 1 and rest.std() < 0.2 * whole.std() else []


def _input_values(column: Column, notes: list[Note]) -> np.ndarray | pd.Categorical:
    if column.kind != "text":
        return to_numbers(column, notes)
    return pd.Categorical([text or "none" for text in to_text(column, notes)])  # as of no holiday


def _step(times: pd.Index, known: Calendar | None) -> Step:
    """Return the step of rising times. Dates with gaps show their calendar between the gaps."""
    if not isinstance(times, pd.DatetimeIndex):
        return float(_usual_gap(times)) if len(times) > 1 else 1.0
    if known:  # the odd gap stretches the steps of a few rows, so only another scale is refused
        expected = known.dates(times[0], len(times))
        if len(times) > 1 and not 0.5 < _usual_gap(times) / _usual_gap(expected) < 2.5:
            raise ValueError(
                f"The sheet's step is {_usual_gap(times)}. The model's is "
                f"{_usual_gap(expected)}. Train on this sheet."
            )
        return known
    # Nanoseconds span only 292 years, and 21,000 rows hold two weeks of minutes.
    times = times[times.year > times.year[-1] - 250][-21_000:]
    # All the rows, then halves, quarters and so on: a few of each size, the latest first.
    sizes = (len(times) // 2**halvings for halvings in range(len(times).bit_length() - 3))
    pieces = (times[end - n : end] for n in sizes for end in range(len(times), n - 1, -n)[:6])
    found = next(filter(None, map(calendar_of, pieces)), None)
    return found or Calendar(time_step(times) if len(times) > 1 else "1D")


def _grid(times: pd.Index, step: Step) -> pd.Index:
    """Return the times with those that are missing between them."""
    most = (times[-1] - times[0]) / pd.Series(times).diff().min() if len(times) > 1 else 0
    count = min(int(1.2 * most) + 5, 10 * len(times))  # a typo may span centuries
    grid = _steps_from(times[0], step, count)
    slack = pd.Timedelta(0) if isinstance(step, Calendar) else step / 10  # numbers may be rounded
    places = grid.get_indexer(times, "nearest", tolerance=slack)
    if (places < 0).any():
        fault = f"The times do not keep to equal steps: see {shown(times[places.argmin()])}."
        raise refusal(fault, " Correct it, or use ", _AS_THEY_COME)
    return grid[: places[-1] + 1]


def _without_wild_values(
    part: pd.DataFrame, targets: list[Column], notes: list[Note]
) -> pd.DataFrame:
    """Fill in each wild value from its neighbours, so that it spoils no score and no chart."""
    for column in targets:
        values = part[column.name].dropna()
        bad = wild(values.to_numpy())
        for row, value in values[bad].items():
            part.loc[row, column.name] = values.mask(bad).interpolate(limit_direction="both")[row]
            fault = f"Cell {column.address(row)} holds {value:g}, far from all the other values."
            notes.append(Caution(fault, " Its neighbours stand in for it."))
    return part


def _without_holes(table: pd.DataFrame, prefix: str, gaps: str, notes: list[Note]) -> pd.DataFrame:
    """Apply the rule for blanks that have values both before and after them."""
    if empty := [name for name in table if table[name].isna().all()]:
        raise refusal(f"{quote(prefix + empty[0])} has no value. Leave it out", see("drop", "rows"))
    holes = table.isna() & table.ffill().notna() & table.bfill().notna()
    if not (count := holes.to_numpy().sum()):
        return table
    name = holes.any().idxmax()
    first = shown(holes[name].idxmax())
    fault = f"{quote(prefix + name)} has no value for {first} (gaps in all: {count:,})."
    if gaps == "refuse":
        fill = Note(Option("gaps", "fill"), " to repeat the last value")
        raise refusal(fault, " Add it, or use ", fill, ", or ", _AS_THEY_COME)
    if gaps == "fill":
        notes.append(Note(f"{fault} The last value is repeated there", see("gaps")))
        return table.ffill().where(table.bfill().notna())
    notes.append(Note(f"{fault} Such times are passed over", see("gaps")))
    return table[~holes.any(axis="columns")]


def _steps_from(first: pd.Timestamp | float, step: Step, count: int) -> pd.Index:
    if isinstance(step, Calendar):
        return step.dates(first, count)
    return pd.Index([float(f"{first + step * k:.12g}") for k in range(count)])


def _usual_gap(times: pd.Index) -> pd.Timedelta | float:
    return pd.Series(times).diff().median()


def _plain_index(times: pd.Index, known: Calendar | None) -> pd.Index:
    """Return dates that follow a calendar, or whole numbers, or else a count of the rows."""
    if isinstance(times, pd.DatetimeIndex):
        return times if calendar_of(times, known) else pd.RangeIndex(len(times))
    return times.astype(int) if all(times % 1 == 0) else pd.RangeIndex(len(times))
