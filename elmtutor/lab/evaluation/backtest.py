"""A forecaster's test period: rivals from the table of models, and the scores of each series."""

import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd

from elmtutor.forecasting import scores
from elmtutor.lab.evaluation.comparison import SEARCH_ROWS, prepare
from elmtutor.lab.evaluation.measures import Answers
from elmtutor.models.folds import Split


class Backtest(NamedTuple):
    rows: pd.DataFrame  # as `ELMForecaster.replay` returns them
    steps: pd.DataFrame  # the scores of each method and step
    each: pd.DataFrame  # and of each method and series
    method: str  # the forecaster's own: "kernels" or "windows"
    level: float
    lags: int | None  # what the rivals read, if there are any


def replay_rival(
    name: str,
    own: pd.DataFrame,
    series: list[pd.Series],
    inputs: dict[str, list[pd.DataFrame]],
    lags: int,
    seed: int,
) -> pd.DataFrame:
    """Return one of MODELS' forecasts in place of the forecaster's `own`, from the same origins.

    It learns from the windows that end before the first origin. Each is taken less its latest
    value, so that a trend does not lead it outside the range that it knows.
    """
    horizon, cuts = own.step.max(), own.groupby("series").origin.min()
    spreads = np.array([series[k].iloc[:cut].std() or 1.0 for k, cut in cuts.items()])
    values = [one.to_numpy() / spread for one, spread in zip(series, spreads, strict=True)]

    def window(k: int, t: int) -> np.ndarray:
        past = [inputs["past"][k].iloc[t - 1]] if "past" in inputs else []
        future = inputs["future"][k].to_numpy()[t - 1 : t + horizon] if "future" in inputs else []
        return np.concatenate([values[k][t - lags : t] - values[k][t - 1], *past, *future])

    earlier = [(k, t) for k, cut in cuts.items() for t in range(lags, cut - horizon + 1)]
    latest = sorted(earlier, key=lambda origin: origin[1])[-SEARCH_ROWS:]
    X = np.array([window(k, t) for k, t in latest])
    T = np.array([values[k][t : t + horizon] - values[k][t - 1] for k, t in latest])
    origins = own.loc[own.step == 1, ["series", "origin"]].to_numpy()
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # a search's early stops
        fit = prepare(name, X, T.squeeze(), Split.of("time", None, len(X)), "rmse", seed)
        changes = fit().predict(np.array([window(k, t) for k, t in origins])).ravel()
    last = np.repeat([values[k][t - 1] for k, t in origins], horizon)
    forecast = (last + changes) * spreads[own.series]
    return own.assign(method=name, forecast=forecast, lower=np.nan, upper=np.nan)


def score_each(rows: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """Score each method on each series, with MAPE and R² as `train` gives them."""
    parts = rows.groupby(["method", "series"], sort=False)
    figures = [Answers(part[["true"]], part[["forecast"]], False).figures() for _, part in parts]
    each = scores(rows, by="series").join(pd.DataFrame(figures, dtype=float)[["mape", "r2"]])
    order = ["method", "series", "mae", "rmse", "mape", "r2", "smape", "mase", "coverage"]
    return each.assign(series=[names[k] for k in each.series])[order]
