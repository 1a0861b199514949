import csv
import datetime
import os
import re
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from elmtutor import ELMClassifier, datasets, load_model, read_table, save_model
from elmtutor.lab.sheets import predictions

LABELS = ["正常"] * 3 + ["磨损"] * 2 + ["裂纹"]


def cells(path):
    if Path(path).suffix == ".xlsx":
        return [list(row) for row in openpyxl.load_workbook(path).active.values]
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def write(path, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for row in book.active:
        for cell in row:
            if isinstance(cell.value, str):
                cell.data_type = "s"
    book.save(path)


@pytest.fixture
def predict(elmtutor):
    def run(data, *options, out="out.xlsx", model="run"):
        result = elmtutor("predict", model, data, "--out", out, *options)
        assert result.status == 0, result.err
        result.rows = cells(out)
        result.answers = [row[-1] for row in result.rows[1:]]
        return result

    return run


@pytest.fixture
def new(train, sheets):
    """Train on the clean sample, and return six new rows under their header."""
    train(sheets / "same" / "clean.xlsx")
    return cells(sheets / "predict" / "features_only.xlsx")


@pytest.mark.parametrize("name", ["features_only", "with_labels", "reordered_extra", "one_row"])
def test_samples_keep_their_rows_and_columns(predict, new, sheets, name):
    path = sheets / "predict" / f"{name}.xlsx"
    result = predict(path)
    assert [row[:-1] for row in result.rows] == cells(path)
    assert [row[-1] for row in result.rows] == ["prediction", *LABELS][: len(cells(path))]
    assert ("Accuracy: 100.0% on 6" in result.out) == (name == "with_labels")
    assert result.err == ""


def test_samples_with_a_catch(predict, refuse, new, sheets):
    result = predict(sheets / "predict" / "no_header.xlsx")
    assert (result.answers, [row[:-1] for row in result.rows]) == (LABELS, new)
    assert "by position" in result.out
    assert "'压力 kPa' lies far outside" in predict(sheets / "predict" / "other_unit.xlsx").err
    assert "needs '转速'" in refuse("predict", "run", sheets / "predict" / "missing_column.xlsx")


def test_the_model_works_from_python(new, sheets):
    table = read_table(sheets / "predict" / "reordered_extra.xlsx", target=None)
    assert load_model("run/model.npz").predict(table.X).tolist() == LABELS


def test_titles_gaps_and_extra_cells_come_back_as_they_were(predict, refuse, new):
    extras = ["prediction", "007", " padded ", datetime.datetime(2026, 3, 1, 9), True, "=A1", 0.1]
    rows = [[*row, extra] for row, extra in zip(new, extras, strict=True)]
    rows[2][0] = None
    rows = [["Title", *[None] * 4], *rows[:4], [None] * 5, *rows[4:], ["Total", 1, 2, 3, None]]
    write("messy.xlsx", rows)
    assert "Cell A4" in refuse("predict", "run", "messy.xlsx")
    result = predict("messy.xlsx", "--missing", "drop")
    assert [row[:-1] for row in result.rows] == rows
    assert result.answers == ["prediction (2)", "正常", None, "正常", None, *LABELS[3:], None]
    assert predict("messy.xlsx", "--missing", "impute").answers[2] == "正常"


def test_names_may_differ_in_spelling_but_not_be_repeated(predict, refuse, new):
    write("new.xlsx", [["温度（℃）", "压力_KPA", *new[0][2:]], *new[1:]])
    assert predict("new.xlsx").answers == LABELS
    write("new.xlsx", [[row[3], *row] for row in new])
    assert "Two columns are named '转速'" in refuse("predict", "run", "new.xlsx")
    assert predict("new.xlsx", "--drop", "A").answers == LABELS
    assert predict("new.xlsx", "--drop", "E").answers == LABELS


def test_matching_by_position(predict, refuse, train, sheets):
    train(sheets / "notice" / "serial_number.xlsx")
    whole = cells(sheets / "notice" / "serial_number.xlsx")[1::10]
    for start, stop in [(0, 6), (0, 5), (1, 5)]:
        write("new.xlsx", [row[start:stop] for row in whole])
        assert predict("new.xlsx").answers == LABELS
    write("new.xlsx", [row[:3] for row in whole])
    assert "needs 4" in refuse("predict", "run", "new.xlsx")
    train(sheets / "numeric" / "matrix.mat")
    assert predict(sheets / "predict" / "features_only.xlsx").answers == [1, 1, 1, 2, 2, 3]


def test_labels_stay_text(predict, train):
    labels = ["=1+1", "<b>", "001", "-x", "a\x07b"]
    rows = "".join(f"{i % 5 + i / 100},{labels[i % 5]}\n" for i in range(40))
    Path("data.csv").write_text("x,y\n" + rows)
    train("data.csv", "--activation", "gaussian")
    result = predict("data.csv")
    assert "Accuracy: 100.0%" in result.out
    assert read_table("out.xlsx", target=-1).y.tolist() == labels * 8
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert {cell.data_type for cell in [*sheet["B"], *sheet["D"]]} == {"s"}
    assert {cell.data_type for cell in sheet["A"][1:]} == {"n"}
    result = predict("data.csv", out="out.csv")
    assert result.answers[:4] == ["'=1+1", "<b>", "001", "'-x"]
    assert "apostrophe" in result.out
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")


def test_a_csv_file_keeps_its_dialect_and_every_digit(predict, new, sheets):
    source = sheets / "same" / "decimal_comma.csv"
    predict(source, "--probabilities", out="out.csv")
    lines = [line.split(";") for line in Path("out.csv").read_text("utf-8-sig").splitlines()]
    assert [";".join(line[:5]) for line in lines] == source.read_text("utf-8").splitlines()
    assert sum(float(cell.replace(",", ".")) for cell in lines[1][-3:]) == pytest.approx(1)
    Path("long.csv").write_text("208.17811670852728,300,0,1500\n")
    assert predict("long.csv").rows[1][0] == 208.17811670852728


def test_scores_use_the_rows_that_have_a_target(predict, new):
    labels = ["类别", "正常", None, None, "磨损", "新", None]
    write("new.xlsx", [[*row, label] for row, label in zip(new, labels, strict=True)])
    result = predict("new.xlsx")
    assert "66.7% on 3 labelled rows" in result.out
    assert "knows no class '新'" in result.err
    assert result.answers == LABELS


def test_several_quantities(predict, refuse, train):
    train("--target", "alcohol", "--target", "hue")
    result = predict(datasets.example_path())
    X = read_table(datasets.example_path(), target=None).X
    assert result.rows[0][-2:] == ["prediction alcohol", "prediction hue"]
    expected = load_model("run/model.npz").predict(X)
    np.testing.assert_allclose([row[-2:] for row in result.rows[1:]], expected, rtol=1e-12)
    assert "RMSE" in result.out
    assert "no probabilities" in refuse("predict", "run", "out.xlsx", "--probabilities")


@pytest.mark.parametrize("named", [True, False])
def test_a_bare_estimator_saved_from_python(predict, sheets, named):
    table = read_table(sheets / "same" / "clean.csv")
    X = table.X if named else table.X.to_numpy()
    save_model(ELMClassifier(random_state=0).fit(X, table.y), "bare.npz")
    result = predict(sheets / "predict" / "features_only.xlsx", model="bare.npz")
    assert (result.answers, result.err) == (LABELS, "")


def test_outputs_are_safe(elmtutor, refuse, new, monkeypatch):
    write("new.xlsx", new)
    os.link("new.xlsx", "link.xlsx")
    for out, message in [("new.xlsx", "an input"), ("link.xlsx", "an input"), ("a.txt", ".csv")]:
        assert message in refuse("predict", "run", "new.xlsx", "--out", out)
    assert re.search("model", refuse("predict", "new.xlsx", "run/model.npz"))

    Path("new_predictions.xlsx").write_text("edited by hand")
    assert "Kept the earlier" in elmtutor("predict", "run", "new.xlsx").out
    assert Path("new_predictions.old-1.xlsx").read_text() == "edited by hand"

    def interrupted(path, rows):
        path.write_text("half")
        raise KeyboardInterrupt

    before = sorted(Path().iterdir())
    monkeypatch.setattr(predictions, "write_xlsx", interrupted)
    assert elmtutor("predict", "run", "new.xlsx").status == 130
    assert sorted(Path().iterdir()) == before


def test_rows_outside_the_training_range_are_marked(train, elmtutor, sheets):
    train(sheets / "defaults" / "beyond_range.csv")
    new = pd.DataFrame({"age": [20, 20, -1, 50, None], "area": [100, 160, 100, 400, 100]})
    new.to_csv("new.csv", index=False)
    result = elmtutor("predict", "run", "new.csv", "--missing", "drop")
    marks = pd.read_csv("new_predictions.csv")["outside the training range"].fillna("")
    assert list(marks) == ["no", "area", "age", "area, age", ""]
    assert "marks 3 of 4 rows" in result.out and "'area' lies far outside" in result.err
    new[:1].to_csv("new.csv", index=False)
    elmtutor("predict", "run", "new.csv")
    assert list(pd.read_csv("new_predictions.csv")) == ["age", "area", "prediction"]
