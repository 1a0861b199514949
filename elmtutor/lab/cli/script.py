"""A training run as Python lines that do the same. A test executes them and compares."""

import ast

from sklearn.base import BaseEstimator

import elmtutor
from elmtutor.lab.cli.options import Keywords
from elmtutor.lab.cli.study import Study
from elmtutor.models.folds import in_time

Step = tuple[type[BaseEstimator], Keywords]

# What a script may use, and the line that imports it. All other names come from elmtutor.
_IMPORTS = {
    "pd": "import pandas as pd",
    "PCA": "from sklearn.decomposition import PCA",
    "LinearDiscriminantAnalysis": (
        "from sklearn.discriminant_analysis import LinearDiscriminantAnalysis"
    ),
    "mean_squared_error": "from sklearn.metrics import mean_squared_error",
    "TimeSeriesSplit": "from sklearn.model_selection import TimeSeriesSplit",
    "make_pipeline": "from sklearn.pipeline import make_pipeline",
    "StandardScaler": "from sklearn.preprocessing import StandardScaler",
}


class _Code(str):
    """An argument that is written as it is, without quotation marks."""

    __repr__ = str.__str__


def script(study: Study, steps: list[Step], n_train: int) -> str:
    """Return the lines that read, split, fit these steps, and save the model."""
    args = study.args
    steps[0][1]["sheet_columns"] = _Code("table.columns")
    if args.split == "time":
        steps[-1][1]["cv"] = _Code(f"TimeSeriesSplit({in_time(n_train).n_splits})")
    path = args.data.as_posix() if args.data else _Code("datasets.example_path()")
    score = "'test accuracy:', model.score(test.X, test.y)"
    if not study.classify:
        score = "'test RMSE:', mean_squared_error(test.y, model.predict(test.X)) ** 0.5"
    grouped = f", {steps[-1][0].__name__.lower()}__groups={{}}" if "group" in args else ""
    lines = [
        f"table = {_call('read_table', path, **study.job.reading)}",
        *_splitting(study),
        "",
        "model = make_pipeline(",
        *(f"    {_call(kind.__name__, **options)}," for kind, options in steps),
        ")",
        f"model.fit(train.X, train.y{grouped.format('train.groups')})",
        f"print({score})",
    ]
    if args.refit and study.kind in ("random", "group"):
        lines.append(f"model.fit(table.X, table.y{grouped.format('table.groups')})")
    elif args.refit:
        own = "[f'test row {row}' for row in test.rows] if test.groups is None else test.groups"
        both = "pd.concat([train.X, test.X]), pd.concat([train.y, test.y])"
        lines.append(f"model.fit({both}{grouped.format(f'[*train.groups, *({own})]')})")
    body = "\n".join([*lines, "save_model(model, 'repeated_model.npz')"])
    return "\n".join([*_imports(body), "", body, ""])


def _splitting(study: Study) -> list[str]:
    args, table = study.args, study.table
    if args.test:
        dated = args.split == "time" and table.times is not None
        test = _call("read_table", args.test.as_posix(), like=_Code("table"), **study.test_reading)
        train = "table.take(table.times.argsort(kind='stable'))" if dated else "table"
        return [f"train = {train}", f"test = {test}"]
    times = "range(len(table.X))" if table.times is None else "table.times"
    labels = "table.y" if study.classify else "[0] * len(table.X)"
    by_class = "y=table.y, " if study.classify else ""
    rows = {
        "time": f"time_split({times}, {args.train_ratio})",
        "group": f"group_split(table.groups, {args.train_ratio}, {by_class}seed={args.seed})",
        "random": f"stratified_split({labels}, {args.train_ratio}, seed={args.seed})",
    }
    return [f"train, test = map(table.take, {rows[study.kind]})"]


def _imports(body: str) -> list[str]:
    used = {node.id for node in ast.walk(ast.parse(body)) if isinstance(node, ast.Name)}
    return [
        *(line for name, line in _IMPORTS.items() if name in used),
        f"from elmtutor import {', '.join(sorted(used & set(elmtutor.__all__)))}",
    ]


def _call(name: str, /, *arguments: object, **options: object) -> str:
    written = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in options.items())]
    return f"{name}({', '.join(written)})"
