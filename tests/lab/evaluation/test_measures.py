import numpy as np
import pandas as pd
import pytest
import scipy.stats
from sklearn.pipeline import make_pipeline

from elmtutor import ELMRegressor, TableEncoder
from elmtutor.lab.evaluation.importance import importance
from elmtutor.lab.evaluation.measures import Answers, estimate
from elmtutor.lab.sheets.tables import Table


def answers(true, predicted, classify):
    return Answers(pd.DataFrame(true), pd.DataFrame(predicted), classify)


@pytest.mark.parametrize("right", [0, 1, 17, 20])
def test_the_interval_of_an_accuracy_is_wilsons(right):
    found = estimate(answers(np.ones(20), np.arange(20) < right, True), "accuracy")
    assert found[1:3] == pytest.approx(
        tuple(scipy.stats.binomtest(right, 20).proportion_ci(method="wilson"))
    )


@pytest.mark.parametrize("classify", [True, False])
@pytest.mark.parametrize("size", [1, 10])
def test_intervals_cover_the_truth_also_when_groups_err_together(classify, size):
    rng, groups, hits = np.random.default_rng(0), np.arange(200) // size, []
    for _ in range(400):
        noise = 0.8 * rng.normal(size=200)[groups] + 0.6 * rng.normal(size=200)
        pair = (np.ones(200), noise < 1) if classify else (np.zeros(200), noise)
        found = estimate(answers(*pair, classify), "accuracy" if classify else "rmse", groups)
        hits.append(found.low <= (scipy.stats.norm.cdf(1) if classify else 1) <= found.high)
    assert 0.91 < np.mean(hits) < 0.985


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
