"""Give each column its name, after checking that the header lines up with the rows."""

from collections.abc import Container

import numpy as np

from elmtutor.lab.sheets.cells import any_number, as_text, kind_of
from elmtutor.lab.sheets.formats import Grid, letter, row_numbers
from elmtutor.lab.sheets.layout import Pattern
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some


def check_lengths(
    grid: Grid, pattern: Pattern, header: int | None, body: np.ndarray, notes: list[Note]
) -> None:
    """In a text file, a separator too many or too few moves cells into the wrong columns."""
    if grid.lengths is None:
        return
    lengths, spaced = grid.lengths, grid.separator == " "
    usual = np.bincount(lengths[body]).argmax()
    named = usual if header is None else lengths[header]
    wrong = pattern.filled[body, max(usual, named) :].any(axis=1)
    if spaced:
        wrong |= lengths[body] != usual
    if wrong.any():
        row = body[wrong.argmax()]
        raise refusal(
            f"Row {row + 1} has {lengths[row]} cells, but most rows have {usual}. Correct it, put "
            "text that contains the separator in quotation marks, or name the separator",
            see("separator"),
        )
    width = pattern.used[-1] + 1
    if len(short := body[lengths[body] < width]):
        notes.append(Caution(f"Cells are taken to be missing at the end of {row_numbers(short)}."))
    if header is None or not (named < width or (spaced and named > usual)):
        return
    first, last = ([kind_of(cell) for cell in pattern.cells[body[:20], i]] for i in (0, width - 1))
    counts_rows = np.all(np.diff([(any_number(c) or [0])[0] for c in pattern.cells[body, 0]]) == 1)
    if named != width - 1 or not (counts_rows or ("text" in first) != ("text" in last)):
        sizes = f"The header in row {header + 1} has {named} names, but the rows have {width} cells"
        unnamed = Option("header", None), " and ", Option("rows", f"{body[0] + 1}-")
        raise refusal(f"{sizes}. Give each column one name, or use ", *unnamed, ".")
    if counts_rows or "text" in first:  # as R writes row names
        for array in (grid.cells, pattern.cells, pattern.filled):
            array[header] = np.roll(array[header], 1)
        notes.append(Note("The header is one name short, so column A is taken to have none."))


def headings(
    pattern: Pattern, header: int | None, body: np.ndarray, notes: list[Note]
) -> dict[int, str]:
    """Return the heading, or "" for none, of each column that belongs to the table."""
    share = pattern.filled[body].mean(axis=0)
    sources = []
    if header is not None:  # a two-row header may name a column in its other row
        others = [row for row in (header + 1, header - 1) if 0 <= row < body[0]]
        sources = [header, *(row for row in others if pattern.filled[row].sum() > 1)]
    found = {}
    for index in range(len(share)):
        texts = [as_text(pattern.cells[row, index]) for row in sources[: 3 if share[index] else 1]]
        heading = " ".join(next(filter(None, texts), "").split())
        beside = not pattern.used[0] <= index <= pattern.used[-1]
        if heading or share[index] > (0.2 if beside else 0):
            found[index] = heading
        elif share[index]:
            reason = "it has no name and few cells. To use it, give it a name"
            notes.append(Caution(f"Left out column {letter(index)}: {reason}."))
    return found


def unique_names(headings: dict[int, str], notes: list[Note]) -> list[str]:
    """Name a column without a heading by its letter, and number the repeats."""
    names: dict[str, int] = {}
    for index, heading in headings.items():
        names[unused_name(heading or f"column {letter(index)}", names)] = index
    repeats = [(name, i) for name, i in names.items() if headings[i] not in ("", name)]
    if repeats:
        renamed = some((f"column {letter(i)} is {quote(name)}" for name, i in repeats), 3)
        notes.append(Caution(f"The header repeats a name, so {renamed}."))
    return list(names)


def unused_name(name: str, taken: Container[str]) -> str:
    """Return the name, or "name (2)" and so on if it is taken."""
    new, count = name, 1
    while new in taken:
        count += 1
        new = f"{name} ({count})"
    return new
