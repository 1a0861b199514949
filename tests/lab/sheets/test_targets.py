import numpy as np
import pandas as pd
import pytest

from elmtutor.lab.sheets.targets import guess_task

AGES = list(range(20, 43)) * 4


@pytest.mark.parametrize(
    "y",
    [
        ["a", "b", None],
        np.array(["001", "002", "003"]),
        [1, 2, "other"],
        [True, False, None],
        pd.Series([True, False, None], dtype="boolean"),
        pd.Categorical(AGES),
        pd.Series([3, 5, 7, None] * 3, dtype="Int64"),
        np.array([[-1.0], [1.0], [np.nan]]),
        pd.DataFrame({"digit": list(range(40)) * 2}),
        (7, 9),
    ],
)
def test_text_categories_and_a_few_whole_numbers_are_classes(y):
    assert guess_task(y)[0] == "classification"


@pytest.mark.parametrize(
    "y",
    [
        AGES,
        np.array([*AGES, None], dtype=object),
        pd.Series([0.5, 1, None] * 9, dtype="Float64"),
        [3, 5, 7],
        range(40),
        np.eye(3),
        pd.DataFrame({"a": [0, 1], "b": [1, 0]}),
    ],
)
def test_fractions_many_whole_numbers_and_several_columns_are_quantities(y):
    assert guess_task(y)[0] == "regression"
