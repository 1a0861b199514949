import numpy as np
import pandas as pd
import pytest


@pytest.fixture(params=["workbook", "csv"])
def load(request, read, as_csv):
    if request.param == "workbook":
        return read
    return lambda content, **options: read(as_csv(content), **options)


@pytest.mark.parametrize(
    "above",
    [
        [["Results"]],
        [["Operator", "Li"], ["Rate", 100], ["Date", "2026-03-01"], []],
        [["Size", "", "Result"]],
        [["Size", "Size", "Result"]],
        [["# made", "by", "hand"]],
        [[2026]],
        [[f"line {i} of a long preamble"] for i in range(40)],
    ],
)
def test_rows_above_the_header(load, rows, assert_holds, above):
    table = load([*above, *rows])
    assert_holds(table, rows)
    assert f"Header: row {len(above) + 1} " in str(table)
    assert "Left out row" in str(table)


@pytest.mark.parametrize("units", [["mm", "cm", "-"], ["(mm)", "", ""], ["-", "-", "-"]])
def test_a_row_of_units(load, rows, assert_holds, units):
    table = load([rows[0], units, *rows[1:]])
    assert_holds(table, rows)
    assert "Left out row 2" in str(table)


def test_a_two_row_header_with_merged_cells(read, rows, assert_holds):
    top = [["size", None, "kind"], ["width", "depth", None]]
    assert_holds(read([*top, *rows[1:]], merge=["A1:B1", "C1:C2"]), rows)
    assert_holds(read([*top, *rows[1:]]), rows)


@pytest.mark.parametrize(
    "below",
    [
        [["Total", 99.5, ""]],
        [[12.5, 13.5, "平均值"], [1.5, 2.5, "SD"]],
        [[], ["Source: our own measurements"]],
        [["n =", 12], ["Checked by", "Li", "March"]],
        [[144.5, 180.0, ""]],  # the column sums
        [[144.5 / 12, 15, ""]],  # their means
        [["Std. dev. (n=12)", 4.5, ""]],
    ],
)
def test_totals_and_notes_below(load, rows, assert_holds, below):
    table = load([*rows, *below])
    assert_holds(table, rows)
    assert "totals, notes" in str(table)


def test_interruptions(load, rows, assert_holds):
    table = load([*rows[:5], ["Subtotal", 50.5, ""], rows[0], ["# second day"], *rows[5:]])
    assert_holds(table, rows)
    assert "Left out rows 6-8" in str(table)


@pytest.mark.parametrize("name", ["Max", "Sum", "Min", "Mean", "count"])
@pytest.mark.parametrize("totals", [[], [["Total", 149.0, 199.5, ""]]])
def test_a_last_sample_named_like_a_total_is_kept(load, rows, name, totals):
    names = ["name", *(f"pupil {i}" for i in range(12))]
    table = [[first, *row] for first, row in zip(names, rows, strict=True)]
    for width in (4, 3):  # with a label, and with a quantity as the target
        content = [row[:width] for row in [*table, [name, 4.5, 19.5, "low"], *totals]]
        assert load(content).rows.tolist() == list(range(2, 15))


@pytest.mark.parametrize("decimal", ".,")
def test_real_statistics_below_named_samples_are_left_out(read, decimal):
    samples = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (12, 3)).round(3), None, [*"abc"])
    samples.index = [f"pupil {i}" for i in range(12)]
    for name in ("max", "min", "sum", "mean", "median", "count"):
        for digits in (0, 2, 3):
            sheet = pd.concat([samples, samples.agg([name, "std"]).round(digits)])
            table = read(sheet.to_csv(sep=";", decimal=decimal), decimal=decimal)
            assert len(table.X) == 12, (name, digits)


def test_a_class_called_average_is_no_summary(load, rows, assert_holds):
    rows[2][2] = rows[-1][2] = "average"
    assert_holds(load(rows), rows)


@pytest.mark.parametrize("row", [1, 6, 12])
def test_a_sample_with_slips_is_never_taken_for_a_title_or_a_note(load, rows, row):
    rows[row][:2] = ["1.5x2", "oops"]
    with pytest.raises(ValueError, match=f"Cell A{row + 1} holds '1.5x2'"):
        load(rows)
    rows[row][:2] = ["", ""]
    with pytest.raises(ValueError, match=f"Cell A{row + 1} .* is empty"):
        load(rows)


def test_slips_in_a_first_sample_with_a_numbered_class(load, rows):
    samples = [[*row[:2], i % 2] for i, row in enumerate(rows[1:])]
    with pytest.raises(ValueError, match="Cell A2 holds '1.O'"):
        load([rows[0], ["1.O", "2O.1", 1], *samples])


def test_a_row_that_stands_apart_is_read(load, rows):
    table = load([*rows, [], [12.0, 15.5, "low"]])
    assert len(table.X) == 13


def test_a_heading_among_the_samples_is_refused_and_rows_settles_it(load, rows, assert_holds):
    cut = [*rows[:5], ["Second batch", "", ""], *rows[5:]]
    with pytest.raises(ValueError, match="Cell A6 holds 'Second batch'.*rows="):
        load(cut)
    assert_holds(load(cut, rows="2-5,7-"), rows)


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ([400, 402, 404, "kind"], "ab"),
        ([400, 402, 404, "kind"], [1, 2]),
        ([0, 1, 2, 3], [1, 2]),
        ([1, 2, 3, 4], [1, 2]),
        ([400.1, 402.5, 410, "kind"], "ab"),
    ],
)
def test_names_that_are_numbers(load, rows, names, labels):
    samples = [[*row[:2], 0.5 * i, labels[i % 2]] for i, row in enumerate(rows[1:])]
    table = load([names, *samples])
    assert (table.columns, len(table.X)) == ([str(name) for name in names], 12)


def test_a_first_sample_that_counts_up_is_no_header(load, rows):
    samples = [[1, 2, 3, "low"], *([*row[:2], 7, row[2]] for row in rows[1:])]
    assert len(load(samples).X) == 13


def test_the_header_can_be_named(load, rows):
    assert len(load(rows[1:]).X) == 12
    assert load(rows[1:], header=1).columns == ["1.5", "20.25", "low"]
    assert load(rows, header=None, rows="2-").columns == ["column A", "column B", "column C"]


def test_a_table_of_words_alone(load, assert_holds):
    days = [["sun", "weak", "yes"], ["rain", "strong", "no"], ["sun", "strong", "yes"]]
    rows = [["sky", "wind", "play"], *days * 2]
    assert_holds(load(rows), rows)
    assert len(load(rows[1:]).X) == 6


def test_missing_and_repeated_names(load, rows):
    assert load([["x", "x", "x"], *rows[1:]]).columns == ["x", "x (2)", "x (3)"]
    assert load([["width", "", "kind"], *rows[1:]]).columns == ["width", "column B", "kind"]


def test_blank_columns_and_a_note_beside_the_table(read, rows, assert_holds):
    spaced = [[row[0], None, *row[1:]] for row in rows]
    spaced[3] += [None, "check this one"]
    table = read(spaced)
    assert_holds(table, rows)
    assert "Left out column F" in str(table)


def test_merged_labels_count_for_each_row(read, rows):
    samples = [[*row[:2], {0: "low", 6: "high"}.get(i)] for i, row in enumerate(rows[1:])]
    table = read([rows[0], *samples], merge=["C2:C7", "C8:C13"])
    assert table.y.tolist() == ["low"] * 6 + ["high"] * 6


def test_samples_in_columns(read, rows, assert_holds):
    turned = [list(column) for column in zip(*rows, strict=True)]
    assert_holds(read(turned, transpose=True), rows)
    turned[1][4] = "oops"
    with pytest.raises(ValueError, match="Cell E2"):
        read(turned, transpose=True)
