"""What to know of a table before training, and whether a score can be believed afterwards."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from elmtutor.lab.evaluation.scores import Scores, over_all_steps
from elmtutor.lab.sheets.tables import TRANSPOSE, Table
from elmtutor.lab.sheets.targets import guess_task
from elmtutor.models.settings import one_of
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

MIN_SAMPLES = 6
MAX_CLASSES = 1000
_ENOUGH_ROWS = 20  # with fewer, a feature may match the target by chance
_FEW_TEST_ROWS = 15  # one row then moves an accuracy by seven points or more
_FEW_TEST_GROUPS = 4


def overview(X: ArrayLike, y: ArrayLike | None = None, *, task: str | None = None) -> pd.DataFrame:
    """Count what should be known about a data set before any training.

    Parameters
    ----------
    X : array-like or DataFrame of shape (samples, features)
        The features.
    y : array-like of shape (samples,) or (samples, outputs), optional
        The labels, or the numbers to predict.
    task : {"classification", "regression"}, optional
        By default it is guessed as in `read_table`: text and a few whole numbers are classes.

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
    one_of("classification", "regression", None).check("task", task)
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


def _target_facts(targets: pd.DataFrame, task: str | None) -> list[tuple[str, object]]:
    missing = int(targets.isna().sum().sum())
    facts: list[tuple[str, object]] = [("missing targets", missing)] if missing else []
    if (task or guess_task(targets)[0]) == "classification":
        sizes = targets.iloc[:, 0].groupby(targets.iloc[:, 0], observed=True).size()
        shares = [(f"class {name}", f"{n} ({n / len(targets):.1%})") for name, n in sizes.items()]
        return [*facts, ("classes", len(sizes)), *shares]
    for name, values in targets.items():
        title = "target" if targets.shape[1] == 1 else f"target {name}"
        facts.append((f"{title} range", f"{values.min():.4g} to {values.max():.4g}"))
        facts.append((f"{title} mean", f"{values.mean():.4g}"))
    return facts


def check_learnable(table: Table) -> None:
    """Refuse a table with too few rows, or with a target that cannot be learnt."""
    rows, features = table.X.shape
    if rows < MIN_SAMPLES:
        need = f"Training and testing need at least {MIN_SAMPLES} samples, and there are {rows}."
        raise refusal(need, " Add more rows.", TRANSPOSE if features >= MIN_SAMPLES else "")
    another = Note("another ", Option("target"), ".")
    for name, values in pd.DataFrame(table.y).items():
        kinds = values.nunique()
        if kinds == 1 and table.task == "regression":
            raise refusal(f"{quote(name)} never changes. Name ", another)
        if kinds == 1:
            fault = f"{quote(name)} has only one class, {quote(values[0])}."
            raise refusal(fault, " Add rows of another class, or name ", another)
        if kinds > min(MAX_CLASSES, rows / 2) and table.task == "classification":
            fault = f"{quote(name)} has {kinds:,} classes in {rows:,} rows, which is too many."
            raise refusal(fault, " Use ", Option("task", "regression"), ", or name ", another)


def doubts_about_table(table: Table) -> Iterator[Caution]:
    """Name features that give the target away."""
    if table.task == "classification":
        yield from _one_hot_target(table)
    if isinstance(table.y, pd.Series) and table.X.shape[1] > 1 and len(table.X) >= _ENOUGH_ROWS:
        yield from _given_away(table)


def doubts_about_test_file(train: Table, test: Table, in_time: bool) -> Iterator[Caution]:
    """Name test rows that are not new."""
    seen, new = (pd.util.hash_pandas_object(table.X, index=False) for table in (train, test))
    if (copies := new.isin(seen).sum()) > 0.05 * len(new):
        yield Caution(
            f"{copies:,} of the {len(new):,} test rows have the same features as a training row. "
            "If they are copies, the test score is too hopeful."
        )
    if in_time and train.times is not None and test.times is not None:
        comparable = train.times.dtype.kind == test.times.dtype.kind
        if comparable and test.times.min() <= train.times.max():
            yield Caution("Some test rows are no later than the last training row.")
    if shared := len(set(pd.Series(train.groups)) & set(pd.Series(test.groups))):
        yield Caution(f"{shared} of the groups are in both files, so they are not new.")


def doubts_about_scores(scores: Scores, train: Table, growth: str = "") -> Iterator[Note]:
    """Name what a reader of the headline score would miss. `growth` advises a larger model."""
    test, seen, guess = (scores.estimates[name] for name in ("test", "train", "baseline"))
    n_rows, groups = len(scores.answers["test"].true), scores.split.groups
    few = "so the score is very uncertain. elmtutor compare tests on every row in turn."
    if n_rows < _FEW_TEST_ROWS:
        yield Caution(f"The test set has only {n_rows} of the rows, {few}")
    elif groups is not None and len(set(groups)) < _FEW_TEST_GROUPS:
        yield Caution(f"The test set has only {len(set(groups))} of the groups, {few}")
    if test.loss >= (0.9999 if scores.classify else 0.98) * guess.loss:
        yield Caution(f"The model does no better than {scores.guess}.")
    poor = 0.2 if scores.classify else 0.4 * guess.loss
    if growth and seen.loss > max(poor, 0.7 * test.loss):
        yield Note("Even the training score is poor, so the model may be too simple. ", growth)
    if scores.classify:
        yield from _doubts_about_classes(scores, train)


def doubts_about_backtest(backtest: pd.DataFrame, level: float) -> Iterator[Caution]:
    """Say if a forecaster is no better than a naive forecast, or if its intervals do not hold."""
    means = over_all_steps(backtest)
    measure = "mase" if means.mase.notna().all() else "mae"
    errors, first = means[measure], backtest.query("step == 1").set_index("method")[measure]
    rival = errors.drop(["ELM", "linear"]).idxmin()
    # Far steps overlap, so luck can win them. The first step has the most separate tests.
    lucky = first["ELM"] >= 0.97 * first[rival] and errors["ELM"] >= 0.75 * errors[rival]
    if lucky or errors["ELM"] >= 0.97 * errors[rival]:
        yield Caution(
            f"In the backtest the model does not clearly beat the {rival} forecast, "
            f"which repeats the last {'value' if rival == 'naive' else 'season'}. "
            "That is usual for share prices. Do not claim that it predicts this series."
        )
    if (coverage := means.coverage["ELM"]) < level - 0.15:
        yield Caution(f"In the backtest the intervals held only {coverage:.0%} of the values.")


def _doubts_about_classes(scores: Scores, train: Table) -> Iterator[Caution]:
    report, sizes = scores.per_class, train.y.value_counts()
    if len(untested := report.index[report.support == 0]):
        rows = train.rows[[np.argmax(train.y == label) for label in untested]]
        classes = some(
            f"{quote(label)} (row {row})" for label, row in zip(untested, rows, strict=True)
        )
        yield Caution(
            f"No test row has class {classes}: it goes to training only. "
            "Check its spelling, or add rows."
        )
    if len(unknown := report.index.difference(sizes.index)):
        yield Caution(
            f"No training row has class {some(map(quote, unknown))}, so it is never found."
        )
    missed = report.drop(unknown).query("recall < 0.5 and support >= 5").sort_values("recall")
    if len(missed):
        found = (
            f"{quote(row.Index)} (recall {row.recall:.1%}, "
            f"{round(row.recall * row.support)} of {row.support})"
            for row in missed.itertuples()
        )
        advice = Note()
        if scores.measure == "accuracy" and sizes[missed.index].min() < sizes.max() / 2:
            advice = Note(" If small classes matter, use ", Option("class_weight", "balanced"), ".")
        yield Caution(f"The model misses most rows of class {some(found, 3)}.", advice)


@np.errstate(all="ignore")  # a constant column has no correlation
def _given_away(table: Table) -> list[Caution]:
    """Look for the target in disguise: in any one feature, or in the columns just before it."""
    frame = (
        pd.concat([table.X, table.y], axis="columns")
        .sample(min(len(table.X), 5000), random_state=0)
        .sort_index()
    )
    target = table.y.name
    if table.task == "classification":
        few = frame.loc[:, frame.nunique() == table.y.nunique()].drop(
            columns=target, errors="ignore"
        )
        same = [name for name in few if (few[name].groupby(frame[target]).nunique() <= 1).all()]
    else:
        frame = frame.select_dtypes("number")
        frame = frame if table.times is None else frame.diff()  # trends alone make a correlation
        run = _run_of_likes(frame, table.columns[: table.columns.index(target) + 1])
        if len(run) == frame.shape[1]:  # a spectrum, and no inputs would be left
            return []
        if len(run) > 1:
            unnamed = all(name.startswith("column ") for name in run)
            ends = (name.removeprefix("column ") if unnamed else name for name in (run[0], target))
            return [
                Caution(
                    f"The neighbouring column {quote(run[-2])} gives the target away. If all from "
                    f"{quote(run[0])} on are outputs, use ",
                    Option("target", ":".join(ends)),
                    ".",
                )
            ]
        likeness = frame.drop(columns=target).corrwith(frame[target]).abs()
        same = list(likeness.index[likeness > 0.995])
    return [
        Caution(
            f"{quote(name)} alone gives the target away. If it will not be known when you "
            "predict, use ",
            Option("drop", name),
            ".",
        )
        for name in same[:1]
    ]


def _run_of_likes(frame: pd.DataFrame, names: list[str]) -> list[str]:
    """Return the last name, and those before it that are each nearly a copy of the next."""
    run = names[-1:]
    for name in reversed(names[:-1]):
        if name not in frame or not frame[name].corr(frame[run[0]]) > 0.97:
            break
        run.insert(0, name)
    return run


def _one_hot_target(table: Table) -> Iterator[Caution]:
    """MATLAB users often keep one 0/1 column for each class. All but the last would be features."""
    if set(table.y) != {0, 1}:
        return
    total, names = table.y, list[str]()
    for name in table.X.columns[::-1]:
        if not table.X[name].isin([0, 1]).all():
            return
        total, names = total + table.X[name], [quote(name), *names]
        if (total == 1).all():
            yield Caution(
                f"The target and {some(names)} add up to 1 in every row, so the features give the "
                "answer away. Put the classes in one column, and leave the others out",
                see("drop"),
            )
            return
