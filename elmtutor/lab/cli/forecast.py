"""`elmtutor forecast`: the next values of a series, with intervals and a backtest."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from elmtutor.lab.cli import arguments
from elmtutor.lab.cli.arguments import Keywords, count, share
from elmtutor.lab.cli.console import (
    aligned,
    say,
    tell,
    warn,
    warnings_as_notes,
    write_files,
    write_json,
)
from elmtutor.notes import Note, Option, refusal, some
from elmtutor.outputs import check_outputs

if TYPE_CHECKING:
    from pandas import DataFrame

    from elmtutor.forecasting import ELMForecaster
    from elmtutor.lab.sheets.series import SeriesSheet

PURPOSE = "Forecast the next values of a series."
USAGE = "DATA"
FILES = ["forecast.csv", "model.npz", "metrics.json", "report.html"]
LEVEL = 0.9
_HORIZONS = {"h": 24, "1D": 14, "B": 10, "3MS": 4, "3ME": 4, "12MS": 5, "12ME": 5}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a sheet with one or more series")
    add("--out", type=Path, default="forecast", metavar="DIR", help="(default: forecast)")
    add("--target", action="append", default=SUPPRESS, metavar="COLUMN", help="what to forecast")
    add(
        "--horizon", type=count, metavar="H", help="steps ahead (default: the blank rows, or a few)"
    )
    add("--lags", type=count, metavar="N", help="the length of the window (default: chosen)")
    add("--season", type=count, metavar="N", help="steps in a cycle, or 1 (default: found)")
    add("--level", type=share, default=LEVEL, metavar="P", help="of the intervals (default: 0.9)")
    add("--seed", type=arguments.seed, default=0, metavar="N", help="(default: 0)")
    arguments.add_report(parser)
    arguments.add_dates(parser)
    arguments.add_reading(parser, training=False, missing=False)


def run(args: Namespace) -> None:
    from elmtutor.forecasting import ELMForecaster, longest_horizon
    from elmtutor.lab.report.document import files_of
    from elmtutor.lab.report.forecast import ForecastRun, forecast_table
    from elmtutor.lab.report.words import Words
    from elmtutor.lab.sheets.opening import naming
    from elmtutor.lab.sheets.series import read_series
    from elmtutor.models.model_file import save_model

    check_outputs([args.out / name for name in FILES], [args.data])
    say(f"Reading {args.data.name}")
    sheet, words = read_series(args.data, **arguments.reading(args)), Words(args.lang)
    length = min(map(len, sheet.series))
    usual = min(_HORIZONS.get(str(sheet.step), 12), length // 10, longest_horizon(length))
    horizon = args.horizon or sheet.blank_rows or max(usual, 1)
    sheet.notes.append(Note(f"Steps ahead: {horizon} (", Option("horizon"), ")."))
    settings = {name: getattr(args, name) or "auto" for name in ("lags", "season")}
    model = ELMForecaster(horizon, **settings, random_state=args.seed)
    with naming(args.data), warnings_as_notes(sheet.notes):
        series, inputs = sheet.for_model(), _further_inputs(sheet, horizon)
        tell(sheet.notes)
        backtest = model.backtest(series, level=args.level, **inputs)
        model.fit(series, **inputs)
        table = forecast_table(sheet, model.predict(), *model.predict_interval(level=args.level))
        done = ForecastRun(arguments.name_of(args.data), sheet, model, table, backtest, args.level)
        sheet.notes.extend(done.doubts())
        report = files_of(done.data, done.blocks(words), words, args.figures)
    scores = done.scores(Words())
    say("", model.explain(), "", *aligned([scores.header, *scores.rows]), scores.caption, "")
    warn(sheet.notes)
    writers = (
        partial(_write, sheet, table),
        partial(save_model, model),
        partial(write_json, done.metrics()),
    )
    write_files(args.out, dict(zip(FILES[:3], writers, strict=True)) | report, [args.data])


def carry_on(model: "ELMForecaster", args: Namespace, out: Path) -> None:
    """`elmtutor predict` for a forecaster: go on from the last row of a newer sheet."""
    from elmtutor.lab.report.forecast import forecast_table
    from elmtutor.lab.sheets.opening import naming
    from elmtutor.lab.sheets.series import read_series

    if args.probabilities or "missing" in args:
        raise ValueError("A forecast takes no --probabilities or --missing. For gaps, use --gaps.")
    past, future = (names or [] for names in model.input_names_)
    named: Keywords = {"target": list(map(str, model.names_))} if past or future else {}
    say(f"Reading {args.data.name}")
    sheet = read_series(args.data, step=model.step_, **named, **arguments.reading(args))
    with naming(args.data):
        sheet = sheet.only(model.names_)
        length, inputs = len(sheet.series[0]), {}
        for title, names, rows in (
            ("past", past, length),
            ("future", future, length + model.horizon_),
        ):
            if names:
                inputs[title] = sheet.inputs.reindex(columns=names).iloc[:rows].dropna()
            if names and len(inputs[title]) < rows:
                ahead = f", and {model.horizon_} rows past the target" if rows > length else ""
                raise ValueError(f"The model needs {some(map(repr, names))} in every row{ahead}.")
        recent = sheet.for_model()
        answers = (
            model.predict(recent, **inputs),
            *model.predict_interval(recent, level=LEVEL, **inputs),
        )
    tell(sheet.notes)
    warn(sheet.notes)
    write_files(
        out.parent, {out.name: partial(_write, sheet, forecast_table(sheet, *answers))}, [args.data]
    )


def _further_inputs(sheet: "SeriesSheet", horizon: int) -> Keywords:
    """A column that goes on below the targets is known ahead. Any other is known for the past."""
    length, inputs = len(sheet.series[0]), {}
    known = sheet.inputs.count()
    if len(short := known[(known < length) | ((known > length) & (known < length + horizon))]):
        name, beyond = short.index[0], short.iloc[0] - length
        fault = f"{name!r} ends {abs(beyond)} rows {'after' if beyond > 0 else 'before'} the target"
        raise refusal(
            fault,
            f", and {horizon} steps are to be forecast. Add rows, or use ",
            Option("horizon"),
            " or ",
            Option("drop"),
            ".",
        )
    for title, rows, told in (
        ("past", length, "for the past only"),
        ("future", length + horizon, "ahead too"),
    ):
        if names := list(known.index[(known > length) == (rows > length)]):
            inputs[title] = sheet.inputs[names].iloc[:rows]
            sheet.notes.append(
                Note(f"Inputs known {told}: {some(map(repr, names))} (", Option("drop"), ").")
            )
    return inputs


def _write(sheet: "SeriesSheet", table: "DataFrame", path: Path) -> None:
    from elmtutor.lab.sheets.predictions import write_csv, write_xlsx

    times = table.time.astype(str) if isinstance(sheet.step, str) else table.time
    table = table.assign(time=times).drop(columns=[] if sheet.series[1:] else "series")
    rows = [[sheet.time_name, *table.columns[1:]], *table.to_numpy(dtype=object)]
    if path.suffix.lower() == ".xlsx":
        write_xlsx(path, rows)
    else:
        write_csv(path, rows, ";" if sheet.decimal == "," else ",", sheet.decimal)
