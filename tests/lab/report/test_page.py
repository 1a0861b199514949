import ast
import tomllib
from pathlib import Path
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import elmtutor.lab
from elmtutor.lab.evaluation.measures import Answers
from elmtutor.lab.evaluation.scores import OBJECTIVES
from elmtutor.lab.report import charts
from elmtutor.lab.report.page import Words, files_of, tabulate
from elmtutor.notes import Note, see

LAB = Path(elmtutor.lab.__file__).parent
CHINESE = tomllib.loads((LAB / "report/zh.toml").read_text("utf-8"))
MESSAGES = CHINESE.pop("messages")


def test_every_sentence_of_the_report_is_translated_with_the_same_gaps():
    literals = {name for pair in OBJECTIVES.values() for name in pair}
    for path in LAB.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("words", "drawn")):
                literals |= {arg.value for arg in node.args if isinstance(arg, ast.Constant)}
    assert len(literals) > 40 and literals <= set(CHINESE)
    for pair in (CHINESE | MESSAGES).items():
        english, chinese = (
            {part[1:3] for part in Formatter().parse(text) if part[1]} for text in pair
        )
        assert english == chinese


def told_in(tree):
    """Yield the fixed text of each note that is kept, and of each warning that is given."""
    for node in ast.walk(tree):
        call = ast.unparse(node.func) if isinstance(node, ast.Call) else ""
        if isinstance(node, ast.Yield) or call.endswith(("notes.append", "warnings.warn")):
            for told in ast.walk(node):
                if isinstance(told, ast.Call) and ast.unparse(told.func).endswith(
                    ("Note", "Caution", "warn")
                ):
                    pieces = (p for part in told.args for p in getattr(part, "values", [part]))
                    yield from (p.value for p in pieces if isinstance(p, ast.Constant))


def test_every_note_about_a_table_is_translated():
    paths = [*LAB.glob("sheets/**/*.py"), *LAB.glob("evaluation/*.py")]
    paths += [LAB.parent / "models" / name for name in ("encoder.py", "folds.py")]
    missing, known = [], "\n".join(MESSAGES)
    for path in paths:
        for part in ast.parse(path.read_text("utf-8")).body:
            of_series = path.stem == "series" or "backtest" in getattr(part, "name", "")
            if not of_series and path.stem != "predictions":  # which makes no page
                missing += [text for text in told_in(part) if text.strip(" .") not in known]
    assert missing == []


def test_a_users_name_in_a_note_is_not_translated():
    note = Words("zh").note(Note("Target: 'tab and {space}' (column B)", see("target")))
    assert note.for_shell() == "目标变量：'tab and {space}'（B 列）（--target）。"


@pytest.fixture
def drawn(monkeypatch):
    """Return a function that draws a chart, and gives its axes."""
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda f, *a, **k: figures.append(f) or save(f, *a, **k))
    return lambda chart: chart.file("png", dpi=130) and figures[-1].axes[0]


@pytest.mark.parametrize("count", [0, 2, 10])
def test_long_names_are_whole_and_inside_the_picture(drawn, count):
    target = "Concrete compressive strength after curing in water (MPa, megapascals)"
    labels = [f"Drive end bearing, {n} mm outer race fault" for n in range(count)]
    true = pd.DataFrame(labels or [1.0, 2.0])
    [chart] = charts.of_answers(Answers(true, true, count > 0), labels, target, "A", "a", Words())
    ax = drawn(chart)
    assert ax.get_xlabel().count(" ") + ax.get_xlabel().count("\n") > 8
    shown = [" ".join(t.get_text().split()) for t in [ax.yaxis.label, *ax.get_yticklabels()]]
    assert any(target in text for text in shown) and set(labels) <= set(shown)
    box = ax.get_tightbbox()
    assert min(box.min) >= 0 and (box.max <= ax.figure.bbox.max).all()


def test_importance_over_a_spectrum_is_drawn_along_it(drawn):
    names = pd.Index([f"{400 + 2 * n} nm" for n in range(60)])
    losses = pd.DataFrame(np.arange(30.0).repeat(2).reshape(30, 2))
    line = drawn(charts.importance(losses, names, "rmse", "sugar", Words())).lines[0]
    assert line.get_xydata().tolist() == [[401 + 4 * n, n] for n in range(30)]


def test_a_table_is_the_same_on_the_console_the_page_and_in_csv(tmp_path):
    frame = pd.DataFrame(
        {"Model": ["{a}<b>", "b"], "recall": [0.5, None], "rmse": [1 / 3, 2e4], "Rows": [7, 1200]}
    )
    rows = [
        ["Model", "Recall", "RMSE", "Rows"],
        ["{a}<b>", "50.0%", "0.33", "7"],
        ["b", "–", "20,000.00", "1,200"],
    ]
    table = tabulate("t", "Caption.", frame, Words())
    assert [line.split() for line in table.lines()] == [*rows, ["Caption."]]
    for name, write in files_of("title", [table], Words(), "png").items():
        write(tmp_path / name)
    assert pd.read_csv(tmp_path / "table-t.csv", header=None).to_numpy().tolist() == rows
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "<th>{a}&lt;b&gt;</th><td>50.0%</td><td>0.33</td><td>7</td>" in page
