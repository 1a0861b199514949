"""Code to paste: functions of matlab.py and core/, a notebook's functions, and ready files."""

import difflib
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Self

from elmtutor import __version__
from elmtutor.listing.library import Definition, package, script
from elmtutor.listing.notebook import notebook_functions

SCRIPTS = ("elm_classifier", "elm_regression", "sta-elm", "kelm", "pso-elm")
READY_FILES = ("elm_plain", *SCRIPTS, "elm_core")
_CREDIT = f"# From elmtutor {__version__} (MIT licence). It runs without that package.\n"
_COPY = (
    "const complete = this.parentElement.querySelector('details');"
    "Promise.resolve().then(() => navigator.clipboard.writeText(complete.lastChild.textContent))"
    ".then(() => this.textContent = 'Copied', () => complete.open = true);"
)


class Listing(str):
    """Source code: an ordinary string that a notebook shows highlighted."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str | None:
        return f"````python\n{self}````"


class ShortListing(Listing):
    """Code to read, which does not run alone. Its copy button gives the complete code."""

    complete: str

    def __new__(cls, short: str, complete: str = "") -> Self:
        listing = super().__new__(cls, short)
        listing.complete = complete
        return listing

    def _repr_markdown_(self) -> None:
        """Give none: both the site and JupyterLab would add a button that copies the short form."""

    def _repr_html_(self) -> str:
        lines = self.complete.count("\n")
        return (
            f'<div class="elmtutor-listing">{_highlighted(self)}'
            '<div class="d-print-none">'  # the site's class for what paper does not need
            '<button type="button" style="margin:.5em 0;padding:.2em .8em;font:inherit;'
            'color:inherit;background:none;border:1px solid;border-radius:4px;cursor:pointer" '
            f'onclick="{escape(_COPY)}">Copy, with imports and helpers</button>'
            '<details><summary style="display:list-item;cursor:pointer">'
            f"The complete code ({lines} lines)</summary>"
            f"{_highlighted(self.complete)}</details></div></div>"
        )


def _highlighted(code: str) -> str:
    # Only a notebook gets here, and IPython brings Pygments.
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import PythonLexer

    spans = highlight(code, PythonLexer(), HtmlFormatter(nowrap=True))
    return f'<pre class="highlight" style="white-space:pre;overflow-x:auto">{spans}</pre>'


def source(*functions: Callable[..., object] | str | Path, brief: bool = False) -> Listing:
    """Return code that runs alone: functions with the imports, constants and helpers they need.

    Parameters
    ----------
    *functions : function or str
        Any functions of `elmtutor.matlab` or `elmtutor.core`, or their names. They need only
        NumPy and SciPy. Or give one of these alone:

        - "elm_plain": `elmtrain`, `elmpredict` and `mapminmax` without their checks.
        - "elm_classifier", "elm_regression", "sta-elm", "kelm" or "pso-elm": a whole script for
          your own sheet.
        - "elm_core": every function of `elmtutor.matlab` and `elmtutor.core`.
        - The path of a chapter's notebook: the functions that it builds by hand.
    brief : bool, default False
        Give the named functions alone, to read: no imports, no helpers and no parameter lists.
        In a notebook, a button under them copies the complete code.

    Returns
    -------
    str
        The code. A notebook shows it highlighted.

    Examples
    --------
    >>> print(source("relu", brief=True), end="")
    def relu(z: Matrix) -> Matrix:
        \"""Return z where it is positive, and 0 elsewhere.\"""
        return np.maximum(z, 0)
    >>> "import numpy as np" in source("relu")
    True
    """
    if not functions:
        raise ValueError("Name at least one function, as in source('elmtrain', 'elmpredict').")
    if files := [str(given) for given in functions if _is_file(given)]:
        if len(functions) > 1:
            raise ValueError(f"{files[0]!r} is a whole file, so ask for it alone.")
        return Listing(_CREDIT + _file(files[0]))
    wanted = list(dict.fromkeys(map(_locate, functions)))
    complete = Listing(_CREDIT + package().standalone(wanted))
    if brief:
        return ShortListing("\n\n\n".join(each.brief() for each in wanted) + "\n", complete)
    return complete


def catalogue() -> dict[str, list[str]]:
    """Return the names of the public functions and classes that `source` can give, by module."""
    listed: dict[str, list[str]] = {}
    for definition in package().public():
        listed.setdefault(definition.module, []).append(definition.name)
    return listed


def _is_file(given: object) -> bool:
    return isinstance(given, str | Path) and (given in READY_FILES or str(given).endswith(".ipynb"))


def _file(name: str) -> str:
    if name == "elm_core":
        return package().standalone(package().public())
    if name in SCRIPTS:
        return script(name.replace("-", "_"))
    if name == "elm_plain":
        text = (Path(__file__).parent / "ready/elm_plain.py").read_text(encoding="utf-8")
        return text[text.index('"""') :]  # the lines above are for our linters
    code, left_out = notebook_functions(Path(name))
    notes = [
        f"# Left out: {function}, which needs {needs}.\n" for function, needs in left_out.items()
    ]
    if not code:
        raise ValueError(
            f"{name} has no function that runs outside the notebook. Such a function takes its "
            "data as arguments. Save the notebook first if you have just written one."
        )
    return "".join(notes) + code


def _locate(function: object) -> Definition:
    if isinstance(function, str):
        name, module = function, None
    elif callable(function):
        name = getattr(function, "__name__", repr(function))
        module = getattr(function, "__module__", "")
    else:
        raise TypeError(
            f"source takes functions or their names, not a {type(function).__name__}. "
            "For a list, write source(*names)."
        )
    if definition := package().find(name, module):
        return definition
    known = [*READY_FILES, *sorted(definition.name for definition in package().public())]
    close = [guess for guess in difflib.get_close_matches(name.lower(), known, 1) if guess != name]
    raise ValueError(
        f"{name!r} is not a function of elmtutor.matlab or elmtutor.core, the parts that need "
        "only NumPy and SciPy. "
        + (f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}.")
    )
