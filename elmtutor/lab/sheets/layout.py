"""Where the table lies in a grid: its header, its samples, and the titles and totals around it."""

import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from elmtutor.lab.sheets.cells import any_number, as_text, kind_of
from elmtutor.lab.sheets.formats import progress, row_numbers
from elmtutor.notes import Caution, Note, Option, quote, refusal, see

_SUMMARY = re.compile(
    r"((grand |column |sub-?)?totals?|sum|summe|gesamt|count|median|min(imum)?|max(imum)?"
    r"|(mean|average|avg)( value)?|sd|(st|std|standard)\.? ?dev(iation)?|std|variance"
    r"|[合总小共] *计|总和|平均[值数]?|均值|中位数|标准偏?差|方差|最[大小]值)"
    r" ?([(（].*[)）])?[.:：]?",
    re.IGNORECASE,
)


class Pattern:
    """What a usual row of a grid looks like, and how any one row compares with it."""

    def __init__(self, cells: np.ndarray) -> None:
        self.cells = cells
        self.filled = cells != ""
        counts = self.filled.sum(axis=1)
        self.rows = np.flatnonzero(counts)
        if not len(self.rows):
            raise ValueError("There is no data in it. Check that you saved the right file.")
        sizes, frequencies = np.unique(counts[self.rows], return_counts=True)
        usual = sizes[np.argmax(sizes**2 * (frequencies - 0.99))]  # many titles may be narrow
        self.full = np.flatnonzero(2 * counts > usual)
        body = self.full[1:] if len(self.full) > 1 else self.full  # the first may be the header
        sample = body[np.unique(np.linspace(0, len(body) - 1, 60).astype(int))]
        self.used = np.flatnonzero(self.filled[sample].mean(axis=0) >= 0.5)
        kinds = {column: _usual_kind(cells[sample, column]) for column in self.used}
        self.kinds = {column: kind for column, kind in kinds.items() if kind != "text"}
        self.text_columns = [column for column in self.used if column not in self.kinds]

    def compare(self, row: int) -> tuple[int, int]:
        """Count the cells that fit, and that clash with, the columns of numbers and dates."""
        found = [(kind_of(self.cells[row, column]), kind) for column, kind in self.kinds.items()]
        fits = sum(kind == usual for kind, usual in found)
        return fits, sum(kind != "missing" for kind, _ in found) - fits

    def is_wide(self, row: int) -> bool:
        return 2 * self.filled[row, self.used].sum() > len(self.used)

    def shares_label(self, row: int, columns: list[int] | None = None) -> bool:
        """Say whether a text cell of the row recurs in a sample, as labels do and names do not."""
        return any(
            self.compare(int(other))[0] if self.kinds else any(self.cells[other] != self.cells[row])
            for column in (self.text_columns if columns is None else columns)
            if self.filled[row, column]
            for other in np.flatnonzero(self.cells[:, column] == self.cells[row, column])
            if other != row
        )

    def is_words(self, row: int) -> bool:
        fits, clashes = self.compare(row)
        return (clashes > fits or not fits) and not self.shares_label(row)

    def is_numbered_header(self, row: int) -> bool:
        """Recognise names such as 400, 402, 404 (wavelengths), or pandas's 0, 1, 2."""
        cells = self.cells[row, self.used]
        numbers = [number[0] for number in map(any_number, cells) if number]
        steps = np.diff(numbers)
        if not len(steps) or not (all(steps > 0) or all(steps < 0)):
            return False
        if len(numbers) == self.filled[row, self.used].sum():
            if len(steps) > 4 and self._alone_is_even(row):
                return True
            last = map(any_number, self.cells[self.full[-1], self.used])
            unlike_samples = len(steps) > 3 or any(number and number[0] % 1 for number in last)
            starts = (0, 1) if unlike_samples else (0,)
            return len(steps) > 1 and all(steps == 1) and numbers[0] in starts
        even = np.allclose(steps, steps[0], rtol=0.1, atol=0)
        unbroken = len(steps) > 1 and all(map(any_number, cells[1:-1]))
        labelled = len(self.full) > 10 and any(map(self.shares_label, self.full[-3:]))
        named = (self.compare(row)[1] or labelled) and not self.shares_label(row)
        return bool(named and (unbroken or (even and (len(steps) > 1 or steps[0] == 1))))

    def _alone_is_even(self, row: int) -> bool:
        def is_even(row: int) -> bool:
            steps = np.diff([n[0] for n in map(any_number, self.cells[row, self.used]) if n][:-1])
            return len(steps) > 1 and np.allclose(steps, steps[0], rtol=0.02, atol=0)

        return is_even(row) and not any(map(is_even, self.full[self.full > row][:20]))


def find_header(pattern: Pattern) -> int | None:
    """Return the row of names, which is the wide row of words nearest above the first sample."""
    if not pattern.kinds:  # a table of words alone
        return None if pattern.shares_label(pattern.full[0]) else int(pattern.full[0])
    top = pattern.full[:500]
    first = next((row for row in top if pattern.compare(row)[0] == len(pattern.kinds)), None)
    if first is None:
        first = next((row for row in top if not pattern.is_words(row)), top[-1])
    above = [row for row in top if row < first and pattern.is_wide(row)]
    words = [row for row in above if pattern.is_words(row)]
    if not words:
        numbered = [row for row in [*above[-1:], first] if pattern.is_numbered_header(row)]
        return next(map(int, [*numbered, *_few_names(pattern, first - 1)]), None)
    block = [words[-1]]
    while block[0] - 1 in words:
        block.insert(0, block[0] - 1)

    def merit(row: int) -> tuple[float, int, bool]:  # group titles and units repeat or have gaps
        distinct = len(set(pattern.cells[row, pattern.used]) - {""})
        overhangs = pattern.filled[row].sum() > len(pattern.used) + 1  # a sentence cut at spaces
        over_numbers = pattern.filled[row, list(pattern.kinds)].sum()
        return distinct - overhangs / 2, over_numbers, not _is_comment(pattern.cells[row, 0])

    best = int(max(block, key=merit))
    return first if pattern.is_numbered_header(first) and first - best > 1 else best


def _few_names(pattern: Pattern, row: int) -> list[int]:
    """Return the row if it names some of the columns: two or more words, and nothing else."""
    cells = pattern.cells[row][pattern.filled[row]] if row >= 0 else []
    names = len(cells) > 1 and set(map(kind_of, cells)) == {"text"} and not _is_comment(cells[0])
    return [row] if names and pattern.is_words(row) else []


def find_samples(pattern: Pattern, header: int | None, notes: list[Note]) -> np.ndarray:
    """Return the rows that hold samples, and note every other row that is not blank."""
    rows = pattern.rows if header is None else pattern.rows[pattern.rows > header]
    start, stop = 0, len(rows)
    while start < stop and _is_remark(pattern, rows[start]):
        start += 1
    while start < stop and (
        _is_remark(pattern, rows[stop - 1]) or _is_summary(pattern, rows[stop - 1])
    ):
        stop -= 1
    body = rows[start:stop]
    while any(_ends_with(summary, pattern, body) for summary in (np.sum, np.mean)):
        body = body[:-1]
    body = body[~_interruptions(pattern, body, header)]
    if not len(body):
        raise refusal(
            "There is a header but no data below it. Add rows, or use ", Option("header", None), "."
        )

    skipped = np.setdiff1d(pattern.rows, [*body, -1 if header is None else header])
    if len(above := skipped[skipped < body[0]]):
        titles = f"Left out {_show(pattern, above)}: titles or units"
        notes.append(Note(titles, see("header", "rows")))
    if len(below := skipped[skipped > body[0]]):
        reason = "totals, notes or a repeated header"
        notes.append(Caution(f"Left out {_show(pattern, below)}: {reason}", see("rows")))
    gaps = np.flatnonzero(np.diff(body) > 1) + 1
    if len(gaps) == 1 and gaps[0] >= max(10, len(body) - 3):
        apart = row_numbers(body[gaps[0] :])
        notes.append(Caution(f"Read {apart} as data, though below a gap", see("rows")))
    return body


def parse_rows(spans: str, pattern: Pattern) -> np.ndarray:
    """Return the rows that text such as "2-40,45-" names, without the blank ones."""
    chosen = np.zeros(len(pattern.cells), dtype=bool)
    for span in str(spans).split(","):
        match = re.fullmatch(r"([1-9]\d*)(?:([-:])(\d*))?", span.strip())
        if not match:
            raise refusal(f"{quote(span)} names no rows. Try ", Option("rows", "2-40,45-"), ".")
        last = int(match[3] or len(chosen)) if match[2] else int(match[1])
        chosen[int(match[1]) - 1 : last] = True
    return pattern.rows[chosen[pattern.rows]]


def _usual_kind(cells: np.ndarray) -> str:
    counts = Counter(kind for kind in map(kind_of, cells) if kind != "missing")
    return max(counts, key=lambda kind: (counts[kind], kind != "text"), default="text")


def _is_comment(cell: object) -> bool:
    return isinstance(cell, str) and cell.startswith(("#", "%")) and kind_of(cell) == "text"


def _is_remark(pattern: Pattern, row: int) -> bool:
    """Recognise a title, a row of units or a note, at either end of the table."""
    wide = pattern.is_wide(row)
    if not pattern.kinds:
        return not wide and not pattern.shares_label(row)
    fits, clashes = pattern.compare(row)
    kinds = {kind_of(cell) for cell in pattern.cells[row, pattern.used]}
    if wide and not clashes and kinds != {"missing"}:  # a sample, if only with missing numbers
        return False
    if fits and (clashes < fits and wide or pattern.filled[row, pattern.used].all()):
        return False  # a sample with slips, which must be reported
    return (clashes > 0 or not fits) and not pattern.shares_label(row)


def _is_summary(pattern: Pattern, row: int) -> bool:
    """Recognise a row headed "Total" or "Mean", unless that word is one of the labels."""
    return any(
        _SUMMARY.fullmatch(as_text(cell))
        and (column in pattern.kinds or not pattern.shares_label(row, [column]))
        for column, cell in enumerate(pattern.cells[row])
    )


def _ends_with(summary: Callable[[list[float]], float], pattern: Pattern, rows: np.ndarray) -> bool:
    """Recognise a last row of column sums or means that has no heading."""
    if len(rows) < 6:
        return False
    matches = 0
    for column in pattern.kinds:
        if last := any_number(pattern.cells[rows[-1], column]):
            numbers = map(any_number, progress(pattern.cells[rows[:-1], column]))
            values = [number[0] for number in numbers if number]
            if not values or not np.isclose(last[0], summary(values), rtol=1e-5, atol=0):
                return False
            matches += last[0] not in values
    return matches > 1 and not pattern.shares_label(rows[-1])


def _interruptions(pattern: Pattern, rows: np.ndarray, header: int | None) -> np.ndarray:
    """Mark subtotals, comment lines and repeats of the header among the samples."""
    starts = pattern.filled[rows].argmax(axis=1)
    marked = np.zeros(len(rows), dtype=bool)
    for index, (row, column) in enumerate(zip(progress(rows), starts, strict=True)):
        cell = pattern.cells[row, column]
        if not isinstance(cell, str):
            continue
        if header is not None and cell == pattern.cells[header, column]:
            marked[index] = all(pattern.cells[row] == pattern.cells[header])
        elif _SUMMARY.fullmatch(cell):
            marked[index] = column not in pattern.text_columns and _is_summary(pattern, row)
        elif _is_comment(cell):
            marked[index] = _is_remark(pattern, row)
    return marked


def _show(pattern: Pattern, rows: np.ndarray) -> str:
    first_cell = pattern.cells[rows[0]][pattern.filled[rows[0]]][0]
    return f"{row_numbers(rows)}, starting {quote(as_text(first_cell))}"
