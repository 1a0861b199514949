"""`elmtutor train`: read, split, fit, score, and write the model with its report."""

from functools import partial

from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from elmtutor import TableEncoder, save_model
from elmtutor.lab.cli.job import Job, on_terminal, say
from elmtutor.lab.cli.options import SETTINGS, Keywords, given
from elmtutor.lab.cli.study import Study
from elmtutor.lab.evaluation import checks, measures
from elmtutor.lab.evaluation.scores import Scores, score_model, settings_of
from elmtutor.lab.report import page, sections
from elmtutor.lab.sheets.tables import Table
from elmtutor.models import MODELS, family_class
from elmtutor.notes import Note, Option, refusal, some

Step = tuple[type[BaseEstimator], Keywords]

_OTHER_TARGET = Note(
    " If the sheet holds only inputs, name the file of targets with ",
    Option("target_file"),
    ". If the target is not the last column, name it with ",
    Option("target"),
    ".",
)
_NOT_THE_PAPER = Note(
    "Here STA searches the hidden layer, and ridge finds the output weights. That is not the "
    "paper's STA-ELM, in which STA searches the output weights: for that, use ",
    Option("model", "sta-elm"),
    ".",
)
_REFIT = "The saved model then learnt from every row. The scores are from before that."
_IMPORTS = {
    "pca": [
        "from sklearn.decomposition import PCA",
        "from sklearn.preprocessing import StandardScaler",
    ],
    "lda": ["from sklearn.discriminant_analysis import LinearDiscriminantAnalysis"],
}


def run(job: Job) -> None:
    args, words, study = job.args, page.Words(job.args.lang), Study(job)
    train, test = study.train, study.test
    if args.optimizer == "sta":
        job.tell([_NOT_THE_PAPER])
    if args.reduce:
        _check_reduction(train, args.reduce == "lda", args.components or 1)
        wild = [note for note in study.table.notes if note.startswith("Cell ")]
        if wild and not given(args, ["scaling"]):  # the reduction comes before the model's care
            raise refusal(wild[0], " If it is real, use --scaling standard.")
    model = _fit(study)
    scores = score_model(model, train, test, study.apart.take(study.fold[1]))
    saved = _fit(study, every_row=True) if args.refit else model
    advice = "" if study.target_named else _OTHER_TARGET
    job.notes += checks.doubts_about_scores(scores, train, advice)

    elements: list[page.Element] = [
        sections.opening(study, _name(study), model, words),
        *([Note(words(_REFIT))] if args.refit else []),
        sections.headlines(scores, words),
        *job.cautions,
        *sections.test(model, scores, test, words),
        *sections.data(study.table, words),
        *sections.python(_script(study), words),
    ]
    report = page.files_of(study.name, elements, words, args.figures)
    metrics = {
        "task": study.table.task,
        "data": study.name,
        "targets": study.targets,
        "features": list(train.X),
        "n_train": len(train.X),
        "n_test": len(test.X),
        "seed": args.seed,
        "split": study.kind,
        "refit": args.refit,
        "model": settings_of(model),
        **scores.as_json(),
    }
    kinds = f", {study.table.y.nunique()} classes" if study.classify else ""
    say(
        "",
        f"Data: {len(train.X):,} training rows, {len(test.X):,} test rows, "
        f"{train.X.shape[1]:,} features{kinds}.",
        *sections.method(study, _name(study), model, page.Words()),
        *([_REFIT] if args.refit else []),
        *_score_lines(scores),
        *(["", model[-1].explain()] if hasattr(model[-1], "explain") else []),
        "",
    )
    files = {
        "model.npz": partial(save_model, saved),
        "metrics.json": partial(job.write_metrics, metrics),
    }
    say(job.write(args.out, {**files, **report}))


def _name(study: Study) -> str:
    return "tuned" if study.args.tune else study.args.model


def _steps(study: Study) -> list[Step]:
    """Return the pipeline that the flags describe, as each step's class and parameters."""
    args = study.args
    impute = {"impute": True} if getattr(args, "missing", None) == "impute" else {}
    reductions: dict[str | None, list[Step]] = {
        None: [],
        "pca": [  # PCA follows variance, so the units must go first
            (StandardScaler, {}),
            (PCA, {"n_components": args.components or 0.95, "svd_solver": "full"}),
        ],
        "lda": [(LinearDiscriminantAnalysis, {"n_components": args.components})],
    }
    name = _name(study)
    settings = given(study, ["class_weight"]) | given(args, SETTINGS) | {"random_state": args.seed}
    return [
        (TableEncoder, {**impute, "sheet_columns": study.table.columns}),
        *reductions[args.reduce],
        (family_class(name, study.classify), MODELS[name].parameters(**settings)),
    ]


def _fit(study: Study, every_row: bool = False) -> Pipeline:
    model = make_pipeline(*(kind(**options) for kind, options in _steps(study)))
    _show_progress(model[-1], on_terminal())
    study.fit(model, every_row=every_row)
    _show_progress(model[-1], False)  # whoever loads the model did not ask for progress bars
    return model


def _check_reduction(train: Table, lda: bool, count: float) -> None:
    if lda and train.task != "classification":
        raise ValueError("LDA needs classes. For regression, use --reduce pca.")
    width = len(TableEncoder(impute=True).fit(train.X).get_feature_names_out())
    most = min(width, train.y.nunique() - 1 if lda else len(train.X))
    if count > most or (lda and count < 1):
        raise ValueError(f"For this table, --components must be from 1 to {most}.")


def _show_progress(model: BaseEstimator, shown: bool) -> None:
    for elm in model, getattr(model, "best_estimator_", model):
        if "verbose" in elm.get_params():
            elm.set_params(verbose=shown)


def _score_lines(scores: Scores) -> list[str]:
    cards = sections.headlines(scores, page.Words()).cards
    others = (
        f"{measures.lower_case(measure)} {measures.written(value, measure)}"
        for measure, value in scores.figures["test"].items()
        if measure != scores.measure and value is not None
    )
    lines = [
        *(f"{title}: {value} ({meaning})" for title, value, meaning in cards),
        f"On the test rows: {', '.join(others)}",
    ]
    if scores.classify:
        recalls = scores.per_class.recall.dropna().sort_values(kind="stable").items()
        lines += [f"Recall, lowest first: {some(f'{name} {share:.1%}' for name, share in recalls)}"]
    elif len(scores.per_target) > 1:
        first = list(scores.per_target.items())[:10]  # the report has them all
        lines += [f"Test RMSE of {name}: {part.estimates['test']}" for name, part in first]
    return lines


class _Code(str):
    """An argument that is written as it is, without quotation marks."""

    __repr__ = str.__str__


def _script(study: Study) -> str:
    """Return the lines that read, split, fit and save as this run did."""
    args, table, choices = study.args, _Code("table"), dict(study.choices)
    steps = _steps(study)
    steps[0][1]["sheet_columns"] = _Code("table.columns")
    path = args.data.as_posix() if args.data else _Code("datasets.example_path()")
    if args.test:
        reading = _call("read_table", args.test.as_posix(), like=table, **study.test_reading)
        choices["test"] = _Code(reading)
    score = "'test accuracy:', model.score(test.X, test.y)"
    if study.class_weight:
        score = "'test score:', metrics.balanced_accuracy_score(test.y, model.predict(test.X))"
    elif not study.classify:
        score = "'test RMSE:', metrics.mean_squared_error(test.y, model.predict(test.X)) ** 0.5"
    own = ["Plan", "TableEncoder", "datasets", "read_table", "save_model", steps[-1][0].__name__]
    lines = [
        "from sklearn import metrics",
        *(_IMPORTS[args.reduce] if args.reduce else []),
        "from sklearn.pipeline import make_pipeline",
        f"from elmtutor import {', '.join(sorted(own))}",
        "",
        f"table = {_call('read_table', path, **study.job.reading)}",
        f"plan = {_call('Plan', table, **choices)}",
        "train, test = plan.train, plan.test",
        "",
        "model = make_pipeline(",
        *(f"    {_call(kind.__name__, **options)}," for kind, options in steps),
        ")",
        "plan.fit(model)",
        f"print({score})",
        *(["plan.fit(model, every_row=True)"] if args.refit else []),
        "save_model(model, 'repeated_model.npz')",
    ]
    return "\n".join(lines) + "\n"


def _call(name: str, /, *arguments: object, **options: object) -> str:
    written = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in options.items())]
    return f"{name}({', '.join(written)})"
