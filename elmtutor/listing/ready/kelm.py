# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors
"""A kernel ELM (KELM) for your sheet, with a Gaussian kernel. It chooses its width and penalty."""

import numpy as np
from sklearn import metrics

from elmtutor.listing.ready.sweep import best_settings

WIDTHS = [0.1, 0.3, 1, 3, 10, 30]  # each is multiplied by the number of features
PENALTIES = [0.0001, 0.001, 0.01, 0.1, 1]  # papers often give C, which is 1 / penalty
TUNING_ROWS = 1000  # the time grows as the cube of the rows
TRAINING_ROWS = 5000  # the memory grows as their square: 5,000 rows need under 1 GB
PICTURE = "kelm.png"


def kelm(X, T, X_new, width, penalty):
    """Train on the rows X and their targets T. Return the outputs for the rows X_new."""
    gamma = 1 / (width * X.shape[1])
    omega = metrics.pairwise.rbf_kernel(X, X, gamma)  # exp(-gamma * squared distance)
    weights = np.linalg.solve(omega + penalty * np.eye(len(X)), T)
    return metrics.pairwise.rbf_kernel(X_new, X, gamma) @ weights


def fit(X, T, X_new, ax):
    """Choose the width and the penalty, and train with them. Return the outputs for X_new."""
    few, many = slice(TUNING_ROWS), slice(TRAINING_ROWS)  # the split has shuffled the rows
    width, penalty = best_settings(kelm, X[few], T[few], "width", WIDTHS, PENALTIES, ax)
    print(f"Of {len(X)} training rows, tuned on {len(X[few])} and trained on {len(X[many])}")
    return kelm(X[many], T[many], X_new, width, penalty)
