"""A fitted model's scores, beside a linear model's and those of a guess that needs no model."""

import json
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, is_classifier
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from elmtutor.core.metrics import confusion_matrix
from elmtutor.lab.evaluation.measures import (
    NAMES,
    Answers,
    Estimate,
    Figures,
    estimate,
    interval_of,
    written,
)
from elmtutor.lab.evaluation.summaries import class_report
from elmtutor.lab.sheets.cells import as_text
from elmtutor.lab.sheets.columns import Column
from elmtutor.lab.sheets.matching import read_target
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.encoder import TableEncoder
from elmtutor.models.folds import Split
from elmtutor.notes import Caution, Note, quote, some

_LINEAR_ROWS = 20_000
_LINEAR_SCORES = 1_000_000  # rows × classes


@dataclass(frozen=True)
class Scores:
    """The answers on "test" and "train" rows, and the test answers of "linear" and "baseline"."""

    answers: dict[str, Answers]
    measure: str  # the headline
    split: Split  # of the test rows

    @classmethod
    def of(cls, model: BaseEstimator, train: Table, test: Table, split: Split) -> Self:
        seen, unseen = Answers.of(model, train.X, train.y), Answers.of(model, test.X, test.y)
        last = model[-1] if isinstance(model, Pipeline) else model
        class_weight = getattr(last, "class_weight", None)
        with warnings.catch_warnings(action="ignore"):  # the model's own have been given
            linear = Answers.of(_linear_model(train, class_weight), test.X, test.y)
        answers = {"test": unseen, "train": seen, "linear": linear}
        return cls(answers | {"baseline": unseen.guessing(seen.true)}, headline_of(last), split)

    @cached_property
    def figures(self) -> dict[str, Figures]:
        return {name: answers.figures() for name, answers in self.answers.items()}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        units = self.split.units(len(self.answers["test"].true))
        return {
            name: estimate(answers, self.measure, None if name == "train" else units)
            for name, answers in self.answers.items()
        }

    @cached_property
    def per_class(self) -> pd.DataFrame:
        true, given = (frame.iloc[:, 0] for frame in self.answers["test"][:2])
        return class_report(true, given, labels=np.union1d(self.answers["train"].true, true))

    @cached_property
    def per_target(self) -> dict[str, "Scores"]:
        def about(target: str) -> Scores:
            answers = {name: part.about(target) for name, part in self.answers.items()}
            return Scores(answers, self.measure, self.split)

        return {} if self.classify else {name: about(name) for name in self.answers["test"].true}

    @property
    def classify(self) -> bool:
        return self.answers["test"].classify

    @property
    def guess(self) -> str:
        return "always answering the " + ("largest class" if self.classify else "training mean")

    def as_json(self) -> dict[str, object]:
        facts = self._flat()
        if not self.classify:
            each = [{"target": name, **part._flat()} for name, part in self.per_target.items()]
            return facts | {"per_target": each}
        labels, records = self.per_class.index, self.per_class.reset_index()
        true, given = (frame.iloc[:, 0] for frame in self.answers["test"][:2])
        counts, _ = confusion_matrix(true, given, labels)
        return facts | {
            "classes": labels.tolist(),
            "per_class": json.loads(records.to_json(orient="records", double_precision=15)),
            "confusion_matrix": counts.tolist(),
        }

    def _flat(self) -> dict[str, object]:
        test = self.estimates["test"]
        ends = None if np.isnan(test.low) else [test.low, test.high]
        facts: dict[str, object] = {"measure": self.measure, "test_interval": ends}
        for name, figures in self.figures.items():
            facts |= {f"{name}_{measure}": value for measure, value in figures.items()}
        return facts


def headline_of(model: BaseEstimator) -> str:
    """A model that was told to weigh its classes is judged on them all alike."""
    if not is_classifier(model):
        return "rmse"
    return "balanced_accuracy" if getattr(model, "class_weight", None) else "accuracy"


def score_labelled_rows(
    model: BaseEstimator, targets: list[Column], answers: pd.DataFrame, notes: list[Note]
) -> list[str]:
    """Score the answers on the rows of a new sheet whose target is filled in."""
    classify = is_classifier(model)
    label = model.classes_[0] if classify else None
    try:
        true = pd.DataFrame({column.name: read_target(column, label, notes) for column in targets})
    except ValueError as error:  # a slip in the target must not hold back the predictions
        notes.append(Caution("No score is given. ", error))
        return []
    true = true.reindex(answers.index).dropna()
    if true.empty:
        return []
    given = answers.loc[true.index].iloc[:, : len(targets)]
    if classify:
        true, given = true.map(as_text), given.map(as_text)
        if unknown := sorted(set(true.iloc[:, 0]) - set(map(as_text, model.classes_.tolist()))):
            listed = some(map(quote, unknown))
            notes.append(
                Caution(f"The model knows no class {listed}, so those rows count as wrong.")
            )
    measure, scored = "accuracy" if classify else "rmse", Answers(true, given, classify)
    found = estimate(scored, measure)
    baseline = written(estimate(scored.guessing(true), measure).value, measure)
    rows, guess = ("labelled rows", "largest class") if classify else ("rows with a target", "mean")
    interval = interval_of(found, measure, " Its 95% interval is {low} to {high}.")
    return [
        f"{NAMES[measure]}: {written(found.value, measure)} on {len(true):,} {rows}.{interval}",
        f"Baseline: {baseline} (always answering the {guess} of these rows)",
    ]


def _linear_model(train: Table, class_weight: object) -> Pipeline:
    if train.task == "classification":
        linear = LogisticRegression(max_iter=200, class_weight=class_weight)
        most = min(_LINEAR_ROWS, _LINEAR_SCORES // train.y.nunique())
        firsts = np.flatnonzero(~train.y.duplicated())  # so that a sample has every class
    else:
        linear, most, firsts = RidgeCV(np.logspace(-3, 4, 8)), _LINEAR_ROWS, np.zeros(1, int)
    rows = np.union1d(firsts, np.random.default_rng(0).permutation(len(train.X))[:most])
    model = make_pipeline(TableEncoder(impute=True), StandardScaler(), linear)
    return model.fit(train.X.iloc[rows], train.y.iloc[rows])


def split_of_table(table: Table, split: str) -> Split:
    """Use the table's groups, or its dates if it has any."""
    if split == "random" or table.times is None or table.groups is not None:
        return Split.of(split, table.groups, len(table.X))
    if table.times.isna().any():
        row = table.rows[table.times.isna().argmax()]
        raise ValueError(f"Row {row} has no {table.times.name!r} that can be read. Correct it.")
    return Split(times=table.times.to_numpy())


def split_of_test(test: Table, split: str) -> Split:
    """As `of`, for a test set, which may be a single group."""
    if split == "time" or test.groups is None:
        return Split.of(split, None, len(test.X))
    return Split(np.unique(test.groups, return_inverse=True)[1])
