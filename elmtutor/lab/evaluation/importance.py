"""Permutation importance: how much worse the test score gets when a feature is shuffled."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline

from elmtutor.lab.evaluation.measures import Answers, estimate
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.encoder import TableEncoder

MOST_BANDS = 30
_ROWS = 500
_REPEATS = 5


def importance(model: BaseEstimator, test: Table, measure: str) -> pd.DataFrame:
    """Return a row for each feature, with the loss in score at each shuffle.

    A category's columns move together. So do the neighbouring features of a wide table, such as
    a band of a spectrum, since shuffling one of them alone would cost nothing.
    """
    rng = np.random.default_rng(0)
    test = test.take(rng.permutation(len(test.X))[:_ROWS])
    X, widths, names = test.X, np.ones(test.X.shape[1], int), list(test.X)
    if isinstance(model, Pipeline) and isinstance(model[0], TableEncoder):
        widths = np.array([len(values or [0]) for values in model[0].categories_])
        X, model = model[0].transform(X), model[1:]
    starts, true, values = np.r_[0, widths.cumsum()], pd.DataFrame(test.y), np.asarray(X)

    def score(rows: np.ndarray) -> float:
        inputs = pd.DataFrame(rows, columns=names) if isinstance(X, pd.DataFrame) else rows
        answers = Answers(true, pd.DataFrame(model.predict(inputs)), is_classifier(model))
        return estimate(answers, measure).value

    intact, losses = score(values), {}
    for band in np.array_split(np.arange(len(names)), min(MOST_BANDS, len(names))):
        columns, shuffled = slice(starts[band[0]], starts[band[-1] + 1]), values.copy()
        scores = []
        for _ in range(_REPEATS):
            shuffled[:, columns] = rng.permutation(values[:, columns])
            scores.append(score(shuffled))
        name = " … ".join(dict.fromkeys(str(names[i]) for i in band[[0, -1]]))
        losses[name] = (np.array(scores) - intact) * (1 if measure == "rmse" else -1)
    return pd.DataFrame(losses).T
