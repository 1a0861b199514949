import ast
import html
import re
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path
from string import Formatter

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import metrics as scores

import elmtutor as package
from elmtutor import ELMRegressor, Report, datasets, load_model, read_table, stratified_split

PACKAGE = Path(package.__file__).parent
CHINESE = tomllib.loads((PACKAGE / "lab/report/zh.toml").read_text("utf-8"))
ABBREVIATIONS = {"ELM", "RMSE", "MAE", "MAPE", "MBE", "AUC", "MASE", "sMAPE", "Python"}


def test_regression_figures_match_scikit_learn(train):
    result, table = train("--target", "hue"), read_table(datasets.example_path(), target="hue")
    _, test = stratified_split([0] * 172, seed=0)
    true, given = table.y[test], load_model("run/model.npz").predict(table.X)[test]
    expected = {
        "mae": scores.mean_absolute_error(true, given),
        "mape": scores.mean_absolute_percentage_error(true, given),
        "r2": scores.r2_score(true, given),
        "mbe": np.mean(given - true),
    }
    assert {name: result.metrics[f"test_{name}"] for name in expected} == pytest.approx(expected)
    assert all(
        word in result.out for word in ("MAE", "MAPE", "MBE", "R²", "Linear model", "interval")
    )


def test_class_figures_match_scikit_learn(train):
    metrics, table = train("--neurons", 3).metrics, read_table(datasets.example_path())
    test = table.take(stratified_split(table.y, seed=0)[1])
    model = load_model("run/model.npz")
    assert metrics["test_auc"] == pytest.approx(
        scores.roc_auc_score(test.y, model.predict_proba(test.X), multi_class="ovr")
    )
    assert metrics["test_balanced_accuracy"] == pytest.approx(
        scores.balanced_accuracy_score(test.y, model.predict(test.X))
    )


def test_a_tiny_target_keeps_its_digits_and_one_through_zero_has_no_mape(train):
    x = np.random.default_rng(0).normal(size=(100, 2))
    pd.DataFrame(np.c_[x, 1e-3 * x.prod(axis=1)]).to_csv("tiny.csv", index=False)
    result = train("tiny.csv")
    assert f"Test RMSE: {result.metrics['test_rmse']:.4g}" in result.out
    assert result.metrics["test_mape"] is None and "MAPE" not in result.out


@pytest.mark.parametrize(
    ("flags", "charts"),
    [
        ("--figures png", "confusion-train confusion-test roc precision-recall importance"),
        (
            "--figures svg --target hue --solver lbfgs",
            "predicted-train predicted-test samples residuals importance convergence",
        ),
    ],
)
def test_figures_are_written_as_files(train, drawing, flags, charts):
    train(*flags.split())
    kind = flags.split()[1]
    assert {path.stem for path in Path("run").glob(f"*.{kind}")} == {
        f"figure-{name}" for name in charts.split()
    }
    if kind == "png":
        assert Image.open("run/figure-roc.png").info["dpi"] == pytest.approx((300, 300), 1e-4)
    else:
        assert "Predicted hue" in Path("run/figure-residuals.svg").read_text("utf-8")
    assert list(pd.read_csv("run/table-scores.csv"))[:2] == ["Measure", "Test set"]


@pytest.mark.parametrize(
    "command",
    [
        "train same/clean.xlsx --solver lbfgs",
        "train same/clean.xlsx --target A:B --refit",
        "compare same/clean.xlsx --models elm baseline --repeats 1",
        "forecast projects/series_dated.csv",
    ],
)
def test_a_chinese_report_has_no_english_heading_or_label(elmtutor, drawing, sheets, command):
    name, data, *flags = command.split()
    assert (
        elmtutor(
            name, sheets / data, *flags, "--lang", "zh", "--figures", "svg", "--out", "zh"
        ).status
        == 0
    )
    page = html.unescape(Path("zh/report.html").read_text("utf-8"))
    texts = re.findall(
        r'(?:<th|<figcaption|aria-level="2"|class="card"|class="soft")>([^<]*)', page
    )
    for figure in Path("zh").glob("*.svg"):
        texts += re.findall(r"<!-- (.*?) -->", figure.read_text("utf-8"))
    own = {"kPa", "day", "load", "mathdefault"}
    assert set(re.findall("[A-Za-z]{3,}", " ".join(texts))) - ABBREVIATIONS - own <= {"ROC", "Holm"}


def test_every_sentence_of_the_report_is_translated_with_the_same_gaps():
    literals = set()
    for path in [
        *PACKAGE.glob("report/*.py"),
        *PACKAGE.glob("evaluation/*.py"),
        PACKAGE / "cli/compare.py",
    ]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(node, ast.Call)
                and ast.unparse(node.func) in ("say", "ink")
                and path.parent.name == "report"
            ):
                literals |= {arg.value for arg in node.args if isinstance(arg, ast.Constant)}
    assert len(literals) > 40 and literals <= set(CHINESE)
    for pair in CHINESE.items():
        english, chinese = (
            {part[1:3] for part in Formatter().parse(text) if part[1]} for text in pair
        )
        assert english == chinese


def test_a_report_in_a_notebook_saves_one_archive_and_replaces_nothing(tmp_path):
    table = read_table(datasets.example_path(), target="hue")
    train, test = map(table.take, stratified_split([0] * 172, seed=0))
    model, report = ELMRegressor(random_state=0).fit(train.X, train.y), Report("<b>wines")
    assert 'alt="Test residuals of hue' in report.add_test(model, train, test)._repr_html_()
    (tmp_path / "report.html").write_text("mine")
    with zipfile.ZipFile(report.save(tmp_path, figures="pdf", model=model)) as archive:
        assert {"model.npz", "figure-samples.pdf", "table-scores.csv"} < set(archive.namelist())
        assert b"&lt;b&gt;wines" in archive.read("report.html")
    assert (tmp_path / "report.old-1.html").read_text() == "mine"


RACER = """
import sys, time
from pathlib import Path
from elmtutor import outputs
aside = outputs._set_aside
outputs._set_aside = lambda paths: (aside(paths), time.sleep(0.3))[0]  # widen the window
with outputs.writing([Path("run/model.npz")], print) as (path,):
    path.write_text(sys.argv[1])
"""


def test_runs_into_one_folder_lose_nothing(tmp_path):
    (tmp_path / "run").mkdir()
    (tmp_path / "run/model.npz").write_text("first")
    racers = [
        subprocess.Popen([sys.executable, "-c", RACER, name], cwd=tmp_path) for name in "abcd"
    ]
    assert [racer.wait() for racer in racers] == [0] * 4
    assert sorted(path.read_text() for path in (tmp_path / "run").iterdir()) == [*"abcd", "first"]


@pytest.mark.parametrize("command", ["train", "sweep", "compare"])
def test_a_folder_that_takes_no_file_is_refused_before_reading(elmtutor, monkeypatch, command):
    def denied(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("pathlib.Path.touch", denied)  # the tests may run as root
    result = elmtutor(command)
    assert "No file can be written" in result.err and "Reading" not in result.out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_that_is_not_utf8(train, sheets):
    name = b"caf\xe9.csv".decode(errors="surrogateescape")
    Path(name).write_bytes((sheets / "same/clean.csv").read_bytes())
    assert train(name).metrics["data"] == "caf\ufffd.csv"
