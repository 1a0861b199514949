"""`elmtutor export`: Python code, or a model for MATLAB, as one file that needs no elmtutor."""

import io
import sys
from pathlib import Path

import elmtutor
from elmtutor.lab.cli.job import Job, say
from elmtutor.lab.cli.options import model_file


def run(job: Job) -> None:
    out, path = job.args.out, model_file(job.args.names[0])
    if path.suffix.lower() == ".npz" and path.exists():
        _export_model(job, path, out or Path("predict_elm.m"))
    elif out is None:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8")  # Python reads source files as UTF-8
        say(elmtutor.source(*job.args.names).rstrip("\n"))
    elif out.suffix.lower() in (".py", ".pyw", ".txt", ""):
        _write(job, out, elmtutor.source(*job.args.names), "It runs without elmtutor.")
    else:
        raise ValueError(
            f"The code is Python, and cannot be a {out.suffix} file. "
            f"Give --out a name that ends in .py, such as {out.stem}.py."
        )


def _export_model(job: Job, path: Path, out: Path) -> None:
    from elmtutor.lab.matlab_function import matlab_function  # Python code needs no scikit-learn

    if len(job.args.names) > 1 or out.suffix != ".m":
        raise ValueError("A model becomes one MATLAB function. Name it alone, with --out NAME.m.")
    job.inputs.append(path)
    use = f"In MATLAB or Octave, call y = {out.stem}(X), with one sample in each row."
    _write(job, out, matlab_function(elmtutor.load_model(path), out.stem), use)


def _write(job: Job, out: Path, code: str, use: str) -> None:
    wrote = job.write(out.parent, {out.name: lambda file: file.write_text(code, encoding="utf-8")})
    say(f"{wrote} {use}")
