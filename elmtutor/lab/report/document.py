"""A report: one page that needs no other file, and its figures and tables as files of their own."""

import os
import zipfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from elmtutor import __version__
from elmtutor.lab.evaluation.checks import doubts_about_scores, doubts_about_table
from elmtutor.lab.evaluation.leaks import unchecked
from elmtutor.lab.evaluation.scores import Scores, split_of_test
from elmtutor.lab.report import sections
from elmtutor.lab.report.blocks import Block, Chart, Grid, Section, render
from elmtutor.lab.report.words import Words
from elmtutor.lab.sheets.predictions import write_csv
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.model_file import save_model
from elmtutor.models.settings import one_of
from elmtutor.outputs import writing

Files = dict[str, Callable[[Path], object]]  # a name, and what writes that file


class Report:
    """The charts and tables of `elmtutor train` and `elmtutor compare`, for your own notebook.

    Each `add_` method returns its part, which a notebook shows. Adding a part again replaces it.

    Parameters
    ----------
    title : str
    lang : {"en", "zh"}, default "en"
        The language of headings, chart labels and table headings. Warnings stay in English.

    Examples
    --------
    >>> from elmtutor import datasets, read_table
    >>> Report("Wines").add_data(read_table(datasets.example_path()))
    <Section: Overview of the data, How the file was read>
    """

    def __init__(self, title: str, *, lang: str = "en") -> None:
        self.title = title
        self._say = Words(lang)
        self._parts: dict[str, list[Block]] = {}

    def add_data(self, table: Table) -> Section:
        """Describe a table from `read_table`."""
        doubts = list(doubts_about_table(table))
        return self._add("data", [*doubts, *sections.data_blocks(table, self._say)])

    def add_sweep(self, runs: pd.DataFrame) -> Section:
        """Show what `sweeps.sweep` returned."""
        return self._add("sweep", sections.sweep_blocks(runs, self._say))

    def add_comparison(self, results: pd.DataFrame, target: str) -> Section:
        """Show what `compare` returned. `target` names what was predicted."""
        return self._add("comparison", sections.comparison_blocks(results, str(target), self._say))

    def add_test(
        self, model: BaseEstimator, train: Table, test: Table, *, split: str = "random"
    ) -> Section:
        """Score a model that was fitted to `train`. Make both tables with `Table.take`.

        The intervals allow for the test table's groups, or with split="time" for its order.
        """
        check_is_fitted(model)
        scores = Scores.of(model, train, test, split_of_test(test, split))
        doubts = list(doubts_about_scores(scores, train))
        if scores.split.kind == "random":
            doubts += unchecked(train.take(train.rows.argsort()), seed=0)
        details = sections.test_blocks(model, scores, test, self._say)
        return self._add("test", [sections.headlines(scores, self._say), *doubts, *details])

    def save(
        self,
        folder: str | os.PathLike[str],
        *,
        figures: str = "png",
        model: BaseEstimator | None = None,
    ) -> Path:
        """Write the page, each figure and table, and the model. Return report.zip, which has all.

        `figures` is "png" (300 dpi), "svg" or "pdf". Earlier files are renamed, never replaced.
        """
        one_of("png", "svg", "pdf").check("figures", figures)
        blocks = [block for part in self._parts.values() for block in part]
        files = files_of(self.title, blocks, self._say, figures)
        if model is not None:
            files["model.npz"] = partial(save_model, model)
        paths = [Path(folder).expanduser() / name for name in (*files, "report.zip")]
        with writing(paths, print) as (*partials, archive), zipfile.ZipFile(archive, "w") as zipped:
            for (name, write), path in zip(files.items(), partials, strict=True):
                write(path)
                zipped.write(path, name)
        return paths[-1]

    def _add(self, name: str, blocks: list[Block]) -> Section:
        self._parts[name] = blocks
        return Section(blocks)


def files_of(title: str, blocks: list[Block], say: Words, figures: str | None) -> Files:
    """Return the page and, if a format is given for the figures, each figure and table."""
    page = render("page.html", title=title, blocks=blocks, say=say, version=__version__)
    files: Files = {"report.html": partial(_write_text, text=page)}
    parts: Iterable = (part for b in blocks for part in (b if isinstance(b, list) else [b]))
    for part in parts if figures else ():
        if isinstance(part, Chart):
            files[f"figure-{part.name}.{figures}"] = partial(
                Path.write_bytes, data=part.file(str(figures))
            )
        elif isinstance(part, Grid):
            rows = [part.header, *part.rows]
            files[f"table-{part.name}.csv"] = partial(
                write_csv, rows=rows, separator=",", decimal="."
            )
    return files


def _write_text(path: Path, text: str) -> None:
    """A file's name may hold bytes that are no characters, and the text may quote it."""
    path.write_text(text, encoding="utf-8", errors="backslashreplace")
