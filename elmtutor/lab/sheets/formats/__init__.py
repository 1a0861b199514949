"""A file's cells before anything is known about them, and the limits on their number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from openpyxl.utils import get_column_letter
from tqdm import tqdm

from elmtutor.notes import Note, some

MAX_FILE_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 16_384  # as in Excel

# A bar for the long loops over a large sheet. It is drawn only on a terminal.
progress = partial(tqdm, desc="Reading", unit="", delay=1, leave=False, disable=None)


@dataclass
class Grid:
    """Cells by row and column from A1, as the file holds them. A blank cell is ""."""

    cells: np.ndarray
    notes: list[Note] = field(default_factory=list)
    separator: str | None = None  # text files only; " " stands for any run of spaces
    lengths: np.ndarray | None = None  # text files only: the number of fields on each line
    target_name: str = ""  # .mat files only: the vector that became the last column


def to_cells(rows: Sequence[Sequence[object]]) -> np.ndarray:
    """Pad rows with blanks to one length."""
    width = max(map(len, rows), default=0)
    check_size(len(rows), width)
    cells = np.full((len(rows), width), "", dtype=object)
    for index, row in enumerate(rows):
        cells[index, : len(row)] = row
    return cells


def check_size(rows: int, columns: int) -> None:
    """Refuse a table that is too large. Call this before allocating it."""
    if columns > MAX_COLUMNS:
        raise ValueError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Each sample should be a row."
        )
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells. Delete any stray cells far from the data, or use fewer rows."
        )


def letter(column: int) -> str:
    """Name a column as Excel does: 0 is A."""
    return get_column_letter(column + 1)


def row_numbers(rows: Iterable[int]) -> str:
    """Name rows as Excel does, for example "rows 2-4, 9" for 1, 2, 3 and 8."""
    numbers = np.fromiter(rows, int) + 1
    runs = np.split(numbers, np.flatnonzero(np.diff(numbers) != 1) + 1)
    spans = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return f"{'rows' if len(numbers) > 1 else 'row'} {some(spans)}"
