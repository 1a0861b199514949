import numpy as np
import pandas as pd
import pytest
import scipy.stats
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import precision_recall_fscore_support

from elmtutor import class_report
from elmtutor.lab.evaluation.measures import Answers, estimate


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


@pytest.mark.parametrize(
    ("errors", "variance", "rows", "least", "most"),
    [
        (scipy.stats.norm(), 1, 18, 0.93, 0.985),
        (scipy.stats.norm(), 1, 60, 0.93, 0.985),
        (scipy.stats.t(3), 3, 18, 0.88, 1),
        (scipy.stats.t(3), 3, 60, 0.88, 1),
        (scipy.stats.lognorm(1), np.e**2, 60, 0.88, 1),
    ],
)
def test_an_rmse_interval_allows_for_rare_huge_errors(errors, variance, rows, least, most):
    draws = errors.rvs((500, rows), random_state=0)
    found = [estimate(answers(np.zeros(rows), drawn, False), "rmse") for drawn in draws]
    assert least < np.mean([one.low <= variance**0.5 <= one.high for one in found]) < most


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abc")), min_size=1))
def test_class_report_agrees_with_scikit_learn(pairs):
    true, predicted = map(list, zip(*pairs, strict=True))
    labels = list("cab")
    expected = precision_recall_fscore_support(true, predicted, labels=labels, zero_division=np.nan)
    report = class_report(true, predicted, labels=labels)
    assert list(report.index) == labels
    np.testing.assert_allclose(report.to_numpy().T, expected)
