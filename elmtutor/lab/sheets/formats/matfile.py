"""MATLAB's .mat files, up to version 7."""

import math
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

import numpy as np
import scipy.io.matlab
import scipy.sparse

from elmtutor.lab.sheets.cells import Grid, check_size
from elmtutor.notes import Caution, Note, Option, refusal, see, some

WAY_OUT = "In MATLAB, save matrices with save('data.mat', 'data', '-v7'), or use writetable."
_CONVERT = "In MATLAB, make it a matrix, or for text use cellstr, and save again."
DAMAGE = (scipy.io.matlab.MatReadError, zlib.error, OSError)  # SciPy's OSError: too few bytes


class Variable(NamedTuple):
    name: str
    shape: tuple[int, ...]
    kind: str
    file: BytesIO

    @property
    def readable(self) -> bool:
        others = "struct", "object", "function", "opaque", "unknown"
        return len(self.shape) == 2 and self.kind not in others

    def __str__(self) -> str:
        odd = len(self.shape) <= 2 and not self.readable
        return f"{self.name} ({self.kind if odd else '×'.join(map(str, self.shape))})"


def read_mat(data: bytes, wanted: str | int | None) -> Grid:
    """Return the variables that `wanted` names ("X,y"), or the only ones that form a table."""
    variables = list(_variables(BytesIO(data)))
    unread = [one for one in variables if not one.readable]
    shapes = {one.name: one.shape for one in variables if one.readable and math.prod(one.shape) > 1}
    names = _choose(shapes) if wanted is None else [n.strip() for n in str(wanted).split(",")]
    if blocked := [one for one in unread if one.name in names]:
        raise refusal(f"The variable {blocked[0]} cannot be read. {_CONVERT}")
    skipped = f" Not readable: {some(unread)}." if unread else ""
    if not shapes:
        raise refusal(f"The file holds no matrix.{skipped} {WAY_OUT}")
    axis = _sample_axis([shapes[name] for name in names]) if set(names) <= set(shapes) else None
    if axis is None:
        raise refusal(
            f"The file holds {some(one for one in variables if one.name in shapes)}.{skipped} Name "
            "the matrix to read, or the features and the target with the same number of samples, "
            "as in ",
            Option("sheet", "X,y"),
            ".",
        )
    count = shapes[names[0]][axis]
    width = sum(math.prod(shapes[name]) for name in names) // count
    check_size(max(count, width), min(count, width))  # a lone matrix may yet be turned
    files = {one.name: one.file for one in variables}
    arrays = [scipy.io.loadmat(files[name])[name] for name in names]
    parts = [_cells(array).swapaxes(0, axis).reshape(count, -1) for array in arrays]

    noun = "Variables" if len(names) > 1 else "Variable"
    turned = " They match only with one sample in each column." if axis else ""
    notes = [Note(f"{noun} {', '.join(names)}", see("sheet"), turned)]
    if unread and len(names) == 1 and wanted is None:
        notes.append(Caution(f"{skipped.strip()} If the target is there: {_CONVERT}"))
    named = len(names) > 1 and 1 in shapes[names[-1]]
    return Grid(np.hstack(parts), notes, target_name=names[-1] if named else "")


def _variables(whole: BytesIO) -> Iterator[Variable]:
    """Give each variable a file of its own, for one `string` stops SciPy listing any."""
    version = scipy.io.matlab.matfile_version(whole)[0]  # 0 is version 4, and 2 is version 7.3
    if version == 2:
        raise refusal(f"Version 7.3 of the .mat format cannot be read. {WAY_OUT}")
    for _, file in scipy.io.matlab.varmats_from_mat(whole) if version else [("", whole)]:
        try:
            listed = scipy.io.whosmat(file)
        except TypeError:  # an object, such as a string or a table, has no shape
            name, value = scipy.io.loadmat(file).popitem()  # older SciPy has its name in a field
            listed = [(value[0][0].decode() if name == "None" else name, (), "object")]
        for name, shape, kind in listed:
            if not name.startswith("__"):
                yield Variable(name, (*shape, 1) if len(shape) == 1 else shape, kind, file)


def _choose(shapes: dict[str, tuple[int, ...]]) -> list[str]:
    """Take a lone variable, or a matrix followed by a vector of targets."""
    vectors = [name for name, shape in shapes.items() if 1 in shape]
    if len(shapes) == 1 or (len(shapes) == 2 and len(vectors) == 1):
        return sorted(shapes, key=lambda name: name in vectors)
    return []


def _sample_axis(shapes: list[tuple[int, ...]]) -> int | None:
    """Return 0 if the samples are rows and 1 if columns. A later vector may lie either way."""
    for axis in (0, 1):
        lengths = {max(s) if i and 1 in s else s[axis] for i, s in enumerate(shapes)}
        if len(lengths) == 1:
            return axis
    return None


def _cells(array: np.ndarray) -> np.ndarray:
    if scipy.sparse.issparse(array):
        array = scipy.sparse.coo_array(array).toarray()
    if np.iscomplexobj(array):
        raise refusal("The matrix is complex. Save its real and imaginary parts as columns.")
    if array.dtype != object:
        return array.reshape(len(array), -1).astype(object)
    # A cell array: each element is an array of its own.
    if any(np.size(element) > 1 or element.dtype.kind in "OV" for element in array.flat):
        raise refusal(f"A cell array holds more than one value in a cell. {WAY_OUT}")
    return np.frompyfunc(lambda element: element.item() if element.size else "", 1, 1)(array)
