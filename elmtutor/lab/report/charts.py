"""The charts of a report, each with labels in the report's language."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from elmtutor import plots
from elmtutor.lab.evaluation.measures import NAMES, Answers, written
from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.report.blocks import PHONE_INCHES, Chart
from elmtutor.lab.report.words import Words
from elmtutor.plots.confusion import shorten, side_inches
from elmtutor.plots.fonts import legible, show_as_written

MOST_CLASSES = 40
MOST_TARGETS = 4
_MOST_CURVES = 6
_MOST_SAMPLES = 150
_MOST_BARS = 15
_SETS = {"train": "Training set", "test": "Test set"}


def drawable(say: Words) -> Words:
    """Return English for the charts, after a warning, if no font has the report's language."""
    return say if all_legible([say("Test set")]) else Words()


def all_legible(labels: Iterable[object]) -> bool:
    names = [" ".join(str(label).split()) for label in labels]
    return legible(names) == names


def class_charts(scores: Scores, say: Words) -> Iterator[Chart]:
    labels, target = list(scores.per_class.index), scores.answers["test"].true.columns[0]
    side, ink = side_inches(len(labels)) + 0.6, drawable(say)
    for name, title in _SETS.items() if len(labels) <= MOST_CLASSES else ():
        right = written(scores.figures[name]["accuracy"], "accuracy")
        caption = say(
            "Confusion chart of {target}. Blue is right and orange is wrong.", target=target
        )
        title = ink("{part}: {share} right", part=ink(title), share=right)
        draw = partial(_confusion, scores.answers[name], labels, title, ink)
        yield Chart(f"confusion-{name}", caption, draw, (side, side))
    ranked = scores.answers["test"].against_the_rest()
    shown = sorted(ranked, key=lambda label: ranked[label][0].sum())  # the rarest matter most
    curves = {label: ranked[label] for label in shown[: 1 if len(labels) == 2 else _MOST_CURVES]}
    if curves:
        which = "{curves}: each class against the rest, on the test set."
        if len(curves) < len(ranked):
            which = "{curves}: the smallest classes, each against the rest, on the test set."
        for name, title in ("roc", "ROC curves"), ("precision-recall", "Precision and recall"):
            draw = partial(_curves, curves, name, target, ink)
            yield Chart(name, say(which, curves=say(title)), draw, (PHONE_INCHES, 4))


def quantity_charts(scores: Scores, say: Words) -> Iterator[Chart]:
    ink = drawable(say)
    for number, (target, part) in enumerate(list(scores.per_target.items())[:MOST_TARGETS], 1):
        tag = f"-{number}" if len(scores.per_target) > 1 else ""
        for name, title in _SETS.items():
            title = f"{ink(title)}: RMSE {written(part.figures[name]['rmse'])}"
            caption = say(
                "Predicted against true {target}. A perfect model follows the dashed line.",
                target=target,
            )
            draw = partial(_scatter, part.answers[name], title, ink)
            yield Chart(f"predicted-{name}{tag}", caption, draw, (PHONE_INCHES, 4.2))
        caption = say(
            "True and predicted {target}, for up to {count} test samples.",
            target=target,
            count=_MOST_SAMPLES,
        )
        yield Chart(f"samples{tag}", caption, partial(_samples, part.answers["test"], ink))
        caption = say(
            "Test residuals of {target}. A bend or a funnel shows a pattern in the errors.",
            target=target,
        )
        yield Chart(f"residuals{tag}", caption, partial(_residuals, part.answers["test"], ink))


def convergence_chart(history: np.ndarray, say: Words) -> Chart:
    def draw(ax: Axes) -> None:
        ax.plot(np.arange(1, len(history) + 1), history)
        ax.set_yscale("log" if 0 < history.min() < history.max() / 30 else "linear")
        label(ax, drawable(say)("Iteration"), drawable(say)("Objective"))

    return Chart("convergence", say("Convergence on the training rows."), draw)


def importance_chart(losses: pd.DataFrame, measure: str, target: str, say: Words) -> Chart:
    top, ink = losses.loc[losses.mean(axis=1).nlargest(_MOST_BARS).index], drawable(say)
    along = ink("Rise in RMSE of {target}", target=shorten(target))
    if measure != "rmse":
        top, along = 100 * top, ink("{measure} lost (points)", measure=ink(NAMES[measure]))
    caption = say(
        "What shuffling each feature costs on the test set, with the spread of five shuffles. "
        "Features that stand in for each other both look unimportant."
    )
    draw = partial(_bars, top.index, top.mean(axis=1), top.std(axis=1), along)
    return Chart("importance", caption, draw, (PHONE_INCHES, 1.2 + 0.24 * len(top)))


def comparison_chart(table: pd.DataFrame, names: list[str], target: str, say: Words) -> Chart:
    measure, ink = table.measure.iloc[0], drawable(say)
    unit, factor = ("", 1) if measure == "rmse" else (" (%)", 100)
    along = ink("{measure} of {target}", measure=ink(NAMES[measure]), target=shorten(target)) + unit
    caption = say("The mean of each model over the folds, and one standard deviation each way.")
    draw = partial(_bars, names, factor * table["mean"], factor * table["std"], along, dots=True)
    return Chart("comparison", caption, draw, (PHONE_INCHES, 1.2 + 0.35 * len(table)))


def sweep_chart(runs: pd.DataFrame, say: Words) -> Chart:
    """Put the first setting that varies along the axis, and draw a line for each of the rest."""
    ink = drawable(say)
    titles = {"n_hidden": ink("Neurons"), "alpha": ink("Penalty"), "activation": ink("Activation")}
    along, *others = [name for name in titles if runs[name].nunique() > 1] or ["n_hidden"]
    lines = ", ".join(titles[name] for name in others) or None
    score = next(name for name in runs if name.startswith("validation"))
    measure = ink(NAMES[score.removeprefix("validation_")])

    def draw(ax: Axes) -> None:
        joined = {lines: runs[others].astype(str).agg(", ".join, axis=1)} if lines else {}
        plots.sweep(runs.assign(**joined), along, score, by=lines, ax=ax)
        if (
            pd.api.types.is_numeric_dtype(runs[along])
            and 0 < runs[along].min() < runs[along].max() / 30
        ):
            ax.set_xscale("log")
        label(ax, titles[along], ink("{measure} on validation rows", measure=measure))

    caption = say(
        "The mean validation score of each setting, with one standard deviation each way."
    )
    return Chart("sweep", caption, draw)


def label(ax: Axes, across: str, upwards: str) -> None:
    """Name the axes. A label that no font can draw becomes x or y."""
    drawn = zip(legible([across, upwards]), (across, upwards), "xy", strict=True)
    across, upwards = (text if text == wanted else letter for text, wanted, letter in drawn)
    show_as_written([ax.set_xlabel(across), ax.set_ylabel(upwards)])


def _confusion(answers: Answers, labels: list, title: str, say: Words, ax: Axes) -> None:
    pair = (frame.iloc[:, 0] for frame in answers[:2])
    plots.confusion_chart(*pair, labels=np.array(labels), title=title, ax=ax)
    for axis in ax.xaxis, ax.yaxis:
        texts = [text.get_text() for text in axis.get_ticklabels()]
        summaries = (text.partition(" ") for text in texts[-2:])
        axis.set_ticklabels(
            [*texts[:-2], *(say(word) + gap + unit for word, gap, unit in summaries)]
        )
        show_as_written(axis.get_ticklabels())
    target = shorten(answers.true.columns[0], 30)
    label(ax, say("Predicted {target}", target=target), say("True {target}", target=target))


def _curves(curves: dict, kind: str, target: str, say: Words, ax: Axes) -> None:
    lines = []
    for (belongs, chances), dashes in zip(curves.values(), cycle(["-", "--", "-."])):
        if kind == "roc":
            lines += ax.plot(*roc_curve(belongs, chances)[:2], dashes)
        else:
            precision, recall, _ = precision_recall_curve(belongs, chances)
            lines += ax.step(recall, precision, dashes, where="post")
    ax.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    if kind == "roc":
        ax.plot([0, 1], [0, 1], ":", color="0.5", linewidth=1)
        label(ax, say("False positive rate"), say("True positive rate"))
    else:
        label(ax, say("Recall"), say("Precision"))
    *names, title = map(shorten, legible([*curves, target]))
    legend = ax.legend(
        lines, names, title=title, loc="lower right" if kind == "roc" else "lower left"
    )
    show_as_written([legend.get_title(), *legend.get_texts()])


def _scatter(answers: Answers, title: str, say: Words, ax: Axes) -> None:
    plots.predicted_vs_true(answers.true, answers.predicted, title=title, ax=ax)
    target = shorten(answers.true.columns[0], 30)
    label(ax, say("True {target}", target=target), say("Predicted {target}", target=target))


def _samples(answers: Answers, say: Words, ax: Axes) -> None:
    true, predicted = (frame.iloc[:_MOST_SAMPLES, 0].to_numpy() for frame in answers[:2])
    numbers = np.arange(1, len(true) + 1)
    ax.plot(numbers, true, "o-", label=say("True"), markersize=3, linewidth=1)
    ax.plot(numbers, predicted, "s--", label=say("Predicted"), markersize=3, linewidth=1)
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    label(ax, say("Test sample"), shorten(answers.true.columns[0], 30))


def _residuals(answers: Answers, say: Words, ax: Axes) -> None:
    true, predicted = (frame.iloc[:5000, 0].to_numpy() for frame in answers[:2])
    ax.scatter(predicted, true - predicted, s=14, alpha=0.7 if len(true) < 500 else 0.3, lw=0)
    ax.axhline(0, linestyle="--", color="0.3", linewidth=1)
    target = shorten(answers.true.columns[0], 30)
    label(ax, say("Predicted {target}", target=target), say("True minus predicted"))


def _bars(
    names: Iterable[str],
    means: pd.Series,
    spreads: pd.Series,
    along: str,
    ax: Axes,
    dots: bool = False,
) -> None:
    places = np.arange(len(means))
    if dots:
        ax.errorbar(means, places, xerr=spreads.fillna(0), fmt="o", capsize=3)
    else:
        ax.barh(places, means, xerr=spreads, error_kw={"linewidth": 1})
    ax.set_yticks(places, [shorten(name, 22) for name in legible(names)])
    ax.set_ylim(len(means) - 0.4, -0.6)
    show_as_written(ax.get_yticklabels())
    label(ax, along, "")
