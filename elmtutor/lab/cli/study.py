"""What train, sweep and compare start from: the sheets that the options name, and their plan."""

import warnings
from pathlib import Path

import pandas as pd

from elmtutor import datasets
from elmtutor.lab.cli.job import Job, name_of, say
from elmtutor.lab.cli.options import Keywords, given
from elmtutor.lab.evaluation.plan import Plan
from elmtutor.lab.sheets.opening import naming, open_sheet
from elmtutor.lab.sheets.tables import Table, read_table

_LAYOUT = ["sheet", "header", "rows", "separator", "decimal", "encoding", "transpose"]


class Study(Plan):
    """The plan for a job's sheet. `choices` are the options that it was given."""

    def __init__(self, job: Job) -> None:
        self.job, self.args = job, job.args
        self.path: Path = job.args.data or datasets.example_path()
        self.name = name_of(self.path)
        self.test_reading = self._test_reading() if job.args.test else {}
        table = _read(self.path, job.reading, "" if job.args.data else ", the bundled example")
        self.targets = list(pd.DataFrame(table.y))
        self.target_named = "target" in job.reading or "target_file" in job.reading
        self.choices = given(job.args, ["split", "class_weight", "train_ratio", "seed"])
        if settled := self._settled(table):
            self.choices["keep"] = settled
        test, about_test = None, []
        if path := job.args.test:
            test = _read(path, {"like": table, **self.test_reading})
            about_test = [type(note)(f"{path.name}: ", note) for note in test.notes]
        with naming(self.path):
            super().__init__(table, test=test, **self.choices)
        job.tell([*self.table.notes, *about_test])

    def _settled(self, table: Table) -> list[str]:
        """Name the columns whose part the user has given."""
        reading = self.job.reading
        features = [*reading.get("keep", []), *reading.get("categorical", [])]
        if not set(features) <= set(table.columns):  # only the sheet knows letters and positions
            layout = {name: reading[name] for name in _LAYOUT if name in reading}
            features = list(open_sheet(self.path, **layout).select(features))
        return features + self.targets if self.target_named else features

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
        return options | {name: value for name, value in own.items() if value is not None}


def _read(path: Path, reading: Keywords, remark: str = "") -> Table:
    say(f"Reading {name_of(path)}{remark}")
    with warnings.catch_warnings(action="ignore"):  # the table's own notes hold them
        return read_table(path, **reading)
