"""Predict a quantity from the rows of a sheet with an Extreme Learning Machine (ELM)."""

from sklearn.datasets import load_diabetes

from elmtutor.listing.ready.elm_classifier import fit  # noqa: F401

CLASSES = False  # True if the target holds classes
EXAMPLE = load_diabetes
PICTURE = "elm_regression.png"
