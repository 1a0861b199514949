"""Columns that can be read, but may not be what they seem."""

import re

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.cells import as_text
from elmtutor.lab.sheets.columns import Column, named_as_identifier
from elmtutor.lab.sheets.formats import letter
from elmtutor.notes import Caution, Note, Option, quote

_SUBJECT_NAME = re.compile(
    r"(subject|patient|participant|person|machine|device|unit|specimen|sample|batch|site|station"
    r"|session|trial|run)[ _]?(no\.?|number|name|code)?|设备|患者|病人|受试者|被试|试件|批次|站点",
    re.IGNORECASE,
)
_FEWEST_GROUPS = 5
_WILD = 8  # a gap this many times as wide as all the other values' range


def key_of(column: Column) -> str:
    """Return what names a column in an option."""
    return column.name if column.heading else letter(column.index)


def counts_rows(column: Column, values: np.ndarray) -> list[Note]:
    """Warn of equal steps down a column: row numbers that were scaled, or that start again."""
    steps = np.diff(values)
    if len(steps) < 19 or not (usual := np.median(steps)):
        return []
    if np.count_nonzero(~np.isclose(steps, usual, rtol=0.1, atol=0)) > 2:
        return []
    drop, keep = (Option(name, key_of(column)) for name in ("drop", "keep"))
    doubt = f"The values of {column} change in equal steps, as row numbers do, and so can give a "
    return [Caution(doubt, "sorted target away. Use ", drop, ", or ", keep, " if it is a feature.")]


def wild_cells(columns: list[Column], values: dict[str, np.ndarray]) -> list[Note]:
    """Warn of the first value that lies so far out that scaling would flatten the rest."""
    for column in columns:
        numbers = values[column.name]
        if numbers.dtype != float or len(known := np.unique(numbers[~np.isnan(numbers)])) < 15:
            continue
        low, high = known[1], known[-2]
        for value, gap in (known[0], low - known[0]), (known[-1], known[-1] - high):
            if gap > _WILD * (high - low):
                at = int(np.argmax(numbers == value))
                cell = f"Cell {column.address(at)} ({quote(column.name)}) holds {value:.12g}"
                fact = f"{cell}, and nearly all the others lie from {low:.4g} to {high:.4g}."
                missing = Option("na_values", as_text(column.cells[at]))
                advice = " If it means that a value is missing, use ", missing, " with "
                return [Caution(fact, *advice, Option("missing", "impute"), ".")]
    return []


def names_groups(column: Column, is_feature: bool) -> bool:
    """Say whether a column looks like the machine or patient that several rows come from."""
    if column.kind not in ("text", "number"):
        return False
    codes, names = pd.factorize(column.cells)
    if not _FEWEST_GROUPS <= len(names) <= len(codes) / 1.5:
        return False
    if not is_feature or named_as_identifier(column) or _SUBJECT_NAME.fullmatch(column.name):
        return True
    in_runs = len(names) >= 2 * _FEWEST_GROUPS and bool((np.diff(codes) >= 0).all())
    if column.kind == "text":
        return in_runs or all(re.fullmatch(r"\D+\d+", as_text(name)) for name in names)
    numbers = column.plain_numbers
    return in_runs and numbers is not None and set(np.diff(numbers)) == {0, 1}
