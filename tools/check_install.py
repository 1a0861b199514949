"""Install the package from a wheel and from a git URL, and use it outside the checkout.

python -m tools.check_install
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tools.environments import CHECKOUT, create, plain_variables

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


def build_wheel(folder: Path) -> Path:
    """Build the checkout's wheel into a folder."""
    if shutil.which("uv"):
        command = ["uv", "build", "--quiet", "--wheel", "--out-dir"]
    else:
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir"]
    subprocess.run([*command, folder, CHECKOUT], check=True)
    return next(folder.glob("*.whl"))


def check(requirement: str, folder: Path) -> None:
    """Install a requirement into a new environment, then train and predict with it."""
    programs = create(folder / "environment", requirement)

    def run(program: str, *arguments: str) -> None:
        command = [str(programs / program), *arguments]
        subprocess.run(command, cwd=folder, env=plain_variables(), check=True)

    results = CHECKOUT.glob("book/experiments/results/*.csv")
    run("python", "-c", _USE_THE_FILES, *(path.stem for path in results))
    run("elmtutor", "train", "--out", "run")
    accuracy = json.loads((folder / "run/metrics.json").read_text("utf-8"))["test_accuracy"]
    if accuracy < 0.9:
        raise SystemExit(f"The test accuracy on the example is only {accuracy}.")
    new_wines = str(CHECKOUT / "elmtutor/data/new_dataset.xlsx")
    run("elmtutor", "predict", "run/model.npz", new_wines, "--out", "answers.csv")
    print(f"Works when installed from {requirement}\n", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        check(str(build_wheel(scratch)), scratch / "wheel")
        check(f"elmtutor @ git+{CHECKOUT.as_uri()}", scratch / "git")
