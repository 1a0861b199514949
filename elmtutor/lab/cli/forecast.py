"""`elmtutor forecast`: the next values of a series, with intervals and a backtest."""

from functools import partial

from elmtutor.forecasting import ELMForecaster, longest_horizon
from elmtutor.lab.cli.job import Job, name_of, say
from elmtutor.lab.cli.predict import forecast_table, further_inputs, write_forecast
from elmtutor.lab.evaluation import checks, scores
from elmtutor.lab.report import forecast, page, sections
from elmtutor.lab.sheets.opening import naming
from elmtutor.lab.sheets.series import SeriesSheet, read_series
from elmtutor.models.model_file import save_model
from elmtutor.notes import Note, Option, refusal, see, some

# The usual steps ahead, by pandas' name for a step. Any other has 12.
_HORIZONS = {"h": 24, "1D": 14, "B": 10, "3MS": 4, "3ME": 4, "12MS": 5, "12ME": 5}


def run(job: Job) -> None:
    args, words = job.args, page.Words(job.args.lang)
    say(f"Reading {args.data.name}")
    sheet = read_series(args.data, **job.reading)
    length = min(map(len, sheet.series))
    usual = min(_HORIZONS.get(str(sheet.step), 12), length // 10, longest_horizon(length))
    horizon = args.horizon or sheet.blank_rows or max(usual, 1)
    sheet.notes.append(Note(f"Steps ahead: {horizon}", see("horizon")))
    model = ELMForecaster(
        horizon, lags=args.lags or "auto", season=args.season or "auto", random_state=args.seed
    )
    with naming(args.data):
        past, future = _known(sheet, horizon)
        series, inputs = sheet.for_model(), further_inputs(sheet, past, future, horizon)
        job.tell(sheet.notes)
        backtest = model.backtest(series, level=args.level, **inputs)
        table = forecast_table(model.fit(series, **inputs), sheet, args.level, {})
    job.notes += checks.doubts_about_backtest(backtest, args.level)

    elements = [
        *job.cautions,
        *forecast.forecast(sheet, table, model.season_, args.level, words),
        *forecast.backtest(backtest, len(sheet.series), args.level, words),
        *sections.tuning(model, words),
        *sections.reading(sheet.notes, words),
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
        "backtest": scores.records(scores.over_all_steps(backtest).reset_index()),
        "per_step": scores.records(backtest),
    }
    say(
        "",
        model.explain(),
        "",
        *forecast.backtest_table(backtest, args.level, page.Words()).lines(),
        "",
    )
    files = {
        "forecast.csv": partial(write_forecast, sheet, table),
        "model.npz": partial(save_model, model),
        "metrics.json": partial(job.write_metrics, metrics),
    }
    say(job.write(args.out, {**files, **report}))


def _known(sheet: SeriesSheet, horizon: int) -> tuple[list[str], list[str]]:
    """Name the inputs that end with the targets, and those that go on and so are known ahead."""
    beyond = sheet.inputs.count() - len(sheet.series[0])
    for name, rows in beyond.items():
        if rows != 0 and rows < horizon:
            raise refusal(
                f"{name!r} ends {abs(rows)} rows {'after' if rows > 0 else 'before'} the target, "
                f"and {horizon} steps are to be forecast. Add rows, or use ",
                Option("horizon"),
                " or ",
                Option("drop"),
                ".",
            )
    past, future = list(beyond.index[beyond == 0]), list(beyond.index[beyond > 0])
    sheet.notes.extend(
        Note(f"Inputs known {when}: {some(map(repr, names))}", see("drop"))
        for when, names in [("for the past only", past), ("ahead too", future)]
        if names
    )
    return past, future
