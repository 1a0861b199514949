"""`elmtutor forecast`: the next values of a series, with intervals and a backtest."""

from functools import partial

import pandas as pd

from elmtutor import forecasting
from elmtutor.lab.cli.job import Job, name_of, say
from elmtutor.lab.cli.predict import forecast_table, further_inputs, write_forecast
from elmtutor.lab.evaluation import checks, scores
from elmtutor.lab.evaluation.backtest import Backtest, replay_rival, score_each
from elmtutor.lab.report import forecast, page, sections
from elmtutor.lab.sheets.opening import naming
from elmtutor.lab.sheets.series import SeriesSheet, read_series, shown
from elmtutor.models.model_file import save_model
from elmtutor.notes import Note, Option, refusal, see, some

# The usual steps ahead, by pandas' name for a step. Any other has 12.
_HORIZONS = {"h": 24, "1D": 14, "B": 10, "3MS": 4, "3ME": 4, "12MS": 5, "12ME": 5}
_FEWEST_WINDOWS = 8  # a rival searches its settings on three folds of them


def run(job: Job) -> None:
    args, words = job.args, page.Words(job.args.lang)
    say(f"Reading {args.data.name}")
    sheet = read_series(args.data, **job.reading)
    length = min(map(len, sheet.series))
    usual = _HORIZONS.get(getattr(sheet.step, "step", ""), 12)
    usual = min(usual, length // 10, forecasting.longest_horizon(length))
    blank_rows = min(len(rows) - len(sheet.series[k]) for k, rows in enumerate(sheet.inputs))
    horizon = args.horizon or blank_rows or max(usual, 1)
    model = forecasting.ELMForecaster(
        horizon,
        lags=args.lags or "auto",
        season=args.season or "auto",
        level=args.level,
        random_state=args.seed,
    )
    with naming(args.data):
        past, future = _known(sheet)
        series, inputs = sheet.for_model(), further_inputs(sheet, past, future, horizon)
        rows = model.replay(series, **inputs)
        table = forecast_table(model.fit(series, **inputs), sheet, args.level, {})
        ahead = Note(f"Steps ahead: {horizon}, from {shown(table.time[0])}", see("horizon"))
        job.tell([*sheet.notes, ahead])
        job.notes += checks.doubts_about_backtest(forecasting.scores(rows), args.level)
        test = _with_rivals(job, rows, sheet, inputs, model)

    heading, charts, values = forecast.forecast(sheet, table, model.season_, args.level, words)
    elements = [
        heading,
        charts,
        *job.cautions,
        values,
        *forecast.backtest(test, sheet, words),
        *sections.tuning(model, words),
        *sections.reading(job.notes, words),
    ]
    report = page.files_of(name_of(args.data), elements, words, args.figures)
    chosen = ("lags", "season", "n_hidden", "anchor", "log")
    metrics = {
        "task": "forecasting",
        "data": name_of(args.data),
        "targets": [one.name for one in sheet.series],
        "past": past,
        "future": future,
        "horizon": horizon,
        "level": args.level,
        "seed": args.seed,
        "model": {name: getattr(model, f"{name}_") for name in chosen},
        "backtest": scores.records(scores.over_all_steps(test.steps).reset_index()),
        "per_step": scores.records(test.steps),
        "per_series": scores.records(test.each),
    }
    tables = [one.lines() for one in forecast.score_tables(test, page.Words()) if not one.folded]
    say("", model.explain(), "", *(line for lines in tables for line in [*lines, ""]))
    files = {
        "forecast.csv": partial(write_forecast, sheet, table),
        "model.npz": partial(save_model, model),
        "metrics.json": partial(job.write_metrics, metrics),
    }
    say(job.write(args.out, {**files, **report}))


def _known(sheet: SeriesSheet) -> tuple[list[str], list[str]]:
    """Name the inputs that end with the targets, and those that go on and so are known ahead."""
    rows, length = sheet.inputs[0], len(sheet.series[0])
    ahead = rows.count() > length
    past, future = (
        list(pd.get_dummies(rows.loc[:, known], prefix_sep=" = ")) if known.any() else []
        for known in (~ahead, ahead)
    )
    sheet.notes.extend(
        Note(f"Inputs known {when}: {some(map(repr, names))}", see("drop"))
        for when, names in [("for the past only", past), ("ahead too", future)]
        if names
    )
    return past, future


def _with_rivals(
    job: Job, rows: pd.DataFrame, sheet: SeriesSheet, inputs: dict, model: forecasting.ELMForecaster
) -> Backtest:
    """Add the forecasts of `--models` to the forecaster's replay, and score them all."""
    args, own, lags = job.args, rows[rows.method == "ELM"], None
    if names := [name for name in dict.fromkeys(args.models) if name not in set(rows.method)]:
        room = own.origin.min() - model.horizon_ + 1  # for the lags and the windows together
        # Kernels read the whole series, so their rivals get a season, or a few values.
        wanted = model.lags_ if model.method_ == "windows" else max(model.season_ + 1, 4)
        lags = args.lags or max(2, min(wanted, room // 2))
        if room - lags < _FEWEST_WINDOWS:
            fewer = Note("Add earlier values, or use a shorter ", Option("horizon"), ".")
            raise refusal("There are too few windows for ", Option("models"), ". ", fewer)
        rivals = [replay_rival(name, own, sheet.series, inputs, lags, args.seed) for name in names]
        rows = pd.concat([rows, *rivals], ignore_index=True)
    each = score_each(rows, model.names_)
    return Backtest(rows, forecasting.scores(rows), each, model.method_, args.level, lags)
