"""The step between the dates of a series, and the dates that follow it."""

from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from elmtutor.core.arrays import Matrix, Vector

_DAY = pd.Timedelta(days=1)


def time_step(times: pd.DatetimeIndex) -> str:
    """Return the usual step between rising times, as a pandas frequency. Gaps do not disturb it."""
    times = times.tz_localize(None)
    gap = times.to_series().diff().mode().iloc[0]
    if gap >= 28 * _DAY and (gap.days % 7 or times.day_of_week.nunique() > 1):
        return f"{round(gap.days / 30.44)}{'ME' if times.is_month_end.all() else 'MS'}"
    if gap == _DAY and times.day_of_week.max() < 5 and times[-1] - times[0] >= 7 * _DAY:
        return "B"
    return (
        f"{gap.days}D"
        if gap % _DAY == pd.Timedelta(0)
        else pd.tseries.frequencies.to_offset(gap).freqstr
    )


def dates_from(first: pd.Timestamp, step: str, count: int) -> pd.DatetimeIndex:
    """Return `first` and the times after it. Monthly dates keep their day of the month."""
    if step.endswith("MS") and first.day > 1:
        return pd.DatetimeIndex(
            [first + pd.DateOffset(months=k * int(step[:-2] or 1)) for k in range(count)]
        )
    return pd.date_range(first, periods=count, freq=step)


def step_in_words(step: str) -> str:
    if step.endswith(("MS", "ME")):
        months = int(step[:-2] or 1)
        return {1: "month", 3: "quarter", 12: "year"}.get(months, f"{months} months")
    return {"B": "working day", "1D": "day", "7D": "week", "h": "hour"}.get(step, step)


Forecast: TypeAlias = np.ndarray | pd.Series | pd.DataFrame | list


@dataclass(frozen=True)
class History:
    """The values of each series, oldest first. A model file keeps the last of them like this."""

    values: list[Vector]
    form: str  # "one", "table" or "list"
    names: list[object]
    # For each series of pandas: its last label, the step to the next, and the time zone.
    ends: list[tuple[str | int, str | int, str | None] | None]

    @classmethod
    def of(cls, series: ArrayLike | list, step: object = None) -> Self:
        """`step` is that of the training dates, for a few rows cannot show their own."""
        if isinstance(series, list | tuple) and len(series) and np.ndim(series[0]):
            form, parts = "list", list(series)
        elif isinstance(series, pd.DataFrame):
            form, parts = "table", [column for _, column in series.items()]
        else:
            form = "table" if np.ndim(series) == 2 else "one"
            parts = list(np.asarray(series).T) if form == "table" else [series]
        values = [numbers_of(part, "A series") for part in parts]
        if not values or any(part.ndim != 1 or not len(part) for part in values):
            raise ValueError(
                "Give one series, a table with a series in each column, or a list of series."
            )
        names = [getattr(part, "name", None) for part in parts]
        if form == "table":
            return cls(values, form, names, [_end_of(parts[0], step)] * len(parts))
        return cls(values, form, names, [_end_of(part, step) for part in parts])

    def last(self, count: int) -> Self:
        return replace(self, values=[part[-count:].copy() for part in self.values])

    def after(self, earlier: "History") -> Self:
        """Put earlier values before these, where the dates show that none is missing between."""
        if len(earlier.values) != len(self.values):
            return self
        joined = []
        for new, old, end, old_end in zip(
            self.values, earlier.values, self.ends, earlier.ends, strict=True
        ):
            if end and old_end and end[1:] == old_end[1:]:
                following = _labels(old_end, len(new))
                shift = following.get_indexer([_labels(end, 0, first=0)[0]])[0] + 1
                new = np.append(old[: max(0, len(old) - len(new) + shift)], new) if shift else new
            joined.append(new)
        return replace(self, values=joined)

    def shaped(self, forecasts: Matrix) -> Forecast:
        """Give forecasts, (series, horizon), the form of the series."""
        horizon = forecasts.shape[1]
        if self.form == "table":
            end = self.ends[0]
            return (
                forecasts.T
                if end is None
                else pd.DataFrame(forecasts.T, _labels(end, horizon), self.names)
            )
        parts = [
            values if end is None else pd.Series(values, _labels(end, horizon), name=name)
            for values, end, name in zip(forecasts, self.ends, self.names, strict=True)
        ]
        return parts if self.form == "list" else parts[0]


def numbers_of(values: ArrayLike, title: str) -> np.ndarray:
    try:
        numbers = (
            np.asarray(values, dtype=float) if np.asarray(values).dtype.kind not in "Mm" else None
        )
    except (TypeError, ValueError):
        numbers = None
    if numbers is None:
        raise ValueError(
            f"{title} must hold numbers alone. Dates go in the index: table.set_index(...)."
        )
    if not np.isfinite(numbers).all():
        raise ValueError(
            f"{title} holds NaN or infinity. Fill the gaps first, as with series.ffill()."
        )
    return numbers


def _end_of(series: object, step: object) -> tuple[str | int, str | int, str | None] | None:
    if not isinstance(series, pd.Series):
        return None
    index = series.index
    if isinstance(index, pd.PeriodIndex):
        fault = not index.equals(pd.period_range(index[0], periods=len(index)))
        end = str(index[-1]), index.freqstr, "period"
    elif isinstance(index, pd.DatetimeIndex):
        fault = not (index.is_monotonic_increasing and index.is_unique)
        steps = [step] if isinstance(step, str) else []
        steps += [time_step(index)] if len(index) > 1 and not fault else []
        fitting = [
            s
            for s in steps
            if dates_from(index[0], s, len(index)).as_unit(index.unit).equals(index)
        ]
        fault = not fitting
        end = index[-1].isoformat(), "".join(fitting[:1]), index.tz and str(index.tz)
    else:
        if len(index) > 2 and index.is_monotonic_decreasing and index.is_unique:
            raise ValueError("The index falls. Put the oldest value first: series.sort_index().")
        gaps = set(np.diff(index)) if pd.api.types.is_integer_dtype(index) else set()
        if len(index) == 1 and isinstance(step, int) and pd.api.types.is_integer_dtype(index):
            gaps = {step}
        even = len(gaps) == 1 and min(gaps) > 0
        return (int(index[-1]), int(min(gaps)), None) if even else (len(index) - 1, 1, None)
    if fault:
        raise ValueError(
            "The dates must rise in equal steps, with no gap or repeat. Use series.sort_index(), "
            "fill gaps with series.asfreq(step).ffill(), or drop the dates with series.to_numpy()."
        )
    return end


def _labels(end: tuple, count: int, first: int = 1) -> pd.Index:
    """Return the labels from `first` to `count` steps after the end."""
    last, step, zone = end
    if isinstance(last, int):
        return pd.RangeIndex(last + first * step, last + (count + 1) * step, step)
    if zone == "period":
        return pd.period_range(last, periods=count + 1, freq=step)[first:]
    start = pd.Timestamp(last).tz_convert(zone) if zone else pd.Timestamp(last)
    return dates_from(start, step, count + 1)[first:]
