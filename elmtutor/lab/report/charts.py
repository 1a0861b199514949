"""The charts of a report. `words` gives a caption its language, and `words.drawn` a label."""

from collections.abc import Iterable
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from elmtutor import plots
from elmtutor.lab.evaluation.measures import NAMES, written
from elmtutor.lab.evaluation.scores import Scores, measure_of_sweep
from elmtutor.lab.report.page import Chart, Words
from elmtutor.plots.confusion import shorten, side_inches
from elmtutor.plots.fonts import legible, show_as_written

# Beyond these, a chart or a page of them can no longer be read.
MOST_TARGETS = 4
_MOST_CLASSES = 40
_MOST_CURVES = 6
_MOST_SAMPLES = 150
_MOST_DOTS = 5000
_MOST_BARS = 15
_SETS = {"train": "Training set", "test": "Test set"}


def confusions(scores: Scores, words: Words) -> list[Chart]:
    labels, target = np.array(list(scores.per_class.index)), scores.targets[0]
    side, drawn = side_inches(len(labels)) + 0.6, words.drawn
    true, predicted = _axes_of(target, words)

    def draw(part: str, ax: Axes) -> None:
        right = written(scores.figures[part]["accuracy"], "accuracy")
        title = drawn("{part}: {share} right", part=drawn(_SETS[part]), share=right)
        plots.confusion_chart(*scores.answers[part].pair, labels=labels, title=title, ax=ax)
        for axis in ax.xaxis, ax.yaxis:  # the last two labels are the chart's own words
            texts = [text.get_text() for text in axis.get_ticklabels()]
            summaries = (text.partition(" ") for text in texts[-2:])
            texts[-2:] = [drawn(word) + gap + unit for word, gap, unit in summaries]
            show_as_written(axis.set_ticklabels(texts))

    caption = words(
        "Confusion chart of {target}. Blue is right and orange is wrong.", target=target
    )
    return [
        Chart(f"confusion-{part}", caption, partial(draw, part), predicted, true, side, side)
        for part in _SETS
        if len(labels) <= _MOST_CLASSES
    ]


def curves(scores: Scores, words: Words) -> list[Chart]:
    """Return the ROC and the precision-recall curves of the rarest classes, which matter most."""
    ranked = scores.answers["test"].against_the_rest()
    most = 1 if len(scores.per_class) == 2 else _MOST_CURVES
    shown = sorted(ranked, key=lambda label: ranked[label][0].sum())[:most]

    def draw(kind: str, ax: Axes) -> None:
        for label, dashes in zip(shown, cycle(["-", "--", "-."])):
            if kind == "roc":
                ax.plot(*roc_curve(*ranked[label])[:2], dashes)
            else:
                precision, recall, _ = precision_recall_curve(*ranked[label])
                ax.step(recall, precision, dashes, where="post")
        *names, title = map(shorten, legible([*shown, scores.targets[0]]))
        legend = ax.legend(
            list(ax.lines), names, title=title, loc="lower right" if kind == "roc" else "lower left"
        )
        show_as_written([legend.get_title(), *legend.get_texts()])
        ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        if kind == "roc":
            ax.plot([0, 1], [0, 1], ":", color="0.5", linewidth=1)

    caption = (
        "{curves}: each class against the rest, on the test set."
        if len(shown) == len(ranked)
        else "{curves}: the smallest classes, each against the rest, on the test set."
    )
    return [
        Chart(
            kind,
            words(caption, curves=words(title)),
            partial(draw, kind),
            words.drawn(across),
            words.drawn(upwards),
            height=4,
        )
        for kind, title, across, upwards in [
            ("roc", "ROC curves", "False positive rate", "True positive rate"),
            ("precision-recall", "Precision and recall", "Recall", "Precision"),
        ]
        if shown
    ]


def of_quantity(scores: Scores, target: str, tag: str, words: Words) -> list[Chart]:
    """Return the charts of one target. `tag` ends their names."""
    true, predicted = (values.to_numpy()[:_MOST_DOTS] for values in scores.answers["test"].pair)
    true_axis, predicted_axis = _axes_of(target, words)

    def scatter(part: str, ax: Axes) -> None:
        title = f"{words.drawn(_SETS[part])}: RMSE {written(scores.figures[part]['rmse'])}"
        plots.predicted_vs_true(*scores.answers[part].pair, title=title, ax=ax)

    def samples(ax: Axes) -> None:
        for values, style, name in (true, "o-", "True"), (predicted, "s--", "Predicted"):
            first = values[:_MOST_SAMPLES]
            ax.plot(range(1, len(first) + 1), first, style, label=words.drawn(name), ms=3, lw=1)
        _legend_above(ax)

    def residuals(ax: Axes) -> None:
        ax.scatter(predicted, true - predicted, s=14, alpha=0.7 if len(true) < 500 else 0.3, lw=0)
        ax.axhline(0, linestyle="--", color="0.3", linewidth=1)

    caption = words(
        "Predicted against true {target}. A perfect model follows the dashed line.", target=target
    )
    return [
        *(
            Chart(
                f"predicted-{part}{tag}",
                caption,
                partial(scatter, part),
                true_axis,
                predicted_axis,
                height=4.2,
            )
            for part in _SETS
        ),
        Chart(
            f"samples{tag}",
            words(
                "True and predicted {target}, for up to {count} test samples.",
                target=target,
                count=_MOST_SAMPLES,
            ),
            samples,
            across=words.drawn("Test sample"),
            upwards=shorten(target, 30),
        ),
        Chart(
            f"residuals{tag}",
            words(
                "Test residuals of {target}. A bend or a funnel shows a pattern in the errors.",
                target=target,
            ),
            residuals,
            across=predicted_axis,
            upwards=words.drawn("True minus predicted"),
        ),
    ]


def convergence(history: np.ndarray, words: Words) -> Chart:
    def draw(ax: Axes) -> None:
        ax.plot(np.arange(1, len(history) + 1), history)
        ax.set_yscale(_scale_for(history))

    return Chart(
        "convergence",
        words("Convergence on the training rows."),
        draw,
        across=words.drawn("Iteration"),
        upwards=words.drawn("Objective"),
    )


def importance(losses: pd.DataFrame, measure: str, target: str, words: Words) -> Chart:
    top, drawn = losses.loc[losses.mean(axis=1).nlargest(_MOST_BARS).index], words.drawn
    along = drawn("Rise in RMSE of {target}", target=shorten(target))
    if measure != "rmse":
        top, along = 100 * top, drawn("{measure} lost (points)", measure=drawn(NAMES[measure]))

    def draw(ax: Axes) -> None:
        places = _list_downwards(top.index, ax)
        ax.barh(places, top.mean(axis=1), xerr=top.std(axis=1), error_kw={"linewidth": 1})

    return Chart(
        "importance",
        words(
            "What shuffling each feature costs on the test set, with the spread of five shuffles. "
            "Features that stand in for each other both look unimportant."
        ),
        draw,
        across=along,
        height=1.2 + 0.24 * len(top),
    )


def comparison(results: pd.DataFrame, names: list[str], target: str, words: Words) -> Chart:
    measure, drawn = results.measure.iloc[0], words.drawn
    unit, factor = ("", 1) if measure == "rmse" else (" (%)", 100)

    def draw(ax: Axes) -> None:
        means, spreads = factor * results["mean"], factor * results["std"].fillna(0)
        ax.errorbar(means, _list_downwards(names, ax), xerr=spreads, fmt="o", capsize=3)

    return Chart(
        "comparison",
        words("The mean of each model over the folds, and one standard deviation each way."),
        draw,
        across=drawn("{measure} of {target}", measure=drawn(NAMES[measure]), target=shorten(target))
        + unit,
        height=1.2 + 0.35 * len(results),
    )


def sweep(runs: pd.DataFrame, words: Words) -> Chart:
    """Put the first setting that varies along the axis, and draw a line for each of the rest."""
    drawn, measure = words.drawn, measure_of_sweep(runs)
    titles = {"n_hidden": "Neurons", "alpha": "Penalty", "activation": "Activation"}
    along, *others = [name for name in titles if runs[name].nunique() > 1] or ["n_hidden"]
    lines = ", ".join(drawn(titles[name]) for name in others) or None

    def draw(ax: Axes) -> None:
        joined = {lines: runs[others].astype(str).agg(", ".join, axis=1)} if lines else {}
        plots.sweep(runs.assign(**joined), along, f"validation_{measure}", by=lines, ax=ax)
        if pd.api.types.is_numeric_dtype(runs[along]) and _scale_for(runs[along]) == "log":
            ax.set_xscale("log")

    return Chart(
        "sweep",
        words("The mean validation score of each setting, with one standard deviation each way."),
        draw,
        across=drawn(titles[along]),
        upwards=drawn("{measure} on validation rows", measure=drawn(NAMES[measure])),
    )


def _axes_of(target: str, words: Words) -> list[str]:
    sides = "True {target}", "Predicted {target}"
    return [words.drawn(side, target=shorten(target, 30)) for side in sides]


def _list_downwards(names: Iterable[str], ax: Axes) -> np.ndarray:
    """Write names down the side of a chart, and return their places."""
    texts = [shorten(name, 22) for name in legible(names)]
    ax.set_yticks(places := np.arange(len(texts)), texts)
    ax.set_ylim(len(texts) - 0.4, -0.6)
    show_as_written(ax.get_yticklabels())
    return places


def _legend_above(ax: Axes) -> None:
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def _scale_for(values: np.ndarray | pd.Series) -> str:
    """On a linear axis, values that span more than this would huddle at one end."""
    return "log" if 0 < values.min() < values.max() / 30 else "linear"
