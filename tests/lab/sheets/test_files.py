"""Workbooks, .mat files and the limits."""

import io
import re
import tracemalloc
import zipfile
from types import SimpleNamespace

import numpy as np
import openpyxl
import pytest
import scipy.io
from openpyxl.styles import Font

from elmtutor import read_table
from elmtutor.lab.sheets import formats


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def patched(book, old, new):
    """Save a workbook with a piece of its XML replaced, for what openpyxl cannot write."""
    source, file = zipfile.ZipFile(io.BytesIO(saved(book))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, re.sub(old, new, source.read(name).decode()))
    return file.getvalue()


def mat(**variables):
    file = io.BytesIO()
    scipy.io.savemat(file, variables, do_compression=True)
    return file.getvalue()


def test_cover_pages_and_hidden_sheets_are_passed_over_but_named(read, rows, assert_holds):
    cover = [["About"], ["Author", "Li"], ["Samples", 12]]
    book = workbook(cover=cover, old=rows[:5], data=rows, more=rows[:7])
    book["old"].sheet_state = "hidden"
    table = read(saved(book))
    assert_holds(table, rows)
    assert "Not read: 'cover', 'old' (hidden), 'more'" in str(table)
    assert_holds(read(saved(book), sheet="old"), rows[:5])
    assert_holds(read(saved(book), sheet=-1), rows[:7])
    with pytest.raises(ValueError, match="no sheet 'new'.*'cover'"):
        read(saved(book), sheet="new")


def test_a_formula_gives_its_saved_result(read, rows):
    rows[1][0] = "=1+1"
    assert read(patched(workbook(data=rows), "<v ?/>|<v></v>", "<v>2</v>")).X.width[0] == 2


def test_a_formula_whose_result_is_empty_text_is_a_gap(read, rows):
    rows[1][0] = '=""'
    content = patched(workbook(data=rows), '<c r="A2">', '<c r="A2" t="str">')
    assert len(read(content, missing="drop").X) == 11


@pytest.mark.parametrize("style", [31, 57, 58])
def test_the_built_in_date_formats_of_chinese_excel_hold_dates(read, rows, style):
    book = workbook(data=[[*row, 46_000.5 + i if i else "when"] for i, row in enumerate(rows)])
    for cell in book["data"]["D"]:
        cell.number_format = "mm-dd-yy"  # built-in format 14
    table = read(patched(book, 'numFmtId="14"', f'numFmtId="{style}"'), target="kind")
    assert "Left out 'when' (column D): it holds dates" in str(table)


@pytest.mark.parametrize("error", ["#SPILL!", "#CALC!"])
def test_the_errors_of_newer_excel_are_missing_values(read, rows, error):
    rows[2][0] = "#REF!"
    content = patched(workbook(data=rows), "#REF!", error)
    with pytest.raises(ValueError, match=f"A3 .* holds '{error}'"):
        read(content)
    assert len(read(content, missing="drop").X) == 11


def test_a_stray_far_cell_is_refused_but_far_formatting_is_not(read, rows, assert_holds):
    book = workbook(data=rows)
    book["data"]["XFD1048576"].font = Font(bold=True)
    assert_holds(read(saved(book)), rows)
    book["data"]["XFD1048576"] = 1
    with pytest.raises(ValueError, match="1,048,576 rows and 16,384 columns.*stray"):
        read(saved(book))


@pytest.mark.parametrize(
    "limit", ["formats.MAX_FILE_BYTES", "formats.workbook.MAX_UNPACKED_BYTES", "cells.MAX_CELLS"]
)
def test_limits_on_workbooks(read, rows, monkeypatch, limit):
    monkeypatch.setattr(f"elmtutor.lab.sheets.{limit}", 30)
    with pytest.raises(ValueError, match="the limit is"):
        read(rows)


def test_oversized_files_are_refused_before_allocating(tmp_path, monkeypatch):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(formats.MAX_FILE_BYTES + 1)
    (tmp_path / "ragged.csv").write_text("1,2\n" * 4000 + "1," * 16_000)
    (tmp_path / "zeros.mat").write_bytes(mat(data=np.zeros((60_000, 1000), np.uint8)))
    for path in tmp_path.iterdir():
        tracemalloc.start()
        try:
            with pytest.raises(ValueError, match="the limit is"):
                read_table(path)
            peak = tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
        assert peak < 200e6, path.name  # as cells, each would take 480 MB or more


@pytest.mark.parametrize(
    "content", [b"PK\x03\x04 cut short", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)]
)
def test_damaged_workbooks(read, content):
    with pytest.raises(ValueError, match="damaged"):
        read(content)


@pytest.mark.parametrize("reader", ["calamine", "scipy"])
def test_a_fault_of_the_library_is_not_blamed_on_the_file(read, rows, monkeypatch, reader):
    def fail(*_, **__):
        raise error

    content = mat(data=X)
    if reader == "calamine":
        content, stand_in = saved(workbook(data=rows)), SimpleNamespace(from_filelike=fail)
        monkeypatch.setattr(formats.workbook, "CalamineWorkbook", stand_in)
    else:
        monkeypatch.setattr(scipy.io, "loadmat", fail)
    for error in (DeprecationWarning("a default will change"), MemoryError()):
        with pytest.raises(type(error)):
            read(content)
    for error in (TypeError("a new argument"), ValueError("a new argument")):  # noqa: B007
        with pytest.raises(ValueError, match="stopped with .*a new argument") as caught:
            read(content)
        assert "damaged" not in str(caught.value)


X = np.random.default_rng(0).normal(size=(12, 3))
Y = np.arange(12) % 2 + 1


@pytest.mark.parametrize(
    ("variables", "options"),
    [
        ({"y": Y[:, None], "X": X, "seed": 7}, {}),
        ({"y": Y[None, :], "X": X}, {}),
        ({"P": X.T, "T": Y[:, None]}, {}),
        ({"P": X.T, "T": Y[None, :]}, {}),
        ({"data": np.c_[X, Y].T}, {"transpose": True}),
        ({"X": X, "y": Y[:, None], "X_test": X[:4]}, {"sheet": "X,y"}),
    ],
)
def test_matlab_variables(read, variables, options):
    table = read(mat(**variables), **options)
    np.testing.assert_array_equal(table.X, X)
    assert table.y.tolist() == Y.tolist()


def test_matlab_text_labels(read):
    labels = ["正常", "worn out"] * 6
    for stored in (np.array(labels, dtype=object)[:, None], np.array(labels)):
        assert read(mat(X=X, y=stored)).y.tolist() == labels


def test_doubtful_matlab_files(read):
    with pytest.raises(ValueError, match='transpose=True.*target="L"'):
        read(mat(data=np.c_[X, Y].T))
    assert read(mat(data=np.c_[X, Y].T), target="L").X.shape == (4, 11)
    with pytest.raises(ValueError, match=r"a \(12×3\), b \(4×3\).*sheet="):
        read(mat(a=X, b=X[:4]))
    with pytest.raises(ValueError, match="Cell B1"):
        read(mat(data=np.where(X[0, 1] == X, np.nan, X)))
    with pytest.raises(ValueError, match="no matrix"):
        read(mat(settings={"a": 1}))
    with pytest.raises(ValueError, match="7.3.*'-v7'"):
        read(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\x02IM" + bytes(400))
    with pytest.raises(ValueError, match="damaged"):
        read(mat(data=X)[:200])


@pytest.mark.parametrize("turn", [np.asarray, np.transpose])
def test_every_column_of_a_target_matrix_is_a_target(read, turn):
    content = mat(X=X, Y=turn(X[:, :2] ** 2))
    table = read(content, sheet="X,Y")
    np.testing.assert_array_equal(table.X, X)
    np.testing.assert_array_equal(table.y, X[:, :2] ** 2)
    assert read(content, sheet="X,Y", target=-1).X.shape == (12, 3)
    assert read(content, sheet="X,Y", target="Y2", keep="Y1").X.shape == (12, 4)


@pytest.mark.parametrize("off", [0, -1])
def test_a_one_hot_matrix_holds_classes(read, off):
    classes = np.arange(12) % 4
    content = mat(P=X.T, T=np.where(np.eye(4)[:, classes], 1, off))
    table = read(content, sheet="P,T")
    assert (table.X.shape, table.y.tolist()) == ((12, 3), list(classes + 1))
    table = read(content, sheet="P,T", target="D:G")
    assert (table.X.shape, table.y.shape) == ((12, 3), (12, 4))


def test_a_workspace_offers_the_pairs_that_match(read):
    clutter = {f"a{i}": X[:, i % 3] for i in range(30)}
    content = mat(**clutter, P_test=X[:5].T, P_train=X.T, T_test=Y[:5], T_train=Y)
    with pytest.raises(ValueError, match='match: `sheet="P_test,T_test"` `sheet="P_train,T_train"'):
        read(content)
