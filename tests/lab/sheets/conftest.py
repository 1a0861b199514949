import warnings

import openpyxl
import pytest

from elmtutor import read_table


@pytest.fixture
def rows():
    """A header and twelve samples: two measurements and a label."""
    samples = [[1.5 + i * i / 4, 20.25 - 3 * (i % 5), ["low", "high"][i % 2]] for i in range(12)]
    return [["width", "depth", "kind"], *samples]


@pytest.fixture
def read(tmp_path):
    """Save text, bytes or a list of rows (as a workbook), and read it back."""

    def save_and_read(content, *, name=None, merge=(), **options):
        path = tmp_path / (name or ("data.xlsx" if isinstance(content, list) else "data.csv"))
        if isinstance(content, list):
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            for cells in merge:
                book.active.merge_cells(cells)
            book.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)
            return read_table(path, **options)

    return save_and_read


@pytest.fixture
def as_csv():
    return lambda rows, mark=",": "".join(mark.join(map(str, row)) + "\n" for row in rows)


@pytest.fixture
def assert_holds():
    """Check that a table holds exactly these rows, the first being the header."""

    def check(table, rows):
        assert [*table.X, table.y.name] == rows[0]
        assert table.X.assign(label=table.y).to_numpy(dtype=object).tolist() == rows[1:]

    return check
