"""The sections and charts of a forecast's report."""

from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from elmtutor.lab.evaluation.backtest import Backtest
from elmtutor.lab.evaluation.measures import NAMES
from elmtutor.lab.report.charts import MOST_TARGETS
from elmtutor.lab.report.page import Bullets, Chart, Element, Heading, TextTable, Words, tabulate
from elmtutor.lab.sheets.series import SeriesSheet, shown
from elmtutor.models import MODELS
from elmtutor.notes import Note

_MOST_MARKS = 30  # points on a line, or rows of a table that is not folded away
_MOST_ROWS = 300  # of a test period, which a chart can still show
_TITLES = {
    **{name: recipe.title for name, recipe in MODELS.items()},
    "ELM": "ELM forecaster",
    "seasonal naive": "Seasonal naive",
    "naive": "Naive",
}
# What each method and measure is. The forecaster goes by the way that it chose.
_MEANINGS = {
    "kernels": "ELM forecaster: kernel ELMs in time, averaged by their evidence. It made the "
    "forecast above.",
    "windows": "ELM forecaster: ELMs that read a window of the last values. It made the forecast "
    "above.",
    "linear": "Linear model: a weighted sum of the last values. If it does as well, the neurons "
    "add nothing.",
    "seasonal naive": "Seasonal naive: repeats the last season.",
    "naive": "Naive: repeats the last value. A useful model must beat the naive forecasts.",
    "mae": "MAE: the mean size of an error, in the series' own unit.",
    "rmse": "RMSE: like MAE, but large errors count for more.",
    "mape": "MAPE: the mean error as a share of the true value. It is not given if the series "
    "touches or crosses zero.",
    "r2": "R²: 1 is perfect, and 0 is no better than the mean of the test period. A trend or a "
    "season makes it high even for a naive forecast.",
    "mase": "MASE: MAE divided by the usual change from one season, or step, to the next. It has "
    "no unit, so it can compare series.",
    "coverage": "Coverage: the share of true values inside the interval. It should be near "
    "{level:.0%}.",
}


def forecast(
    sheet: SeriesSheet, table: pd.DataFrame, season: int, level: float, words: Words
) -> list[Element]:
    """Draw the first few series, and list `table`: a row for each series and step."""
    figures = []
    for number, one in enumerate(sheet.series[:MOST_TARGETS], 1):
        ahead = table[table.series == one.name].set_index("time")
        recent = one.iloc[-max(40, 3 * len(ahead), 2 * season) :]
        lines = {words.drawn("True"): recent, words.drawn("Forecast"): ahead.forecast}
        caption = words(
            "The latest values of {target}, and its forecast with the {level:.0%} interval.",
            target=one.name,
            level=level,
        )
        figures.append(_in_time(f"forecast-{number}", caption, sheet, one, lines, ahead))
    values = table.assign(time=table.time.map(shown)).rename(columns=str.capitalize)
    values = values if sheet.series[1:] else values.drop(columns="Series")
    caption = words("The forecast, and the ends of its {level:.0%} interval.", level=level)
    return [
        Heading(words("Forecast")),
        figures,
        tabulate("forecast", caption, values, words, folded=len(values) > _MOST_MARKS),
    ]


def backtest(test: Backtest, sheet: SeriesSheet, words: Words) -> list[Element]:
    """Say what was tested and how it did, then show the test period."""
    subjects = [test.method, *test.steps.method.unique(), *test.each]
    meanings = [words(_MEANINGS[key], level=test.level) for key in subjects if key in _MEANINGS]
    rivals = words(
        "The models that you named read any inputs, and the last {lags} values less the latest.",
        lags=test.lags,
    )
    measure = "mase" if sheet.series[1:] else "mae"  # only MASE can pool different units
    steps = test.steps.set_index("step")
    errors = {
        words.drawn(_TITLES[method]): rows[measure]
        for method, rows in steps.groupby("method", sort=False)
    }
    by_step = words("The backtest at each step ahead.")
    each_step = _titled(test.steps, words).rename(columns={"step": "Steps ahead"})
    draw = partial(_draw, errors, None)
    periods = [_test_period(test, sheet, k, words) for k in range(len(sheet.series))[:MOST_TARGETS]]
    return [
        Heading(words("Backtest")),
        Note(
            words(
                "Each model learnt from the earlier part alone, and then forecast from many points "
                "of about the last fifth. For the forecast above, it learnt again from all values."
            )
        ),
        *score_tables(test, words),
        Bullets(list(map(Note, [*meanings, rivals] if test.lags else meanings))),
        *(element for period in periods for element in period),
        [Chart("backtest", by_step, draw, words.drawn("Steps ahead"), NAMES[measure], width=7)],
        tabulate("steps", by_step, each_step, words, digits=3, folded=True),
    ]


def score_tables(test: Backtest, words: Words) -> list[TextTable]:
    """Return each model's scores. Several series have no common unit, so each is scored alone."""
    each = _titled(test.each.drop(columns="smape"), words)
    if each.series.nunique() == 1:
        caption = words("Scores in the test period, over all steps ahead.")
        return [tabulate("backtest", caption, each.drop(columns="series"), words, digits=3)]
    means = each.groupby("Model", sort=False)[["mase", "coverage"]].mean().reset_index()
    each = each.set_index("series").loc[each.series.unique()].reset_index(names="Series")
    caption = words("Scores of each series in the test period, over all steps ahead.")
    return [
        tabulate("backtest", words("The mean of all the series."), means, words, digits=3),
        tabulate("series", caption, each, words, digits=3, folded=len(each) > _MOST_MARKS),
    ]


def _test_period(test: Backtest, sheet: SeriesSheet, number: int, words: Words) -> list[Element]:
    """Draw and list a series beside its forecasts from the nearest and the furthest origin."""
    one, rows = sheet.series[number], test.rows.query("method == 'ELM' and series == @number")
    rows = rows.set_axis(one.index[rows.origin + rows.step - 1])
    columns = {"True": one.loc[rows.index.min() :], "Next step": rows.forecast[rows.step == 1]}
    if (horizon := rows.step.max()) > 1:
        columns["Furthest step"] = rows.forecast[rows.step == horizon]
    table = pd.DataFrame(columns).tail(_MOST_ROWS)
    lines = {words.drawn(name): values.dropna() for name, values in table.items()}
    caption = words(
        "{target} in the latest test rows, and its forecasts from 1 and {horizon} steps before.",
        target=one.name,
        horizon=horizon,
    )
    table = table.rename(index=shown).reset_index(names="Time")
    return [
        [_in_time(f"test-{number + 1}", caption, sheet, one, lines, None)],
        tabulate(f"test-{number + 1}", caption, table, words, folded=True),
    ]


def _titled(table: pd.DataFrame, words: Words) -> pd.DataFrame:
    titles = [words(_TITLES[name]) for name in table.method]
    return table.assign(method=titles).rename(columns={"method": "Model"})


def _in_time(
    name: str,
    caption: str,
    sheet: SeriesSheet,
    one: pd.Series,
    lines: dict[str, pd.Series],
    band: pd.DataFrame | None,
) -> Chart:
    across, upwards = str(sheet.time_name), str(one.name)
    return Chart(name, caption, partial(_draw, lines, band), across, upwards, height=3.6, width=8)


def _draw(lines: dict[str, pd.Series], band: pd.DataFrame | None, ax: Axes) -> None:
    """Draw each line against its index, and an interval in the second line's colour."""
    for (label, line), dashes in zip(lines.items(), cycle(["-", "--", "-.", ":"])):
        marker = "." if len(line) <= _MOST_MARKS else ""
        ax.plot(line.index, line, dashes, marker=marker, label=label, linewidth=1.3)
    if band is not None:  # its edge shows an interval of a single step
        ax.fill_between(band.index, band.lower, band.upper, color="C1", alpha=0.25, lw=2)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    if isinstance(line.index, pd.DatetimeIndex):  # in figures, which suit every language
        ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=3, maxticks=8))
        ax.xaxis.set_major_formatter(
            ConciseDateFormatter(
                ticks,
                formats=["%Y", "%Y-%m", "%m-%d", "%H:%M", "%H:%M", "%S"],
                zero_formats=["%Y", "%Y-%m", "%m-%d", "%m-%d", "%H:%M", "%H:%M"],
                offset_formats=["", "", "%Y", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d %H:%M"],
            )
        )
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)
