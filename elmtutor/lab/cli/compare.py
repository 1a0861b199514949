"""`elmtutor compare`: the ELM against its usual rivals, on the same folds."""

from functools import partial

from elmtutor.lab.cli.job import Job, say
from elmtutor.lab.cli.study import Study
from elmtutor.lab.evaluation import comparison
from elmtutor.lab.report import page, sections
from elmtutor.notes import Note

_METHODS = {
    "random": "Every model was tested on the same shuffled folds.",
    "group": "Every model was tested on the same folds, and no group was divided.",
    "time": "Every model was tested on the same folds, each later than its training rows.",
    "file": "Every model was tested once, on the test file.",
}


def run(job: Job) -> None:
    args, words = job.args, page.Words(job.args.lang)
    study, cv = Study(job), args.folds or 5
    if study.kind == "file":
        cv = [study.fold]
    elif study.kind == "time" and cv > 1:  # compare() knows no dates, and might divide one
        cv = study.apart.folds(study.rows.y.to_numpy(), study.classify, cv, 0)
    results = comparison.compare(
        list(dict.fromkeys(args.models)),
        study.rows.X,
        study.rows.y,
        cv=cv,
        groups=study.rows.groups,
        split=study.split,
        repeats=args.repeats,
        task=study.table.task,
        class_weight=study.class_weight,
        seed=args.seed,
        n_jobs=args.jobs,
    )
    elements = [
        Note(words(_METHODS[study.kind])),
        *job.cautions,
        *sections.comparison(results, ", ".join(study.targets), words),
        *sections.data(study.table, words),
    ]
    report = page.files_of(study.name, elements, words, args.figures)
    say("", *sections.comparison_table(results, page.Words()).lines(), _METHODS[study.kind], "")
    say(job.write(args.out, {"compare.csv": partial(results.to_csv, index=False), **report}))
