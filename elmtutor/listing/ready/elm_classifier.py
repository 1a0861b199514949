# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors
"""Classify the rows of a sheet with an Extreme Learning Machine (ELM)."""

import numpy as np

from elmtutor.listing.ready.sweep import best_settings

NEURONS = [5, 10, 20, 50, 100, 200, 500]
PENALTIES = [0.001, 0.1, 10, 100]
CLASSES = True  # False if the target is a quantity
PICTURE = "elm_classifier.png"


def elm(X, T, X_new, neurons, penalty):
    """Train on the rows X and their targets T. Return the outputs for the rows X_new."""
    rng = np.random.default_rng(0)
    W = rng.normal(size=(X.shape[1], neurons)) / np.sqrt(X.shape[1])  # random, and never trained
    b = rng.normal(size=neurons)
    H = np.tanh(X @ W + b)
    beta = np.linalg.solve(H.T @ H + penalty * np.eye(neurons), H.T @ T)
    return np.tanh(X_new @ W + b) @ beta


def fit(X, T, X_new, ax):
    """Choose the size and the penalty, and train with them. Return the outputs for X_new."""
    return elm(X, T, X_new, *best_settings(elm, X, T, "neurons", NEURONS, PENALTIES, ax))
