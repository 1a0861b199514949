"""Write a set of files all together or not at all, and lose nothing that was there."""

import filecmp
import hashlib
import itertools
import os
import re
import secrets
import shutil
import stat
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from elmtutor.notes import refusal, some

_LISTING = "<!-- The files of this run: {} -->"  # the last line of a report


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, even once its folders have been made."""
    if path.exists() and not path.is_file():
        raise IsADirectoryError(f"{path} is a folder, not a file.")
    if path.exists() and not path.stat().st_mode & stat.S_IWUSR:  # a rename would not notice
        raise PermissionError(f"{path} is read-only.")
    folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file, not a folder.")
    probe = _spare(folder / path.name)
    try:
        probe.touch()
    except OSError as error:
        raise PermissionError(f"No file can be written in {folder} ({error.strerror}).") from error
    probe.unlink()


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path | None] = ()) -> None:
    """Refuse, before any work, an output that is an input or cannot be written."""
    sources = [path for path in inputs if path and path.exists()]
    for path in outputs:
        if path.exists() and any(map(path.samefile, sources)):
            raise ValueError(f"{path} is an input and would be overwritten. Choose another --out.")
        try:
            check_writable(path)
        except OSError as error:
            raise refusal(error, " Choose another --out.") from error


@contextmanager
def writing(
    paths: list[Path], tell: Callable[[str], object], inputs: Iterable[Path] = ()
) -> Iterator[list[Path]]:
    """Yield a temporary path for each file of one folder. An earlier run is set aside whole."""
    from filelock import FileLock  # it is slow to import, and --help should be quick

    folder = paths[0].parent
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    # Two runs into one folder take turns, from looking at what is there to the last rename.
    key = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:16]
    turn = FileLock(Path(tempfile.gettempdir(), f"elmtutor-{key}.lock"))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as locks, ExitStack() as files:
            partials = {path: files.enter_context(replacing(path)) for path in paths}
            yield list(partials.values())
            locks.enter_context(turn)
            earlier = [path for path in paths if path.exists()]
            if (report := folder / "report.html") in partials:
                with partials[report].open("a", encoding="utf-8") as page:
                    print("\n" + _LISTING.format(" ".join(path.name for path in paths)), file=page)
            if report in earlier:
                earlier += _rest_of_run(report, [*paths, *inputs])
            if not all(
                old in partials and filecmp.cmp(old, partials[old], False) for old in earlier
            ):
                tell(_set_aside(earlier, alone=len(paths) == 1))
    except BaseException:
        for path in created:
            with suppress(OSError):
                path.rmdir()
        raise


def _rest_of_run(report: Path, spared: list[Path]) -> list[Path]:
    """Find the other files that an earlier report lists, whichever command wrote it."""
    listed = re.findall(_LISTING.format("(.*)"), report.read_text("utf-8", errors="replace"))
    return [
        path
        for path in sorted(report.parent.iterdir())
        if path.name in " ".join(listed).split() and path.is_file()
        if not any(other.exists() and path.samefile(other) for other in spared)
    ]


def _set_aside(paths: list[Path], alone: bool) -> str:
    """Move a run's files into a new subfolder. A file that stands alone is renamed."""
    first = paths[0]
    for number in itertools.count(1):
        name = f"{first.stem}.old-{number}{first.suffix}" if alone else f"old-{number}"
        if not os.path.lexists(spare := first.with_name(name)):
            break
    if not alone:
        spare.mkdir()
    for path in paths:
        shutil.move(path.resolve(), spare if alone else spare / path.name)
    return f"Kept the earlier {some((path.name for path in paths), 3)} at {spare}."


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a temporary path to write, which takes the place of `path` if nothing goes wrong."""
    path = Path(path).resolve()  # write through a link instead of replacing the link
    if not path.parent.is_dir():
        raise FileNotFoundError(f"The folder {path.parent} does not exist. Create it first.")
    check_writable(path)
    partial = _spare(path)
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        if error.filename == str(partial):  # name the file that the user knows
            raise OSError(error.errno, error.strerror, str(path)) from error
        raise
    finally:
        partial.unlink(missing_ok=True)


def _spare(path: Path) -> Path:
    """Name an unused file beside this one. On Windows, tempfile keeps trying a denied folder."""
    return path.with_name(f".partial-{secrets.token_hex(4)}{path.suffix}")
