"""Time and memory of `elmtutor train` and `elmtutor predict` against the rows of a sheet.

    python book/experiments/sheet_scaling.py

The sheet has ten features and a text label. Each command runs in a new process, and is measured
from after its imports. `predict` writes CSV. Memory is read from /proc, so this needs Linux.
"""

import contextlib
import io
import multiprocessing
import re
import tempfile
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
from harness import Row, Stopwatch, command_line, grid, run

# A command is imported when it runs, and the clock must not count its libraries.
import elmtutor.lab.cli.predict
import elmtutor.lab.cli.train  # noqa: F401
from elmtutor.lab.cli import main

FEATURES = 10


def write_sheet(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=rows)
    X = (rng.normal(size=(rows, FEATURES)) + classes[:, None]).round(4).tolist()
    table = [[*(f"x{i}" for i in range(FEATURES)), "label"]]
    table += [[*x, f"class {c}"] for x, c in zip(X, classes, strict=True)]
    if path.suffix == ".csv":
        path.write_text("".join(",".join(map(str, row)) + "\n" for row in table))
        return
    # openpyxl would take minutes, so it supplies only the empty workbook.
    empty = io.BytesIO()
    openpyxl.Workbook().save(empty)
    data = "".join(xml_row(number, row) for number, row in enumerate(table, 1))
    with zipfile.ZipFile(empty) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as book:
        for name in source.namelist():
            parts = re.split(r"<sheetData ?/>|<sheetData></sheetData>", source.read(name).decode())
            book.writestr(name, f"<sheetData>{data}</sheetData>".join(parts))


def xml_row(number: int, row: list) -> str:
    cells = (
        f'<c r="{letter}{number}" t="inlineStr"><is><t>{cell}</t></is></c>'
        if isinstance(cell, str)
        else f'<c r="{letter}{number}"><v>{cell}</v></c>'
        for letter, cell in zip("ABCDEFGHIJK", row, strict=True)
    )
    return f'<row r="{number}">{"".join(cells)}</row>'


def megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def timed(arguments: list[str]) -> Row:
    before = megabytes("VmRSS")
    with Stopwatch() as watch, contextlib.redirect_stdout(io.StringIO()):
        status = main(arguments)
    if status:
        raise RuntimeError(f"elmtutor {arguments[0]} failed.")
    return {"seconds": watch.seconds, "megabytes": megabytes("VmHWM") - before}


def measure(format: str, rows: int) -> list[Row]:
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, f"data.{format}")
        write_sheet(data, rows)
        commands = [
            ["train", str(data), "--out", folder],
            ["predict", folder, str(data), "--out", str(Path(folder, "out.csv"))],
        ]
        figures = []
        for command in commands:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                figures.append({"command": command[0], **process.submit(timed, command).result()})
    return figures


if __name__ == "__main__":
    args = command_line(__doc__).parse_args()
    runs = grid(format=["csv", "xlsx"], rows=[20_000, 60_000, 200_000])
    print(run("sheet_scaling", measure, runs, args).to_string(index=False))
