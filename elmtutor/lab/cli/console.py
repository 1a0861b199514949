"""What a command prints. Results and notes go to standard output, and warnings to the other."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from elmtutor.notes import Caution, Note, some
from elmtutor.outputs import check_outputs, writing


def say(*lines: str) -> None:
    """Print lines, with any options in them spelt as flags."""
    try:
        print(*(Note(line).for_shell() for line in lines), sep="\n", flush=True)
    except BrokenPipeError:  # as under `| head`: the files are still wanted
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Line up a table: names to the left, figures to the right."""
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]


def write_files(
    folder: Path, files: Mapping[str, Callable[[Path], object]], inputs: Iterable[Path | None]
) -> None:
    """Write all of a command's files or none, and say so."""
    paths = [folder / name for name in files]
    check_outputs(paths, inputs)
    with writing(paths, say) as partials:
        for write, partial in zip(files.values(), partials, strict=True):
            write(partial)
    say(f"Wrote {some(paths, 4)}.")


def write_json(facts: object, path: Path) -> None:
    text = json.dumps(facts, indent=2, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8", errors="backslashreplace")


def tell(notes: Iterable[Note]) -> None:
    """Print the notes that are not warnings."""
    for note in notes:
        if note.level == "note":
            say(Note("  ", note))


def warn(notes: Iterable[Note]) -> None:
    """Print the notes that are warnings."""
    for note in notes:
        if note.level == "warning":
            print(f"Warning: {note.for_shell()}", file=sys.stderr)


@contextmanager
def warnings_as_notes(notes: list[Note]) -> Iterator[None]:
    """Collect warnings, so that each is shown once and without a line of source code."""
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        yield
    for message in (warning.message for warning in caught):
        if isinstance(message, UserWarning | RuntimeWarning) and str(message) not in notes:
            notes.append(Caution(message))
