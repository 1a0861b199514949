"""The sample sheets and the public files. The other modules take each kind of input."""

import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from elmtutor import datasets, read_table

SHEETS = Path(__file__).parents[2] / "fixtures" / "sheets"
CLEAN = pd.read_csv(SHEETS / "same" / "clean.csv", float_precision="round_trip")


def samples(folder):
    paths = sorted((SHEETS / folder).iterdir())
    return pytest.mark.parametrize("path", paths, ids=[path.name for path in paths])


@samples("same")
@pytest.mark.filterwarnings("error")
def test_every_form_gives_the_clean_table(path):
    table = read_table(path)
    pd.testing.assert_frame_equal(table.X, CLEAN.iloc[:, :4], check_exact=True)
    pd.testing.assert_series_equal(table.y, CLEAN["类别"])


@samples("numeric")
def test_bare_matrices_keep_their_first_row(path):
    table = read_table(path)
    np.testing.assert_array_equal(table.X, CLEAN.iloc[:, :4])
    assert table.y.tolist() == [1] * 24 + [2] * 20 + [3] * 16
    assert (table.task, table.y.dtype.kind) == ("classification", "i")


@pytest.mark.parametrize(("name", "column"), [("serial_number", "序号"), ("date_column", "日期")])
def test_columns_that_give_the_order_away_are_left_out_unless_kept(name, column):
    path = SHEETS / "notice" / f"{name}.xlsx"
    table = read_table(path)
    assert re.search(f"Left out '{column}'.*keep=", str(table))
    assert list(table.X) == list(CLEAN)[:4]
    assert table.columns == [column, *CLEAN]
    assert np.all(np.diff(read_table(path, keep=column).X[column]) == 1)


def test_printing_a_table_says_what_was_understood():
    table = read_table(SHEETS / "same" / "starts_at_c4.xlsx")
    for fact in ("60 samples", "Sheet 'Sheet'", "row 4", "'类别' (column G)", "classification"):
        assert fact in str(table)
    assert table.rows.tolist() == list(range(5, 65))


@pytest.mark.parametrize("target", ["振动", "C", "c", 2, -3, "2"])
def test_a_column_is_a_name_a_letter_or_a_position(target):
    table = read_table(SHEETS / "same" / "clean.csv", target=target)
    assert table.y.equals(CLEAN["振动"])
    assert table.task == "regression"


def test_several_targets_or_none():
    path = SHEETS / "same" / "clean.csv"
    table = read_table(path, target=["转速", "A"], drop="类别")
    assert (list(table.y), list(table.X)) == (["转速", "温度(℃)"], ["压力 kPa", "振动"])
    table = read_table(path, target=None)
    assert (table.y, table.task, table.X.shape) == (None, None, (60, 5))


def test_the_default_target_is_the_last_column_not_dropped():
    assert read_table(SHEETS / "same" / "clean.csv", drop=-1).y.name == "转速"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "label"}, "no column 'label'.*'类别'"),
        ({"target": 5}, "from 0 to 4"),
        ({"target": ["A", "B"], "task": "classification"}, "Several targets need regression"),
        ({"target": "E", "drop": "E"}, "both"),
        ({"task": "regression"}, "Cell E2 holds '正常'"),
        ({"task": "cluster"}, "task must be"),
        ({"header": 0}, "from 1"),
        ({"rows": "two"}, "names no rows"),
        ({"rows": "100-"}, "no data in rows"),
        ({"missing": "zero"}, "takes"),
        ({"decimal": ";"}, "takes"),
        ({"separator": "ab"}, "one character"),
        ({"separator": ";"}, "No column of features"),
        ({"encoding": "klingon"}, "No encoding"),
        ({"encoding": "ascii"}, "nor text in ascii"),
        ({"sheet": "one"}, "no sheets"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(ValueError, match=message):
        read_table(SHEETS / "same" / "clean.csv", **options)


@pytest.mark.parametrize(
    ("name", "file", "target", "shape", "task"),
    [
        ("wdbc", "wdbc.data", "B", (569, 30), "classification"),
        ("segmentation", "segmentation.data", 0, (210, 19), "classification"),
        ("letter", "letter-recognition.data", 0, (20000, 16), "classification"),
        ("spambase", "spambase.data", -1, (4601, 57), "classification"),
        ("dry_bean", "Dry_Bean_Dataset.arff", -1, (13611, 16), "classification"),
        ("avila", "avila-tr.txt", -1, (10430, 10), "classification"),
        ("ionosphere", "ionosphere.data", -1, (351, 34), "classification"),
        ("magic", "magic04.data", -1, (19020, 10), "classification"),
        ("pendigits", "pendigits.tra", -1, (7494, 16), "classification"),
        ("satimage", "sat.trn", -1, (4435, 36), "classification"),
        ("wine_quality", "winequality-red.csv", -1, (1599, 11), "classification"),
        ("abalone", "abalone.data", -1, (4177, 8), "regression"),
        ("airfoil", "airfoil_self_noise.dat", -1, (1503, 5), "regression"),
        ("concrete", "Concrete_Data.xls", -1, (1030, 8), "regression"),
        ("ccpp", "Folds5x2_pp.xlsx", -1, (9568, 4), "regression"),
        ("energy", "ENB2012_data.xlsx", ["Y1", "Y2"], (768, 8), "regression"),
    ],
)
def test_raw_public_files_agree_with_pandas(name, file, target, shape, task):
    path = Path(os.environ.get("ELMTUTOR_DATA", "no such folder"), name, file)
    if not path.exists():
        pytest.skip(f"{file} is not under ELMTUTOR_DATA")
    table = read_table(path, target=target) if name == "energy" else read_table(path)
    assert (table.X.shape, table.task) == (shape, task)
    X, y = (part[: shape[0]] for part in datasets.load(name))
    numbers = table.X.select_dtypes("number")
    np.testing.assert_allclose(numbers, X.iloc[:, : numbers.shape[1]])  # 0/1 columns come last
    assert np.array_equal(table.y, y) or np.allclose(table.y, y)
