"""Save a fitted model as one .npz file, without pickle, and load it again."""

import json
import math
import os
import tokenize
import warnings
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from elmtutor import __version__
from elmtutor.models.model_tree import from_tree, to_tree
from elmtutor.outputs import replacing

FORMAT_VERSION = 2
MAX_UNPACKED_BYTES = 4 * 2**30
MAX_HEADER_BYTES = 64 * 2**20

_HEADER = "elmtutor_model"
# What zipfile, NumPy, json and a constructor raise when the bytes are not what was written.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),
    *(ValueError, LookupError, TypeError, AttributeError, SyntaxError, tokenize.TokenError),
)


class _Refused(Exception):
    """A readable file that this version declines to open."""


def save_model(model: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to one file, whole or not at all.

    Parameters
    ----------
    model : estimator
        Any fitted elmtutor estimator, or a Pipeline of them with scikit-learn's scalers,
        SimpleImputer, PCA or LDA.
    path : path
        Used as given; end it with ".npz". An earlier model there is replaced, even a cut-off
        one. Any other file is left alone, with an error.

    Examples
    --------
    >>> import tempfile
    >>> from elmtutor import ELMClassifier
    >>> model = ELMClassifier(random_state=0).fit([[0], [1], [8], [9]], ["a", "a", "b", "b"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_model(model, f"{folder}/model.npz")
    ...     load_model(f"{folder}/model.npz").predict([[8.5]]).tolist()
    ['b']
    """
    if not isinstance(model, BaseEstimator):
        raise TypeError(f"Call save_model(model, path) with an estimator, not {type(model)}.")
    check_is_fitted(model)
    path = Path(path)
    if path.is_file() and path.stat().st_size and not _is_model_file(path):
        raise FileExistsError(f"{path} exists and is not a model file. Choose another name.")
    if path.suffix.lower() not in ("", ".npz", ".zip"):
        warnings.warn(
            f"{path.name} will be a NumPy archive that only load_model reads, whatever its name. "
            f"Call it {path.with_suffix('.npz').name}.",
            stacklevel=2,
        )
    arrays: dict[str, Any] = {}
    header = {
        "format_version": FORMAT_VERSION,
        "written_by": f"elmtutor {__version__}",
        "model": to_tree(model, arrays),
    }
    arrays[_HEADER] = np.frombuffer(json.dumps(header, allow_nan=False).encode(), dtype=np.uint8)
    with replacing(path) as partial:
        with partial.open("wb") as file:
            np.savez(file, **arrays)
        with zipfile.ZipFile(partial) as archive:
            if excess := _excess(archive):  # never write what could not be loaded
                raise ValueError(f"The model {excess}. Use fewer neurons.")


def load_model(path: str | os.PathLike[str]) -> Any:
    """Return the model that `save_model` or `elmtutor train` wrote.

    It predicts exactly as it did when it was saved. A damaged, foreign or newer file raises a
    ValueError that says which it is.
    """
    path = Path(path)
    if path.is_dir():
        raise IsADirectoryError(f"{path} is a folder. Name the file, such as {path / 'model.npz'}.")
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            raise ValueError(f"{path} is not an elmtutor model file. Look for a model.npz.")
        try:
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except _Refused as reason:
            raise ValueError(f"{path} {reason}.") from None
        except _DAMAGE as error:
            raise ValueError(
                f"{path} is damaged or cannot be read ({error}). Copy it again, or train again."
            ) from error


def _read(archive: zipfile.ZipFile) -> BaseEstimator:
    if f"{_HEADER}.npy" not in archive.namelist():
        raise _Refused("is not an elmtutor model file. Look for a model.npz")
    if excess := _excess(archive):
        raise _Refused(excess)
    header = json.loads(_read_array(archive, f"{_HEADER}.npy").tobytes())
    if header["format_version"] > FORMAT_VERSION:
        raise _Refused(
            f"has format version {header['format_version']}, but this elmtutor reads up to "
            f"version {FORMAT_VERSION}. Update elmtutor"
        )
    arrays = {name.removesuffix(".npy"): _read_array(archive, name) for name in archive.namelist()}
    model = from_tree(header["model"], arrays)
    check_is_fitted(model)
    return model


def _read_array(archive: zipfile.ZipFile, name: str) -> np.ndarray:
    with archive.open(name) as entry:
        # NumPy allocates whatever shape an entry claims, so compare that with its size first.
        np.lib.format.read_magic(entry)
        shape, _, dtype = np.lib.format.read_array_header_1_0(entry)
        if entry.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError(f"{name} is not the size that it claims")
        entry.seek(0)
        return np.lib.format.read_array(entry, allow_pickle=False)


def _excess(archive: zipfile.ZipFile) -> str | None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        return f"unpacks to more than the limit of {MAX_UNPACKED_BYTES / 2**30:g} GiB"
    if archive.getinfo(f"{_HEADER}.npy").file_size > MAX_HEADER_BYTES:
        return f"has a description longer than the limit of {MAX_HEADER_BYTES / 2**20:g} MiB"
    return None


def _is_model_file(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return f"{_HEADER}.npy" in archive.namelist()
    except zipfile.BadZipFile:  # cut off, perhaps: a zip names its first entry from byte 30 on
        with path.open("rb") as file:
            start = file.read(41)
        return start.startswith(b"PK") and start[30:] == b"array_0.npy"
