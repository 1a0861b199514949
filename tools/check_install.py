"""Install the package by each route that the book gives, and use it outside the checkout.

    python -m tools.check_install [lowest] [newest] [zip] [unpacked]

ELMTUTOR_NEWEST_PYTHON names the interpreter for "newest" and "unpacked". The default is this one.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from tools.bundle import DOWNLOAD, write_download
from tools.environments import CHECKOUT, create, plain_variables

NEWEST_PYTHON = os.environ.get("ELMTUTOR_NEWEST_PYTHON", sys.executable)
BINDER_BYTES = 2_000_000_000
COMMANDS = """
train --out run
predict run new_dataset.xlsx --out answers.xlsx --probabilities
export run --out predict_elm.m
export elmtrain ridge --out elm.py
train gbk_crlf.csv --model blend --out blend
train matrix.mat --model swarm --iterations 3 --out swarm
train dated_walks.csv --tune --split time --figures svg --out tuned
sweep legacy.xls --neurons 5 20 --repeats 2
compare --models elm bp svm forest boosting linear baseline kernel --folds 2 --repeats 1
compare dated_walks.csv --folds 2 --repeats 1
forecast series_dated.csv
predict forecast series_dated.csv
"""
# The files that are not Python are the ones that a wheel can lose.
_USE_THE_FILES = """
import sys, elmtutor
from elmtutor import datasets, plots, source
assert elmtutor.__file__.startswith(sys.prefix), elmtutor.__file__
plots.use_style()
assert datasets.names() and "def elmtrain" in source("elmtrain")
for name in sys.argv[1:]:
    assert len(datasets.results(name)), name
"""
_EXECUTE = """
import sys, nbclient, nbformat
nbclient.execute(nbformat.read(sys.argv[1], as_version=4), timeout=600)
"""


def lowest(folder: Path) -> None:
    """The checkout, with the lower bound of each requirement."""
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text("utf-8"))["project"]
    bounds = [requirement.replace(">=", "==") for requirement in project["dependencies"]]
    run_commands(create(folder / "environment", str(CHECKOUT), *bounds), folder)


def newest(folder: Path) -> None:
    """The last commit by its git URL, with the newest version of everything."""
    address = f"git+{CHECKOUT.as_uri()}"
    run_commands(create(folder / "environment", address, base=NEWEST_PYTHON), folder)


def zipped(folder: Path) -> None:
    """The download as it is, in a reader's own Jupyter."""
    write_download(folder / DOWNLOAD)
    jupyter = ["nbclient", "ipykernel"]
    run_notebooks(create(folder / "environment", f"./{DOWNLOAD}", *jupyter, cwd=folder))


def unpacked(folder: Path) -> None:
    """The download's requirements.txt, which has Binder's locked versions."""
    write_download(folder / DOWNLOAD)
    shutil.unpack_archive(folder / DOWNLOAD, folder)
    book = folder / "elmtutor-book"
    run_notebooks(create(book / ".venv", "-r", "requirements.txt", base=NEWEST_PYTHON, cwd=book))


def run_commands(programs: Path, folder: Path) -> None:
    """Run every command. A library's notice of a coming change counts as a failure."""
    variables = plain_variables() | {"PYTHONWARNINGS": "error::FutureWarning"}
    run = partial(subprocess.run, cwd=folder, env=variables, check=True, stdout=subprocess.DEVNULL)
    for sheet in [*CHECKOUT.glob("tests/fixtures/sheets/*/*"), *CHECKOUT.glob("elmtutor/data/*.*")]:
        if sheet.name in COMMANDS.split():
            shutil.copy(sheet, folder)
    results = [path.stem for path in CHECKOUT.glob("book/experiments/results/*.csv")]
    run([programs / "python", "-c", _USE_THE_FILES, *results])
    for command in COMMANDS.strip().splitlines():
        print(f"elmtutor {command}", flush=True)
        run([programs / "elmtutor", *command.split()])
    accuracy = json.loads((folder / "run/metrics.json").read_text("utf-8"))["test_accuracy"]
    if accuracy < 0.9:
        raise SystemExit(f"The test accuracy on the example is only {accuracy}.")


def run_notebooks(programs: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        notebooks = sorted(CHECKOUT.glob("book/*.ipynb"))
        passed = list(pool.map(partial(run_notebook, programs), notebooks))
    if not all(passed):
        raise SystemExit(f"{passed.count(False)} notebooks failed.")


def run_notebook(programs: Path, notebook: Path) -> bool:
    """Run a notebook as Binder would: on one thread, in an empty folder, within 2 GB."""
    start, peak = time.perf_counter(), 0
    with TemporaryDirectory() as folder:
        variables = plain_variables() | {"ELMTUTOR_CACHE": folder, "OMP_NUM_THREADS": "1"}
        command = [str(programs / "python"), "-c", _EXECUTE, str(notebook)]
        run = subprocess.Popen(command, cwd=folder, env=variables)
        process = psutil.Process(run.pid)
        while run.poll() is None:
            peak = max(peak, memory(process))
            time.sleep(0.1)
    verdict = "FAILED" if run.returncode else "OVER 2 GB" if peak > BINDER_BYTES else "ok"
    seconds = time.perf_counter() - start
    print(f"{notebook.name:30}{seconds:5.0f} s{peak / 1e6:7.0f} MB  {verdict}", flush=True)
    return verdict == "ok"


def memory(process: psutil.Process) -> int:
    """Return the bytes held by a process and all that it started, such as Dask workers."""
    total = 0
    with suppress(psutil.Error):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):  # it has just ended
                total += member.memory_info().rss
    return total


ROUTES = {"lowest": lowest, "newest": newest, "zip": zipped, "unpacked": unpacked}

if __name__ == "__main__":
    for name in sys.argv[1:] or ROUTES:
        print(f"\n{name}: {ROUTES[name].__doc__}", flush=True)
        with TemporaryDirectory() as scratch:
            ROUTES[name](Path(scratch).resolve())
