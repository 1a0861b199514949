"""The sections of a report. Each is a function that returns its heading, tables and charts.

To add one, write it here, translate its words in `zh.toml`, and list it in the command's `run`.
"""

import warnings
from functools import partial

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from elmtutor.lab.evaluation.checks import overview
from elmtutor.lab.evaluation.measures import NAMES, written
from elmtutor.lab.evaluation.scores import (
    Scores,
    final_step,
    importance,
    measure_of_sweep,
    settings_of,
)
from elmtutor.lab.report import charts
from elmtutor.lab.report.page import (
    Bullets,
    Cards,
    Code,
    Element,
    Heading,
    TextTable,
    Words,
    all_legible,
    tabulate,
)
from elmtutor.lab.sheets.tables import Table
from elmtutor.models import MODELS
from elmtutor.notes import Note
from elmtutor.sweeps import summarise

# The names that `compare` and a backtest give their models, and the titles that a reader sees.
_TITLES = {
    **{name: recipe.title for name, recipe in MODELS.items()},
    "seasonal naive": "Seasonal naive",
    "naive": "Naive",
}
_LONG = 30  # rows, past which a table is folded away


def data(table: Table, words: Words) -> list[Element]:
    """Describe the table, and say how it was read."""
    facts = [(words(name.capitalize()), n) for name, n in overview(table.X)["value"].items()]
    columns = table.X
    if table.task == "classification":
        facts += [
            (words("Class {label}", label=label), f"{size:,} ({size / len(table.y):.1%})")
            for label, size in table.y.value_counts().sort_index().items()
        ]
    elif table.y is not None:
        columns = pd.concat([table.X, table.y], axis="columns")
    items = pd.DataFrame(facts, columns=["Item", "Value"])
    ranges = pd.DataFrame(
        [
            (str(name), *_range_of(column, words), column.isna().sum())
            for name, column in columns.items()
        ],
        columns=["Column", "Lowest", "Mean", "Highest", "Missing"],
    )
    return [
        Heading(words("Overview of the data")),
        tabulate("data", words("The whole table."), items, words, folded=len(items) > _LONG),
        tabulate(
            "columns", words("The range of each column."), ranges, words, folded=len(ranges) > _LONG
        ),
        *reading(table.notes, words),
    ]


def _range_of(column: pd.Series, words: Words) -> tuple[object, object, object]:
    if pd.api.types.is_numeric_dtype(column):
        return float(column.min()), column.mean(), float(column.max())
    return None, words("{count} categories", count=column.nunique()), None


def reading(notes: list[Note], words: Words) -> list[Element]:
    return [
        Heading(words("How the file was read")),
        Bullets([note for note in notes if note.level == "note"]),
        Note(words("If something here is wrong, the option in brackets changes it.")),
    ]


def model_in_words(model: Pipeline, words: Words) -> str:
    facts = settings_of(model)
    phrases = {
        "reduction": "{reduction} to {inputs} components",
        "members": "a blend of {members} models",
        "kernel": "{kernel} kernel of width {width:.3g} on {neurons:,} rows",
        "activation": "{neurons:,} {activation} neurons",
        "optimizer": "searched by {optimizer}",
        "solver": "solver {solver}",
        "alpha": "penalty {alpha:.3g}" if facts.get("alpha") else "no penalty",
        "class_weight": "balanced classes",
    }
    return ", ".join(words(phrase, **facts) for name, phrase in phrases.items() if name in facts)


def headlines(scores: Scores, words: Words) -> Cards:
    """Return the four main scores, each with its meaning."""
    name, found = words.measure(scores.measure), scores.estimates
    rows = {part: f"{len(answers.true):,}" for part, answers in scores.answers.items()}

    def on_test_rows(part: str, title: str, meaning: str) -> tuple[str, str, str]:
        interval = found[part].interval("; 95% interval {low} to {high}", words)
        return title, str(found[part]), meaning + interval

    return Cards(
        [
            on_test_rows(
                "test",
                words("Test {measure}", measure=name),
                words("on {count} unseen rows", count=rows["test"]),
            ),
            (
                words("Training {measure}", measure=name),
                str(found["train"]),
                words("on the {count} rows it learnt from", count=rows["train"]),
            ),
            on_test_rows("linear", words("Linear model"), words("on the same test rows")),
            on_test_rows("baseline", words("Baseline"), words(scores.guess)),
        ]
    )


def test(model: BaseEstimator, scores: Scores, rows: Table, words: Words) -> list[Element]:
    """Return all that follows the headlines: every measure, the mistakes, and what mattered."""
    caption = words(
        "Balanced accuracy is the mean recall of the classes. AUC is the area under the ROC curve: "
        "0.5 is guessing."
        if scores.classify
        else "RMSE and MAE are typical errors in the target's unit, and MAPE in per cent if the "
        "target keeps away from zero. MBE is the mean of predicted minus true."
    )
    measures = pd.DataFrame(
        [
            (words(NAMES[name]), *(written(part[name], name) for part in scores.figures.values()))
            for name in scores.figures["test"]
        ],
        columns=["Measure", "Test set", "Training set", "Linear model", "Baseline"],
    )
    return [
        Heading(words("Scores")),
        tabulate("scores", caption, measures, words),
        *(classes(scores, words) if scores.classify else quantities(scores, words)),
        *inside(model, scores, rows, words),
        *tuning(final_step(model), words),
    ]


def classes(scores: Scores, words: Words) -> list[Element]:
    names = [str(label) for label in scores.per_class.index]
    if not all_legible(names):  # the charts then give only the numbers
        names = [f"#{number} {name}" for number, name in enumerate(names, 1)]
    each = scores.per_class.set_axis(names).reset_index(names="Class")
    caption = words(
        "Precision: how often this answer is right. Recall: how much of this class is found."
    )
    return [
        Heading(words("Each class, on the test set")),
        tabulate("classes", caption, each.rename(columns={"support": "Test rows"}), words),
        [*charts.confusions(scores, words), *charts.curves(scores, words)],
    ]


def quantities(scores: Scores, words: Words) -> list[Element]:
    parts, several = list(scores.per_target.items()), len(scores.per_target) > 1
    each = pd.DataFrame([{"Target": str(name), **part.figures["test"]} for name, part in parts])
    caption = words(
        "Each target, on the test set. Charts show the first {count}.",
        count=min(len(parts), charts.MOST_TARGETS),
    )
    return [
        *([tabulate("targets", caption, each, words)] if several else []),
        Heading(words("Predicted against true values")),
        [
            chart
            for number, (name, part) in enumerate(parts[: charts.MOST_TARGETS], 1)
            for chart in charts.of_quantity(part, name, f"-{number}" if several else "", words)
        ],
    ]


def inside(model: BaseEstimator, scores: Scores, rows: Table, words: Words) -> list[Element]:
    target = ", ".join(map(str, scores.targets))
    with warnings.catch_warnings(action="ignore"):  # predicting the test rows has given them
        losses = importance(model, rows, scores.measure)
    figures = [charts.importance(losses, scores.measure, target, words)]
    if (history := getattr(final_step(model), "history_", None)) is not None and len(history):
        figures.append(charts.convergence(history, words))
    return [Heading(words("Inside the model")), figures]


def tuning(model: BaseEstimator, words: Words) -> list[Element]:
    if not hasattr(model, "explain"):
        return []
    return [Heading(words("What the tuning chose")), Code(Note(model.explain()).for_shell())]


def python(script: str, words: Words) -> list[Element]:
    return [
        Heading(words("Repeat this run in Python")),
        Note(words("Run these lines in the folder where you ran the command.")),
        Code(script, "python"),
    ]


def sweep(runs: pd.DataFrame, words: Words) -> list[Element]:
    return [
        Heading(words("Choice of settings")),
        [charts.sweep(runs, words)],
        settings_table(runs, words),
    ]


def settings_table(runs: pd.DataFrame, words: Words) -> TextTable:
    """Return the ten best settings of a sweep."""
    best, measure = summarise(runs).head(10), measure_of_sweep(runs)
    columns = {
        "Neurons": best.n_hidden.map(str),
        "Activation": best.activation,
        "Penalty": best.alpha.map(str),
        "Training": [written(mean, measure) for mean in best[f"train_{measure}"]],
        "Validation": _with_spread(best[f"validation_{measure}"], best.validation_std, measure),
    }
    caption = words(
        "The best settings by {measure}: mean ± standard deviation.", measure=words.measure(measure)
    )
    return tabulate("settings", caption, pd.DataFrame(columns), words)


def comparison(results: pd.DataFrame, target: str, words: Words) -> list[Element]:
    return [
        Heading(words("Comparison of models")),
        comparison_table(results, words),
        [charts.comparison(results, _titles(results.model, words.drawn), target, words)],
    ]


def comparison_table(results: pd.DataFrame, words: Words) -> TextTable:
    measure = results.measure.iloc[0]
    columns = {
        "Model": _titles(results.model, words),
        measure: _with_spread(results["mean"], results["std"], measure),
        **{name: results[name] for name in results if name in NAMES},
        "Seconds": results.seconds.map(partial(written, digits=2)),
        "p-value": ["<0.001" if p < 0.001 else written(p, digits=2) for p in results.p_value],
    }
    caption = words(
        "Mean ± standard deviation over {folds} folds, and the seconds of one fit with its search. "
        "A p-value below 0.05 says that a model is worse than the first by more than chance "
        "(corrected paired t-test, with Holm's adjustment).",
        folds=results.folds.iloc[0],
    )
    return tabulate("comparison", caption, pd.DataFrame(columns), words)


def _titles(models: pd.Series | pd.Index, words: Words) -> list[str]:
    return [words(_TITLES[name]) if name in _TITLES else str(name) for name in models]


def _with_spread(means: pd.Series, spreads: pd.Series, measure: str) -> list[str]:
    return [
        written(mean, measure) + ("" if pd.isna(std) else f" ± {written(std, measure, digits=2)}")
        for mean, std in zip(means, spreads, strict=True)
    ]
