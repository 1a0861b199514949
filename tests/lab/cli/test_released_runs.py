"""Models that a release's `elmtutor train` wrote give their old predictions.

Never edit the files in fixtures/release to make a test pass. Their README says how they were made.
"""

from pathlib import Path

import pandas as pd
import pytest

from elmtutor import load_model
from elmtutor.lab.cli import main

FOLDER = Path(__file__).parents[2] / "fixtures" / "release"
MODELS = sorted({path.stem for path in FOLDER.glob("*.npz")} - {"imputer"})


@pytest.mark.parametrize("name", MODELS)
def test_a_model_from_train_predicts_what_it_did(name, tmp_path):
    model, sheet, out = FOLDER / f"{name}.npz", FOLDER / "new.csv", tmp_path / "out.csv"
    expected = pd.read_csv(FOLDER / f"{name}.csv")
    classes = expected.filter(like="probability")
    options = [] if classes.empty else ["--probabilities"]
    assert main(["predict", str(model), str(sheet), "--out", str(out), *options]) == 0
    written = pd.read_csv(out).drop(columns="outside the training range", errors="ignore")
    pd.testing.assert_frame_equal(written, expected, rtol=1e-6, atol=1e-9)

    answers = expected.filter(like="prediction")
    found = pd.DataFrame(load_model(model).predict(pd.read_csv(sheet)), columns=answers.columns)
    pd.testing.assert_frame_equal(found, answers, rtol=1e-6, atol=1e-9)


def test_an_imputer_from_an_older_scikit_learn_predicts_what_it_did():
    expected = pd.read_csv(FOLDER / "imputer.csv")
    found = load_model(FOLDER / "imputer.npz").predict(expected[["温度", "speed"]])
    assert found == pytest.approx(expected.prediction.to_numpy())
