"""`elmtutor compare`: the ELM against its usual rivals, on the same folds."""

from argparse import ArgumentParser, Namespace
from functools import partial

from elmtutor.lab.cli import arguments
from elmtutor.lab.cli.arguments import count
from elmtutor.lab.cli.console import aligned, say, warn, warnings_as_notes, write_files
from elmtutor.models import FAMILIES
from elmtutor.notes import Note
from elmtutor.outputs import check_outputs

PURPOSE = "Compare the ELM with other models by cross-validation."
USAGE = "[DATA]"
FILES = ["compare.csv", "report.html"]
USUAL = ["elm", "bp", "svm", "forest", "linear", "baseline"]
MODELS = list(dict.fromkeys([*USUAL, "boosting", *FAMILIES]))
_SPLITS = {
    "random": "Every model was tested on the same shuffled folds.",
    "group": "Every model was tested on the same folds, and no group was divided.",
    "time": "Every model was tested on the same folds, each later than its training rows.",
    "file": "Every model was tested once, on the test file.",
}


def add_arguments(parser: ArgumentParser) -> None:
    arguments.add_training_data(parser, "compare", FILES, ratio=False)
    add = parser.add_argument_group("the comparison").add_argument
    listed = f"from {', '.join(MODELS)} (default: the first six)"
    add("--models", nargs="+", choices=MODELS, default=USUAL, metavar="NAME", help=listed)
    add("--folds", type=count, metavar="K", help="(default: 5)")
    add("--repeats", type=count, metavar="N", help="draws of the folds (default: 3)")
    add("--jobs", type=count, metavar="N", help="fits in parallel (default: 1)")
    arguments.add_report(parser)
    arguments.add_reading(parser, training=True)


def run(args: Namespace) -> None:
    import numpy as np
    import pandas as pd

    from elmtutor.lab.cli.source import Source
    from elmtutor.lab.evaluation.comparison import compare
    from elmtutor.lab.evaluation.leaks import unchecked
    from elmtutor.lab.evaluation.scores import split_of_table
    from elmtutor.lab.report import sections
    from elmtutor.lab.report.document import files_of
    from elmtutor.lab.report.words import Words

    source, words = Source(args), Words(args.lang)
    if source.test and args.folds:
        raise ValueError("--test gives the one test set. Leave out --folds.")
    check_outputs([args.out / name for name in FILES], source.files)
    table = rows = source.read()
    split, cv = split_of_table(table, source.split), args.folds or 5
    if source.test:
        rows, split, *fold = source.divide(table)
        cv = [fold]
    elif split.times is not None:
        order = np.argsort(split.times, kind="stable")
        rows, classify = table.take(order), table.task == "classification"
        cv = split.take(order).folds(rows.y.to_numpy(), classify, cv, 0) if cv > 1 else cv
    elif split.kind == "random":
        table.notes.extend(unchecked(table, source.seed))
    with warnings_as_notes(table.notes):
        results = compare(
            list(dict.fromkeys(args.models)),
            rows.X,
            rows.y,
            cv=cv,
            groups=rows.groups,
            split=source.split,
            repeats=args.repeats,
            task=table.task,
            class_weight=source.class_weight,
            seed=source.seed,
            n_jobs=args.jobs,
        )
        method = _SPLITS["file" if source.test else split.kind]
        blocks = [
            Note(words(method)),
            *(note for note in table.notes if note.level == "warning"),
            *sections.comparison_blocks(results, ", ".join(pd.DataFrame(table.y)), words),
            *sections.data_blocks(table, words),
        ]
        files = files_of(source.name, blocks, words, args.figures)
    grid = sections.comparison_grid(results, Words())
    say("", *aligned([grid.header, *grid.rows]), "", method, grid.caption, "")
    warn(table.notes)
    write_files(
        args.out, {"compare.csv": partial(results.to_csv, index=False), **files}, source.files
    )
