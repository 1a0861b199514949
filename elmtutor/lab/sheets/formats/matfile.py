"""MATLAB's .mat files, up to version 7."""

import io
import math
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TypeVar

import numpy as np
import scipy.io
import scipy.sparse
from scipy.io.matlab import matfile_version, varmats_from_mat

from elmtutor.lab.sheets.formats import Grid, check_size
from elmtutor.notes import Caution, Note, Option, refusal, see, some

Content = TypeVar("Content")
Source = TypeVar("Source")
Shapes = dict[str, tuple[int, ...]]

_UNREADABLE = {"struct", "object", "function", "opaque", "unknown"}
_WAY_OUT = "In MATLAB, save matrices with save('data.mat', 'data', '-v7'), or use writetable."
_CONVERT = "In MATLAB, make it a matrix, or for text use cellstr, and save again."


def read_mat(path: Path, wanted: str | int | None) -> Grid:
    """Return the variables that `wanted` names ("X,y"), or the only ones that form a table."""
    shapes: Shapes = {}
    files, unread = {}, {}
    for name, shape, kind, file in _call(_variables, path):
        if kind in _UNREADABLE or len(shape) > 2:
            unread[name] = f"{name} ({kind if len(shape) < 3 else f'{len(shape)} dimensions'})"
        elif math.prod(shape) > 1:
            shapes[name], files[name] = (*shape, 1)[:2], file
    asked = [name.strip() for name in str(wanted).split(",")]
    if blocked := [unread[name] for name in asked if name in unread]:
        raise ValueError(f"The variable {blocked[0]} cannot be read. {_CONVERT}")
    skipped = f" Not readable: {some(unread.values())}." if unread else ""
    if not shapes:
        raise ValueError(f"The file holds no matrix.{skipped} {_WAY_OUT}")
    names = _choose(shapes) if wanted is None else asked
    turn = _to_turn(shapes, names)
    fitted = [shapes[name][:: -1 if name in turn else 1] for name in names if name in shapes]
    axis = _joining_axis(fitted)
    if not names or axis is None or not set(names) <= set(shapes):
        held = some(f"{name} ({rows}×{columns})" for name, (rows, columns) in shapes.items())
        raise refusal(
            f"The file holds {held}.{skipped} Name the matrix to read, or the features and the "
            "target with the same number of samples, as in ",
            Option("sheet", "X,y"),
            ".",
        )
    check_size(*sorted([fitted[0][1 - axis], sum(shape[axis] for shape in fitted)], reverse=True))
    variables = {name: _call(scipy.io.loadmat, files[name])[name] for name in names}
    parts = [
        _cells(variables[name]).T if name in turn else _cells(variables[name]) for name in names
    ]
    cells = np.concatenate(parts, axis=axis)
    turned = ""
    if axis == 0:
        cells, turned = cells.T, " They match only with one sample in each column."
    noun = "Variables" if len(names) > 1 else "Variable"
    notes = [Note(f"{noun} {', '.join(names)}", see("sheet"), turned)]
    if unread and len(names) == 1 and wanted is None:
        notes.append(Caution(f"{skipped.strip()} If the target is there: {_CONVERT}"))
    named = len(names) > 1 and 1 in shapes[names[-1]]
    return Grid(cells, notes, target_name=names[-1] if named else "")


def _variables(path: Path) -> list[tuple[str, tuple[int, ...], str, BinaryIO]]:
    """List each variable with a file of its own, for one `string` stops SciPy listing any."""
    whole = io.BytesIO(path.read_bytes())
    if matfile_version(whole)[0] != 1:
        return [(name, shape, kind, whole) for name, shape, kind in scipy.io.whosmat(whole)]
    found = []
    for _, file in varmats_from_mat(whole):
        try:
            name, shape, kind = scipy.io.whosmat(file)[0]
        except TypeError:  # an object, such as a string or a table, has no shape
            name, shape, kind = _object_name(file), (), "object"
        if not name.startswith("__"):
            found.append((name, shape, kind, file))
    return found


def _object_name(file: BinaryIO) -> str:
    name, value = scipy.io.loadmat(file).popitem()
    return value[0][0].decode() if name == "None" else name  # older SciPy keeps it in a field


def _call(reader: Callable[[Source], Content], source: Source) -> Content:
    try:
        return reader(source)
    except NotImplementedError:
        raise ValueError(f"Version 7.3 of the .mat format cannot be read. {_WAY_OUT}") from None
    except Exception as error:  # SciPy raises many kinds on a damaged file
        raise ValueError(f"The file is damaged. {_WAY_OUT}") from error


def _choose(shapes: Shapes) -> list[str]:
    """Take a lone variable, or a matrix followed by a vector of targets."""
    vectors = [name for name, shape in shapes.items() if 1 in shape]
    if len(shapes) == 1 or (len(shapes) == 2 and len(vectors) == 1):
        return sorted(shapes, key=vectors.__contains__)
    return []


def _to_turn(shapes: Shapes, names: list[str]) -> list[str]:
    """Return the vectors that fit the first variable only when turned."""
    known = [name for name in names if name in shapes]
    vectors = [name for name in known[1:] if 1 in shapes[name]]
    return [name for name in vectors if _joining_axis([shapes[known[0]], shapes[name]]) is None]


def _joining_axis(shapes: list[tuple[int, ...]]) -> int | None:
    """Return 1 if the variables fit side by side, 0 if they fit one below the other."""
    return next((1 - axis for axis in (0, 1) if len({s[axis] for s in shapes}) == 1), None)


def _cells(variable: np.ndarray) -> np.ndarray:
    if scipy.sparse.issparse(variable):
        variable = scipy.sparse.coo_array(variable).toarray()
    if np.iscomplexobj(variable):
        raise ValueError("The matrix is complex. Save its real and imaginary parts as columns.")
    if variable.dtype == object:  # a cell array: each element is an array of its own
        if any(np.size(element) > 1 or element.dtype.kind in "OV" for element in variable.flat):
            raise ValueError(f"A cell array holds more than one value in a cell. {_WAY_OUT}")
        return np.frompyfunc(lambda element: element.item() if element.size else "", 1, 1)(variable)
    return variable.reshape(len(variable), -1).astype(object)
