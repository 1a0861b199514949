import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes

from elmtutor import overview


def test_overview_finds_each_fault():
    X = pd.DataFrame({"a": [1, 1, np.nan, 4], "b": ["u", "u", "v", "v"], "c": 7})
    assert overview(X, ["dog", "cat", "dog", None])["value"].to_dict() == {
        "samples": 4,
        "features": 3,
        "missing values": 1,
        "repeated rows": 1,
        "constant features": 1,
        "missing targets": 1,
        "classes": 2,
        "class cat": "1 (25.0%)",
        "class dog": "2 (50.0%)",
    }


def test_many_whole_numbers_are_a_quantity_unless_told():
    X, y = load_diabetes(return_X_y=True)
    assert overview(X, y)["value"]["target range"] == "25 to 346"
    assert overview(X, y, task="classification")["value"]["classes"] == len(set(y))
    assert overview(X[:2], [1, 2], task="regression")["value"]["target mean"] == "1.5"


def test_overview_of_several_targets_or_none():
    facts = overview([[0], [1]], pd.DataFrame({"heat": [1, 3], "cold": [0, 8]}))["value"]
    assert (facts["target heat mean"], facts["target cold range"]) == ("2", "0 to 8")
    assert overview([[0], [1]]).index[-1] == "constant features"


def test_overview_refuses_bad_arguments():
    with pytest.raises(ValueError, match=r"\(2, 5\).*\(5,\).*\.T"):
        overview(np.ones((2, 5)), np.ones(5))
    with pytest.raises(ValueError, match="task must be"):
        overview([[1]], [1], task="classes")


def test_overview_guesses_the_task_as_read_table_does():
    ages = np.arange(92) % 23 + 20
    assert overview(ages[:, None], ages)["value"]["target range"] == "20 to 42"
