"""What the download holds, and what the site says about Binder and Colab."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import nbformat
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from tools.bundle import START_PAGE, run_note, write_download
from tools.notebooks import reading_minutes

ROOT = Path(__file__).parents[2]


def test_the_download_holds_every_notebook_and_none_of_our_checks(tmp_path):
    write_download(tmp_path / "book.zip")
    with ZipFile(tmp_path / "book.zip") as archive:
        names = {name.removeprefix("elmtutor-book/") for name in archive.namelist()}
    assert {f"book/{path.name}" for path in ROOT.glob("book/*.ipynb")} < names
    assert [name for name in names if name.endswith(("conftest.py", ".pyc"))] == []


def test_a_reading_time_counts_the_text_and_open_code_before_the_quiz():
    cells = [
        new_markdown_cell("word " * 1500),
        new_code_cell("x = 1\n" * 60),
        new_code_cell("x = 1\n" * 600, metadata={"tags": ["hide-input"]}),
        new_markdown_cell("word " * 9000, metadata={"tags": ["quiz"]}),
    ]
    assert reading_minutes(new_notebook(cells=cells)) == 20  # 10 + 6, rounded up


def test_binder_starts_with_one_thread():
    command = [ROOT / "start", "printenv", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"]
    assert subprocess.check_output(command, env={"PATH": os.defpath}).split() == [b"1", b"1"]


def test_without_an_address_a_page_offers_only_the_download():
    note = run_note("book/one", "")
    assert "../elmtutor-book.zip" in note and "Binder" not in note and "Colab" not in note


def test_with_an_address_the_site_offers_binder_and_colab(tmp_path):
    shutil.copy(ROOT / "_config.yml", tmp_path)
    shutil.copytree(ROOT / "book", tmp_path / "book", ignore=shutil.ignore_patterns("*.ipynb"))
    (tmp_path / "_toc.yml").write_text(
        "format: jb-book\nroot: book/intro\nchapters:\n- file: book/one"
    )
    first = nbformat.read(ROOT / START_PAGE, as_version=4)
    cells = [new_markdown_cell("# One"), new_markdown_cell("", metadata={"tags": ["install"]})]
    nbformat.write(new_notebook(cells=cells, metadata=first.metadata), tmp_path / "book/one.ipynb")
    program = shutil.which("jupyter-book", path=Path(sys.executable).parent)
    variables = {"ELMTUTOR_REPO_URL": "https://github.com/owner/name", "PYTHONPATH": str(ROOT)}
    subprocess.run([program, "build", tmp_path], env=os.environ | variables, check=True)

    for name, address in {
        "one": "https://colab.research.google.com/github/owner/name/blob/main/book/one.ipynb",
        "intro": f"https://mybinder.org/v2/gh/owner/name/main?urlpath=lab/tree/{START_PAGE}",
    }.items():
        html = (tmp_path / f"_build/html/book/{name}.html").read_text(encoding="utf-8")
        page = BeautifulSoup(html, "html.parser")
        assert page.find("a", href=address)
        assert '%pip install "elmtutor[notebooks] @ git+https://github.com/owner/name"' in page.text
