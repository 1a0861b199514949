"""A training run as Python lines that do the same. A test executes them and compares."""

from sklearn.base import BaseEstimator

from elmtutor.lab.cli.arguments import Keywords
from elmtutor.lab.cli.source import Source
from elmtutor.lab.sheets.tables import Table
from elmtutor.models.folds import in_time

Step = tuple[type[BaseEstimator], Keywords]

_OURS = "read_table save_model stratified_split group_split time_split datasets"
_THEIRS = {
    "make_pipeline": "pipeline",
    "mean_squared_error": "metrics",
    "TimeSeriesSplit": "model_selection",
}


class _Code(str):
    """An argument that is written as it is, without quotation marks."""

    __repr__ = str.__str__


def script(source: Source, table: Table, steps: list[Step], n_train: int, refit: bool) -> str:
    steps[0][1]["sheet_columns"] = _Code("table.columns")
    if source.split == "time":
        steps[-1][1]["cv"] = _Code(f"TimeSeriesSplit({in_time(n_train).n_splits})")
    path = source.data.as_posix() if source.data else _Code("datasets.example_path()")
    score = "'test accuracy:', model.score(test.X, test.y)"
    if table.task != "classification":
        score = "'test RMSE:', mean_squared_error(test.y, model.predict(test.X)) ** 0.5"
    grouped = f", {steps[-1][0].__name__.lower()}__groups={{}}" if table.groups is not None else ""
    lines = [
        f"table = {_call('read_table', path, **source.reading)}",
        *_splitting(source, table),
        "",
        "model = make_pipeline(",
        *(f"    {_call(kind.__name__, **options)}," for kind, options in steps),
        ")",
        f"model.fit(train.X, train.y{grouped.format('train.groups')})",
        f"print({score})",
    ]
    if refit and not source.test and source.split != "time":
        lines.append(f"model.fit(table.X, table.y{grouped.format('table.groups')})")
    elif refit:
        own = "[f'test row {row}' for row in test.rows] if test.groups is None else test.groups"
        groups = f"[*train.groups, *({own})]"
        both = "pd.concat([train.X, test.X]), pd.concat([train.y, test.y])"
        lines.append(f"model.fit({both}{grouped.format(groups)})")
    body = "\n".join([*lines, "save_model(model, 'repeated_model.npz')"])
    return "\n".join([*_imports(body, steps), "", body, ""])


def _splitting(source: Source, table: Table) -> list[str]:
    classify, ratio, seed = table.task == "classification", source.train_ratio, source.seed
    if source.test:
        dated = source.split == "time" and table.times is not None
        test = _call(
            "read_table", source.test.as_posix(), like=_Code("table"), **source.test_reading
        )
        train = "table.take(table.times.argsort(kind='stable'))" if dated else "table"
        return [f"train = {train}", f"test = {test}"]
    if source.split == "time":
        times = "range(len(table.X))" if table.times is None else "table.times"
        rows = _call("time_split", _Code(times), ratio)
    elif table.groups is not None:
        labels = {"y": _Code("table.y")} if classify else {}
        rows = _call("group_split", _Code("table.groups"), ratio, **labels, seed=seed)
    else:
        rows = _call(
            "stratified_split",
            _Code("table.y" if classify else "[0] * len(table.X)"),
            ratio,
            seed=seed,
        )
    return [f"train, test = map(table.take, {rows})"]


def _imports(body: str, steps: list[Step]) -> list[str]:
    ours = [name for name in _OURS.split() if name in body]
    lines = [
        f"from sklearn.{module} import {name}" for name, module in _THEIRS.items() if name in body
    ]
    for kind, _ in steps:
        if kind.__module__.startswith("sklearn"):
            lines.append(f"from {kind.__module__.split('._')[0]} import {kind.__name__}")
        else:
            ours.append(kind.__name__)
    pandas = ["import pandas as pd"] if "pd.concat" in body else []
    return [*pandas, *sorted(lines), f"from elmtutor import {', '.join(sorted(ours))}"]


def _call(name: str, /, *arguments: object, **options: object) -> str:
    written = [*map(repr, arguments), *(f"{key}={value!r}" for key, value in options.items())]
    return f"{name}({', '.join(written)})"
