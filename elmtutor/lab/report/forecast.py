"""A forecast and its backtest: as a table, as metrics.json, and as a report."""

from dataclasses import dataclass
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.ticker import MaxNLocator

from elmtutor import __version__
from elmtutor.forecasting import ELMForecaster
from elmtutor.lab.evaluation.measures import written
from elmtutor.lab.report.blocks import Block, Chart, Code, Grid, Heading
from elmtutor.lab.report.charts import MOST_TARGETS, drawable, label
from elmtutor.lab.report.sections import reading_blocks
from elmtutor.lab.report.words import Words
from elmtutor.lab.sheets.series import SeriesSheet
from elmtutor.notes import Caution, Note
from elmtutor.plots.confusion import shorten

_METHODS = {
    "ELM": "ELM",
    "linear": "Linear model",
    "seasonal naive": "Seasonal naive",
    "naive": "Naive",
}
_MEASURES = {"mae": "MAE", "rmse": "RMSE", "smape": "sMAPE (%)", "mase": "MASE"}


def forecast_table(sheet: SeriesSheet, *answers: object) -> pd.DataFrame:
    """Return a row for each series and step, from the forecasts and their low and high ends."""
    columns = [
        part if isinstance(part, list) else pd.DataFrame(part).to_numpy().T for part in answers
    ]
    parts = []
    for one, *values in zip(sheet.series, *columns, strict=True):
        times = sheet.following(one, len(values[0]))
        figures = dict(zip(("forecast", "lower", "upper"), map(list, values), strict=True))
        parts.append(pd.DataFrame({"time": times, "series": one.name, **figures}))
    return pd.concat(parts, ignore_index=True)


@dataclass(frozen=True)
class ForecastRun:
    data: str  # the file's name
    sheet: SeriesSheet
    model: ELMForecaster
    table: pd.DataFrame  # from forecast_table
    backtest: pd.DataFrame
    level: float

    @property
    def means(self) -> pd.DataFrame:
        """The backtest over all the steps together."""
        steps = self.backtest.assign(rmse=self.backtest.rmse**2).drop(columns="step")
        means = steps.groupby("method", sort=False).mean()
        return means.assign(rmse=means.rmse**0.5)

    def doubts(self) -> list[Note]:
        measure = "mase" if self.means.mase.notna().all() else "mae"
        errors, first = (
            self.means[measure],
            self.backtest.query("step == 1").set_index("method")[measure],
        )
        rival = errors.drop(["ELM", "linear"]).idxmin()
        # Far steps overlap, so luck can win them. The first step has the most separate tests.
        lucky = first["ELM"] >= 0.97 * first[rival] and errors["ELM"] >= 0.75 * errors[rival]
        notes: list[Note] = []
        if lucky or errors["ELM"] >= 0.97 * errors[rival]:
            repeats = "last value" if rival == "naive" else "last season"
            notes.append(
                Caution(
                    f"In the backtest the model does not clearly beat the {rival} forecast, "
                    f"which repeats the {repeats}. That is usual for share prices. "
                    "Do not claim that it predicts this series."
                )
            )
        if (coverage := self.means.coverage["ELM"]) < self.level - 0.15:
            notes.append(
                Caution(f"In the backtest the intervals held only {coverage:.0%} of the values.")
            )
        return notes

    def scores(self, say: Words) -> Grid:
        rows = [
            [
                say(_METHODS[method]),
                *(written(row[name], digits=3) for name in _MEASURES),
                written(row.coverage, "accuracy"),
            ]
            for method, row in self.means.iterrows()
        ]
        caption = say(
            "Backtest on the last fifth, by a model that had not seen it. Lower is better. "
            "Coverage is the share of values inside the {level:.0%} interval.",
            level=self.level,
        )
        return Grid("backtest", caption, [say("Model"), *_MEASURES.values(), say("Coverage")], rows)

    def blocks(self, say: Words) -> list[Block]:
        ink, caption = (
            drawable(say),
            "The latest values of {target}, and its forecast with the {level:.0%} interval.",
        )
        charts = [
            Chart(
                f"forecast-{n}",
                say(caption, target=one.name, level=self.level),
                partial(self._draw, one, ink),
            )
            for n, one in enumerate(self.sheet.series[:MOST_TARGETS], 1)
        ]
        steps = [
            [
                str(row["step"]),
                say(_METHODS[row["method"]]),
                *(written(row[name], digits=3) for name in _MEASURES),
            ]
            for row in self.backtest.sort_values("step", kind="stable").to_dict("records")
        ]
        each = say("The backtest at each step ahead.")
        return [
            *(note for note in self.sheet.notes if note.level == "warning"),
            Heading(say("Forecast")),
            charts,
            Heading(say("Backtest")),
            self.scores(say),
            [Chart("backtest", each, partial(self._draw_steps, ink))],
            Grid(
                "steps",
                each,
                [say("Steps ahead"), say("Model"), *_MEASURES.values()],
                steps,
                folded=True,
            ),
            Heading(say("What the tuning chose")),
            Code(self.model.explain()),
            *reading_blocks(self.sheet.notes, say),
        ]

    def metrics(self) -> dict[str, object]:
        def records(table: pd.DataFrame) -> list[dict]:
            return table.astype(object).where(table.notna(), None).to_dict("records")

        chosen = ("lags", "season", "n_hidden", "anchor", "log")
        past, future = (names or [] for names in self.model.input_names_)
        return {
            "task": "forecasting",
            "data": self.data,
            "targets": [one.name for one in self.sheet.series],
            "past": past,
            "future": future,
            "horizon": self.model.horizon_,
            "level": self.level,
            "seed": self.model.random_state,
            "model": {name: getattr(self.model, f"{name}_") for name in chosen},
            "backtest": records(self.means.reset_index()),
            "per_step": records(self.backtest),
            "version": __version__,
            "notes": [note.for_shell() for note in self.sheet.notes],
        }

    def _draw(self, one: pd.Series, say: Words, ax: Axes) -> None:
        ahead = self.table[self.table.series == one.name]
        recent = one.iloc[-max(40, 3 * len(ahead), 2 * self.model.season_) :]
        ax.plot(recent.index, recent, label=say("True"), linewidth=1.2)
        ax.plot(ahead.time, ahead.forecast, ".-" if len(ahead) < 25 else "-", label=say("Forecast"))
        ax.fill_between(ahead.time, ahead.lower, ahead.upper, color="C1", alpha=0.25, lw=0)
        if isinstance(one.index, pd.DatetimeIndex):
            ax.xaxis.set_major_locator(ticks := AutoDateLocator(minticks=3, maxticks=6))
            numbers = ["%Y", "%Y-%m", "%m-%d", "%H:%M", "%H:%M", "%S"]
            offsets = ["", "", "%Y", "%Y-%m-%d", "%Y-%m-%d", "%Y-%m-%d %H:%M"]
            ax.xaxis.set_major_formatter(
                ConciseDateFormatter(
                    ticks,
                    formats=numbers,
                    zero_formats=[*numbers[:3], "%m-%d", "%H:%M", "%H:%M"],
                    offset_formats=offsets,
                )
            )
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        label(ax, shorten(self.sheet.time_name, 30), shorten(one.name, 30))

    def _draw_steps(self, say: Words, ax: Axes) -> None:
        measure = "mase" if len(self.sheet.series) > 1 else "mae"
        for (method, rows), dashes in zip(
            self.backtest.groupby("method", sort=False), ["-", "--", "-.", ":"], strict=False
        ):
            ax.plot(
                rows.step,
                rows[measure],
                dashes,
                marker="." if len(rows) < 25 else "",
                label=say(_METHODS[method]),
            )
        ax.set_ylim(bottom=0)
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
        label(ax, say("Steps ahead"), _MEASURES[measure])
