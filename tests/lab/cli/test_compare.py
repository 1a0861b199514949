import re
from pathlib import Path

import pandas as pd
import pytest

from elmtutor import compare, read_table

QUICK = ["--models", "elm", "linear", "baseline", "--folds", 3]


@pytest.mark.parametrize(
    ("name", "flags", "options"),
    [
        (
            "rare_class.csv",
            ["--class-weight", "balanced", "--repeats", 1],
            {"class_weight": "balanced", "repeats": 1},
        ),
        ("machines_named.csv", ["--group", "unit", "--repeats", 1, "--jobs", 2], {"repeats": 1}),
        ("dated_walks.csv", ["--split", "time"], {"split": "time"}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*Left out")
def test_the_command_gives_what_the_function_gives(elmtutor, sheets, name, flags, options):
    path = sheets / "projects" / name
    result = elmtutor("compare", path, *QUICK, *flags)
    assert result.status == 0 and re.search(r"Linear model +\S+ ± ", result.out)
    table = read_table(path, group="unit" if "--group" in flags else None)
    expected = compare(QUICK[1:4], table.X, table.y, cv=3, groups=table.groups, **options)
    found = pd.read_csv("compare/compare.csv")
    pd.testing.assert_frame_equal(
        *(t.drop(columns="seconds") for t in (found, expected)), check_dtype=False
    )
    assert "Comparison of models" in Path("compare/report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("machines_named.csv", "no group was divided"),
        ("dated_walks.csv", "each later than"),
        ("rare_class.csv", "Balanced accuracy"),
    ],
)
def test_it_decides_as_train_does(elmtutor, sheets, name, said):
    assert said in elmtutor("compare", sheets / "projects" / name, "--models", "linear").out


def test_a_test_file_is_one_fold(elmtutor, sheets):
    files = sheets / "projects" / "triplicates.csv", sheets / "projects" / "triplicates_new.csv"
    assert elmtutor("compare", files[0], "--test", files[1], *QUICK[:4]).status == 0
    table = pd.read_csv("compare/compare.csv")
    assert (table.folds == 1).all() and table.p_value.isna().all()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--folds 1", "--folds must be 2 or more"),
        ("--split time --repeats 2", "Leave out --repeats"),
        ("--split time --group ash", "not both"),
        ("--target hue --class-weight balanced", "needs classes"),
        ("--models knn", "invalid choice"),
    ],
)
def test_bad_options(refuse, flags, message):
    assert message in refuse("compare", *flags.split())
