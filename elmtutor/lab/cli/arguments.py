"""The arguments, and the kinds of value, that several commands share."""

import math
import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

Keywords = dict[str, Any]  # passed on with **, after the parser has checked them

ACTIVATIONS = ["sigmoid", "tanh", "relu", "sin", "hardlim", "gaussian"]
# The flags that go to read_table under the same name, and only if they were given.
READING = ["target", "task", "sheet", "header", "rows", "drop", "keep", "categorical", "missing"]
READING += ["na_values", "separator", "decimal", "encoding", "transpose"]
READING += ["target_file", "group", "time", "date_order", "gaps"]


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message}. See {self.prog} --help.\n")


def add_training_data(
    parser: ArgumentParser, folder: str, files: list[str], ratio: bool = True
) -> None:
    """Add the sheet to learn from, its split, and the folder for the results."""
    add, listed = parser.add_argument, ", ".join(files)
    add("data", type=Path, nargs="?", metavar="DATA", help="a sheet (default: the wine example)")
    add("--out", type=Path, default=folder, metavar="DIR", help=f"for {listed} (default: {folder})")
    add("--seed", type=seed, default=0, metavar="N", help="for split and weights (default: 0)")
    add("--class-weight", choices=["balanced"], help="make every class count alike")
    add = parser.add_argument_group(
        "the test rows (a random part, unless you say otherwise)"
    ).add_argument
    if ratio:
        add("--train-ratio", type=share, default=0.7, metavar="R", help="(default: 0.7)")
    add(
        "--split",
        choices=["random", "time"],
        default="random",
        help="time: test on the latest rows",
    )
    add("--time", default=SUPPRESS, metavar="COLUMN", help="the times (default: the first dates)")
    add("--group", default=SUPPRESS, metavar="COLUMN", help="test on new machines or patients")
    add("--test", type=Path, metavar="FILE", help="a sheet of test rows")
    add("--test-sheet", metavar="NAME", help="its sheet, or its variables, as in P_test,T_test")
    add("--test-target-file", metavar="FILE", help="its targets, if they are apart")


def add_report(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("the report").add_argument
    add(
        "--figures",
        choices=["png", "svg", "pdf"],
        help="also write each figure and table as a file",
    )
    add("--lang", choices=["en", "zh"], default="en", help="English or Chinese (default: en)")


def add_dates(parser: ArgumentParser) -> None:
    """Add the options of `read_series`."""
    add = parser.add_argument_group("a series", argument_default=SUPPRESS).add_argument
    add("--time", metavar="COLUMN", help="the times (default: the first dates)")
    add("--group", metavar="COLUMN", help="the series of each row, if they stand below each other")
    add("--date-order", choices=["day", "month"], help="which comes first in 01/02/2026")
    add("--gaps", choices=["refuse", "fill", "ignore"], help="fill repeats the last value")


def add_reading(parser: ArgumentParser, *, training: bool, missing: bool = True) -> None:
    """Add the options of `read_table`, without those that a saved model remembers."""
    parser.epilog = (
        "A COLUMN is a name, an Excel letter, or a position (0 is first, -1 is last). Where an "
        "option can be repeated, it also takes a range, such as M:DE."
    )
    title = "reading the sheet (detected, unless you say otherwise)"
    add = parser.add_argument_group(title, argument_default=SUPPRESS).add_argument
    add_columns = partial(add, action="append", metavar="COLUMN")
    if training:
        add_columns("--target", help="what to predict (default: the last); repeat for several")
        add("--target-file", metavar="FILE", help="a second sheet that holds the target")
        add("--task", choices=["classification", "regression"], help="classes or quantities")
        add_columns("--keep", help="use a column that looks like an identifier or a date")
        add_columns("--categorical", help="read a column of numbers as a category")
    add_columns("--drop", help="do not use a column; repeat for several")
    if missing:
        add("--missing", choices=["refuse", "drop", "impute"], help="what to do with gaps")
    add("--na-values", action="append", metavar="VALUE", help="a value that means missing")
    add("--sheet", metavar="NAME", help="a sheet, or the variables of a .mat file, as in X,y")
    add("--header", type=_header, metavar="ROW", help="the row of names (from 1), or none")
    add("--rows", metavar="SPANS", help="the rows of samples, as in 2-40,45-")
    add("--separator", metavar="MARK", help="one character, tab or space")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
    add("--encoding", metavar="NAME", help="such as utf-8, gbk or cp1252")
    add("--transpose", action="store_true", help="each sample is a column")


def reading(args: Namespace) -> Keywords:
    """Return the options of `read_table` that were given."""
    return {name: getattr(args, name) for name in READING if name in args}


def name_of(path: Path) -> str:
    """Return a file's name as text. On Linux it may hold bytes that are no characters."""
    return os.fsencode(path.name).decode(errors="replace")


def _number(
    kind: type[float], is_valid: Callable[[float], bool], wanted: str, **words: str | None
) -> Callable[[str], float | str | None]:
    def parse(text: str) -> float | str | None:
        if text.lower() in words:
            return words[text.lower()]
        with suppress(ValueError):
            if is_valid(value := kind(text)):
                return value
        raise ArgumentTypeError(f"give {wanted}, not {text!r}")

    return parse


count = _number(int, lambda n: n >= 1, "a whole number of 1 or more")
share = _number(float, lambda r: 0 < r < 1, "a number between 0 and 1")
penalty = _number(float, lambda a: 0 <= a < math.inf, "loo or a number of 0 or more", loo="loo")
seed = _number(int, lambda n: n >= 0, "a whole number of 0 or more")
_header = _number(int, lambda n: n >= 1, "none or a row number from 1", none=None, auto="auto")
