"""The sections and charts of a forecast's report."""

from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from elmtutor.lab.evaluation.measures import NAMES
from elmtutor.lab.evaluation.scores import over_all_steps
from elmtutor.lab.report import charts
from elmtutor.lab.report.page import Chart, Element, Heading, TextTable, Words, tabulate
from elmtutor.lab.sheets.series import SeriesSheet
from elmtutor.plots.confusion import shorten

_MOST_MARKS = 24
_TITLES = {
    "ELM": "ELM",
    "linear": "Linear model",
    "seasonal naive": "Seasonal naive",
    "naive": "Naive",
}


def forecast(
    sheet: SeriesSheet, table: pd.DataFrame, season: int, level: float, words: Words
) -> list[Element]:
    """Draw the first few series. `table` has a row for each series and step."""
    caption = "The latest values of {target}, and its forecast with the {level:.0%} interval."
    figures = [
        Chart(
            f"forecast-{number}",
            words(caption, target=one.name, level=level),
            partial(draw_forecast, one, table[table.series == one.name], season, words.drawn),
            across=shorten(sheet.time_name, 30),
            upwards=shorten(one.name, 30),
        )
        for number, one in enumerate(sheet.series[: charts.MOST_TARGETS], 1)
    ]
    return [Heading(words("Forecast")), figures]


def backtest(steps: pd.DataFrame, n_series: int, level: float, words: Words) -> list[Element]:
    measure = "mase" if n_series > 1 else "mae"  # only MASE can pool different units
    caption = words("The backtest at each step ahead.")
    draw = partial(draw_steps, steps.assign(method=_titles(steps.method, words.drawn)), measure)
    ordered = steps.sort_values("step", kind="stable")
    each = pd.DataFrame(
        {
            "Steps ahead": ordered.step.map(str),
            "Model": _titles(ordered.method, words),
            **ordered[["mae", "rmse", "smape", "mase"]],
        }
    )
    return [
        Heading(words("Backtest")),
        backtest_table(steps, level, words),
        [Chart("backtest", caption, draw, words.drawn("Steps ahead"), NAMES[measure])],
        tabulate("steps", caption, each, words, digits=3, folded=True),
    ]


def backtest_table(steps: pd.DataFrame, level: float, words: Words) -> TextTable:
    means = over_all_steps(steps)
    caption = words(
        "Backtest on the last fifth, by a model that had not seen it. Lower is better. "
        "Coverage is the share of values inside the {level:.0%} interval.",
        level=level,
    )
    means = means.set_axis(_titles(means.index, words)).reset_index(names="Model")
    return tabulate("backtest", caption, means, words, digits=3)


def draw_forecast(one: pd.Series, ahead: pd.DataFrame, season: int, words: Words, ax: Axes) -> None:
    """Draw the end of a series, with two seasons if it has them, and what follows."""
    recent = one.iloc[-max(40, 3 * len(ahead), 2 * season) :]
    style = ".-" if len(ahead) <= _MOST_MARKS else "-"
    ax.plot(recent.index, recent, label=words("True"), linewidth=1.2)
    ax.plot(ahead.time, ahead.forecast, style, label=words("Forecast"))
    ax.fill_between(ahead.time, ahead.lower, ahead.upper, color="C1", alpha=0.25, lw=0)
    if isinstance(one.index, pd.DatetimeIndex):  # in figures, which suit every language
        ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=3, maxticks=6))
        ax.xaxis.set_major_formatter(
            ConciseDateFormatter(
                ticks,
                formats=["%Y", "%Y-%m", "%m-%d", "%H:%M", "%H:%M", "%S"],
                zero_formats=["%Y", "%Y-%m", "%m-%d", "%m-%d", "%H:%M", "%H:%M"],
                offset_formats=["", "", "%Y", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d %H:%M"],
            )
        )
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def draw_steps(backtest: pd.DataFrame, measure: str, ax: Axes) -> None:
    """Draw each method's error against the steps ahead."""
    methods = backtest.groupby("method", sort=False)
    for (method, rows), dashes in zip(methods, cycle(["-", "--", "-.", ":"])):
        marker = "." if len(rows) <= _MOST_MARKS else ""
        ax.plot(rows.step, rows[measure], dashes, marker=marker, label=method)
    ax.set_ylim(bottom=0)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)


def _titles(methods: pd.Series | pd.Index, words: Words) -> list[str]:
    return [words(_TITLES[name]) for name in methods]
