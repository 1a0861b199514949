"""Whether a table can be learnt from, and whether the score of a split can be believed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.sheets.tables import TRANSPOSE, Table
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

MIN_SAMPLES = 6
MAX_CLASSES = 1000
_ENOUGH_ROWS = 20
_FEW_TEST_ROWS = 15
_FEW_TEST_GROUPS = 4


def check_learnable(table: Table) -> None:
    """Refuse a table with too few rows, or with a target that cannot be learnt."""
    rows, features = table.X.shape
    if rows < MIN_SAMPLES:
        need = f"Training and testing need at least {MIN_SAMPLES} samples, and there are {rows}."
        raise refusal(need, " Add more rows.", TRANSPOSE if features >= MIN_SAMPLES else "")
    another = Note("another ", Option("target"), ".")
    for name, values in pd.DataFrame(table.y).items():
        kinds = values.nunique()
        if table.task == "regression":
            if kinds == 1:
                raise refusal(f"{quote(name)} never changes. Name ", another)
        elif kinds == 1:
            fault = f"{quote(name)} has only one class, {quote(values[0])}."
            raise refusal(fault, " Add rows of another class, or name ", another)
        elif kinds > min(MAX_CLASSES, rows / 2):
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


def _given_away(table: Table) -> Iterator[Caution]:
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
            return
        if len(run) > 1:
            unnamed = all(name.startswith("column ") for name in run)
            span = ":".join(
                name.removeprefix("column ") if unnamed else name for name in (run[0], target)
            )
            yield Caution(
                f"The neighbouring column {quote(run[-2])} gives the target away. If all from "
                f"{quote(run[0])} on are outputs, use ",
                Option("target", span),
                ".",
            )
            return
        with np.errstate(all="ignore"):  # a constant column
            likeness = frame.drop(columns=target).corrwith(frame[target]).abs()
        same = list(likeness.index[likeness > 0.995])
    if same:
        yield Caution(
            f"{quote(same[0])} alone gives the target away. If it will not be known when you "
            "predict, use ",
            Option("drop", same[0]),
            ".",
        )


def _run_of_likes(frame: pd.DataFrame, names: list[str]) -> list[str]:
    """Return the last name, and those before it that are each nearly a copy of the next."""
    run = names[-1:]
    for name in reversed(names[:-1]):
        with np.errstate(all="ignore"):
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
