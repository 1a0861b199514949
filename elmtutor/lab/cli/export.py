"""`elmtutor export`: Python code, or a model for MATLAB, as one file that needs no elmtutor."""

import io
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from elmtutor.lab.cli.console import say
from elmtutor.outputs import check_outputs, writing

PURPOSE = "Write functions as one Python file, or a model as one MATLAB function."
USAGE = "NAME..."
_PYTHON_OR_TEXT = (".py", ".pyw", ".txt", "")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names",
        nargs="+",
        metavar="NAME",
        help="functions, such as elmtrain and ridge; or one of elm_classifier, elm_regression, "
        "elm_plain and elm_core; or a chapter's notebook; or a model.npz",
    )
    add(
        "--out",
        type=Path,
        metavar="FILE",
        help="a .py file (default: the screen), or for a model an .m file",
    )


def run(args: Namespace) -> None:
    from elmtutor.listing import source

    first = Path(args.names[0])
    if first.suffix.lower() == ".npz" or (first / "model.npz").is_file():
        _export_model(first / "model.npz" if first.is_dir() else first, args)
        return
    code = str(source(*args.names))
    if args.out is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # Python reads source files as UTF-8
        say(code.rstrip("\n"))
        return
    if args.out.suffix.lower() not in _PYTHON_OR_TEXT:
        raise ValueError(
            f"The code is Python, and cannot be a {args.out.suffix} file. "
            f"Give --out a name that ends in .py, such as {args.out.stem}.py."
        )
    check_outputs([args.out])
    with writing([args.out], say) as (partial,):
        partial.write_text(code, encoding="utf-8")
    say(f"Wrote {args.out}. It runs without elmtutor.")


def _export_model(path: Path, args: Namespace) -> None:
    from elmtutor.lab.matlab_function import matlab_function
    from elmtutor.models.model_file import load_model

    out = args.out or Path("predict_elm.m")
    if len(args.names) > 1 or out.suffix != ".m":
        raise ValueError("A model becomes one MATLAB function. Name it alone, with --out NAME.m.")
    check_outputs([out], [path])
    code = matlab_function(load_model(path), out.stem)
    with writing([out], say) as (partial,):
        partial.write_text(code, encoding="utf-8")
    say(f"Wrote {out}. In MATLAB or Octave, call y = {out.stem}(X), with one sample in each row.")
