"""From a file to named columns, and from columns to a DataFrame without gaps."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from elmtutor.lab.sheets import formats as limits
from elmtutor.lab.sheets.cells import UNCALCULATED, any_number, fold, tidy
from elmtutor.lab.sheets.columns import Column, find_decimal
from elmtutor.lab.sheets.formats import Grid, letter, progress, row_numbers
from elmtutor.lab.sheets.formats.delimited import read_text
from elmtutor.lab.sheets.formats.matfile import read_mat
from elmtutor.lab.sheets.formats.workbook import read_workbook
from elmtutor.lab.sheets.layout import Pattern, find_header, find_samples, parse_rows
from elmtutor.lab.sheets.names import check_lengths, headings, unique_names
from elmtutor.notes import InPython, InShell, Note, Option, quote, refusal, see, some

FORECAST = Note(InShell(" use elmtutor forecast."), InPython(" use ELMForecaster."))


@dataclass
class Sheet:
    """A grid whose table has been found."""

    grid: Grid
    header: int | None
    rows: np.ndarray
    columns: list[Column]
    notes: list[Note]

    def find(self, key: str | int) -> Column:
        """Return the column with this name, this Excel letter or this position from 0."""
        for matches in (
            [column for column in self.columns if column.name == key],
            [column for column in self.columns if fold(column.name) == fold(str(key))],
            [
                c
                for c in self.columns
                if letter(c.index) == str(key).removeprefix("column ").upper()
            ],
        ):
            if len(matches) == 1 and isinstance(key, str):
                return matches[0]
        count = len(self.columns)
        if re.fullmatch(r"-?\d+", str(key)) and -count <= int(key) < count:
            return self.columns[int(key)]
        names = some((quote(column.name) for column in self.columns), 20)
        raise ValueError(
            f"There is no column {key!r}. Give a letter, a position from 0 to {count - 1}, "
            f"or one of the names: {names}."
        )

    def select(self, keys: Iterable[str | int]) -> dict[str, Column]:
        """Return the columns that the keys name. A key may be a range, such as M:DE."""
        found: list[Column] = []
        for key in keys:
            ends = str(key).split(":")
            if len(ends) != 2 or any(fold(c.name) == fold(str(key)) for c in self.columns):
                found.append(self.find(key))
            else:
                first, last = sorted(self.columns.index(self.find(end.strip())) for end in ends)
                found += self.columns[first : last + 1]
        return {column.name: column for column in found}


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of any error in its content."""
    try:
        yield
    except ValueError as error:
        raise refusal(f"{path.name}: ", error) from error.__cause__


def open_sheet(
    path: Path,
    *,
    sheet: str | int | None = None,
    header: int | str | None = "auto",
    rows: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    na_values: Iterable[str | float] = (),
    transpose: bool = False,
) -> Sheet:
    """Read a file and find its table. `read_table` describes the options."""
    if decimal not in (None, ".", ","):
        raise refusal(Option("decimal"), f' takes "." or ",", not {decimal!r}.')
    grid = _read_grid(path, sheet, separator, encoding)
    notes = list(grid.notes)
    if transpose:
        limits.check_size(*grid.cells.T.shape)
        grid.cells, grid.lengths = grid.cells.T, None
        notes.append(Note("The table is turned, so each row below is a column of the file."))
    cells = np.empty_like(grid.cells)
    for index in progress(range(cells.shape[1])):
        cells[:, index] = np.frompyfunc(tidy, 1, 1)(grid.cells[:, index])
    pattern = Pattern(cells)

    if header == "auto":
        top = find_header(pattern)
    elif header is None or (isinstance(header, int) and header - 1 in pattern.rows):
        top = None if header is None else header - 1
    else:
        raise refusal(
            f"Row {header!r} holds no names. Count from 1, or use ", Option("header", None), "."
        )
    notes.append(Note("No header" if top is None else f"Header: row {top + 1}", see("header")))
    body = find_samples(pattern, top, notes) if rows is None else parse_rows(rows, pattern)
    body = body[body != top]
    if not len(body):
        raise refusal(f"There is no data in rows {rows}. Check ", Option("rows"), ".")
    check_lengths(grid, pattern, top, body, notes)

    found = headings(pattern, top, body, notes)
    body = body[pattern.filled[np.ix_(body, list(found))].any(axis=1)]
    columns = []
    for name, (index, heading) in zip(unique_names(found, notes), found.items(), strict=True):
        values = cells[body, index]
        padded = bool((values != grid.cells[body, index]).any())
        _blank_out(values, na_values)
        columns.append(Column(name, heading, index, body, values, padded, transpose))
    if grid.target_name and top is None and not transpose:
        columns[-1].name = grid.target_name
    decimal = decimal or find_decimal(columns, grid.separator, notes)
    for column in columns:
        column.decimal = decimal
    return Sheet(grid, top, body, columns, notes)


def without_gaps(
    sheet: Sheet, values: dict[str, np.ndarray], missing: str, *, targets: Iterable[str] = ()
) -> pd.DataFrame:
    """Apply the rule for missing values. The result is indexed by position among the samples."""
    if missing not in ("refuse", "drop", "impute"):
        raise refusal(Option("missing"), f' takes "refuse", "drop" or "impute", not {missing!r}.')
    frame = pd.DataFrame(values)
    gaps = frame.isna()
    columns = {column.name: column for column in sheet.columns}
    for column in (columns[name] for name in gaps.columns[gaps.any()]):
        if len(formulas := np.flatnonzero(column.cells == UNCALCULATED)):
            raise ValueError(
                f"Cell {column.address(formulas[0])} ({quote(column.name)}) is a formula that has "
                "never been calculated. Open the workbook in Excel, save it, and try again."
            )
    if missing == "refuse" and gaps.any(axis=None):
        raise refusal(_describe_gaps(columns, gaps))
    lost = (gaps if missing == "drop" else gaps[list(targets)]).any(axis="columns")
    if lost.all():
        raise refusal("Every row has a missing value. Leave out the column with most", see("drop"))
    if lost.any():
        what = "a value" if missing == "drop" else "the target"
        where = row_numbers(sheet.rows[lost.to_numpy()])
        sheet.notes.append(Note(f"Left out {where} ({lost.sum():,} in all): {what} is missing."))
    if count := gaps[~lost].to_numpy().sum():
        sheet.notes.append(Note(f"Missing cells, to fill in from the training rows: {count:,}."))
    return frame[~lost]


def _read_grid(
    path: Path, sheet: str | int | None, separator: str | None, encoding: str | None
) -> Grid:
    """Choose the reader by the first bytes, for a suffix is often wrong."""
    if not path.is_file():
        if path.exists():
            raise ValueError("This is not a file. Name the workbook or text file itself.")
        raise FileNotFoundError(f"There is no file {path}. Check the name and the folder.")
    if (size := path.stat().st_size) > limits.MAX_FILE_BYTES:
        raise ValueError(
            f"The file has {size / 1e6:,.0f} MB, and the limit is "
            f"{limits.MAX_FILE_BYTES / 1e6:,.0f} MB. Use a sample of its rows."
        )
    with path.open("rb") as file:
        start = file.read(128)
    if start.startswith(b"\x93NUMPY") or (start.startswith(b"PK") and b".npy" in start):
        raise ValueError(
            "This is a NumPy file. Save its arrays as one table, with the target last: "
            'np.savetxt("data.csv", np.c_[X, y], delimiter=",").'
        )
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook(path, sheet)
    if b"\0" in start and (start.startswith(b"MATLAB") or path.suffix.lower() == ".mat"):
        return read_mat(path, sheet)
    if start.startswith(b"# Created by Octave"):
        raise ValueError("This is Octave's own format. Save it with save -v7 data.mat data.")
    if sheet is not None:
        raise refusal("This is a text file, which has no sheets. Leave out ", Option("sheet"), ".")
    return read_text(path.read_bytes(), separator, encoding)


def _blank_out(cells: np.ndarray, na_values: Iterable[str | float]) -> None:
    for value in na_values:
        number = any_number(value)
        same = [cell == value or bool(number and any_number(cell) == number) for cell in cells]
        cells[same] = ""


def _describe_gaps(columns: dict[str, Column], gaps: pd.DataFrame) -> Note:
    positions, indices = np.nonzero(gaps.to_numpy())
    column, position = columns[gaps.columns[indices[0]]], positions[0]
    cell = column.cells[position]
    state = "is empty" if cell == "" else f"holds {quote(cell)}, not a value"
    parts: list[str | Option] = [f"Cell {column.address(position)} ({quote(column.name)}) {state}."]
    if len(positions) > 1:
        parts += [f" {len(positions):,} cells are missing in all."]
    if gaps[column.name].mean() > 0.5:
        parts += [" Most of that column is missing", see("drop", "target")]
    if position == 0 and not column.heading:
        parts += [
            " If that row is the header, use ",
            Option("header", int(column.rows[0]) + 1),
            ".",
        ]
    if (
        gaps[column.name].iloc[position:].all()
        and position > len(gaps) / 2
        and len(set(indices)) == 1
    ):
        parts += [" If these last rows are the future of a series,", FORECAST]
    parts += [" Fill it in, or use ", Option("missing", "drop"), " to leave such rows out, or "]
    return Note(*parts, Option("missing", "impute"), " to fill gaps from the training rows.")
