import pytest

from elmtutor.outputs import replacing


def test_an_error_names_the_file_that_was_asked_for(tmp_path):
    with pytest.raises(FileNotFoundError) as caught, replacing(tmp_path / "model.npz") as partial:
        partial.read_bytes()
    assert caught.value.filename == str((tmp_path / "model.npz").resolve())
