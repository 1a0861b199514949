"""`elmtutor sweep`: compare settings on the training rows, and leave the test rows unseen."""

import os
import shlex
import subprocess
from functools import partial
from pathlib import Path

import pandas as pd

from elmtutor import sweeps
from elmtutor.lab.cli.job import Job, on_terminal, say
from elmtutor.lab.cli.options import given
from elmtutor.lab.cli.study import Study
from elmtutor.lab.report import charts, page, sections
from elmtutor.notes import Option


def run(job: Job) -> None:
    args, study = job.args, Study(job)
    train = study.train
    runs = sweeps.sweep(
        study.model("elm", impute=job.reading.get("missing") == "impute"),
        train.X,
        train.y,
        n_hidden=args.neurons,
        activation=args.activation,
        alpha=args.alpha,
        groups=train.groups,
        split=study.split,
        repeats=args.repeats,
        seed=args.seed,
        n_jobs=args.jobs,
        progress=on_terminal(),
    )
    chart = charts.sweep(runs, page.Words()).file("png")
    say(
        "",
        *sections.settings_table(runs, page.Words()).lines(),
        "",
        f"Each had {args.repeats} validation splits, and the test rows were not used.",
        "To train and test the winner:",
        f"  {_train_command(study, runs)}",
        "",
    )
    files = {
        "sweep.csv": partial(runs.to_csv, index=False),
        "sweep.png": partial(Path.write_bytes, data=chart),
    }
    say(job.write(args.out, files))


def _train_command(study: Study, runs: pd.DataFrame) -> str:
    """Return the command that reads and splits as this one did, with the best settings."""
    args, best, words = study.args, sweeps.summarise(runs).iloc[0], ["elmtutor", "train"]
    if data := args.data:  # a name that starts with a minus would look like a flag
        words.append(f".{os.sep}{data}" if str(data).startswith("-") else str(data))
    flags = {
        "neurons": best.n_hidden,
        "activation": best.activation,
        "alpha": best.alpha,
        **given(args, ["seed", "train_ratio", "split", "class_weight"]),
        **given(study, ["class_weight"]),
        **given(args, ["test", "test_sheet", "test_target_file"]),
        **study.job.reading,
    }
    for name, values in flags.items():
        for value in values if isinstance(values, list) else [values]:
            words += Option(name, value).words()
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
