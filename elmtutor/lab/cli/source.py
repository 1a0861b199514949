"""The sheet that a command learns from, and how its test rows are set aside."""

import warnings
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from elmtutor.datasets import example_path
from elmtutor.lab.cli.arguments import Keywords, name_of, reading
from elmtutor.lab.cli.console import say, tell
from elmtutor.lab.evaluation.checks import (
    check_learnable,
    doubts_about_table,
    doubts_about_test_file,
)
from elmtutor.lab.evaluation.scores import split_of_table
from elmtutor.lab.sheets.opening import naming
from elmtutor.lab.sheets.tables import Table, read_table
from elmtutor.models.folds import Split
from elmtutor.notes import Caution, Note, Option

_FORMAT = ("sheet", "header", "separator", "decimal", "encoding")
_CONTENT = ("missing", "na_values", "transpose")


class Parts(NamedTuple):
    """All the rows that a command was given, and which of them train and test."""

    table: Table
    split: Split
    train: np.ndarray
    test: np.ndarray


class Source:
    def __init__(self, args: Namespace) -> None:
        self.data: Path | None = args.data
        self.path = self.data or example_path()
        self.name = name_of(self.path)
        self.reading = reading(args)
        self.split: str = args.split
        self.train_ratio: float = getattr(args, "train_ratio", 0.7)
        self.seed: int = args.seed
        self.test: Path | None = args.test
        self.test_reading = self._test_reading(args)
        self.class_weight: str | None = args.class_weight
        if self.split == "time" and "group" in self.reading:
            raise ValueError("Use --split time or --group, not both.")
        if "time" in self.reading and self.split != "time":
            raise ValueError("--time needs --split time.")
        if self.test and self.train_ratio != 0.7:
            raise ValueError("With --test, every row of DATA trains. Leave out --train-ratio.")

    @property
    def files(self) -> list[Path | None]:
        targets = (options.get("target_file") for options in (self.reading, self.test_reading))
        return [self.path, self.test, *(path and Path(path) for path in targets)]

    def read(self) -> Table:
        """Read the table and tell how, or refuse one that cannot be learnt from."""
        say(f"Reading {self.name}{'' if self.data else ', the bundled example'}")
        with warnings.catch_warnings(action="ignore"):  # the table's own notes hold them
            table = read_table(self.path, **self.reading)
        with naming(self.path):
            check_learnable(table)
        if self.class_weight and table.task != "classification":
            raise ValueError("--class-weight needs classes, and the target is a quantity.")
        if self.split == "time" and table.times is not None:
            table.notes.append(Note(f"Time: {table.times.name!r} (", Option("time"), ")."))
        elif self.split == "time":
            advice = "If it is not, sort the sheet or name the column with ", Option("time"), "."
            table.notes.append(
                Caution("No dates were read, so the top row is taken to be the oldest. ", *advice)
            )
        table.notes.extend(doubts_about_table(table))
        tell(table.notes)
        return table

    def divide(self, table: Table) -> Parts:
        with naming(self.path):
            split = split_of_table(table, self.split)
        if self.test:
            return self._with_test_file(table, split, self.test)
        try:
            rows = split.holdout(
                table.y, table.task == "classification", self.train_ratio, self.seed
            )
        except ValueError as error:  # the table and the ratio have passed every other check
            if split.kind == "group":
                raise ValueError(
                    "No group is left for testing. A class needs two groups, "
                    "or a lower --train-ratio."
                ) from error
            dates = " Or add other dates." if split.kind == "time" else ""
            raise ValueError(
                f"No rows are left for testing. Lower --train-ratio.{dates}"
            ) from error
        train, more = table.take(rows[0]), "Raise --train-ratio, or add rows."
        if train.groups is not None and train.groups.nunique() < 2:
            raise ValueError("Only one group is left for training. --group needs three or more.")
        if table.task == "classification" and train.y.nunique() < 2:
            raise ValueError(f"The training rows of this split are all of one class. {more}")
        return Parts(table, split, *rows)

    def _with_test_file(self, table: Table, split: Split, path: Path) -> Parts:
        say(f"Reading {path.name}")
        with warnings.catch_warnings(action="ignore"):
            test = read_table(path, like=table, **self.test_reading)
        tell(test.notes)
        table.notes.extend(Caution(f"{path.name}: ", n) for n in test.notes if n.level == "warning")
        table.notes.extend(doubts_about_test_file(table, test, in_time=split.kind == "time"))
        order = (
            np.arange(len(table.X))
            if split.times is None
            else np.argsort(split.times, kind="stable")
        )
        first, groups = table.take(order), None
        if table.groups is not None:
            own = pd.Series([f"row {row} of the test file" for row in test.rows])
            groups = pd.concat(
                [table.groups, own if test.groups is None else test.groups], ignore_index=True
            )
            if shared := set(table.groups) & set(groups[len(order) :]):
                table.notes.append(
                    Caution(f"{len(shared)} of the groups are in both files, so they are not new.")
                )
        X, y = (
            pd.concat([getattr(part, name) for part in (first, test)], ignore_index=True)
            for name in "Xy"
        )
        rows = np.r_[first.rows, test.rows]
        both = replace(table, X=X, y=y, rows=rows, groups=groups, times=None, identifiers={})
        return Parts(
            both, split_of_table(both, self.split), *np.split(np.arange(len(X)), [len(order)])
        )

    def _test_reading(self, args: Namespace) -> Keywords:
        own = {"sheet": args.test_sheet, "target_file": args.test_target_file}
        own = {name: value for name, value in own.items() if value is not None}
        if not self.test:
            if own:
                raise ValueError("--test-sheet and --test-target-file need --test FILE.")
            return {}
        alike = self.test.suffix.lower() == self.path.suffix.lower()
        shared = [
            *_CONTENT,
            *(_FORMAT if alike else ()),
            *(["target"] if "target_file" in own else []),
        ]
        options = {name: self.reading[name] for name in shared if name in self.reading} | own
        same_file = self.test.resolve() == self.path.resolve()
        if same_file and options.get("sheet") == self.reading.get("sheet"):
            raise ValueError(
                "--test names the training rows. Name another file, or a --test-sheet."
            )
        return options
