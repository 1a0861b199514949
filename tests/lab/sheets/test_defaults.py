"""Where the reader acts on what it knows, where it asks, and where it must do neither."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from elmtutor import read_table

SHEETS = Path(__file__).parents[2] / "fixtures" / "sheets"
A, B, C, D = np.random.default_rng(0).normal(size=(4, 60)).round(3)
CLASS = np.arange(60) % 3
LABEL = np.array(["ok", "worn", "cracked"])[CLASS]
SITE = np.where(D > 0, "north", "south")


@pytest.fixture
def sheet(read):
    def read_columns(columns, **options):
        named = isinstance(columns, dict)
        frame = pd.DataFrame(columns if named else dict(enumerate(columns)))
        return read(frame.to_csv(index=False, header=named), **options)

    return read_columns


@pytest.mark.parametrize(
    ("name", "variables", "features", "targets"),
    [
        ("projects/label_first.txt", None, 4, ["column A"]),
        ("projects/restarting_counter.csv", None, 2, ["y"]),
        ("projects/scaled_counter.csv", None, 2, ["column D"]),
        ("projects/wild_cell_A2.csv", None, 3, ["y"]),
        ("defaults/two_matrices.mat", "X,Y", 4, ["Y1", "Y2", "Y3"]),
        ("defaults/one_hot.mat", "P,T", 4, ["T"]),
        ("defaults/old_prediction.csv", None, 2, ["wear"]),
        ("defaults/digit_codes.csv", None, 2, ["rent"]),
    ],
)
@pytest.mark.filterwarnings("error")
def test_sample_sheets(name, variables, features, targets):
    table = read_table(SHEETS / name, sheet=variables)
    assert (table.X.shape[1], list(pd.DataFrame(table.y))) == (features, targets)


@pytest.mark.parametrize("first", [[LABEL], [LABEL, SITE], [CLASS], [range(60), LABEL]])
def test_a_label_that_comes_first_is_the_target(sheet, first):
    columns = [*first, A + 4 * CLASS, B - 4 * CLASS, C]
    assert pd.factorize(sheet(columns).y)[0].tolist() == CLASS.tolist()
    assert sheet(columns, target=-1).y.tolist() == C.tolist()


def test_a_first_category_stays_a_feature(sheet):
    assert sheet([LABEL, A, B, C + 9 * CLASS]).task == "regression"
    assert sheet([CLASS, A, B, C + 9 * CLASS]).task == "regression"
    table = sheet({"species": LABEL, "length": A, "width": B, "weight": C})
    assert table.y.name == "weight" and 'target="species"' in str(table)


def test_names_point_to_the_target(sheet):
    assert sheet({"Label": LABEL, "a": A, "b": B}).y.name == "Label"
    assert sheet({"label": [f"s{i}" for i in range(60)], "a": A, "b": B}).y.name == "b"
    table = sheet({"a": A, "b": B, "Remarks": np.where(CLASS, "", "redo"), "ID": range(60)})
    assert (list(table.X), table.y.name) == (["a"], "b")


@pytest.mark.parametrize(
    ("columns", "keys"),
    [
        ([CLASS, *np.random.default_rng(1).random((25, 60))], ["A", "Z"]),
        ([CLASS, A + 4 * CLASS, B - 4 * CLASS, (300 * C).round()], ["A", "D"]),
        (
            {"fault": LABEL, "site": ["N", "S"] * 30, "heat": A + 4 * CLASS, "speed": B},
            ["fault", "speed"],
        ),
        ({"class": LABEL, "a": A, "b": B}, ["class", "b"]),
        ({"a": A, "b": B, "prediction": C}, ["prediction", "b"]),
    ],
)
def test_two_likely_targets_are_asked_about(sheet, columns, keys):
    with pytest.raises(ValueError, match='target="{}"` or `target="{}"'.format(*keys)):
        sheet(columns)
    assert not sheet(columns, target=keys[0]).y.equals(sheet(columns, target=keys[1]).y)


@pytest.mark.parametrize("name", ["wear_pred", "Predicted wear", "prediction wear", "wear预测值"])
def test_an_earlier_prediction_is_neither_target_nor_feature(sheet, name):
    columns = {"a": A, "wear": B, "c": C, name: D}
    assert list(sheet(columns).X) == list(sheet(columns, target="wear").X) == ["a", "c"]
    assert sheet(columns, target=-1).y.name == name
    assert name in sheet(columns, keep=name).X
    assert name in sheet({"wear": B, name: D, "cost": A}).X


def test_our_own_answers_are_left_out(sheet):
    columns = {"a": A, "state": LABEL, "prediction": LABEL, "probability ok": B}
    for options in ({"target": "state"}, {"drop": "prediction"}):
        assert list(sheet(columns, **options).X) == ["a"]
    assert sheet({"a": A, "b": B, "prediction": LABEL}).y.name == "prediction"
    assert sheet({"a": A, "b": B, "probability of rain": C}).y.name == "probability of rain"


def test_counters_are_left_out_but_factors_and_curves_stay(sheet):
    restarted, levels, x = np.r_[1:41, 1:21], np.tile(np.arange(1, 21), 3), np.linspace(0, 3, 60)
    for columns in ([restarted, A, B], {"No.": levels, "a": A, "y": B}, [x, A, np.sort(CLASS)]):
        assert sheet(columns).X.shape[1] == 1
    for columns in (
        [levels, A, B],
        [x, A, np.sin(x)],
        {"cycle": restarted, "a": A, "y": B},
        {"dose": levels, "a": A, "y": np.sort(CLASS)},
        {"dose": x, "a": A, "y": CLASS},
    ):
        assert sheet(columns).X.shape[1] == 2
    doubtful = {"t": x, "a": A, "y": np.sort(CLASS)}
    with pytest.raises(ValueError, match='drop="t".*keep="t"'):
        sheet(doubtful)
    assert list(sheet(doubtful, keep="t").X) == ["t", "a"]


def test_a_wild_cell_is_named_and_a_wild_target_is_asked_about(sheet):
    wild = np.where(np.arange(60) == 5, -9999, B)
    assert "Cell A7 ('x') holds -9999" in str(sheet({"x": wild, "y": A}))
    columns = {"x": wild[::-1], "y": wild}
    with pytest.raises(ValueError, match='Cell B7 .*na_values="-9999.0".*keep="y"'):
        sheet(columns)
    assert len(sheet(columns, na_values="-9999.0", missing="impute").y) == 59
    assert sheet(columns, keep="y").y.min() == -9999


def test_codes_that_start_with_a_digit_are_categories(sheet):
    codes = np.array(["2WD", "4WD", "electric"])[np.arange(60) % 5 // 2]
    assert sheet({"drive": codes, "y": A}).X.drive.tolist() == codes.tolist()
    with pytest.raises(ValueError, match="Cell A61 holds 'lOkg'"):
        sheet({"mass": [*["5kg", "10kg"] * 29, "5kg", "lOkg"], "y": A})


@pytest.mark.parametrize("cell", [None, "oops", "=B2"])
def test_a_fault_in_a_column_offers_to_drop_it(read, rows, cell):
    rows[3][0] = cell
    with pytest.raises(ValueError, match="Cell A4.*drop="):
        read(rows)
    assert list(read(rows, drop="width").X) == ["depth"]
