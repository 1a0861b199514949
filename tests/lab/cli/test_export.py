from pathlib import Path

import pytest

from elmtutor import source
from elmtutor.listing import READY_FILES

CHAPTER = Path(__file__).parents[3] / "book/05-elmtrain.ipynb"


def test_export(elmtutor):
    code = source("elmtrain", "ridge")
    assert elmtutor("export", "elmtrain", "ridge").out == code
    assert elmtutor("export", "elmtrain", "ridge", "--out", "elm.py").status == 0
    assert Path("elm.py").read_text(encoding="utf-8") == code
    assert "Kept" not in elmtutor("export", "elmtrain", "ridge", "--out", "elm.py").out
    assert "elm.old-1.py" in elmtutor("export", "ridge", "--out", "elm.py").out
    assert elmtutor("export", "elmtrian", "--out", "other.py").status == 1
    assert not Path("other.py").exists()


@pytest.mark.parametrize("name", [*READY_FILES, CHAPTER], ids=lambda name: Path(name).stem)
def test_whole_files(elmtutor, name):
    assert elmtutor("export", name, "--out", "mine.py").status == 0
    assert Path("mine.py").read_text(encoding="utf-8") == source(name)


@pytest.mark.parametrize("ending", [".m", ".M", ".mat", ".mlx", ".ipynb", ".R", ".docx", ".pyc"])
def test_python_is_not_written_under_another_formats_name(refuse, ending):
    Path(f"elm{ending}").write_text("my own work")
    assert "such as elm.py" in refuse("export", "elmtrain", "--out", f"elm{ending}")


@pytest.mark.parametrize("name", ["elm.PY", "elm.txt", "elm"])
def test_names_that_promise_no_other_format_are_taken(elmtutor, name):
    elmtutor("export", "ridge", "--out", name)
    assert Path(name).read_text(encoding="utf-8") == source("ridge")


def test_a_missing_notebook_is_named(refuse):
    assert "absent.ipynb" in refuse("export", "absent.ipynb")
