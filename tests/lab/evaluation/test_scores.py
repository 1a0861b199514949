import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline

from elmtutor import ELMRegressor, TableEncoder
from elmtutor.lab.evaluation.scores import importance
from elmtutor.lab.sheets.tables import Table


def test_importance_finds_the_features_that_matter():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "shift": rng.choice([*"abc"], 400),
            "noise": rng.normal(size=400),
            "x": rng.normal(size=400),
        }
    )
    y = 3 * X.x + 2 * (X["shift"] == "b")
    model = make_pipeline(TableEncoder(), ELMRegressor(random_state=0)).fit(X, y)
    table = Table(X=X, y=y, task="regression", notes=[], columns=[], rows=np.arange(400))
    expected = {"shift": 2 * np.sqrt(2 * 2 / 9), "noise": 0, "x": 3 * np.sqrt(2)}
    assert importance(model, table, "rmse").mean(axis=1).to_dict() == pytest.approx(
        expected, abs=0.25
    )
