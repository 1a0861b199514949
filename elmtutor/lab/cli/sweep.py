"""`elmtutor sweep`: compare settings on the training rows, and leave the test rows unseen."""

import os
import shlex
import subprocess
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from elmtutor.lab.cli import arguments
from elmtutor.lab.cli.arguments import ACTIVATIONS, Keywords, count, penalty
from elmtutor.lab.cli.console import say, warn, warnings_as_notes, write_files
from elmtutor.notes import Option
from elmtutor.outputs import check_outputs

PURPOSE = "Compare settings on validation rows."
USAGE = "[DATA]"
FILES = ["sweep.csv", "sweep.png"]
SIZES = [10, 20, 50, 100, 200, 500]


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_training_data(parser, "sweep", FILES)
    add = parser.add_argument_group("the settings to compare").add_argument
    add("--neurons", type=count, nargs="+", default=SIZES, metavar="N", help="(default: 10 to 500)")
    add("--activation", choices=ACTIVATIONS, nargs="+", help="(default: sigmoid)")
    add("--alpha", type=penalty, nargs="+", help="penalties: 0, a number or loo (default: loo)")
    add("--repeats", type=count, default=5, metavar="N", help="runs of each (default: 5)")
    add("--jobs", type=count, metavar="N", help="runs in parallel (default: 1)")
    arguments.add_reading(parser, training=True)


def run(args: Namespace) -> None:
    from sklearn.pipeline import make_pipeline

    from elmtutor.lab.cli.recipe import check_neurons
    from elmtutor.lab.cli.source import Source
    from elmtutor.lab.report.charts import sweep_chart
    from elmtutor.lab.report.words import Words
    from elmtutor.models import family_class
    from elmtutor.models.encoder import TableEncoder
    from elmtutor.sweeps import summarise, sweep

    check_neurons(max(args.neurons))
    source = Source(args)
    check_outputs([args.out / name for name in FILES], source.files)
    table = source.read()
    parts = source.divide(table)
    train = parts.table.take(parts.train)
    weighting = {"class_weight": args.class_weight} if args.class_weight else {}
    elm = family_class("elm", table.task == "classification")(**weighting)
    model = make_pipeline(TableEncoder(impute=source.reading.get("missing") == "impute"), elm)
    grid = {"n_hidden": args.neurons, "activation": args.activation, "alpha": args.alpha}
    how = {"groups": train.groups, "split": args.split, "repeats": args.repeats, "seed": args.seed}
    with warnings_as_notes(table.notes):
        runs = sweep(model, train.X, train.y, **grid, **how, n_jobs=args.jobs)
        chart = sweep_chart(runs, Words()).file("png")

    ranking = summarise(runs)
    best = ranking.iloc[0]
    flags = {"neurons": best.n_hidden, "activation": best.activation, "alpha": best.alpha}
    flags |= {"seed": args.seed, "train_ratio": args.train_ratio, **source.reading, **weighting}
    flags |= {"split": "time"} if args.split == "time" else {}
    flags |= {k: v for k, v in vars(args).items() if k.startswith("test") and v is not None}
    say("", f"The best settings, as means of {args.repeats} validation splits:")
    top = ranking.head(10).rename(columns={"n_hidden": "neurons"})
    say(top.to_string(index=False, float_format="{:.4g}".format), "")
    say("The test rows were not used. To train and test the winner:")
    say(f"  {_train_command(args.data, flags)}", "")
    warn(table.notes)
    files = partial(runs.to_csv, index=False), partial(Path.write_bytes, data=chart)
    write_files(args.out, dict(zip(FILES, files, strict=True)), source.files)


def _train_command(data: Path | None, flags: Keywords) -> str:
    words = ["elmtutor", "train"]
    if data:  # a name that starts with a minus would look like a flag
        words.append(f".{os.sep}{data}" if str(data).startswith("-") else str(data))
    for name, values in flags.items():
        for value in values if isinstance(values, list) else [values]:
            words += Option(name, value).words()
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
