"""The column to predict: classes or quantities."""

import re
from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from elmtutor.lab.sheets.cells import as_text, kind_of, parse_number
from elmtutor.lab.sheets.columns import Column, to_numbers, to_text
from elmtutor.lab.sheets.formats import letter
from elmtutor.notes import Caution, Note, Option, quote, refusal, see, some

_TARGET_NAME = re.compile(
    "class|label|target|outcome|species|diagnosis|类别|标签|分类", re.IGNORECASE
)
_SIDE_NAME = re.compile(r"id|remarks?|notes?|comments?|prediction.*|备注|[序编]号", re.IGNORECASE)
_SEVERAL = "regression", "because there are several targets"
_CLASSES = Option("task", "classification")
_WAY_OUT = Note(" If it is a class, use ", _CLASSES, ". Or name another target", see("target"))


def guess_task(y: ArrayLike) -> tuple[str, str]:
    """Return "classification" or "regression" for these target values, and the reason.

    >>> guess_task([1, 2, 2, None, 1])
    ('classification', 'because the target has 2 different whole numbers')
    """
    table = pd.DataFrame(y)
    if table.shape[1] > 1:
        return "regression", "because there are several targets"
    values = table.squeeze(axis="columns").dropna()
    held = pd.api.types.infer_dtype(values)
    if held in ("boolean", "categorical"):
        return "classification", "because the target holds categories"
    if held not in ("integer", "floating", "mixed-integer-float", "decimal", "empty"):
        return "classification", "because the target is text"
    classes, sizes = np.unique(values.to_numpy(float), return_counts=True)
    if not len(classes) or (classes != classes.round()).any():
        return "regression", "because the target has fractions"
    # A class needs a few rows. Many classes are believed only if someone has numbered them.
    few = len(classes) <= 2 or len(classes) <= min(20, len(values) / 3)
    numbered = classes[0] in (0, 1) and all(np.diff(classes) == 1) and sizes.min() >= 2
    task = "classification" if few or (numbered and len(classes) <= 100) else "regression"
    return task, f"because the target has {len(classes):,} different whole numbers"


def read_targets(
    columns: list[Column], task: str | None, notes: list[Note]
) -> tuple[dict[str, np.ndarray], str]:
    """Return the values of each target, with gaps as None or NaN, and the task."""
    for column in columns:
        if not any(column.cells != "") or (column.kind == "date" and task is None):
            held = "holds dates" if column.kind == "date" else "is empty"
            raise refusal(f"The target, {column}, {held}. Name the right one", see("target"))
    notes.append(
        Note(
            f"Target: {' and '.join(map(str, columns)) if len(columns) < 4 else some(columns, 2)}",
            see("target"),
        )
    )
    if len(columns) > 1 and task == "classification":
        raise refusal("Several targets need regression. For classes, name only one", see("target"))
    reason = "as asked"
    if task is None:
        task, reason = _guess_task(columns[0]) if len(columns) == 1 else _SEVERAL
    notes.append(Note(f"Task: {task}, {reason}", see("task")))
    if task == "regression":
        return {column.name: to_numbers(column, notes, _WAY_OUT) for column in columns}, task
    return {columns[0].name: to_labels(columns[0], notes)}, task


def doubt_about_last(target: Column, others: list[Column]) -> list[Note]:
    """Warn if the last column, which is the default target, seems to be the wrong one."""
    likelier = [column for column in others if _TARGET_NAME.fullmatch(column.name)]
    # Many files without a header put the label first. Their last column looks like a feature.
    if (
        len(others) > 1
        and not target.heading
        and _has_fractions(target) == _has_fractions(others[-1])
    ):
        texts = [column for column in others if column.kind == "text"]
        if len(texts) == 1 and target.kind == "number":
            likelier += texts
        elif _has_fractions(target) and _has_fractions(others[0]) is False:
            labels = np.unique(
                others[0].plain_numbers if others[0].plain_numbers is not None else [0]
            )
            numbered = 1 < len(labels) <= len(target.cells) / 3 and np.ptp(labels) < 2.5 * len(
                labels
            )
            likelier += others[:1] if numbered and len(labels) <= 50 else []
    if likelier and not _TARGET_NAME.fullmatch(target.name):
        advice = Note(
            f"If you mean {likelier[0]}, use ", Option("target", letter(likelier[0].index)), "."
        )
    elif _SIDE_NAME.fullmatch(target.name):
        advice = Note("If you mean another, name it and leave this one out", see("target", "drop"))
    else:
        return []
    return [Caution(f"The target is {quote(target.name)}, because it comes last. ", advice)]


def to_labels(column: Column, notes: list[Note]) -> np.ndarray:
    """Return whole numbers as integers, so 1 and 1.0 are one class, and anything else as text."""
    present = {cell for cell in set(column.cells) if kind_of(cell) != "missing"}
    numbers = {cell: parse_number(cell, column.decimal) for cell in present}
    whole = {
        cell: int(number[0])
        for cell, number in numbers.items()
        if number and not number[1] and number[0] % 1 == 0 and abs(number[0]) < 1e15
        if not re.match(r"0\d|\d+[eE]\d|\(|.*-$", as_text(cell))  # codes: 001, 1E3, (1), 1-
    }
    if not present or len(whole) < len(present):
        return to_text(column, notes)
    if respelt := sorted(as_text(c) for c, label in whole.items() if as_text(c) != str(label)):
        notes.append(Note(f"Labels such as {quote(respelt[0])} are read as whole numbers."))
    return np.array([whole.get(cell) for cell in column.cells], dtype=object)


def _has_fractions(column: Column) -> bool | None:
    """None means that the column does not hold numbers."""
    numbers = (parse_number(cell, column.decimal) for cell in column.cells[:1000])
    return any(number[0] % 1 for number in numbers if number) if column.kind == "number" else None


def _guess_task(column: Column) -> tuple[str, str]:
    if column.kind != "number" or all(re.fullmatch(r"0\d+", as_text(c)) for c in column.cells):
        return guess_task(column.cells.astype(str))
    parsed = (parse_number(cell, column.decimal) for cell in column.cells)
    task, reason = guess_task([number[0] for number in parsed if number])
    counts = Counter(column.cells).items()
    if task == "classification" and any(n == 1 and kind_of(c) == "text" for c, n in counts):
        to_numbers(column, [], _WAY_OUT)  # a slip, and no class
    return task, reason
