"""Series as users give them: their values, inputs and labels, and the form of their forecasts."""

import datetime
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.forecasting.calendar import Calendar, calendar_of, usual_season
from elmtutor.forecasting.habits import wild

Forecast: TypeAlias = np.ndarray | pd.Series | pd.DataFrame | list


class Labels(NamedTuple):
    """The index of a pandas series, in a form that a model file can hold."""

    first: str | int
    length: int
    step: int | str | Calendar  # of whole numbers, of periods or of dates
    zone: str | None = None
    season: int = 0  # what the dates suggest, or 0 with no dates

    def onwards(self, ahead: int) -> pd.Index:
        """Return the last label, and so many after it."""
        count = self.length + ahead
        if isinstance(self.step, Calendar):
            first = pd.Timestamp(self.first)
            labels = self.step.dates(first.tz_convert(self.zone) if self.zone else first, count)
        elif isinstance(self.step, str):
            labels = pd.period_range(self.first, periods=count, freq=self.step)
        else:
            labels = pd.RangeIndex(self.first, int(self.first) + count * self.step, self.step)
        return labels[self.length - 1 :]


class History(NamedTuple):
    """Each series as a table, oldest row first, with a row for each step ahead at its end.

    Column 0 holds the values, and the rest any further inputs. What is not known yet is NaN.
    """

    tables: list[Matrix]
    horizon: int
    form: str  # "one", "table" or "list"
    names: list[object]
    labels: list[Labels | None]  # None for a plain array

    @property
    def values(self) -> list[Vector]:
        return [table[: -self.horizon, 0] for table in self.tables]

    def with_inputs(self, title: str, given: ArrayLike | list | None, names: list) -> "History":
        """Add the columns of "past" or "future": one table for all the series, or one for each."""
        tables, blank = [], self.horizon if title == "past" else 0
        for table, part in zip(self.tables, for_each(given, len(self.tables)), strict=True):
            if isinstance(part, pd.DataFrame) and set(names) <= set(part):
                part = part[names]
            shape = len(table) - blank, len(names)
            if part is None or not names or pd.DataFrame(part).shape != shape:
                raise ValueError(
                    f"{title} must have shape {shape}: the columns given to fit, and a row for "
                    f"each time{'' if blank else ' and each step ahead'}. Series that share it "
                    "must be equally long."
                )
            tables.append(np.hstack([table, _padded(_numbers(part, title).reshape(shape), blank)]))
        return self._replace(tables=tables)

    def after(self, earlier: "History") -> "History":
        """Put earlier rows before these, where the labels show that none is missing between."""
        tables = []
        pairs = zip(self.tables, earlier.tables, self.labels, earlier.labels, strict=True)
        for new, old, own, theirs in pairs:
            if own and theirs and (own.step, own.zone) == (theirs.step, theirs.zone):
                added = theirs.onwards(own.length).get_indexer(own.onwards(0))[0]
                if added > 0:
                    new = np.vstack([old[: max(0, len(old) - len(new) + added)], new])
            tables.append(new)
        return self._replace(tables=tables)

    def last(self, count: int) -> "History":
        """Return a copy of the last `count` values, and of the rows ahead."""
        return self._replace(tables=[one[-count - self.horizon :].copy() for one in self.tables])

    def tamed(self) -> "History":
        """Return a copy in which each wild value is filled in from its neighbours."""
        tamed = self._replace(tables=[table.copy() for table in self.tables])
        for values in tamed.values:
            bad = wild(values)
            values[bad] = np.interp(np.flatnonzero(bad), np.flatnonzero(~bad), values[~bad])
        return tamed

    def until(self, origins: Iterable) -> "History":
        """Return a table for each pair of a series' number and a count of its first values.

        Its rows ahead then hold what came true. Only a network's targets may read that.
        """
        return self._replace(tables=[self.tables[k][: t + self.horizon] for k, t in origins])

    def shaped(self, forecasts: Matrix) -> Forecast:
        """Give forecasts, (series, horizon), the form of the series."""
        if self.form == "table":
            if self.labels[0] is None:
                return forecasts.T
            return pd.DataFrame(forecasts.T, self.labels[0].onwards(self.horizon)[1:], self.names)
        parts = [
            pd.Series(values, labels.onwards(self.horizon)[1:], name=name) if labels else values
            for values, labels, name in zip(forecasts, self.labels, self.names, strict=True)
        ]
        return parts if self.form == "list" else parts[0]


def history_of(series: ArrayLike | list, horizon: int, known: Labels | None = None) -> History:
    """Read one series or several. `known` are the labels of the training data."""
    if isinstance(series, list | tuple) and len(series) and np.ndim(series[0]):
        form, parts = "list", list(series)
    elif isinstance(series, pd.DataFrame):
        form, parts = "table", [column for _, column in series.items()]
    elif np.ndim(series) == 2:
        form, parts = "table", list(np.asarray(series).T)
    else:
        form, parts = "one", [series]
    if not parts or any(np.ndim(part) != 1 or not len(part) for part in parts):
        raise ValueError(
            "Give one series, a table with a series in each column, or a list of series."
        )
    tables = [_padded(_numbers(part, "A series")[:, None], horizon) for part in parts]
    labels = [
        _labels_of(part.index, known and known.step) if isinstance(part, pd.Series) else None
        for part in (parts[:1] if form == "table" else parts)  # a table's columns share theirs
    ]
    names = [getattr(part, "name", None) for part in parts]
    return History(tables, horizon, form, names, labels * (len(parts) // len(labels)))


def for_each(inputs: Any, n_series: int) -> list:
    """Return a table of inputs for each series: its own, or the one that they share."""
    own = isinstance(inputs, list) and all(isinstance(part, pd.DataFrame) for part in inputs)
    return inputs if own and len(inputs) == n_series else [inputs] * n_series


def _padded(rows: Matrix, blank: int) -> Matrix:
    return np.vstack([rows, np.full((blank, rows.shape[1]), np.nan)])


def _numbers(values: ArrayLike, title: str) -> np.ndarray:
    numbers = pd.to_numeric(np.ravel(values), errors="coerce")
    if np.asarray(values).dtype.kind in "Mm" or np.any(
        pd.isna(numbers) & pd.notna(np.ravel(values))
    ):
        raise ValueError(
            f"{title} must hold numbers alone. Dates go in the index: table.set_index(...)."
        )
    if not np.isfinite(numbers).all():
        raise ValueError(
            f"{title} holds NaN or infinity. Fill the gaps first, as with series.ffill()."
        )
    return numbers.astype(float)


def _labels_of(index: pd.Index, step: object) -> Labels:
    """`step` is that of the training data, for a few rows cannot show their own."""
    if not isinstance(index, pd.PeriodIndex | pd.DatetimeIndex):
        if len(index) > 2 and index.is_monotonic_decreasing and index.is_unique:
            raise ValueError("The index falls. Put the oldest value first: series.sort_index().")
        if pd.api.types.is_integer_dtype(index):
            gaps = set(np.diff(index)) or {step if isinstance(step, int) else 1}
            if len(gaps) == 1 and min(gaps) > 0:
                return Labels(int(index[0]), len(index), int(min(gaps)))
        return Labels(0, len(index), 1)  # other labels give way to positions
    if isinstance(index, pd.PeriodIndex):
        if index.equals(pd.period_range(index[0], periods=len(index))):
            season = usual_season(index.to_timestamp())
            return Labels(str(index[0]), len(index), index.freqstr, season=season)
    elif (index[1:] > index[:-1]).all() and (
        calendar := calendar_of(index, step if isinstance(step, Calendar) else None)
    ):
        zone = index.tz and _zone_name(index.tz)
        return Labels(index[0].isoformat(), len(index), calendar, zone, usual_season(index))
    raise ValueError(
        "The dates must follow a calendar, with no gap or repeat. Use series.sort_index(), "
        "fill gaps with series.asfreq(step).ffill(), or drop the dates with series.to_numpy()."
    )


def _zone_name(zone: datetime.tzinfo) -> str:
    """Return the text from which pandas makes this time zone again."""
    if (offset := zone.utcoffset(None)) is not None:
        return str(datetime.timezone(offset))
    return re.sub(r"tzfile\('(?:.*zoneinfo/)?(.*)'\)", r"dateutil/\1", str(zone))
