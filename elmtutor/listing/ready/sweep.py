# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors
"""The choice of two settings by cross-validation, for the scripts that need one."""

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.model_selection import KFold


def best_settings(model, X, T, name, values, penalties, ax):
    """Try each value with each penalty on five folds. Draw the scores, and return the best pair."""
    scores = {}
    for settings in pd.MultiIndex.from_product([values, penalties]):
        outputs = np.zeros(T.shape)
        for seen, unseen in KFold(5, shuffle=True, random_state=0).split(X):
            outputs[unseen] = model(X[seen], T[seen], X[unseen], *settings)
        if T.shape[1] > 1:
            measure, scores[settings] = "accuracy", np.mean(outputs.argmax(1) == T.argmax(1))
        else:
            measure, scores[settings] = "R2", metrics.r2_score(T, outputs)
    sweep = pd.Series(scores)
    sweep.unstack().rename(str).plot(ax=ax, marker="o").legend(title="Penalty")
    ax.set(xlabel=name.capitalize(), ylabel=f"Validation {measure}")
    value, penalty = sweep.idxmax()
    print(f"Chose {name} {value} and penalty {penalty}: validation {measure} {sweep.max():.3f}")
    return value, penalty
