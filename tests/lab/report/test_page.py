import ast
from pathlib import Path
from string import Formatter

import pandas as pd

import elmtutor.lab
from elmtutor.lab.report.page import Words, files_of, tabulate

CHINESE = Words("zh").translations


def test_every_sentence_of_the_report_is_translated_with_the_same_gaps():
    literals = set()
    for path in Path(elmtutor.lab.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("words", "drawn")):
                literals |= {arg.value for arg in node.args if isinstance(arg, ast.Constant)}
    assert len(literals) > 40 and literals <= set(CHINESE)
    for pair in CHINESE.items():
        english, chinese = (
            {part[1:3] for part in Formatter().parse(text) if part[1]} for text in pair
        )
        assert english == chinese


def test_a_table_is_the_same_on_the_console_the_page_and_in_csv(tmp_path):
    frame = pd.DataFrame(
        {"Model": ["{a}<b>", "b"], "recall": [0.5, None], "rmse": [1 / 3, 2e4], "Rows": [7, 1200]}
    )
    rows = [
        ["Model", "Recall", "RMSE", "Rows"],
        ["{a}<b>", "50.0%", "0.3333", "7"],
        ["b", "–", "20,000", "1,200"],
    ]
    table = tabulate("t", "Caption.", frame, Words())
    assert [line.split() for line in table.lines()] == [*rows, ["Caption."]]
    for name, write in files_of("title", [table], Words(), "png").items():
        write(tmp_path / name)
    assert pd.read_csv(tmp_path / "table-t.csv", header=None).to_numpy().tolist() == rows
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<th>{a}&lt;b&gt;</th><td>50.0%</td><td>0.3333</td><td>7</td>" in page
