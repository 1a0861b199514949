"""When each row was measured, from dates as people type them."""

import re

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.cells import as_text
from elmtutor.lab.sheets.columns import Column

_TIME_NAME = re.compile(
    r"(.*[ _])?(date|datetime|time|timestamp|day|month|year|period)"
    r"|.*(日期|时间|年月|月份|年份|年度)|年",
    re.IGNORECASE,
)
_QUARTER, _HOUR = (
    re.compile("quarter|季度", re.IGNORECASE),
    re.compile("hour|时|小时", re.IGNORECASE),
)
_PART_NAMES = ["year|年|年份|年度", f"month|月|月份|{_QUARTER.pattern}", "day|日"]
_CLOCK = re.compile(r"\d\d?:\d\d[\d:.]* ?([ap]m)?", re.IGNORECASE)
_YEAR = r"(?:1[6-9]|2[01])\d\d"
_MONTH_NAME = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
# Each spelling on the left becomes one that starts with year-month-day.
_RESPELLINGS = [
    (r"\s*(\d\d?)[时点]$", r" \1:00"),
    (r"\s*(\d\d?)[时点](\d\d?)分?", r" \1:\2"),
    (r"(:\d\d(?:\.\d+)?) ?(?:Z|UTC|[-+]\d\d:?\d\d)$", r"\1"),  # keep the local clock
    (r"[年月]", "-"),
    (rf"^({_MONTH_NAME}[a-z]*)[- ](\d\d)$", r"1-\1-\2"),
    (rf"^({_YEAR})-({_MONTH_NAME}[a-z]*)(?:-(\d\d?))?", lambda d: f"{d[3] or 1} {d[2]} {d[1]}"),
    (r"[日号]", " "),
    (r"^(\d+)[/.](\d\d?)[/.](\d+)", r"\1-\2-\3"),
    (rf"^({_YEAR})(\d\d)(\d\d)$", r"\1-\2-\3"),
    (rf"^({_YEAR})(?:[-/M](\d\d?)|(\d\d))-?$", r"\1-\2\3-1"),
    (rf"^(\d\d?)[-/]({_YEAR})$", r"\2-\1-1"),
    (rf"^({_YEAR})[- ]?[Qq]([1-4])$", lambda found: f"{found[1]}-{3 * int(found[2]) - 2}-1"),
    (rf"^({_YEAR})-?$", r"\1-1-1"),
]
_YEAR_LAST = r"^(\d\d?)-(\d\d?)-(\d{4}|\d\d)\b"


def time_columns(columns: list[Column]) -> list[Column]:
    """Return the columns that together give the time: a date and a clock, or year, month, day."""
    parts = []
    for names in _PART_NAMES:
        named = [c for c in columns if re.fullmatch(names, c.name, re.IGNORECASE)]
        if not named or named[0].kind == "date":
            break
        parts.append(named[0])
    clocks = [column for column in columns if _CLOCK.fullmatch(as_text(column.cells[0]))]
    clocks += [column for column in columns if _HOUR.fullmatch(column.name)]
    dated = (
        [column]
        for column in columns
        if column not in clocks and column not in parts
        if column.kind in ("date", "text") or _TIME_NAME.fullmatch(column.name)
    )
    for found in (*dated, parts):
        if found and any(times.notna().mean() > 0.5 for times in readings(found, 50).values()):
            return found + clocks[:1]
    return []


def readings(columns: list[Column], most: int | None = None) -> dict[str, pd.DatetimeIndex]:
    """Return the best reading of the dates, with NaT for a cell that is none.

    01/02/2026 has two readings, "day" first and "month" first. Both are returned if both fit.
    """
    texts = _months_after_a_point(_joined(columns, most))
    for spelling, respelt in _RESPELLINGS:
        texts = texts.str.replace(spelling, respelt, regex=True)
    texts = texts.str.replace(r"\s+", " ", regex=True).str.strip()
    if not texts.str.match(_YEAR_LAST).any():
        return {"year": _parsed(texts)}
    found = {}
    for first, (month, day) in {"day": (2, 1), "month": (1, 2)}.items():

        def year_first(date: re.Match[str], month: int = month, day: int = day) -> str:
            century = "" if len(date[3]) == 4 else "19" if date[3] >= "69" else "20"
            return f"{century}{date[3]}-{date[month]}-{date[day]}"

        found[first] = _parsed(texts.str.replace(_YEAR_LAST, year_first, regex=True))
    if found["day"].equals(found["month"]):
        return {"day": found["day"]}
    most_read = max(times.notna().sum() for times in found.values())
    return {first: times for first, times in found.items() if times.notna().sum() == most_read}


def in_order(times: pd.Index | pd.Series) -> bool:
    """Say whether the times rise or fall all the way."""
    known = times.dropna()
    return known.is_monotonic_increasing or known.is_monotonic_decreasing


def _joined(columns: list[Column], most: int | None) -> pd.Series:
    texts, *rest = (
        pd.Series(column.cells[:most]).map(as_text).astype(object) for column in columns
    )
    for column, part in zip(columns[1:], rest, strict=True):
        if _CLOCK.fullmatch(part.iloc[0]) or _HOUR.fullmatch(column.name):
            clock = part.str.replace(r"^(\d+)$", r"\1:00", regex=True)
            texts = texts.str.removesuffix(" 00:00:00") + " " + clock
        else:
            texts = texts + (
                "Q" + part.str.lstrip("Qq") if _QUARTER.fullmatch(column.name) else "-" + part
            )
    return texts


def _months_after_a_point(texts: pd.Series) -> pd.Series:
    """Read 2018.3 as March. Excel shows 2018.10 as 2018.1, so its neighbours must tell."""
    found = texts.str.extract(rf"^({_YEAR})\.(0?[1-9]|1[0-2])$")
    if found[0].isna().mean() > 0.1:
        return texts
    october = (found[1] == "1") & (
        found[1].shift(1).isin(["9", "09", "11"]) | found[1].shift(-1).isin(["9", "09", "11"])
    )
    return (found[0] + "-" + found[1].mask(october, "10")).fillna(texts)


def _parsed(texts: pd.Series) -> pd.DatetimeIndex:
    """pandas would also take a lone 7 or "May" for a date, so it gets only what has a year."""
    day_over = texts.str.contains(r"[ T]24:00").to_numpy(bool)
    texts = texts.str.replace(r"[ T]24:00", " 0:00", regex=True)
    numeric = texts.str.match(rf"{_YEAR}-\d\d?-\d").to_numpy(bool)
    times = np.full(len(texts), "NaT", dtype="datetime64[us]")

    def read(rows: np.ndarray, spelling: str) -> None:
        parsed = pd.to_datetime(texts[rows], format=spelling, errors="coerce", utc=True)
        times[rows] = parsed.dt.tz_localize(None).to_numpy()

    read(numeric, "ISO8601")
    worded = rf"(?=.*\b{_MONTH_NAME})(?=.*\b{_YEAR}\b|\d\d?\W\w+\W\d\d\b)|.*\d ?[APap][Mm]$"
    read(np.isnat(times) & texts.str.match(worded).to_numpy(bool), "mixed")
    return pd.DatetimeIndex(times + day_over.astype("timedelta64[D]"))
