"""The command as a whole, and its reference pages."""

import inspect
import io
import re
import shlex
import subprocess
import sys
from pathlib import Path

from elmtutor import read_table
from elmtutor.core.hidden import ACTIVATIONS
from elmtutor.core.kernel import KERNELS
from elmtutor.lab.cli import COMMANDS, arguments, build_parser
from elmtutor.lab.cli.compare import MODELS as MODEL_CHOICES
from elmtutor.lab.cli.train import KERNELS as KERNEL_CHOICES
from elmtutor.lab.cli.train import OPTIMIZERS as OPTIMIZER_CHOICES
from elmtutor.lab.cli.train import SOLVERS as SOLVER_CHOICES
from elmtutor.lab.evaluation.comparison import MODELS
from elmtutor.lab.sheets import formats as grid
from elmtutor.lab.sheets.series import read_series
from elmtutor.models.settings import MAX_NEURONS
from elmtutor.models.solvers import SOLVERS
from elmtutor.models.swarm import OPTIMIZERS

ROOT = Path(__file__).parents[3]


def reference(name):
    return (ROOT / "book" / "reference" / f"{name}.md").read_text(encoding="utf-8")


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "elmtutor", "train", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--target" in result.stdout
    assert "elmtutor.lab.cli" in result.stderr and "numpy" not in result.stderr


def test_the_choices_match_the_package():
    assert set(arguments.ACTIVATIONS) == set(ACTIVATIONS)
    assert set(SOLVER_CHOICES) == set(SOLVERS)
    assert set(OPTIMIZER_CHOICES) == set(OPTIMIZERS) and set(KERNEL_CHOICES) == set(KERNELS)
    assert set(MODEL_CHOICES) == set(MODELS)
    options = {name for f in (read_table, read_series) for name in inspect.signature(f).parameters}
    assert set(arguments.READING) == options - {"path", "like", "layout", "step"}


def test_the_reference_has_every_flag_and_no_other(elmtutor):
    helps = "".join(elmtutor(*command, "--help").out for command in [[], *zip(COMMANDS)])
    flag = re.compile("--[a-z][a-z-]*")
    assert set(flag.findall(reference("cli"))) == set(flag.findall(helps))
    choices = ",".join(re.findall(r"\{(.*?)\}", helps)).split(",")
    assert [choice for choice in choices if f"`{choice}`" not in reference("cli")] == []


def test_the_references_commands_parse():
    lines = re.findall(r"(?m)^elmtutor (.*?)(?:#.*)?$", reference("cli") + reference("../zh"))
    commands = {build_parser().parse_args(shlex.split(line)).command for line in lines}
    assert commands == set(COMMANDS)


def test_the_reference_states_the_limits_and_every_metric(train):
    page = reference("files")
    for limit in (grid.MAX_CELLS, grid.MAX_COLUMNS, MAX_NEURONS):
        assert f"{limit:,}" in page
    for limit in (grid.MAX_FILE_BYTES, grid.MAX_UNPACKED_BYTES):
        assert f"{limit // 10**6:,} MB" in page
    for metrics in (train("--reduce", "pca").metrics, train("--target", "hue").metrics):
        keys = [re.sub("^(train|linear|baseline)_", "test_", key) for key in metrics]
        assert [key for key in [*keys, *metrics["model"]] if f"`{key}`" not in page] == []


def test_a_console_without_chinese(elmtutor, sheets, monkeypatch):
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp437", write_through=True)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", console)
        assert elmtutor("train", sheets / "same" / "clean.csv").status == 0
    assert rb"Target: '\u7c7b\u522b'" in console.buffer.getvalue()
