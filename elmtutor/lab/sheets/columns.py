"""What a column holds, and its cells as numbers or as text."""

import datetime
import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from elmtutor.lab.sheets.cells import (
    NO_LABEL,
    NO_NUMBER,
    TRUTH,
    any_number,
    as_text,
    fold,
    kind_of,
    parse_number,
)
from elmtutor.lab.sheets.formats import letter, progress
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

MAX_CATEGORIES = 200

_ID_NAME = re.compile(r"(?i:(.*[ _.-])?id|serial.*|unnamed: 0)|.*[a-z]I[Dd]|.*[序编学]号")
_COUNTER_NAME = re.compile(r"no\.?|nr\.?|#|index|row|number|sample( no\.?)?|样本", re.IGNORECASE)
_DATE_NAME = re.compile(r"(.*[ _])?(date|timestamp)|.*日期", re.IGNORECASE)


@dataclass(eq=False)
class Column:
    """The tidied cells of one column, for the rows that hold samples."""

    name: str  # unique in its table
    heading: str  # as in the file, so it may be repeated or blank
    index: int
    rows: np.ndarray
    cells: np.ndarray
    padded: bool  # whether tidying changed a cell
    turned: bool
    decimal: str = "."

    def __str__(self) -> str:
        return f"{quote(self.name)} (column {letter(self.index)})" if self.heading else self.name

    def address(self, position: int) -> str:
        """Name a cell as Excel does."""
        row, column = self.rows[position], self.index
        return f"{letter(row)}{column + 1}" if self.turned else f"{letter(column)}{row + 1}"

    @cached_property
    def plain_numbers(self) -> np.ndarray | None:
        """The values, if every cell is an ordinary number. Most columns take this quick path."""
        types = set(map(type, self.cells))
        if types == {str} and re.fullmatch(r"[-+.0-9eE]*", "".join(self.cells)):
            types = {float}
        try:
            values = self.cells.astype(float) if types <= {int, float} else None
        except ValueError:
            return None
        return values if values is not None and np.isfinite(values).all() else None

    @cached_property
    def kind(self) -> str:
        """One of "number", "truth", "date", "text" and "missing"."""
        if self.plain_numbers is not None:
            return "number"
        sample = self.cells[self.cells != ""]
        sample = sample[:: max(1, len(sample) // 2000)]
        kinds = Counter[str]()
        for cell, count in Counter(sample).items():
            kinds[kind_of(cell)] += count
        del kinds["missing"]
        if not kinds:
            words = {as_text(cell) for cell in sample} - NO_LABEL - {"nan"}
            return "text" if len(words) > 1 else "missing"
        numbers = {number for number in map(any_number, set(sample)) if number}
        coded = len({unit for _, unit in numbers}) > 1 and len(numbers) <= 10
        if coded and not any(re.search(r"\d[ .,]", as_text(cell)) for cell in sample):
            kinds["text"] += kinds.pop("measure", 0)  # codes such as 1st and 2nd, or 3A and 3B
        kinds["number"] += kinds.pop("measure", 0)
        if len(numbers) > max(10, len(set(sample)) / 2):  # "<0.01" may outnumber the readings
            return "number"
        kind = max(kinds, key=lambda kind: (kinds[kind], kind == "number"))
        return "text" if kind == "truth" and kinds[kind] < kinds.total() else kind


def to_numbers(column: Column, notes: list[Note], way_out: str = "") -> np.ndarray:
    """Return the values, with NaN for a missing one. Any other cell is an error."""
    if column.plain_numbers is not None and column.decimal == ".":
        return column.plain_numbers
    parsed: list[tuple[float, str] | None]
    if column.kind == "truth":
        notes.append(Note(f"In {column}, TRUE is 1 and FALSE is 0."))
        parsed = [(TRUTH.get(as_text(cell).lower(), np.nan), "") for cell in column.cells]
    elif column.kind == "date":
        notes.append(Note(f"In {column}, dates count days from 1970, and times count seconds."))
        parsed = [_parse_date(cell) for cell in column.cells]
    else:
        parsed = [parse_number(cell, column.decimal) for cell in column.cells]
    units = Counter(number[1] for number in parsed if number)
    unit = max(units, key=units.__getitem__, default="")
    values = np.array([number[0] if number and number[1] == unit else np.nan for number in parsed])

    gaps = np.flatnonzero(np.isnan(values)).tolist()
    bad = [i for i in gaps if kind_of(column.cells[i]) != "missing"]
    if bad:
        wanted = f"a number in {unit}" if unit else "a plain number"
        if column.kind == "date":
            wanted = "a date written as 2026-03-01"
        elif not parsed[bad[0]] and any_number(column.cells[bad[0]]):
            wanted = f"a number with the decimal mark {column.decimal!r}"
            way_out = Note(" Or name the mark", see("decimal"), way_out)
        others = f" (also {some(map(column.address, bad[1:]), 3)})" if bad[1:] else ""
        if bad[0] == 0 and not column.heading:
            header = Option("header", int(column.rows[0]) + 1)
            way_out = Note(way_out, " If that row is the header, use ", header, ".")
        held = f"Cell {column.address(bad[0])} holds {quote(column.cells[bad[0]])}"
        fault = f"{held}, but {quote(column.name)} needs {wanted}{others}."
        raise refusal(fault, " Correct the cell.", way_out)
    if column.kind == "number":
        plain = re.compile(rf"[-+]?[0-9]*[{column.decimal}]?[0-9]*([eE][-+]?[0-9]+)?")
        for i, cell in enumerate(column.cells):
            if isinstance(cell, str) and not plain.fullmatch(cell) and not np.isnan(values[i]):
                example = f"{quote(cell)} in {column.address(i)} is read as {values[i]:.12g}"
                notes.append(Note(f"In {quote(column.name)}, {example}, and others like it alike."))
                break
    return values


def to_text(column: Column, notes: list[Note]) -> np.ndarray:
    """Return labels or categories, with None for a missing one. Different spellings stay apart."""
    texts = [as_text(cell) for cell in column.cells]
    gaps = NO_LABEL | ({"nan"} if any(cell != cell for cell in column.cells) else set())
    distinct = sorted(set(texts) - gaps)
    if column.padded:
        notes.append(Note(f"In {column}, spaces around the text are ignored."))
    for text in distinct:
        if text.lower() in NO_NUMBER and text != "-":
            advice = Note("If not, use ", Option("na_values", text), ".")
            notes.append(Caution(f"In {column}, {text!r} counts as a value. ", advice))
    spellings = defaultdict(list)
    for text in distinct:
        spellings[fold(text)].append(text)
    if alike := next((group for group in spellings.values() if len(group) > 1), None):
        cells = " and ".join(f"{quote(t)} ({column.address(texts.index(t))})" for t in alike[:3])
        notes.append(Caution(f"{cells} count as different. If they are one, spell them alike."))
    return np.array([None if text in gaps else text for text in texts], dtype=object)


def named_as_identifier(column: Column) -> bool:
    return bool(_ID_NAME.fullmatch(column.name))


def reason_to_leave_out(column: Column, *, first: bool, alone: bool) -> str | None:
    """Say why a column is no feature. Row numbers and dates give sorted labels away."""
    if column.kind == "missing":
        return None if set(column.cells) & (NO_LABEL - {"", "?"}) else "it is empty"
    if column.kind == "date" or _DATE_NAME.fullmatch(column.name):
        return "it holds dates or times"
    if column.kind == "text":
        distinct = len(set(column.cells))
        unique = distinct > max(10, len(column.cells) / 2) or distinct == len(column.cells) > 6
        if unique or distinct > MAX_CATEGORIES:
            return f"its {distinct:,} different texts look like names"
        return None
    if alone:  # x = 1, 2, 3 and so on, for a curve
        return None
    values = column.plain_numbers
    if values is None:
        if not all(number[0] % 1 == 0 for number in map(any_number, column.cells[:50]) if number):
            return None
        values = np.array([number[0] for number in map(any_number, column.cells) if number])
    if not len(values) or (values % 1).any():
        return None
    steps = np.diff(np.sort(values))
    if named_as_identifier(column) or (steps.all() and _COUNTER_NAME.fullmatch(column.name)):
        return "its name marks it as an identifier"
    if len(values) >= 10 and steps.all() and np.mean(steps == 1) >= 0.9:
        return "it numbers the rows"
    long_codes = len(values) >= 50 and steps.all() and np.median(values) >= 100_000
    return "it looks like an identifier" if first and not column.heading and long_codes else None


def find_decimal(columns: list[Column], separator: str | None, notes: list[Note]) -> str:
    """Return the decimal mark that the numbers written as text use."""
    columns = [column for column in progress(columns) if column.kind == "number"]
    if separator != ";" and all(column.plain_numbers is not None for column in columns):
        return "."
    votes = Counter[str]()
    doubts: dict[str, str] = {}  # the first number that either mark would explain
    for column in columns:
        marked = (
            (i, cell)
            for i, cell in enumerate(column.cells)
            if isinstance(cell, str) and ("," in cell or "." in cell or not cell.isascii())
        )
        for _, (i, cell) in zip(range(500), marked, strict=False):
            point, comma = parse_number(cell, "."), parse_number(cell, ",")
            if point and comma and point != comma:
                mark = "." if abs(point[0]) < abs(comma[0]) else ","
                doubts.setdefault(mark, f"{quote(cell)} in cell {column.address(i)}")
            elif point != comma:
                votes["." if point else ","] += 1
    if votes[","] > votes["."]:
        notes.append(Note("The decimal mark is a comma", see("decimal")))
        return ","
    if not votes and "," in doubts:
        decimals, thousands = Option("decimal", ","), Option("decimal", ".")
        advice = Note("Use ", decimals, " for decimals, or ", thousands, " for thousands.")
        raise refusal(f"The comma of {doubts[',']} may mark decimals or thousands. ", advice)
    if not votes and doubts and separator == ";":
        advice = Note("If it marks thousands, use ", Option("decimal", ","), ".")
        notes.append(Caution(f"The point of {doubts['.']} is read as a decimal point. ", advice))
    return "."


def _parse_date(cell: object) -> tuple[float, str] | None:
    """Accept real dates and the ISO spelling only: 01/02/2026 may be January or February."""
    try:
        if isinstance(cell, datetime.timedelta):
            return cell.total_seconds(), ""
        if re.fullmatch(r"\d\d?:\d\d:[\d.]+", str(cell)):
            return pd.Timedelta(str(cell)).total_seconds(), ""
        if re.match(r"\d{4}[-/]", str(cell)):
            return pd.Timestamp(str(cell)).timestamp() / 86_400, ""
    except ValueError:
        pass
    return None
