import numpy as np
import pandas as pd
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from elmtutor import (
    ELMClassifier,
    ELMEnsembleClassifier,
    ELMEnsembleRegressor,
    ELMRegressor,
    TableEncoder,
)

X, y = load_wine(return_X_y=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("kind", [ELMEnsembleClassifier, ELMEnsembleRegressor])
def test_scikit_learn_checks(kind):
    check_estimator(kind(n_estimators=2))


def test_hard_voting_is_the_members_most_common_label():
    model = ELMEnsembleClassifier(ELMClassifier(3), n_estimators=6, voting="hard", random_state=0)
    votes = np.array([member.predict(X) for member in model.fit(X, 10 * y).estimators_])
    assert (votes != votes[0]).any()
    assert_array_equal(model.predict(X), scipy.stats.mode(votes).mode)


def test_averaging_beats_the_average_member():
    model = ELMEnsembleRegressor(ELMRegressor(5), random_state=0).fit(X, y)
    assert model.score(X, y) > np.mean([member.score(X, y) for member in model.estimators_]) + 0.05


def test_parallel_members_are_the_same_members_also_in_a_pipeline():
    member = make_pipeline(PCA(4), ELMClassifier(10))
    serial, parallel = (
        ELMEnsembleClassifier(member, n_estimators=3, n_jobs=n, random_state=0).fit(X, y)
        for n in (1, 2)
    )
    assert_allclose(serial.predict_proba(X), parallel.predict_proba(X), atol=1e-9)


@pytest.mark.parametrize("member", [ELMRegressor(), ELMClassifier, 10], ids=str)
def test_an_unsuitable_member_is_refused(member):
    with pytest.raises(ValueError, match="same task"):
        ELMEnsembleClassifier(member).fit(X, y)


def test_members_get_the_table_as_it_is():
    table = pd.DataFrame({"alcohol": X[:, 0], "colour": np.array(["a", "b", "c"])[y]})
    member = make_pipeline(TableEncoder(), ELMClassifier(10))
    model = ELMEnsembleClassifier(member, n_estimators=2).fit(table, y, np.full(len(y), 0.5))
    assert model.score(table, y) == 1
    assert model.estimators_[0][-1].memory_ is None
