"""The calendar that the rows of a series follow, and the dates that come next."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_DAY = pd.Timedelta(days=1)
_CYCLES = {"day": _DAY, "week": 7 * _DAY, "month": 30 * _DAY, "year": 365 * _DAY}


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
    if step.lstrip("0123456789") == "MS" and first.day > 1:
        return pd.DatetimeIndex(
            [first + pd.DateOffset(months=k * int(step[:-2] or 1)) for k in range(count)]
        )
    return pd.date_range(first, periods=count, freq=step)


class Calendar(NamedTuple):
    """Equal steps, of which only some may have a row: the same ones in every cycle.

    Daytime hours are steps of an hour, with twelve places in each day. Ten-day periods are steps
    of a day, with three places in each month.

    >>> days = pd.to_datetime([f"2024-{m}-{d}" for m in (1, 2, 3) for d in (1, 11, 21)])
    >>> calendar_of(days).dates(days[-1], 3).strftime("%d %b").tolist()
    ['21 Mar', '01 Apr', '11 Apr']
    """

    step: str  # a pandas frequency
    cycle: str | None = None  # "day", "week", "month" or "year". None means no holes
    places: tuple[int, ...] = ()
    holidays: tuple[str, ...] = ()
    local: bool = True  # whether the steps follow the clock on the wall when it changes

    def dates(self, first: pd.Timestamp, count: int) -> pd.DatetimeIndex:
        """Return `count` times, from `first` on."""
        start = first.tz_localize(None) if self.local else first
        for doubling in range(14):  # look further, until enough steps have a row
            times = dates_from(start, self.step, count * 2**doubling)
            if self.cycle:
                times = times[np.isin(_places(times, self.cycle), self.places)]
            if self.holidays:
                times = times[~np.isin(times.strftime("%Y-%m-%d"), self.holidays)]
            if len(times) >= count:
                break
        if self.local and first.tz:  # of a time that comes twice, take the first
            summer = np.ones(len(times), dtype=bool)
            times = times.tz_localize(first.tz, ambiguous=summer, nonexistent="shift_forward")
        return times[:count]


def calendar_of(times: pd.DatetimeIndex, known: Calendar | None = None) -> Calendar | None:
    """Return the plainest calendar that gives exactly these rising times, or None.

    `known` is tried first, for a few rows cannot show their own calendar. Then comes the index's
    own `freq`. A hole must come in two cycles, or it is only a gap.
    """
    holidays = tuple(map(str, getattr(times.freq, "holidays", None) or ()))
    guesses = [known] if known else []
    # The name of a custom frequency leaves out its rules, so those are learnt from the rows.
    if times.freq and not type(times.freq).__name__.startswith(("Custom", "DateOffset")):
        guesses.append(Calendar(times.freqstr))
    if found := _first_to_fit(guesses, times):
        return found
    if len(times) < 2:
        return None
    times = pd.DatetimeIndex(times, freq=None)  # pandas finds no month ends beside a custom one
    wall = times.tz_localize(None).as_unit("us")  # nanoseconds span only 292 years
    gaps = np.diff(wall.asi8)
    if 60 * (common := np.gcd.reduce(gaps)) < min(gaps.min(), 86_400e6):
        return None  # stray seconds would make the search slow, and it would find nothing
    finest = pd.tseries.frequencies.to_offset(pd.Timedelta(common, unit="us"))
    usual = time_step(times)
    # The first and last working days of months are the only usual steps that no cycle repeats.
    guesses = [Calendar(step, holidays=holidays) for step in (usual, "BME", "BMS")]
    for cycle, length in _CYCLES.items():
        if wall[-1] - wall[0] >= 2 * length:
            places = tuple(np.unique(_places(times, cycle)).tolist())
            guesses += [Calendar(step, cycle, places, holidays) for step in (usual, finest.freqstr)]
    return _first_to_fit(guesses, times)


def usual_season(times: pd.DatetimeIndex) -> int:
    """Return the rows in a day, or else in a week or a year: the first that holds several."""
    for unit in "DWY":
        cycles = times.tz_localize(None).to_numpy().astype(f"datetime64[{unit}]")
        _, cycle, rows = np.unique(cycles, return_inverse=True, return_counts=True)
        if (season := int(np.median(rows[cycle]))) > 1:
            break
    return season


def _first_to_fit(guesses: list[Calendar], times: pd.DatetimeIndex) -> Calendar | None:
    for guess in guesses:
        # Hours usually run on through a clock change, while days keep their time of day.
        for local in not guess.step.endswith(("h", "min", "s")), True:
            calendar = guess._replace(local=local)
            if calendar.dates(times[0], len(times)).as_unit(times.unit).equals(times):
                return calendar
    return None


def _places(times: pd.DatetimeIndex, cycle: str) -> np.ndarray:
    """Return a number for each time's place in its cycle. The last day of any month is day 31."""
    day = np.where(times.is_month_end, 31, times.day)
    days = {"day": 0, "week": times.day_of_week, "month": day, "year": 31 * times.month + day}
    seconds = 3600 * times.hour + 60 * times.minute + times.second
    return np.asarray(86_400 * days[cycle] + seconds)
