import html
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.font_manager import fontManager
from sklearn import metrics as scores

from elmtutor import datasets, load_model, read_table, stratified_split
from elmtutor.lab.cli.options import SOLVERS

PROJECTS = Path(__file__).parents[2] / "fixtures/sheets/projects"


def page():
    return Path("run/report.html").read_text(encoding="utf-8")


def test_the_example_trains_and_its_figures_are_right(train):
    metrics = train().metrics
    assert sorted(path.name for path in Path("run").iterdir()) == [
        "metrics.json",
        "model.npz",
        "report.html",
    ]
    table = read_table(datasets.example_path())
    _, test = stratified_split(table.y, seed=0)
    true, answers = table.y[test], load_model("run/model.npz").predict(table.X)[test]
    assert metrics["test_accuracy"] == scores.accuracy_score(true, answers) > 0.9
    assert metrics["baseline_accuracy"] == np.mean(true == 2)
    assert metrics["confusion_matrix"] == scores.confusion_matrix(true, answers).tolist()
    f1 = [row["f1"] for row in metrics["per_class"]]
    np.testing.assert_allclose(f1, scores.f1_score(true, answers, average=None))
    assert page().count('src="data:image/png') == page().count("<img alt=") == 5
    assert not re.search(r'(src|href)="(?!data:)|<script|url\(', page())
    assert all(word in page() for word in ("Baseline", "Precision", "Overview", "proline"))


def test_regression_on_two_targets(train):
    metrics = train("--target", "alcohol", "--target", "hue").metrics
    table = read_table(datasets.example_path(), target=["alcohol", "hue"])
    rows, test = stratified_split([0] * 172, seed=0)
    true, answers = table.y.iloc[test], load_model("run/model.npz").predict(table.X)[test]
    assert metrics["test_rmse"] == pytest.approx(scores.mean_squared_error(true, answers) ** 0.5)
    baseline = ((true - table.y.iloc[rows].mean()) ** 2).mean() ** 0.5
    assert [t["baseline_rmse"] for t in metrics["per_target"]] == pytest.approx(baseline.tolist())
    assert page().count("<img") == 9


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--target", "hue", "--reduce", "pca", "--seed", 3, "--train-ratio", 0.6],
        ["--reduce", "lda", "--neurons", 9, "--activation", "tanh", "--alpha", 0.5],
        ["--solver", "sta", "--iterations", 3, "--drop", "ash"],
        ["--tune", "--neurons", 20],
        [PROJECTS / "machines_named.csv", "--refit"],
        [PROJECTS / "machines_named.csv", "--keep", "A"],
        [PROJECTS / "dated_walks.csv"],
        [PROJECTS / "triplicates.csv", "--test", PROJECTS / "triplicates_new.csv", "--refit"],
        [PROJECTS / "rare_class.csv"],
        ["--model", "kernel", "--class-weight", "balanced", "--refit"],
        ["--model", "swarm", "--optimizer", "ga", "--iterations", 3, "--group", "magnesium"],
        ["--model", "blend", "--target", "hue", "--split", "time", "--time", "ash", "--refit"],
        ["it's 数据.csv", "--missing", "drop", "--test", "test.csv", "--group", "x", "--refit"],
        ["it's 数据.csv", "--missing", "impute", "--categorical", "A", "--header", 1],
    ],
)
def test_the_reports_python_repeats_the_run(train, capsys, arguments):
    rows = (f"{i % 2},{i * i % 7 or ''},{'ab'[i % 3 == 0]}\n" for i in range(30))
    Path("it's 数据.csv").write_text("line,x,y\n" + "".join(rows))
    Path("test.csv").write_text("y,line\na,0\nb,1\na,1\n")
    metrics = train(*arguments).metrics
    code = html.unescape(re.search(r'<pre id="python">(.*?)</pre>', page(), re.DOTALL)[1])
    names = {}
    exec(code, names)
    printed = float(capsys.readouterr().out.split()[-1])
    assert printed == pytest.approx(metrics[f"test_{metrics['measure']}"])
    saved, again = load_model("run/model.npz"), load_model("repeated_model.npz")
    answer = "predict_proba" if hasattr(saved, "predict_proba") else "predict"
    X = names["table"].X
    np.testing.assert_array_equal(getattr(saved, answer)(X), getattr(again, answer)(X))


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver(train, solver):
    metrics = train("--solver", solver, "--neurons", 12).metrics
    assert metrics["model"]["solver"] == solver
    assert metrics["test_accuracy"] > 0.7


def test_tuning_shows_its_choice(train):
    result = train("--tune", "--neurons", 20)
    assert f"Chosen: 20 {result.metrics['model']['activation']} neurons" in result.out
    assert "What the tuning chose" in page()


@pytest.mark.parametrize(
    ("name", "said", "inputs"),
    [
        ("serial_number", "Left out '序号'", 4),
        ("date_column", "Left out '日期'", 4),
        ("category_feature", "'班次' (column A) is a category, to be one-hot encoded", 6),
        ("class_of_one", "class '断裂' (row 61): it goes to training only", 4),
    ],
)
def test_samples_that_train_with_a_notice(train, sheets, name, said, inputs):
    result = train(sheets / "notice" / f"{name}.xlsx")
    assert said in result.out + result.err
    assert said in html.unescape(page())
    assert result.metrics["model"]["inputs"] == inputs


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("typo_B8.xlsx", "B8 holds '3O1.5'.*Correct the cell"),
        ("blank_C12.xlsx", "C12 .* is empty.*--missing drop.*--missing impute"),
        ("error_A5.xlsx", "A5 .*#DIV/0!.*Fill it in"),
        ("uncalculated_formula_D3.xlsx", "D3 .*formula.*save it"),
        ("one_class.xlsx", "only one class.*Add rows"),
        ("header_only.csv", "no data below it. Add"),
        ("empty.csv", "no data in it. Check"),
        ("truncated.xlsx", "damaged.*Copy it again"),
        ("absent.csv", "no file"),
    ],
)
def test_samples_that_are_refused(refuse, sheets, name, message):
    assert re.search(message, refuse("train", sheets / "refuse" / name))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--neurons 0", "--neurons: give a whole number"),
        ("--neurons 1000000000", "--neurons: give a whole number from 1 to 20,000"),
        ("--alpha nan", "give loo or a number"),
        ("--seed -1", "0 or more"),
        ("--train-ratio 70", "between 0 and 1"),
        ("--train-ratio 0.999", "No rows are left for testing. Lower --train-ratio.$"),
        ("--tune --solver sta", "chooses the settings itself"),
        ("--iterations 5", "iterative"),
        ("--solver pinv --alpha 1", "no penalty"),
        ("--components 2", "needs --reduce"),
        ("--reduce lda --components 3", "from 1 to 2"),
        ("--reduce lda --target hue", "LDA needs classes"),
        ("--target proline --task classification", "too many.*--task regression"),
        ("--optimizer ga", "not for --model elm.*--model swarm"),
        ("--model kernel --neurons 5", "not for --model kernel"),
        ("--model blend --tune", "chooses the settings itself"),
        ("--test-sheet 1", "need --test"),
        ("--group cultivar --target cultivar", "both the target"),
        ("--rows 2-4", "at least 6 samples"),
    ],
)
def test_bad_options(refuse, arguments, message):
    assert re.search(message, refuse("train", *arguments.split()))


def test_imputation_sees_only_the_training_rows(train, sheets):
    train(sheets / "refuse" / "blank_C12.xlsx", "--missing", "impute")
    table = read_table(sheets / "refuse" / "blank_C12.xlsx", missing="impute")
    rows, _ = stratified_split(table.y, seed=0)
    fills = load_model("run/model.npz")[0].fill_values_
    assert fills == table.X.iloc[rows].median().tolist() != table.X.median().tolist()


def test_doubtful_results_come_with_a_warning(train):
    Path("noise.csv").write_text("x,y\n" + "1.5,a\n1.5,b\n" * 10)
    warnings = train("noise.csv").err
    assert "no better than" in warnings
    assert "collapses" in train("--solver", "pinv", "--neurons", 120).err


def test_users_text_stays_text_in_the_report(train, drawing):
    labels = ["<b>x</b>", "$a^$", "{{7*7}}"] * 4
    pd.DataFrame({"<script>": np.arange(12) / 7, "<b>y": labels}).to_csv("tags.csv")
    train("tags.csv")
    assert "<b>" not in page() and "<script>" not in page()
    assert "&lt;b&gt;x&lt;/b&gt;" in page() and "{{7*7}}" in page()


def test_a_name_that_looks_like_an_option_is_not_respelt(train):
    name = '`missing="drop"`'
    pd.DataFrame({"x": np.arange(12) / 7, name: ["a", "b"] * 6}).to_csv("odd.csv", index=False)
    result = train("odd.csv")
    told = f"Target: '{name}' (column B) (--target)."
    assert told in result.out and told in result.metrics["notes"]
    assert f"Target: '{name}' (column B) (<code>--target</code>)." in html.unescape(page())


@pytest.mark.parametrize("options", ["--solver pinv --neurons 120", "--tune --neurons 20"])
def test_advice_from_the_estimators_names_flags(train, options):
    result = train(*options.split())
    prose = html.unescape(page()).split("<main>")[1].split('<pre id="python">')[0]
    for told in (result.out + result.err, re.sub("<.*?>", "", prose), *result.metrics["notes"]):
        assert not re.search(r"\w=", told)


def test_without_a_chinese_font_there_is_one_hint(train, drawing, sheets, monkeypatch):
    latin = [font for font in fontManager.ttflist if font.name == "DejaVu Sans"]
    monkeypatch.setattr(fontManager, "ttflist", latin)
    result = train(sheets / "same" / "clean.xlsx")
    assert result.err.count("Warning") == result.err.count("install a font") == 1
    assert re.search("#1 正常", page())


@pytest.mark.parametrize("out", ["run", "."])
def test_an_earlier_run_is_set_aside_whole_and_nothing_else(elmtutor, sheets, out):
    def files(folder):
        return {path.name: path.read_bytes() for path in Path(out, folder).glob("*.*")}

    Path(out).mkdir(exist_ok=True)
    for name in "figure-1.png", "table-scores.txt", "forecast.csv", "report.zip":
        Path(out, name).write_text("mine")
    data = Path(out, "table-steps.csv")
    data.write_text((sheets / "same/clean.csv").read_text("utf-8-sig"), "utf-8-sig")
    own, runs = files("."), []
    for command in "train --figures svg", "compare --models baseline --figures png", "train":
        assert elmtutor(*command.split(), "--out", out, data).status == 0
        assert own.items() <= files(".").items()
        runs.append(dict(files(".").items() - own.items()))
    assert [files("old-1"), files("old-2")] == runs[:2] and "figure-roc.svg" in runs[0]
    assert set(runs[2]) == {"model.npz", "metrics.json", "report.html"}


def test_outputs_never_replace_the_input(refuse, sheets):
    Path("report.html").write_bytes((sheets / "same" / "clean.csv").read_bytes())
    assert "is an input" in refuse("train", "report.html", "--out", ".")
    assert "is a file, not a folder" in refuse("train", "report.html", "--out", "report.html")


def test_ctrl_c_while_writing_leaves_nothing_partial(elmtutor, train, monkeypatch):
    train()
    before = {path: path.read_bytes() for path in Path("run").iterdir()}

    def interrupted(model, path):
        path.write_bytes(b"half a model")
        raise KeyboardInterrupt

    monkeypatch.setattr("elmtutor.lab.cli.train.save_model", interrupted)
    for folder in ("run", "new/deeper"):
        assert elmtutor("train", "--seed", 1, "--out", folder).status == 130
    assert [*Path().iterdir()] == [Path("run")]
    assert before == {path: path.read_bytes() for path in Path("run").iterdir()}


def test_dry_bean_needs_no_options(train):
    path = Path(os.environ.get("ELMTUTOR_DATA", "no such folder"), "dry_bean/Dry_Bean_Dataset.xlsx")
    if not path.exists():
        pytest.skip("the Dry Bean workbook is not under ELMTUTOR_DATA")
    metrics = train(path).metrics
    assert metrics["test_accuracy"] >= 0.915
    assert "SEKER" in metrics["classes"]


@pytest.mark.parametrize(
    ("flags", "facts"),
    [
        ("sta --iterations 3", {"estimator": "ELMClassifier", "solver": "sta", "neurons": 100}),
        ("GA-ELM --iterations 2", {"estimator": "SwarmELMClassifier", "optimizer": "ga"}),
        ("bls --neurons 7", {"estimator": "BLSClassifier", "neurons": 107}),
    ],
)
def test_models_are_named_as_in_papers(train, flags, facts):
    assert facts.items() <= train("--model", *flags.split()).metrics["model"].items()


def test_a_swarm_of_sta_says_that_it_is_not_the_papers_method(train):
    said = train("--model", "swarm", "--optimizer", "sta", "--iterations", 2).out
    assert "searches the hidden layer" in said and "--model sta-elm" in said


@pytest.mark.parametrize("key", ["A:B", "minus"])
def test_a_column_kept_by_range_or_from_the_end_is_no_group(train, key):
    path = PROJECTS / "machines_named.csv"
    key = str(-len(pd.read_csv(path).columns)) if key == "minus" else key
    assert "unit" not in train(path).metrics["features"]
    assert "unit" in train(path, f"--keep={key}").metrics["features"]


@pytest.mark.parametrize(
    "arguments",
    [
        *(
            [path]
            for kind in ("notice", "same")
            for path in sorted(PROJECTS.with_name(kind).iterdir())
        ),
        *([PROJECTS / f"{name}.csv"] for name in ("machines_named", "dated_walks", "rare_class")),
        [PROJECTS / "triplicates.csv", "--test", PROJECTS / "triplicates_new.csv", "--refit"],
        [PROJECTS / "triplicates.csv", "--model", "blend"],
        [PROJECTS / "wild_cell_A2.csv", "--tune", "--neurons", 20],
        ["--solver", "pinv", "--neurons", 120, "--reduce", "pca"],
    ],
)
def test_a_chinese_page_has_no_english_sentence(train, arguments):
    train(*arguments, "--lang", "zh")
    body = re.sub(r'(?s)<style>.*?</style>|<pre id="python">.*?</pre>|<code>.*?</code>', "", page())
    text = html.unescape(re.sub(r"(?s)<.*?>", "|", body))
    assert re.findall(r"[A-Za-z]{2,}:? [a-z]{2,}\b.*", text.replace("elmtutor compare", "")) == []


def test_a_chinese_page_keeps_names_that_are_also_its_own_words(train):
    sheet = pd.read_csv(PROJECTS / "machines_named.csv")
    sheet.rename(columns={"unit": "tab", sheet.columns[-1]: "space"}).to_csv("a.csv", index=False)
    train("a.csv", "--group", "tab", "--lang", "zh")
    assert "“space”" in page() and "“tab”" in page()
