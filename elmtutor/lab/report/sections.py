"""The parts of a report that the commands and the starter notebook share."""

import warnings

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from elmtutor.lab.evaluation.importance import importance
from elmtutor.lab.evaluation.measures import NAMES, lower_case, written
from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.evaluation.summaries import overview
from elmtutor.lab.report import charts
from elmtutor.lab.report.blocks import Block, Bullets, Cards, Code, Grid, Heading
from elmtutor.lab.report.words import Words
from elmtutor.lab.sheets.tables import Table
from elmtutor.notes import Note
from elmtutor.sweeps import summarise

MODEL_NAMES = {
    "elm": "ELM",
    "tuned": "Self-tuning ELM",
    "kernel": "Kernel ELM",
    "swarm": "Swarm-tuned ELM",
    "blend": "ELM blend",
    "bp": "BP network",
    "svm": "SVM",
    "forest": "Random forest",
    "boosting": "Gradient boosting",
    "linear": "Linear model",
    "baseline": "Baseline",
}
_COLUMNS = {
    "test": "Test set",
    "train": "Training set",
    "linear": "Linear model",
    "baseline": "Baseline",
}


def headlines(scores: Scores, say: Words) -> Cards:
    """Return the four main scores, each with its meaning."""
    measure, rows = scores.measure, {k: f"{len(v.true):,}" for k, v in scores.answers.items()}
    name = lower_case(measure) if say.lang == "en" else say(NAMES[measure])
    titles = {
        "test": (
            say("Test {measure}", measure=name),
            say("on {count} unseen rows", count=rows["test"]),
        ),
        "train": (
            say("Training {measure}", measure=name),
            say("on the {count} rows it learnt from", count=rows["train"]),
        ),
        "linear": (say("Linear model"), say("on the same test rows")),
        "baseline": (say("Baseline"), say(scores.guess)),
    }
    cards = []
    for part, (title, meaning) in titles.items():
        value, low, high = (written(x, measure) for x in scores.estimates[part][:3])
        if part != "train" and not pd.isna(scores.estimates[part].low):
            meaning = say(
                "{meaning}; 95% interval {low} to {high}", meaning=meaning, low=low, high=high
            )
        cards.append((title, value, meaning))
    return Cards(cards)


def test_blocks(model: BaseEstimator, scores: Scores, test: Table, say: Words) -> list[Block]:
    """Return all that follows the headlines: every measure, the mistakes, and what mattered."""
    measures = [
        [say(NAMES[name]), *(written(scores.figures[part][name], name) for part in _COLUMNS)]
        for name in scores.figures["test"]
    ]
    caption = say(
        "Balanced accuracy is the mean recall of the classes. AUC is the area under the ROC curve: "
        "0.5 is guessing."
        if scores.classify
        else "RMSE and MAE are typical errors in the target's unit, and MAPE in per cent if the "
        "target keeps away from zero. MBE is the mean of predicted minus true."
    )
    blocks: list[Block] = [
        Heading(say("Scores")),
        Grid("scores", caption, [say("Measure"), *map(say, _COLUMNS.values())], measures),
        *(_classes(scores, say) if scores.classify else _quantities(scores, say)),
    ]
    last = model[-1] if isinstance(model, Pipeline) else model
    with warnings.catch_warnings(action="ignore"):  # predicting the test rows has given them
        losses = importance(model, test, scores.measure)
    target = ", ".join(map(str, scores.answers["test"].true))
    figures = [charts.importance_chart(losses, scores.measure, target, say)]
    if (history := getattr(last, "history_", None)) is not None and len(history):
        figures.append(charts.convergence_chart(history, say))
    blocks += [Heading(say("Inside the model")), figures]
    if hasattr(last, "explain"):
        blocks += [Heading(say("What the tuning chose")), Code(Note(last.explain()).for_shell())]
    return blocks


def data_blocks(table: Table, say: Words) -> list[Block]:
    """Describe the table, and say how it was read."""
    facts = [[say(name.capitalize()), f"{n:,}"] for name, n in overview(table.X)["value"].items()]
    columns = table.X
    if table.task == "classification":
        for label, size in table.y.value_counts().sort_index().items():
            facts.append(
                [say("Class {label}", label=label), f"{size:,} ({size / len(table.y):.1%})"]
            )
    elif table.y is not None:
        columns = pd.concat([table.X, table.y], axis="columns")
    ranges = []
    for name, column in columns.items():
        if pd.api.types.is_numeric_dtype(column):
            figures = [written(x) for x in (column.min(), column.mean(), column.max())]
        else:
            figures = ["–", say("{count} categories", count=column.nunique()), "–"]
        ranges.append([str(name), *figures, f"{column.isna().sum():,}"])
    header = [say(title) for title in ("Column", "Lowest", "Mean", "Highest", "Missing")]
    return [
        Heading(say("Overview of the data")),
        Grid("data", say("The whole table."), [say("Item"), say("Value")], facts, len(facts) > 30),
        Grid("columns", say("The range of each column."), header, ranges, len(ranges) > 30),
        *reading_blocks(table.notes, say),
    ]


def reading_blocks(notes: list[Note], say: Words) -> list[Block]:
    return [
        Heading(say("How the file was read")),
        Bullets([note for note in notes if note.level == "note"]),
        Note(say("If something here is wrong, the option in brackets changes it.")),
    ]


def sweep_blocks(runs: pd.DataFrame, say: Words) -> list[Block]:
    ranking = summarise(runs).head(10)
    measure = "rmse" if "validation_rmse" in ranking else "accuracy"
    rows = [
        [str(n), activation, str(alpha), written(seen, measure), _spread(unseen, std, measure)]
        for n, activation, alpha, seen, unseen, std in ranking.itertuples(index=False)
    ]
    header = [
        say(title) for title in ("Neurons", "Activation", "Penalty", "Training", "Validation")
    ]
    caption = say(
        "The best settings by {measure}: mean ± standard deviation.", measure=say(NAMES[measure])
    )
    return [
        Heading(say("Choice of settings")),
        [charts.sweep_chart(runs, say)],
        Grid("settings", caption, header, rows),
    ]


def comparison_grid(table: pd.DataFrame, say: Words) -> Grid:
    measure, others = table.measure.iloc[0], [name for name in table if name in NAMES]
    rows = [
        [
            say(MODEL_NAMES[row["model"]]) if row["model"] in MODEL_NAMES else str(row["model"]),
            _spread(row["mean"], row["std"], measure),
            *(written(row[name], name) for name in others),
            written(row["seconds"], digits=2),
            "<0.001" if row["p_value"] < 0.001 else written(row["p_value"], digits=2),
        ]
        for row in table.to_dict("records")
    ]
    titles = ["Model", *(NAMES[name] for name in (measure, *others)), "Seconds", "p-value"]
    caption = say(
        "Mean ± standard deviation over {folds} folds, and the seconds of one fit with its search. "
        "A p-value below 0.05 says that a model is worse than the first by more than chance "
        "(corrected paired t-test, with Holm's adjustment).",
        folds=table.folds.iloc[0],
    )
    return Grid("comparison", caption, list(map(say, titles)), rows)


def comparison_blocks(table: pd.DataFrame, target: str, say: Words) -> list[Block]:
    names = [row[0] for row in comparison_grid(table, charts.drawable(say)).rows]
    chart = charts.comparison_chart(table, names, target, say)
    return [Heading(say("Comparison of models")), comparison_grid(table, say), [chart]]


def _classes(scores: Scores, say: Words) -> list[Block]:
    rows = [
        [f"#{number} {label}", *(written(share, "accuracy") for share in shares), f"{support:,}"]
        for number, (label, *shares, support) in enumerate(scores.per_class.itertuples(), 1)
    ]
    if charts.all_legible(scores.per_class.index):  # or else the charts give only the numbers
        rows = [[row[0].partition(" ")[2], *row[1:]] for row in rows]
    header = [say(title) for title in ("Class", "Precision", "Recall", "F1", "Test rows")]
    caption = say(
        "Precision: how often this answer is right. Recall: how much of this class is found."
    )
    true, given = (frame.iloc[:, 0] for frame in scores.answers["test"][:2])
    mistakes = [
        Note(say("{true} taken for {answer}: {count}", true=label, answer=answer, count=count))
        for (label, answer), count in true[true != given]
        .groupby([true, given])
        .size()
        .nlargest(5)
        .items()
    ]
    listed: list[Block] = [Note(say("The most common mistakes:")), Bullets(mistakes)]
    return [
        Heading(say("Each class, on the test set")),
        Grid("classes", caption, header, rows),
        *(listed if mistakes else []),
        list(charts.class_charts(scores, say)),
    ]


def _quantities(scores: Scores, say: Words) -> list[Block]:
    blocks: list[Block] = []
    if len(scores.per_target) > 1:
        rows = [
            [str(target), *(written(value, name) for name, value in part.figures["test"].items())]
            for target, part in scores.per_target.items()
        ]
        header = [say("Target"), *(NAMES[name] for name in scores.figures["test"])]
        caption = say(
            "Each target, on the test set. Charts show the first {count}.",
            count=min(len(rows), charts.MOST_TARGETS),
        )
        blocks.append(Grid("targets", caption, header, rows))
    return [
        *blocks,
        Heading(say("Predicted against true values")),
        list(charts.quantity_charts(scores, say)),
    ]


def _spread(mean: float, std: float, measure: str) -> str:
    plus_minus = "" if pd.isna(std) else f" ± {written(std, measure, digits=2)}"
    return written(mean, measure) + plus_minus
