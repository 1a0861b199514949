"""Excel workbooks, .xlsx and .xls."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from openpyxl.utils import column_index_from_string, coordinate_to_tuple
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from elmtutor.lab.sheets import formats as grid
from elmtutor.lab.sheets.cells import UNCALCULATED, any_number
from elmtutor.lab.sheets.formats import Grid, check_size, progress, to_cells
from elmtutor.notes import Note, quote, see, some

_CELL = rb'<(?:\w+:)?c\s[^>]*?\br="([A-Z]{1,3})(\d+)"'
_FILLED = re.compile(_CELL + rb"[^>]*(?<!/)>")
_ERROR = re.compile(_CELL + rb'[^>]*t="e"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?<v>([^<]*)')
_NO_RESULT = re.compile(
    _CELL + rb'(?![^>]*t="str")[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_ZERO_RESULT = re.compile(_CELL + rb"[^>]*>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)<v>0</v>")
_OTHER_RESULT = re.compile(rb"(?:<f[^>]*/>|</f>)<v>(?!0?</v>)")

Marks = dict[tuple[int, int], str]


def read_workbook(path: Path, sheet: str | int | None) -> Grid:
    """Return the cells of one sheet: the one asked for, or the first that holds a table."""
    try:
        parts = _sheet_parts(path)
        with path.open("rb") as file:  # so that the content decides the format, not the suffix
            book = CalamineWorkbook.from_filelike(file)
        return _read_sheet(path, book, parts, sheet)
    except PasswordError:
        raise ValueError("The workbook has a password. Save a copy without one.") from None
    except (ValueError, OSError, MemoryError, KeyboardInterrupt):
        raise
    except BaseException as error:  # a panic in calamine's Rust code is no Exception
        raise ValueError(
            "The workbook is damaged, incomplete or not an Excel file. "
            "Copy it again, or open it and save it as .xlsx."
        ) from error


def _read_sheet(
    path: Path, book: CalamineWorkbook, parts: dict[str, str], wanted: str | int | None
) -> Grid:
    visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    names = visible if wanted is None else [_sheet_name(book.sheet_names, wanted)]
    loaded = {}
    for name in names:
        marks = _inspect(path, parts[name]) if parts else {}
        loaded[name] = book.get_sheet_by_name(name, load_merged_cells=True), marks
        if _holds_numbers(loaded[name][0]):
            break
    else:
        name = max(loaded, key=lambda name: loaded[name][0].height * loaded[name][0].width)
    sheet, marks = loaded[name]

    rows = sheet.to_python(skip_empty_area=False)
    for (row, column), mark in marks.items():
        rows += [[] for _ in range(row + 1 - len(rows))]
        rows[row] += [""] * (column + 1 - len(rows[row]))
        rows[row][column] = mark
    cells = to_cells(rows)
    shown = {n: quote(n) if n in visible else f"{quote(n)} (hidden)" for n in book.sheet_names}
    del shown[name]
    unread = Note(f" Not read: {some(shown.values())}", see("sheet")) if shown else ""
    notes = [Note(f"Sheet {quote(name)}.", unread)]
    tall = [(a, b) for a, b in sheet.merged_cell_ranges or [] if a[0] < b[0]]
    for (top, left), (bottom, _) in tall:
        if top < cells.shape[0] and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
    if tall:
        notes.append(Note("A cell merged over several rows counts for each of them."))
    return Grid(cells, notes)


def _sheet_name(names: list[str], wanted: str | int) -> str:
    if wanted in names:
        return str(wanted)
    if re.fullmatch(r"-?\d+", str(wanted)) and -len(names) <= int(wanted) < len(names):
        return names[int(wanted)]
    raise ValueError(f"There is no sheet {wanted!r}. The sheets are {some(map(quote, names))}.")


def _holds_numbers(sheet: CalamineSheet) -> bool:
    """Tell a table from an empty sheet or a cover page."""
    rows = [[cell for cell in row if cell != ""] for row in sheet.to_python(nrows=200)]
    numeric = sum(len(row) > 1 and any(map(any_number, row)) for row in rows)
    return numeric >= 10 or numeric >= max(1, sum(map(bool, rows)) / 2)


def _sheet_parts(path: Path) -> dict[str, str]:
    """Return the zip member of each sheet of an .xlsx file, and nothing for .xls."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return {}
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > grid.MAX_UNPACKED_BYTES:
            raise ValueError(
                f"The workbook unpacks to {size / 1e6:,.0f} MB, and the limit is "
                f"{grid.MAX_UNPACKED_BYTES / 1e6:,.0f} MB. Save the one sheet as CSV."
            )
        if "xl/workbook.xml" not in archive.namelist():
            raise ValueError("This is not an .xlsx workbook. Save the table as .xlsx or CSV.")
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    members = {link.get("Id"): PurePosixPath("/xl", link.attrib["Target"]) for link in links}
    return {
        sheet.attrib["name"]: str(members[value]).lstrip("/")
        for sheet in sheets
        for key, value in sheet.items()
        if key.endswith("}id")
    }


def _inspect(path: Path, part: str) -> Marks:
    """Check a sheet's extent, and find its error cells and uncalculated formulas.

    calamine allocates the whole rectangle of a sheet at once, and reads both as blanks.
    """
    height = width = 0
    found, zeros = [], []
    with zipfile.ZipFile(path) as archive:
        # XlsxWriter stores 0 for every result, and asks Excel to calculate on opening.
        stale = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    for xml in progress(_whole_rows(path, part), unit=" MB"):
        if filled := _FILLED.findall(xml):
            height = max(height, *map(int, {row for _, row in filled}))
            letters = {column for column, _ in filled}
            width = max(width, *(column_index_from_string(c.decode()) for c in letters))
            check_size(height, width)
        found += _ERROR.findall(xml) if b't="e"' in xml else []
        if b"<f" in xml:
            found += [(*cell, UNCALCULATED.encode()) for cell in _NO_RESULT.findall(xml)]
            if stale := stale and not _OTHER_RESULT.search(xml):
                zeros += [(*cell, UNCALCULATED.encode()) for cell in _ZERO_RESULT.findall(xml)]
    marks = {}
    for letters, number, mark in found + zeros if stale else found:
        row, column = coordinate_to_tuple((letters + number).decode())
        marks[row - 1, column - 1] = mark.decode()
    return marks


def _whole_rows(path: Path, part: str) -> Iterator[bytes]:
    with zipfile.ZipFile(path) as archive, archive.open(part) as file:
        rest: list[bytes] = []
        while block := file.read(1 << 20):
            rows, end, tail = block.rpartition(b"row>")
            if end:
                yield b"".join([*rest, rows, end])
                rest = []
            rest.append(tail)
        yield b"".join(rest)
