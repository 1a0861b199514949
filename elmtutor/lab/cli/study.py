"""What train, sweep and compare start from: the sheet, its notes, and how its rows are split."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from elmtutor import datasets
from elmtutor.lab.cli.job import Job, name_of, say
from elmtutor.lab.cli.options import Keywords
from elmtutor.lab.evaluation import checks
from elmtutor.lab.sheets.opening import naming
from elmtutor.lab.sheets.tables import Table, read_table
from elmtutor.models.folds import Fold, Split
from elmtutor.notes import Caution, Note, Option, see

_NONE_TO_TEST = {
    "random": "No rows are left for testing. Lower --train-ratio.",
    "time": "No rows are left for testing. Lower --train-ratio. Or add other dates.",
    "group": "No group is left for testing. A class needs two groups, or a lower --train-ratio.",
}
_UNDATED = Caution(
    "No dates were read, so the top row is taken to be the oldest. "
    "If it is not, sort the sheet or name the column with ",
    Option("time"),
    ".",
)


class Study:
    """A sheet that has been read and checked, as a job's options describe it.

    Attributes
    ----------
    table : Table
        DATA, as it was read.
    rows : Table
        All the rows to divide: those of DATA, oldest first if the split is in time, and then
        those of any test file.
    split : Split
        What keeps these rows together, in the test and in any folds.
    kind : {"random", "group", "time", "file"}
        Where the test rows come from.
    """

    def __init__(self, job: Job) -> None:
        self.job, self.args = job, job.args
        self.path: Path = job.args.data or datasets.example_path()
        self.name = name_of(self.path)
        self.test_reading = self._test_reading() if job.args.test else {}
        self.table = self._read_data()
        self.targets = list(pd.DataFrame(self.table.y))
        self.classify = self.table.task == "classification"
        self.rows = self._in_order()
        if job.args.test:
            self.rows = _joined(self.rows, self._read_test_file())
        if job.args.split == "time" and self.rows.times is not None:  # a date is never divided
            self.split = Split(times=self.rows.times.to_numpy())
        else:
            self.split = Split.of(job.args.split, self.rows.groups, len(self.rows.X))
        self.kind = "file" if job.args.test else self.split.kind

    def holdout(self) -> Fold:
        """Return the positions of the training rows and of the test rows."""
        if self.kind == "file":
            return np.arange(len(self.table.X)), np.arange(len(self.table.X), len(self.rows.X))
        try:
            fold = self.split.holdout(
                self.rows.y, self.classify, self.args.train_ratio, self.args.seed
            )
        except ValueError as error:  # the table and the ratio have passed every other check
            raise ValueError(_NONE_TO_TEST[self.kind]) from error
        train = self.rows.take(fold[0])
        if train.groups is not None and train.groups.nunique() < 2:
            raise ValueError("Only one group is left for training. --group needs three or more.")
        if self.classify and train.y.nunique() < 2:
            raise ValueError(
                "The training rows of this split are all of one class. "
                "Raise --train-ratio, or add rows."
            )
        return fold

    def _test_reading(self) -> Keywords:
        """The test file is read as DATA is, so far as it is the same kind of file."""
        args, reading = self.args, self.job.reading
        shared = ["missing", "na_values", "transpose"]
        if args.test.suffix.lower() == self.path.suffix.lower():
            shared += ["sheet", "header", "separator", "decimal", "encoding"]
        if args.test_target_file:
            shared.append("target")
        own = {"sheet": args.test_sheet, "target_file": args.test_target_file}
        options = {name: reading[name] for name in shared if name in reading}
        options |= {name: value for name, value in own.items() if value is not None}
        same_file = args.test.resolve() == self.path.resolve()
        if same_file and options.get("sheet") == reading.get("sheet"):
            raise ValueError(
                "--test names the training rows. Name another file, or a --test-sheet."
            )
        return options

    def _read_data(self) -> Table:
        remark = "" if self.args.data else ", the bundled example"
        table = _read(self.path, self.job.reading, remark)
        with naming(self.path):
            checks.check_learnable(table)
        if self.args.class_weight and table.task != "classification":
            raise ValueError("--class-weight needs classes, and the target is a quantity.")
        if self.args.split == "time":
            dates = table.times
            table.notes.append(
                _UNDATED if dates is None else Note(f"Time: {dates.name!r}", see("time"))
            )
        self.job.tell([*table.notes, *checks.doubts_about_table(table)])
        return table

    def _in_order(self) -> Table:
        table, times = self.table, self.table.times
        if self.args.split != "time" or times is None:
            return table
        if times.isna().any():
            raise ValueError(
                f"{self.name}: Row {table.rows[times.isna().argmax()]} has no {times.name!r} that "
                "can be read. Correct it."
            )
        return table.take(np.argsort(times.to_numpy(), kind="stable"))

    def _read_test_file(self) -> Table:
        path = self.args.test
        test = _read(path, {"like": self.table, **self.test_reading})
        self.job.tell(
            [
                *(type(note)(f"{path.name}: ", note) for note in test.notes),  # a warning stays one
                *checks.doubts_about_test_file(self.table, test, self.args.split == "time"),
            ]
        )
        return test


def _read(path: Path, reading: Keywords, remark: str = "") -> Table:
    say(f"Reading {name_of(path)}{remark}")
    with warnings.catch_warnings(action="ignore"):  # the table's own notes hold them
        return read_table(path, **reading)


def _joined(train: Table, test: Table) -> Table:
    """Put the test rows below the others. If they have no groups, each is a group of its own."""
    groups = None
    if train.groups is not None:
        own = pd.Series([f"row {row} of the test file" for row in test.rows])
        groups = pd.concat(
            [train.groups, own if test.groups is None else test.groups], ignore_index=True
        )
    return replace(
        train,
        X=pd.concat([train.X, test.X], ignore_index=True),
        y=pd.concat([train.y, test.y], ignore_index=True),
        rows=np.r_[train.rows, test.rows],
        groups=groups,
        times=None,
        identifiers={},
    )
