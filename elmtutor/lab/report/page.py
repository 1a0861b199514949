"""What a report is made of, and how it becomes one page that needs no other file.

`section.html` draws each kind of element, and escapes all its text.
"""

import base64
import io
import re
import tomllib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

import jinja2
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from elmtutor import __version__
from elmtutor.lab.evaluation.measures import NAMES, lower_case, written
from elmtutor.lab.sheets.predictions import write_csv
from elmtutor.models.settings import one_of
from elmtutor.notes import Note
from elmtutor.plots.fonts import legible, show_as_written, use_style

PHONE_INCHES = 4.6  # a chart this wide can still be read on a phone
_UNDATED = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("elmtutor.lab.report", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class Words:
    """The report's own words, in English or in Chinese. A user's names are never translated.

    Call it with an English sentence, and with what fills the sentence's {gaps}.
    """

    def __init__(self, lang: str = "en") -> None:
        one_of("en", "zh").check("lang", lang)
        self.lang = lang
        path = Path(__file__).with_name(f"{lang}.toml")
        self.translations = {} if lang == "en" else tomllib.loads(path.read_text("utf-8"))

    def __call__(self, english: str, /, **gaps: object) -> str:
        template = self.translations.get(english, english)
        if not str(gaps.get("measure", "")).isascii():  # Chinese needs no space beside Chinese
            template = re.sub(r" ?\{measure\} ?", "{measure}", template)
        return template.format(**gaps)

    def measure(self, name: str) -> str:
        """Return a measure's name for the middle of a sentence."""
        return self.translations.get(NAMES[name], lower_case(name))

    @cached_property
    def drawn(self) -> "Words":
        """The words inside charts: English, after a warning, if no font has this language."""
        return self if all_legible([self("Test set")]) else Words()


def all_legible(labels: Iterable[object]) -> bool:
    names = [" ".join(str(label).split()) for label in labels]
    return legible(names) == names


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn when it is needed, for the page or for print."""

    name: str
    caption: str
    draw: Callable[[Axes], object]
    across: str  # the names of the axes. One that no font can draw becomes x or y
    upwards: str = ""
    height: float = 3.4
    width: float = PHONE_INCHES

    def file(self, kind: str, dpi: int = 300) -> bytes:
        picture = io.BytesIO()
        with rc_context({"svg.hashsalt": self.name}):
            use_style()
            figure = Figure(figsize=(self.width, self.height), layout="constrained")
            self.draw(ax := figure.subplots())
            for axis, name, letter in (ax.xaxis, self.across, "x"), (ax.yaxis, self.upwards, "y"):
                show_as_written([axis.set_label_text(name if all_legible([name]) else letter)])
            figure.savefig(
                picture, format=kind, dpi=dpi, facecolor="white", metadata=_UNDATED[kind]
            )
        return picture.getvalue()

    @cached_property
    def inline(self) -> str:
        return base64.b64encode(self.file("png", dpi=160)).decode()


class TextTable(NamedTuple):
    """A table as it is shown on the page, on the console and in a CSV file. See `tabulate`."""

    name: str
    caption: str
    rows: list[list[str]]  # the first is the header
    folded: bool

    def lines(self) -> list[str]:
        """Line it up for the console: names to the left, figures to the right."""
        first, *widths = (max(map(len, column)) for column in zip(*self.rows, strict=True))
        lines = ([name.ljust(first), *map(str.rjust, cells, widths)] for name, *cells in self.rows)
        return [*map("  ".join, lines), self.caption]


def tabulate(
    name: str,
    caption: str,
    frame: pd.DataFrame,
    words: Words,
    digits: int = 4,
    folded: bool = False,
) -> TextTable:
    """Write out a DataFrame, without its index. A column's name is a measure or an English title.

    A measure's figures are written in its own way, and text stays as it is.
    """
    header = [words(NAMES.get(title, title)) for title in frame]
    rows = [
        [written(cell, title, digits) for title, cell in row.items()]
        for row in frame.to_dict("records")
    ]
    return TextTable(name, caption, [header, *rows], folded)


class Heading(NamedTuple):
    text: str


class Cards(NamedTuple):
    cards: list[tuple[str, str, str]]  # a title, a value and its meaning


class Code(NamedTuple):
    text: str
    name: str = ""


class Bullets(NamedTuple):
    items: Sequence[Note]


Element = Heading | Note | Cards | TextTable | Code | Bullets | list[Chart]


@dataclass(frozen=True, repr=False)
class Section:
    """A part of a report. A notebook shows it as the last value of a cell."""

    elements: list[Element]

    def __repr__(self) -> str:
        return f"<Section: {', '.join(e.text for e in self.elements if isinstance(e, Heading))}>"

    def _repr_html_(self) -> str:
        return _TEMPLATES.get_template("section.html").render(elements=self.elements)


def files_of(
    title: str, elements: Sequence[Element], words: Words, figures: str | None
) -> dict[str, Callable[[Path], object]]:
    """Return what writes each file: the page and, given a format, every figure and table."""
    page = _TEMPLATES.get_template("page.html").render(
        title=title, elements=elements, words=words, version=__version__
    )
    # A file's name may hold bytes that are no characters, and the page may quote it.
    files: dict[str, Callable[[Path], object]] = {
        "report.html": partial(Path.write_bytes, data=page.encode(errors="backslashreplace"))
    }
    for element in elements if figures else ():
        if isinstance(element, TextTable):
            write = partial(write_csv, rows=element.rows, separator=",", decimal=".")
            files[f"table-{element.name}.csv"] = write
        for chart in element if isinstance(element, list) else ():
            picture = chart.file(str(figures))
            files[f"figure-{chart.name}.{figures}"] = partial(Path.write_bytes, data=picture)
    return files
