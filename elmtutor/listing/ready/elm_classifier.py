"""Classify the rows of a sheet with an Extreme Learning Machine (ELM)."""

from elmtutor.listing.ready.elm import fit  # noqa: F401

CLASSES = True  # False if the target is a quantity
PICTURE = "elm_classifier.png"
