import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from elmtutor.lab.cli import main
from elmtutor.lab.report.page import Chart


@pytest.fixture(scope="session")
def sheets():
    return Path(__file__).parents[2] / "fixtures" / "sheets"


@pytest.fixture
def drawing():
    """Ask for this to have the charts really drawn, which takes most of a run's time."""


@pytest.fixture
def elmtutor(tmp_path, monkeypatch, capsys, request):
    """Run the command in an empty folder."""
    if "drawing" not in request.fixturenames:
        monkeypatch.setattr(Chart, "file", lambda *_, **__: b"")
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run


@pytest.fixture
def train(elmtutor):
    """Train into the folder "run", and return the messages with the metrics."""

    def run(*arguments):
        result = elmtutor("train", *arguments)
        assert result.status == 0, result.err
        result.metrics = json.loads(Path("run/metrics.json").read_text(encoding="utf-8"))
        return result

    return run


@pytest.fixture
def refuse(elmtutor, tmp_path):
    """Run a command that must fail with one short line and write nothing. Return the line."""

    def run(*arguments):
        before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}
        result = elmtutor(*arguments)
        assert result.status in (1, 2)
        assert result.err.startswith("Error: ") and result.err.count("\n") == 1
        assert len(result.err) < 400 and "`" not in result.err and "bug" not in result.err
        assert before == {p: p.is_file() and p.read_bytes() for p in tmp_path.rglob("*")}
        return result.err

    return run
