import datetime

import numpy as np
import pytest


@pytest.fixture
def feature(read):
    """Read these cells as a feature named x, beside one more feature and a label."""

    def read_feature(cells, name="x", **options):
        rows = [[cell, i % 3 / 2, "ab"[i % 2]] for i, cell in enumerate(cells)]
        return read([[name, "z", "y"], *rows], **options)

    return read_feature


@pytest.fixture
def target(read):
    def read_target(cells, **options):
        return read([["x", "y"], *([i / 4, cell] for i, cell in enumerate(cells))], **options)

    return read_target


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["１２．５", "－３", "−4.5", "+.5"], [12.5, -3, -4.5, 0.5]),
        (["1,234.5", "12,000", "7"], [1234.5, 12000, 7]),
        (["1.234,5", "12.000", "7,25"], [1234.5, 12000, 7.25]),
        (["1 234,5", "12\u00a0000", "1'000"], [1234.5, 12000, 1000]),
        (["1,234,567", "2,000", "3"], [1234567, 2000, 3]),
        (["0,125", "1,500", "2,250"], [0.125, 1.5, 2.25]),
        (["12.5%", "50 %", "100%"], [0.125, 0.5, 1]),
        (["(1.5)", "2.5-", "3"], [-1.5, -2.5, 3]),
        (["1.5E+03", "2.5D-01", "1e2"], [1500, 0.25, 100]),
        (["$1,200.50", "-$3", "$-4"], [1200.5, -3, -4]),
        (["1.5 kg", "2kg", "30 kg"], [1.5, 2, 30]),
        ([True, "false", "TRUE"], [1, 0, 1]),
    ],
)
def test_number_spellings_are_read_and_noted(feature, cells, values):
    table = feature(cells)
    assert table.X.x.tolist() == values
    assert "In 'x'" in str(table) or "decimal mark is a comma" in str(table)


@pytest.mark.parametrize(
    "slip", ["3O1.5", "1_0", "1.2.3", "10²", "inf", "<0.01", "2 kg", "5%", "1,5"]
)
def test_a_slip_among_numbers_is_refused_even_when_gaps_are_allowed(feature, slip):
    with pytest.raises(ValueError, match="Cell A4 holds"):
        feature(["1.5", "2.5", slip, "3.5", "4.5"], missing="impute")


def test_mixed_units_are_refused(feature):
    with pytest.raises(ValueError, match="Cell A3 holds '900 g'.*number in kg"):
        feature(["1.5 kg", "900 g", "2.5 kg", "3.5 kg"])


def test_a_number_that_excel_turned_into_a_date_is_refused(feature):
    with pytest.raises(ValueError, match="Cell A3 holds '2026-05-01'"):
        feature([2.25, datetime.date(2026, 5, 1), 3.75, 4.5])


def test_an_ambiguous_comma_needs_the_option(feature):
    cells = ["1,234", "2,500", "987"]
    with pytest.raises(ValueError, match="'1,234' in cell A2.*decimal="):
        feature(cells)
    assert feature(cells, decimal=",").X.x.tolist() == [1.234, 2.5, 987]
    assert feature(cells, decimal=".").X.x.tolist() == [1234, 2500, 987]


def test_an_ambiguous_point_among_semicolons_needs_the_option(read):
    text = "x;y\n1.234;a\n987;b\n12.500;a\n"
    with pytest.raises(ValueError, match="'1.234' in cell A2.*decimal="):
        read(text)
    assert read(text, decimal=",").X.x[0] == 1234
    assert read(text + "0.5;b").X.x[0] == read(text.replace(";", ",")).X.x[0] == 1.234


@pytest.mark.parametrize("gap", [None, "NA", "n/a", "?", "-", "NaN", "#N/A", "#DIV/0!"])
def test_missing_values(feature, gap):
    cells = [1.5, gap, 2.5, 3.5]
    with pytest.raises(ValueError, match='Cell A3 .*missing="drop".*missing="impute"'):
        feature(cells)
    dropped = feature(cells, missing="drop")
    assert (dropped.X.x.tolist(), dropped.rows.tolist()) == ([1.5, 2.5, 3.5], [2, 4, 5])
    assert "Left out row 3" in str(dropped)
    np.testing.assert_array_equal(feature(cells, missing="impute").X.x, [1.5, np.nan, 2.5, 3.5])


def test_own_marks_for_missing_values(feature):
    table = feature([1.5, -999, "-999.0", "lost", 2.5], na_values=[-999, "lost"], missing="drop")
    assert table.X.x.tolist() == [1.5, 2.5]


def test_a_missing_target_is_never_imputed(target):
    table = target([1, None, 2, 1], missing="impute")
    assert (table.y.tolist(), table.y.dtype.kind) == ([1, 2, 1], "i")


def test_uncalculated_formulas_are_refused_even_as_a_whole_column(feature, target):
    with pytest.raises(ValueError, match="Cell A2 .*never been calculated"):
        feature(["=B2", "=B3", "=B4"], missing="drop")
    with pytest.raises(ValueError, match="Cell B2 .*never been calculated"):
        target(["=A2", "=A3", "=A4"])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", range(1, 13)),
        ("x", [5, 3, 12, 1, 9, 2, 7, 4, 11, 6, 10, 8]),
        ("patient_id", [7, 7, 20, 20, 31, 31]),
        ("No.", [2, 5, 6, 9]),
        ("x", [f"S{i:03}" for i in range(12)]),
        ("x", [f"{day:02}/03/2026" for day in range(1, 7)]),
        ("x", ["2026-03-01T10:00:00Z", "2026-03-01 11:30", "2026年3月2日"]),
        ("x", [datetime.time(9, minute) for minute in range(4)]),
        ("date", [46082, 46085, 46090]),
        ("x", [None] * 4),
    ],
)
def test_identifiers_dates_and_empty_columns_are_left_out_with_a_note(feature, name, cells):
    table = feature(list(cells), name)
    assert list(table.X) == ["z"]
    assert f"Left out {name!r}" in str(table)


@pytest.mark.parametrize(
    ("name", "cells"),
    [("NO", [3, 3, 8, 9]), ("acid", [1, 5, 9]), ("ID", [1.5, 2.25]), ("x", range(0, 120, 10))],
)
def test_measurements_that_resemble_identifiers_stay(feature, name, cells):
    assert feature(list(cells), name).X[name].tolist() == list(cells)


def test_a_lone_counting_feature_stays(read):
    assert read([["x", "y"], *([i, i**0.5] for i in range(20))]).X.shape == (20, 1)


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        (datetime.date(1970, 1, 11), 10),
        (datetime.datetime(1970, 1, 11, 6), 10.25),
        ("1970/1/11 6:00", 10.25),
        ("1970-01-11T14:00:00+08:00", 10.25),
        ("1970年1月11日", 10),
        ("11 Jan 1970", 10),
        ("1970Q2", 90),
        (datetime.time(1, 2, 3), 3723),
        ("1:02:03.5", 3723.5),
        ("1:02 PM", 46_920),
        (datetime.timedelta(days=2, seconds=5), 172_805),
    ],
)
def test_kept_dates_count_days_and_times_count_seconds(feature, cell, number):
    assert feature([cell] * 3, keep="x").X.x.tolist() == [number] * 3


def test_a_long_duration_is_not_the_clock_of_a_date(read):
    days = [datetime.datetime(2026, 3, day) for day in range(1, 5)]
    rows = [[day, datetime.timedelta(hours=30), day.day / 8, "ab"[day.day % 2]] for day in days]
    assert read([["start", "length", "x", "y"], *rows]).times.tolist() == days


def test_true_among_numbers_is_not_taken_for_one(feature):
    with pytest.raises(ValueError, match="Cell A3 holds 'TRUE'"):
        feature([1, True, 2.5, 3.5])


def test_ambiguous_dates_cannot_be_kept(feature):
    with pytest.raises(ValueError, match="Cell A2 holds '01/02/2026'.*2026-03-01"):
        feature(["01/02/2026", "02/02/2026"], keep="x")


def test_categories(feature):
    assert feature(["1st", "2nd", "3rd", "1st"]).X.x.tolist() == ["1st", "2nd", "3rd", "1st"]
    assert feature([2, 4, "more", 2], categorical="x").X.x.tolist() == ["2", "4", "more", "2"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["001", "002", "010"], ["001", "002", "010"]),
        (["1", "01", "1"], ["1", "01", "1"]),
        (["NA", "EU", "None"], ["NA", "EU", "None"]),
        (["+", "-", "+"], ["+", "-", "+"]),
        ([1, "1.0", " 2"], [1, 1, 2]),
        ([-1, 1, -1], [-1, 1, -1]),
        ([True, False, True], ["TRUE", "FALSE", "TRUE"]),
        ([1, 2, "other"], ["1", "2", "other"]),
        (["1级", "2级", "3级"], ["1级", "2级", "3级"]),
        (["1e3", "2e3", "1e3"], ["1e3", "2e3", "1e3"]),
    ],
)
def test_labels_come_back_as_they_were_meant(target, cells, labels):
    table = target(cells * 4)
    assert (table.task, table.y.tolist()) == ("classification", labels * 4)


def test_doubtful_labels_are_pointed_out(target):
    assert "'NA' is a value, not a gap (`na_values=`)" in str(target(["NA", "EU"] * 2))
    assert "'Cat' (B3) and 'cat' (B2) count as different" in str(target(["cat", "Cat", "dog"] * 2))
    with pytest.raises(ValueError, match="Cell B4 holds 'l'"):
        target([1, 2, "l", *[1, 2] * 5])


def test_whole_numbers_may_be_classes_or_quantities(target):
    assert target([3, 5, 7] * 4).task == "classification"
    assert target(list(range(1, 41)) * 3).task == "classification"
    assert target([i * i for i in range(12)]).task == "regression"
    assert target([3, 5, 7] * 4, task="regression").y.dtype == float
    assert target(["1.1", "1.10"] * 2, task="classification").y.nunique() == 2


def test_an_empty_last_column_is_not_passed_over(read, rows):
    rows[0].append("result")
    with pytest.raises(ValueError, match="'result'.*is empty.*target="):
        read(rows)
    assert list(read(rows, target="kind").X) == ["width", "depth"]
