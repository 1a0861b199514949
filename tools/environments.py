"""Throwaway Python environments, for checks that must not lean on the developer's own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[1]


def installer(python: Path | str) -> list[str]:
    """Return the command that installs packages for an interpreter: uv if present, else pip."""
    if shutil.which("uv"):
        return ["uv", "pip", "install", "--quiet", "--python", str(python)]
    return [str(python), "-m", "pip", "install", "--quiet"]


def create(
    folder: Path, *requirements: str, base: str = sys.executable, cwd: Path = CHECKOUT
) -> Path:
    """Make an environment that holds only these requirements, and return its folder of programs."""
    subprocess.run([base, "-m", "venv", folder], check=True)
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    python = programs / ("python.exe" if os.name == "nt" else "python")
    subprocess.run([*installer(python), *requirements], cwd=cwd, check=True)
    return programs


def plain_variables() -> dict[str, str]:
    """Return the environment variables, less those that lead to a checkout or to data sets."""
    ours = ("ELMTUTOR_", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}
