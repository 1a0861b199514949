"""Small tables that describe a data set or a classifier's answers."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from elmtutor.core.arrays import Vector
from elmtutor.core.metrics import confusion_matrix, precision_recall_f1

_MOST_NUMBERED_CLASSES = 30


def overview(X: ArrayLike, y: ArrayLike | None = None, *, task: str | None = None) -> pd.DataFrame:
    """Count what should be known about a data set before any training.

    Parameters
    ----------
    X : array-like or DataFrame of shape (samples, features)
        The features.
    y : array-like of shape (samples,) or (samples, outputs), optional
        The labels, or the numbers to predict.
    task : {"classification", "regression"}, optional
        By default `y` holds classes if it is text, or at most 30 different whole numbers.

    Returns
    -------
    DataFrame
        One fact a row, in the column "value": the size of the table, its missing values,
        repeated rows and constant features, then each class's size or each target's range.

    Examples
    --------
    >>> overview([[1, 5], [2, 5], [3, 5]], ["cat", "dog", "cat"])
                           value
    samples                    3
    features                   2
    missing values             0
    repeated rows              0
    constant features          1
    classes                    2
    class cat          2 (66.7%)
    class dog          1 (33.3%)
    """
    if task not in (None, "classification", "regression"):
        raise ValueError(f"task must be 'classification' or 'regression', not {task!r}.")
    features = pd.DataFrame(X)
    facts: list[tuple[str, object]] = [
        ("samples", len(features)),
        ("features", features.shape[1]),
        ("missing values", int(features.isna().sum().sum())),
        ("repeated rows", int(features.duplicated().sum())),
        ("constant features", int((features.nunique() <= 1).sum())),
    ]
    if y is not None:
        targets = pd.DataFrame(y)
        if len(targets) != len(features):
            raise ValueError(
                f"X has shape {features.shape} and y has shape {np.shape(y)}, but both need one "
                "row for each sample. If your samples are columns, pass the transpose (.T)."
            )
        facts += _target_facts(targets, task)
    return pd.DataFrame({"value": [v for _, v in facts]}, [name for name, _ in facts], dtype=object)


def class_report(y_true: Vector, y_pred: Vector, *, labels: Vector | None = None) -> pd.DataFrame:
    """Return the precision, recall and F1 score of each class.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (samples,)
        The true and the predicted labels: numbers or text.
    labels : array-like, optional
        The classes, in the order to list them. The default is all that occur, sorted.

    Returns
    -------
    DataFrame
        One row a class. "support" is its number of true samples. A score with nothing to
        count, such as the precision of a class that is never predicted, is NaN.

    Examples
    --------
    >>> report = class_report(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> report.round(2)  # doctest: +NORMALIZE_WHITESPACE
           precision  recall    f1  support
    class
    cat          1.0     0.5  0.67        2
    dog          0.5     1.0  0.67        1
    """
    counts, labels = confusion_matrix(y_true, y_pred, labels)
    precision, recall, f1 = precision_recall_f1(counts)
    columns = {"precision": precision, "recall": recall, "f1": f1, "support": counts.sum(axis=1)}
    return pd.DataFrame(columns, index=pd.Index(labels, name="class"))


def _target_facts(targets: pd.DataFrame, task: str | None) -> list[tuple[str, object]]:
    missing = int(targets.isna().sum().sum())
    facts: list[tuple[str, object]] = [("missing targets", missing)] if missing else []
    if task == "classification" or (task is None and holds_classes(targets)):
        sizes = targets.iloc[:, 0].groupby(targets.iloc[:, 0], observed=True).size()
        shares = [(f"class {name}", f"{n} ({n / len(targets):.1%})") for name, n in sizes.items()]
        return [*facts, ("classes", len(sizes)), *shares]
    for name, values in targets.items():
        title = "target" if targets.shape[1] == 1 else f"target {name}"
        facts.append((f"{title} range", f"{values.min():.4g} to {values.max():.4g}"))
        facts.append((f"{title} mean", f"{values.mean():.4g}"))
    return facts


def holds_classes(targets: pd.DataFrame) -> bool:
    """Guess whether the targets are one column of labels."""
    if targets.shape[1] != 1:
        return False
    values = targets.iloc[:, 0].dropna().infer_objects()
    if not pd.api.types.is_numeric_dtype(values):
        return True
    return values.nunique() <= _MOST_NUMBERED_CLASSES and not (values.astype(float) % 1).any()
