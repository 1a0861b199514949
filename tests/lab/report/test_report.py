import zipfile

from elmtutor import (
    ELMClassifier,
    ELMRegressor,
    Report,
    datasets,
    read_table,
    stratified_split,
    sweeps,
)


def test_a_report_in_a_notebook_saves_one_archive_and_replaces_nothing(tmp_path):
    table = read_table(datasets.example_path(), target="hue")
    train, test = map(table.take, stratified_split([0] * 172, seed=0))
    model, report = ELMRegressor(random_state=0).fit(train.X, train.y), Report("<b>wines")
    assert 'alt="Test residuals of hue' in report.add_test(model, train, test)._repr_html_()
    (tmp_path / "report.html").write_text("mine")
    with zipfile.ZipFile(report.save(tmp_path, figures="pdf", model=model)) as archive:
        assert {"model.npz", "figure-samples.pdf", "table-scores.csv"} < set(archive.namelist())
        assert b"&lt;b&gt;wines" in archive.read("report.html")
    assert (tmp_path / "old-1/report.html").read_text() == "mine"
    first = {path.name for path in tmp_path.glob("*.*")}
    Report("Empty").save(tmp_path)
    assert {path.name for path in (tmp_path / "old-2").iterdir()} == first
    assert {path.name for path in tmp_path.glob("*.*")} == {"report.html", "report.zip"}


def test_a_report_shows_a_sweep_by_its_own_measure():
    table = read_table(datasets.example_path())
    model = ELMClassifier(class_weight="balanced")
    runs = sweeps.sweep(model, table.X, table.y, n_hidden=[2, 20], repeats=2, seed=0)
    shown = Report("Wines").add_sweep(runs)._repr_html_()
    best = runs.groupby("n_hidden").validation_balanced_accuracy.mean().max()
    assert "by balanced accuracy" in shown and f"{best:.1%} ± " in shown
