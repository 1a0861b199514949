"""What MATLAB and Excel keep in their files besides plain numbers."""

import struct

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from python_calamine import CalamineWorkbook

from elmtutor import read_table
from elmtutor.lab.sheets.predictions import write_xlsx

X, Y = np.random.default_rng(0).random((12, 3)), np.arange(12.0)[:, None] % 2


def element(kind, data):
    return struct.pack("<II", kind, len(data)) + data + bytes(-len(data) % 8)


def matlab_string(name):
    """MATLAB saves a string as an opaque object: class 17, with no dimensions."""
    numbers = element(6, struct.pack("<II", 13, 0)) + element(5, struct.pack("<ii", 6, 1))
    numbers += element(1, b"") + element(6, struct.pack("<6I", 0xDD000000, 2, 1, 1, 1, 1))
    names = b"".join(element(1, text) for text in (name, b"MCOS", b"string"))
    return element(14, element(6, struct.pack("<II", 17, 0)) + names + element(14, numbers))


@pytest.mark.parametrize("sheet", [None, "X,y"])
def test_one_string_does_not_spoil_a_mat_file(tmp_path, sheet):
    scipy.io.savemat(path := tmp_path / "data.mat", {"X": X, "y": Y})
    path.write_bytes(path.read_bytes() + matlab_string(b"note"))
    np.testing.assert_array_equal(read_table(path, sheet=sheet).X, X)
    with pytest.raises(ValueError, match=r"note \(object\) cannot be read.*cellstr"):
        read_table(path, sheet="X,note")


def test_a_sparse_target_is_read_and_a_struct_is_named(tmp_path):
    scipy.io.savemat(path := tmp_path / "data.mat", {"X": X, "y": scipy.sparse.csc_array(Y)})
    assert read_table(path).y.tolist() == Y.ravel().tolist()
    scipy.io.savemat(path, {"X": X, "y": {"label": Y}})
    with pytest.warns(UserWarning, match=r"Not readable: y \(struct\)"):
        read_table(path)


def test_text_comes_back_from_a_workbook_as_it_was(tmp_path):
    texts = ["a_x0020_b", "_x005F_", "_x0041__x0042_", "a\rb\x01", "_xyz_", "a" * 32_767]
    write_xlsx(path := tmp_path / "out.xlsx", [texts])
    assert CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python() == [texts]
    with pytest.raises(ValueError, match="holds 32,767 characters.*csv"):
        write_xlsx(path, [["a" * 32_768]])
