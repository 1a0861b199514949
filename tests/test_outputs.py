import errno
import os
import tempfile
from types import SimpleNamespace

import pytest

from elmtutor.outputs import check_outputs, replacing


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught, replacing(tmp_path / "model.npz") as partial:
        partial.read_bytes()
    assert caught.value.filename == str((tmp_path / "model.npz").resolve())


def test_a_denied_folder_is_tried_once(tmp_path, monkeypatch):
    """On Windows, tempfile takes a denial for a name that is in use, and goes on trying."""
    tries = []

    def denied(path, *_):
        tries.append(path)
        raise PermissionError(errno.EACCES, "Access is denied", path)

    with monkeypatch.context() as windows, pytest.raises(ValueError, match="Access is denied"):
        windows.setattr(
            tempfile, "_os", SimpleNamespace(**vars(os) | {"name": "nt", "open": denied})
        )
        windows.setattr(os, "open", denied)
        check_outputs([tmp_path / "run" / "model.npz"])
    assert len(tries) == 1


def test_checking_leaves_nothing_behind(tmp_path):
    check_outputs([tmp_path / "run" / "model.npz"])
    assert list(tmp_path.iterdir()) == []
