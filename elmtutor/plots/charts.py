"""The charts: confusion, predicted against true, and a sweep."""

from collections.abc import Iterable
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from elmtutor.core.arrays import Vector
from elmtutor.core.metrics import confusion_matrix
from elmtutor.plots.confusion import draw_confusion, side_inches
from elmtutor.plots.fonts import legible, show_as_written

_MOST_CLASSES_SIDE_BY_SIDE = 8


def confusion_chart(
    y_true: Vector,
    y_pred: Vector,
    *,
    labels: Vector | None = None,
    title: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw a confusion matrix with the row and column summaries of MATLAB's `confusionchart`.

    Rows are true classes and columns are predicted classes. Right answers are blue and mistakes
    are orange, darker for a larger share of the row. Beside each row stand its recall and the
    share missed. Below each column stand its precision and the share of wrong predictions.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (samples,)
        The true and the predicted labels: numbers or text.
    labels : array-like, optional
        The classes, in the order to draw them. The default is all that occur, sorted.
    title : str, optional
        Text above the chart.
    ax : matplotlib Axes, optional
        Where to draw. The default is a new figure, sized for the number of classes.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> ax = confusion_chart(["cat", "cat", "dog"], ["cat", "dog", "dog"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['cat', 'dog', 'precision', 'wrong']
    """
    counts, classes = confusion_matrix(y_true, y_pred, labels)
    *names, title = legible([*classes, title or ""])
    if ax is None:
        ax = _new_figure((side_inches(names) + 0.4,) * 2).subplots()
    draw_confusion(ax, counts, names)
    show_as_written([ax.set_title(title)])
    return ax


def confusion_charts(
    y_train: Vector,
    pred_train: Vector,
    y_test: Vector,
    pred_test: Vector,
    *,
    labels: Vector | None = None,
    axes: Iterable[Axes] | None = None,
) -> Figure:
    """Draw the confusion charts of the training set and the test set, each with its accuracy.

    They stand side by side, or one above the other when there are more than eight classes.

    Parameters
    ----------
    y_train, pred_train, y_test, pred_test : array-like
        The true and the predicted labels of each set.
    labels : array-like, optional
        The classes, in the order to draw them. The default is all that occur in either set.
    axes : two matplotlib Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib Figure

    Examples
    --------
    >>> figure = confusion_charts([1, 2, 2], [1, 2, 2], [1, 2], [1, 1])
    >>> [ax.get_title() for ax in figure.axes]
    ['Training set: 100.0% right', 'Test set: 50.0% right']
    """
    sets = {"Training set": (y_train, pred_train), "Test set": (y_test, pred_test)}
    if labels is None:
        labels = np.union1d(*(confusion_matrix(*pair)[1] for pair in sets.values()))
    matrices = [confusion_matrix(*pair, labels)[0] for pair in sets.values()]
    names = legible(labels)
    if axes is None:
        rows, columns = (1, 2) if len(names) <= _MOST_CLASSES_SIDE_BY_SIDE else (2, 1)
        side = side_inches(names)
        axes = _new_figure((side * columns, (side + 0.2) * rows)).subplots(rows, columns)
    for ax, name, counts in zip(axes, sets, matrices, strict=True):
        draw_confusion(ax, counts, names)
        ax.set_title(f"{name}: {np.trace(counts) / counts.sum():.1%} right")
    return ax.figure.figure


def predicted_vs_true(
    y_true: ArrayLike, y_pred: ArrayLike, *, title: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot predictions against true values. Perfect predictions lie on the dashed line.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (samples,)
        The values of one output.
    title : str, optional
        Text above the chart.
    ax : matplotlib Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> predicted_vs_true([1.0, 2.0, 3.0], [1.1, 1.8, 3.2]).get_xlabel()
    'True value'
    """
    true, predicted = (np.atleast_1d(np.squeeze(y)).astype(float) for y in (y_true, y_pred))
    if true.ndim != 1 or true.shape != predicted.shape or not true.size:
        raise ValueError(
            f"y_true and y_pred must hold one number for each sample, but their shapes are "
            f"{np.shape(y_true)} and {np.shape(y_pred)}. Plot several outputs one at a time."
        )
    [title] = legible([title or ""])
    if ax is None:
        ax = _new_figure((4.4, 4.2)).subplots()
    crowd = max(1.0, len(true) / 300) ** 0.5
    ax.scatter(true, predicted, s=max(4, 20 / crowd), alpha=max(0.15, 0.7 / crowd), linewidths=0)
    limits = min(*ax.get_xlim(), *ax.get_ylim()), max(*ax.get_xlim(), *ax.get_ylim())
    ax.plot(limits, limits, "--", color="0.3", linewidth=1)
    ax.set(xlim=limits, ylim=limits, aspect="equal", xlabel="True value", ylabel="Predicted value")
    show_as_written([ax.set_title(title)])
    return ax


def sweep(
    table: pd.DataFrame, x: str, y: str, *, by: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the mean of repeated runs as a line, and their spread as a band.

    The band reaches one standard deviation each way, but not past the lowest or highest run.

    Parameters
    ----------
    table : DataFrame
        One row for each run.
    x, y : str
        The columns that hold the setting and the score.
    by : str, optional
        A column with one line for each of its values.
    ax : matplotlib Axes, optional
        Where to draw. The default is a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import pandas as pd
    >>> runs = pd.DataFrame({"neurons": [10, 10, 20, 20], "accuracy": [80, 84, 90, 92]})
    >>> sweep(runs, "neurons", "accuracy").lines[0].get_ydata()
    array([82., 91.])
    """
    for column in (x, y, by):
        if column is not None and column not in table:
            raise ValueError(f"The table has no column {column!r}. Choose from {list(table)}.")
    groups = [("", table)] if by is None else list(table.groupby(by, sort=False, observed=True))
    titles = [str(column).replace("_", " ") for column in (x, y, by or "")]
    numeric = pd.api.types.is_numeric_dtype(table[x])
    stops = [] if numeric else table[x].drop_duplicates().to_list()
    *texts, x_title, y_title, by_title = legible([*(name for name, _ in groups), *stops, *titles])
    names, stop_names = texts[: len(groups)], texts[len(groups) :]
    if ax is None:
        ax = _new_figure(None).subplots()
    lines = []
    for name, (_, group), marker in zip(names, groups, cycle("os^Dv<>P")):
        setting = group[x] if numeric else group[x].astype(object).map(stops.index)
        runs = group[y].groupby(setting.to_numpy()).agg(["mean", "std", "min", "max"])
        low = np.maximum(runs["mean"] - runs["std"].fillna(0), runs["min"])
        high = np.minimum(runs["mean"] + runs["std"].fillna(0), runs["max"])
        marker = marker if len(runs) <= 25 else ""
        lines += ax.plot(runs.index, runs["mean"].to_numpy(), marker=marker, label=name)
        ax.fill_between(runs.index, low, high, color=lines[-1].get_color(), alpha=0.18, lw=0)
    if not numeric:
        ax.set_xticks(range(len(stops)), stop_names)
        show_as_written(ax.get_xticklabels())
    show_as_written([ax.set_xlabel(x_title), ax.set_ylabel(y_title)])
    if by is not None:
        legend = ax.legend(lines, names, title=by_title)
        show_as_written([legend.get_title(), *legend.get_texts()])
    return ax


def _new_figure(size: tuple[float, ...] | None) -> Figure:
    import matplotlib.pyplot as plt  # only here, so that drawing on a given `ax` needs no pyplot

    return plt.figure(figsize=size, layout="constrained")
