"""The sections of a report. Each is a function that returns its heading, tables and charts.

To add one, write it here, translate its words in `zh.toml`, and list it in the command's `run`.
"""

import warnings
from collections.abc import Iterable
from functools import partial

import pandas as pd
from sklearn.base import BaseEstimator

from elmtutor.lab.evaluation.checks import overview
from elmtutor.lab.evaluation.comparison import Comparison
from elmtutor.lab.evaluation.measures import NAMES, Answers, decimals_for, written
from elmtutor.lab.evaluation.plan import Plan
from elmtutor.lab.evaluation.scores import (
    Scores,
    curve_of,
    final_step,
    importance,
    measure_of_sweep,
    settings_in_words,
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
from elmtutor.models import MODELS, model_name
from elmtutor.notes import Note, some
from elmtutor.sweeps import summarise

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


def method(plan: Plan, name: str, model: BaseEstimator, words: Words) -> list[str]:
    """Say how the rows were split, and which of MODELS was fitted."""
    splits = {
        "random": "Split: at random, with seed {seed}.",
        "group": "Split: by {group}, so no test row comes from a group that training saw. "
        "Seed: {seed}.",
        "time": "Split: in time, so the test rows are the latest. Seed: {seed}.",
        "file": "Split: the test rows come from a file of their own. Seed: {seed}.",
    }
    column = getattr(plan.table.groups, "name", "")
    group = column if column in plan.table.columns else words.message(str(column))
    [title], settings = _titles([model_name(name)], words), settings_in_words(model)
    return [
        words(splits[plan.kind], seed=plan.seed, group=group),
        words("Model: {title}, {settings}.", title=title, settings=_phrases(settings, words)),
    ]


def opening(plan: Plan, name: str, model: BaseEstimator, words: Words) -> Note:
    task = "Classification of {target}." if plan.classify else "Regression of {target}."
    target = some(pd.DataFrame(plan.table.y), 5)
    return Note(" ".join([words(task, target=target), *method(plan, name, model, words)]))


def _phrases(settings: str, words: Words) -> str:
    return words(", ").join(map(words.message, settings.split(", ")))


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
    parts = [words(part) for part in ("Test set", "Training set", "Linear model", "Baseline")]
    measures = pd.DataFrame(scores.figures.values(), parts).reset_index(names="Scores")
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
        [*charts.of_both_sets(scores, scores.targets[0], "", words), *charts.curves(scores, words)],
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
    curve, caption = curve_of(model).assign(model=""), words("Convergence on the training rows.")
    return [
        Heading(words("Inside the model")),
        [
            charts.importance(losses, rows.X.columns, scores.measure, target, words),
            *charts.convergence(curve, caption, words),
        ],
    ]


def tuning(model: BaseEstimator, words: Words) -> list[Element]:
    if not hasattr(model, "explain"):
        return []
    return [
        Heading(words("What the tuning chose")),
        Code(words.note(Note(model.explain())).for_shell()),
    ]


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
        "Training": _with_spread(best[f"train_{measure}"], [None] * len(best), measure),
        "Validation": _with_spread(best[f"validation_{measure}"], best.validation_std, measure),
    }
    caption = words(
        "The best settings by {measure}: mean ± standard deviation.", measure=words.measure(measure)
    )
    return tabulate("settings", caption, pd.DataFrame(columns), words)


def comparison(results: pd.DataFrame, target: str, words: Words) -> list[Element]:
    return [
        Heading(words("Comparison of models")),
        *comparison_tables(results, words),
        [charts.comparison(results, _titles(results.model, words.drawn), target, words)],
    ]


def each_model(found: Comparison, targets: list[str], words: Words) -> list[Element]:
    """Draw the convergence curves, and every model's answers for rows that it had not seen."""
    models, classify = found.table.model, found.table.measure.iloc[0] != "rmse"
    true, figures = pd.DataFrame(found.predictions["true"]), []
    labels = sorted(set(found.predictions.to_numpy().ravel())) if classify else []
    for name, title in zip(models, _titles(models, words.drawn), strict=True):
        given = pd.DataFrame(found.predictions[name])
        for place, target in enumerate(targets[: charts.MOST_TARGETS]):
            answers = Answers(true.iloc[:, [place]], given.iloc[:, [place]], classify)
            tag = f"of-{name}-{place + 1}" if targets[1:] else f"of-{name}"
            figures += charts.of_answers(answers, labels, target, title, tag, words)
    curves = found.curves.assign(model=_titles(found.curves.model, words.drawn))
    caption = words(
        "Convergence on the training rows, as a mean over the folds. "
        "Models share a chart only if they share an objective."
    )
    return [
        Heading(words("Each model in detail")),
        Note(
            words(
                "A row is answered by the first fold that tested it. These scores pool those rows, "
                "so they differ a little from the table's means."
            )
        ),
        figures + charts.convergence(curves, caption, words),
    ]


def comparison_tables(results: pd.DataFrame, words: Words) -> list[TextTable]:
    """Return the test scores, and then the training scores with each model's settings."""
    measure = results.measure.iloc[0]
    columns = {
        "Model": _titles(results.model, words),
        measure: _with_spread(results["mean"], results["std"], measure),
        **{name: results[name] for name in results if name in NAMES},
        "Seconds": results.seconds.map(partial(written, decimals=2)),
        "p-value": ["<0.001" if p < 0.001 else written(p, decimals=3) for p in results.p_value],
    }
    caption = words(
        "Test scores: mean ± standard deviation over {folds} folds, and the seconds of one fit "
        "with its search. "
        "A p-value below 0.05 says that a model is worse than the first by more than chance "
        "(corrected paired t-test, with Holm's adjustment).",
        folds=results.folds.iloc[0],
    )
    tables = [tabulate("comparison", caption, pd.DataFrame(columns), words)]
    if "settings" in results:  # a caller may have left columns out
        training = {
            "Model": columns["Model"],
            **{name: results[f"train_{name}"] for name in NAMES if f"train_{name}" in results},
            "Size and settings": [_phrases(text, words) for text in results.settings.fillna("")],
        }
        caption = words("Training scores, and the settings that the folds chose most often.")
        tables.append(tabulate("training", caption, pd.DataFrame(training), words))
    return tables


def _titles(models: Iterable[str], words: Words) -> list[str]:
    return [words(MODELS[name].title) if name in MODELS else str(name) for name in models]


def _with_spread(means: pd.Series, spreads: Iterable[float | None], measure: str) -> list[str]:
    write = partial(written, measure=measure, decimals=decimals_for(means, measure))
    return [
        write(mean) + ("" if pd.isna(std) else f" ± {write(std)}")
        for mean, std in zip(means, spreads, strict=True)
    ]
