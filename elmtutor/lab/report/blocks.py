"""What a report is made of. The template draws each kind of block, and escapes all its text."""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import jinja2
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from elmtutor import plots
from elmtutor.notes import Note

PHONE_INCHES = 4.6  # a chart this wide can still be read on a phone
_UNDATED = {"png": {"Software": None}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


@dataclass(frozen=True)
class Chart:
    """A figure that is drawn when it is needed, for the page or for print."""

    name: str
    caption: str
    draw: Callable[[Axes], object]
    size: tuple[float, float] = (PHONE_INCHES, 3.4)

    def file(self, kind: str, dpi: int = 300) -> bytes:
        picture = io.BytesIO()
        with rc_context({"svg.hashsalt": self.name}):
            plots.use_style()
            figure = Figure(figsize=self.size, layout="constrained")
            self.draw(figure.subplots())
            figure.savefig(
                picture, format=kind, dpi=dpi, facecolor="white", metadata=_UNDATED[kind]
            )
        return picture.getvalue()

    @cached_property
    def inline(self) -> str:
        return base64.b64encode(self.file("png", dpi=160)).decode()


class Grid(NamedTuple):
    """A table with one header row. Its cells are text already."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    folded: bool = False


class Heading(NamedTuple):
    text: str


class Cards(NamedTuple):
    cards: list[tuple[str, str, str]]  # a title, a value and its meaning


class Code(NamedTuple):
    text: str
    name: str = ""


class Bullets(NamedTuple):
    items: Sequence[Note]


Block = Heading | Note | Cards | Grid | Code | Bullets | list[Chart]


@dataclass(frozen=True, repr=False)
class Section:
    """A part of a report. A notebook shows it as the last value of a cell."""

    blocks: list[Block]

    def __repr__(self) -> str:
        return f"<Section: {', '.join(b.text for b in self.blocks if isinstance(b, Heading))}>"

    def _repr_html_(self) -> str:
        return render("section.html", blocks=self.blocks)


def render(template: str, **values: object) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("elmtutor.lab.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template(template).render(**values)
