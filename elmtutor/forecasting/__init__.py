"""An ELM that continues a series: the last values go in, and all of the next ones come out."""

from collections import Counter
from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
import scipy.stats
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.forecasting import naive_error, seasonal_naive, smape
from elmtutor.forecasting.calendar import Forecast, History, numbers_of
from elmtutor.forecasting.search import (
    FEWEST_WINDOWS,
    MAX_LAGS,
    MAX_WINDOWS,
    Contest,
    find_season,
    held_back,
    output_weights,
)
from elmtutor.forecasting.windows import (
    ANCHORS,
    Layout,
    Windows,
    habits_of,
    in_own_units,
    window_features,
)
from elmtutor.models.settings import MAX_NEURONS, RULES, RandomState, count, generator, one_of
from elmtutor.notes import Note, Option, refusal

MAX_HORIZON = 2000
_BACKTEST_WINDOWS = 3000
_LEVELS = np.linspace(0, 1, 201)
_SETTINGS = {
    "lags": count(MAX_LAGS),
    "season": count(MAX_LAGS),
    "n_hidden": count(MAX_NEURONS, at_least=0),
    "alpha": RULES["weight_scale"],
    "log": one_of(False, True),
}


class ELMForecaster(BaseEstimator):
    """Forecast one series or many, every step of the horizon at once.

    The inputs are a window of the last values, less its level. They reach the outputs directly,
    as in a linear model, and through relu neurons. What is "auto" is chosen on the last fifth of
    each series, by mean absolute error. The winner is then fitted to all of it.

    A series is a list or array of numbers, oldest first, or a pandas Series. Several are a table
    with a series in each column, or a list of series of any lengths. They share one network.
    Forecasts have the same form, and an index of dates is continued.

    Parameters
    ----------
    horizon : int, default 12
        How many steps to forecast, up to 2,000.
    lags : int or "auto", default "auto"
        The length of the window. "auto" tries up to five, of at most 400.
    season : int or "auto", default "auto"
        The steps after which the pattern repeats, such as 12 for months. 1 means that none does.
    n_hidden : int or "auto", default "auto"
        "auto" tries up to 2,000, and keeps none unless they gain more than chance would.
    alpha : float or "auto", default "auto"
        The penalty, beside the mean squared error of a window.
    log : bool or "auto", default "auto"
        Whether to work on logarithms, which suits a positive series that grows by percentages.
    random_state : int, optional

    Attributes
    ----------
    lags_, season_, n_hidden_ : int
    log_ : bool
    anchor_ : {"mean", "last", "season", "level"}
        What is subtracted from each window.
    cv_results_ : DataFrame
        The best linear model and each size, with their validation `error`. It is like MASE,
        but for positive series it counts ratios as much as amounts.

    Examples
    --------
    >>> months = np.arange(120)
    >>> sales = 100 + months + 10 * np.sin(2 * np.pi * months / 12)
    >>> model = ELMForecaster(horizon=3, random_state=0).fit(sales)
    >>> model.season_, model.predict().round().tolist()
    (12, [220.0, 226.0, 231.0])
    """

    def __init__(
        self,
        horizon: int = 12,
        *,
        lags: int | str = "auto",
        season: int | str = "auto",
        n_hidden: int | str = "auto",
        alpha: float | str = "auto",
        log: bool | str = "auto",
        random_state: RandomState = None,
    ) -> None:
        self.horizon = horizon
        self.lags = lags
        self.season = season
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.log = log
        self.random_state = random_state

    def fit(
        self,
        series: ArrayLike | list,
        *,
        past: ArrayLike | None = None,
        future: ArrayLike | None = None,
    ) -> Self:
        """Learn to continue the series.

        `past` and `future` are further inputs, with a column for each and a row for each time.
        `past` ends with the series, as measured weather does. `future` goes on for `horizon` more
        rows, as a calendar does. Several series share them, and must then be equally long.
        """
        given = self._given()
        self.__dict__.pop("output_weights_", None)  # a failed fit must leave no model
        history = History.of(series)
        positive = all(values.min() > 0 for values in history.values)
        if given.get("log") and not positive:
            raise ValueError("log=True needs values above 0.")
        _check_length(history, self.horizon, given, holding_back=0)
        self.horizon_ = int(self.horizon)
        self.season_ = given.get("season") or find_season(history.values)
        self.habits_ = habits_of(history.values, self.season_)
        self.input_names_ = [
            None if part is None else list(pd.DataFrame(part)) for part in (past, future)
        ]
        inputs = self._inputs(history, past, future)
        self.input_mean_ = pd.DataFrame(inputs).mean().to_numpy()  # pandas passes over the blanks
        spread = pd.DataFrame(inputs).std().to_numpy()
        self.input_gain_ = 1 / np.where(spread > 1e-12 * np.abs(self.input_mean_), spread, np.inf)
        windows = self._windows(history, inputs, self.habits_)

        contest = Contest(windows, given.get("lags"), generator(self.random_state))
        logs = [given["log"]] if "log" in given else [False, True] if positive else [False]
        linear, *grown = contest.run(logs, given.get("n_hidden"), given.get("alpha"))
        best = min(grown, key=lambda trial: trial.error, default=linear)
        best = best if "n_hidden" in given else contest.winner(linear, best)
        lines = [(trial.n_hidden, *trial.layout, trial.error) for trial in (linear, *grown)]
        self.cv_results_ = pd.DataFrame(lines, columns=["n_hidden", *Layout._fields, "error"])
        self.lags_, self.anchor_, self.log_, self.rescale_ = best.layout
        self.n_hidden_ = best.n_hidden
        self._measure_errors(contest, best.misses)

        origins = windows.origins(windows.starts + self.lags_, windows.ends, MAX_WINDOWS)
        self.input_weights_, self.biases_ = layer = contest.layer(
            best.layout, best.n_hidden, len(origins)
        )
        recent = history.last(self.lags_)
        self.recent_ = dict(vars(recent))
        self.recent_inputs_ = inputs[-self.lags_ - self.horizon_ :]
        sums = contest.sums(origins, best.layout, layer)
        self.output_weights_ = output_weights(
            sums, len(layer[0]) + 1, [best.n_hidden], best.penalties
        )[0]
        return self

    def predict(
        self,
        recent: ArrayLike | list | None = None,
        *,
        past: ArrayLike | None = None,
        future: ArrayLike | None = None,
    ) -> Forecast:
        """Return the next `horizon` values: after the training data, or else after `recent`.

        `recent` needs `lags_` values, unless its dates follow on from the training data. With as
        many series as in training, they are taken to be the same ones, in the same order.
        """
        history, windows = self._present(recent, past, future)
        return history.shaped(self._forecast(windows, windows.ends)[0])

    def predict_interval(
        self,
        recent: ArrayLike | list | None = None,
        *,
        level: float = 0.9,
        past: ArrayLike | None = None,
        future: ArrayLike | None = None,
    ) -> tuple[Forecast, Forecast]:
        """Return the low and the high end of a range that should hold this share of the values.

        It comes from the errors on the latest windows, and assumes that the future is no wilder.
        """
        history, windows = self._present(recent, past, future)
        _, low, high = self._forecast(windows, windows.ends, level)
        return history.shaped(low), history.shaped(high)

    def backtest(
        self,
        series: ArrayLike | list,
        *,
        level: float = 0.9,
        past: ArrayLike | None = None,
        future: ArrayLike | None = None,
    ) -> pd.DataFrame:
        """Score a copy of this forecaster on the last fifth of the series, over rolling origins.

        The copy makes its choices and its fit on the earlier part alone. It then forecasts from
        each later time (at most 3,000 in all), seeing the values up to there, with no refit.

        Returns
        -------
        DataFrame
            A row for each `method` and `step`: `mae`, `rmse`, `smape` (in per cent), `mase`, and
            the `coverage` of the interval. The methods are "ELM", "linear" (the same with no
            neurons), "seasonal naive" (if there is a season) and "naive".
        """
        history, horizon = History.of(series), self.horizon
        _check_length(history, horizon, self._given(), holding_back=1)
        held = np.array([held_back(len(values), horizon) for values in history.values])
        earlier = [values[:-count] for values, count in zip(history.values, held, strict=True)]
        given = {"past": past, "future": future}
        known = {k: pd.DataFrame(v).iloc[: -held[0]] for k, v in given.items() if v is not None}
        elm = clone(self).fit(earlier, **known)
        linear = clone(self).set_params(n_hidden=0).fit(earlier, **known) if elm.n_hidden_ else elm
        windows = elm._windows(history, elm._inputs(history, past, future), elm.habits_)
        origins = windows.origins(windows.ends - held, windows.ends, _BACKTEST_WINDOWS)
        before, true = windows.around(origins, elm.season_)
        forecasts = {
            "ELM": elm._forecast(windows, origins, level),
            "linear": linear._forecast(windows, origins, level),
        }
        seasons = {"seasonal naive": elm.season_} if elm.season_ > 1 else {}
        for name, season in (seasons | {"naive": 1}).items():
            forecasts[name] = [seasonal_naive(before, horizon, season)]
        units = np.array([naive_error(part, elm.season_) or np.nan for part in earlier])
        return pd.concat(_scored(forecasts, true, units[windows.owner(origins)]), ignore_index=True)

    def explain(self) -> str:
        """Return a short text that says what was chosen, and on what evidence."""
        check_is_fitted(self)
        errors = self.cv_results_.set_index("n_hidden").error
        season = "No season was found."
        if self.season_ > 1:
            season = f"The pattern repeats every {self.season_} steps."
        values = "logarithms of the last" if self.log_ else "last"
        lines = [season, f"Inputs: the {values} {self.lags_} values, less {ANCHORS[self.anchor_]}."]
        if self.n_hidden_:
            lines.append(f"Chosen: {self.n_hidden_} relu neurons beside the linear model.")
        elif len(errors) > 1:
            lines.append("Neurons did not clearly help, so the linear model is kept.")
        sizes = ", ".join(
            f"{f'{n} neurons' if n else 'linear'} {error:.3g}" for n, error in errors.items()
        )
        lines += [f"Error on the latest windows, where 1 is a usual change over a season: {sizes}."]
        return "\n".join(lines)

    @property
    def names_(self) -> list:
        """The name of each training series, or None."""
        return History(**self.recent_).names

    @property
    def step_(self) -> str | None:
        """The step of the training dates as a pandas frequency, or None if there were none."""
        end = History(**self.recent_).ends[0]
        return end[1] if end and isinstance(end[1], str) else None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "output_weights_")

    @classmethod
    def __elmtutor_fields__(cls) -> list[str]:
        names = (
            "horizon season lags anchor log rescale n_hidden cv_results habits input_names "
            "input_mean input_gain input_weights biases output_weights recent recent_inputs "
            "step_errors error_quantiles n_stretches"
        )
        return [f"{name}_" for name in names.split()]

    def _given(self) -> dict:
        """Check the settings, and return those that are not left to the search."""
        count(MAX_HORIZON).check("horizon", self.horizon)
        given = {
            name: getattr(self, name)
            for name in _SETTINGS
            if not one_of("auto").allows(getattr(self, name))
        }
        for name, value in given.items():
            _SETTINGS[name].check(f"{name}, unless it is 'auto',", value)
        return given

    def _inputs(self, history: History, past: ArrayLike | None, future: ArrayLike | None) -> Matrix:
        """Return the further columns side by side, with a row for each time and each step ahead."""
        lengths, columns = {len(values) for values in history.values}, []
        parts = zip(
            ("past", "future"), (past, future), self.input_names_, (0, self.horizon_), strict=True
        )
        for title, part, names, ahead in parts:
            if part is None and names is None:
                continue
            if isinstance(part, pd.DataFrame) and names and set(names) <= set(part):
                part = part[names]
            shape = max(lengths) + ahead, len(names or [])
            if part is None or len(lengths) > 1 or pd.DataFrame(part).shape != shape:
                raise ValueError(
                    f"{title} must have shape {shape}: the columns given to fit, and a row for "
                    f"each time{' and each step ahead' if ahead else ''}. With it, all the "
                    "series must be equally long."
                )
            room = np.full((self.horizon_ - ahead, shape[1]), np.nan)
            columns.append(np.vstack([numbers_of(part, title).reshape(shape), room]))
        return np.hstack(columns) if columns else np.empty((0, 0))

    def _windows(self, history: History, inputs: Matrix, habits: np.ndarray) -> Windows:
        inputs = (inputs - self.input_mean_) * self.input_gain_
        n_future = len(self.input_names_[1] or [])
        return Windows.of(history.values, habits, inputs, n_future, self.horizon_, self.season_)

    def _present(
        self, recent: ArrayLike | list | None, past: ArrayLike | None, future: ArrayLike | None
    ) -> tuple[History, Windows]:
        check_is_fitted(self)
        trained = History(**self.recent_)
        if recent is None:
            if past is not None or future is not None:
                raise ValueError(
                    "past and future go with recent. Without it, those of fit are used."
                )
            return trained, self._windows(trained, self.recent_inputs_, self.habits_)
        if isinstance(recent, pd.DataFrame) and recent.columns.is_unique:
            same_names = Counter(recent.columns) == Counter(trained.names)
            recent = recent[trained.names] if same_names else recent
        history = History.of(recent, step=trained.ends[0] and trained.ends[0][1])
        inputs = self._inputs(history, past, future)
        longer = history.after(trained)
        if inputs.size and (added := len(longer.values[0]) - len(history.values[0])):
            inputs = np.vstack([self.recent_inputs_[:added], inputs])
        if (shortest := min(map(len, longer.values))) < self.lags_:
            raise ValueError(
                f"The model needs the last {self.lags_} values of a series, and has {shortest}."
            )
        same = len(longer.values) == len(trained.values)
        habits = self.habits_ if same else habits_of(longer.values, self.season_)
        if self.log_ and not same and min(values.min() for values in longer.values) <= 0:
            raise ValueError("The model works on logarithms, so new series need values above 0.")
        return longer, self._windows(longer, inputs, habits)

    def _forecast(self, windows: Windows, origins: Vector, level: float = 0.9) -> list[Matrix]:
        """Return the forecasts, and the low and the high ends of their intervals."""
        RULES["validation_ratio"].check("level", level)
        # The fewer stretches the errors come from, the less their quantile can be trusted.
        tail = (1 + level) / 2
        doubt = scipy.stats.t.ppf(tail, self.n_stretches_) / scipy.stats.norm.ppf(tail)
        reach = doubt * np.interp(level, _LEVELS, self.error_quantiles_) * self.step_errors_
        layout, parts = Layout(self.lags_, self.anchor_, self.log_, self.rescale_), []
        for block in windows.blocks(origins, layout, self.n_hidden_):
            H = window_features(block.X, self.input_weights_.astype(float), self.biases_)
            middle = block.base + block.scale * (H @ self.output_weights_)
            parts.append([middle, middle - block.unit * reach, middle + block.unit * reach])
        # A series that rests on zero again and again, as rain does, cannot go below it.
        floor = np.where(windows.habits[0, windows.owner(origins), 4:] > 0.02, 0, -np.inf)
        answers = in_own_units(np.concatenate(parts, axis=1), self.log_)
        return list(np.maximum(answers, floor))

    def _measure_errors(self, contest: Contest, misses: Matrix) -> None:
        """Keep how the errors grow with the step, and their spread with that growth taken out."""
        self.step_errors_ = np.maximum(isotonic_regression(misses.mean(axis=0)).x, 1e-300)
        self.error_quantiles_ = np.quantile(misses / self.step_errors_, _LEVELS)
        self.n_stretches_ = int(contest.stretch.max()) + 1


def longest_horizon(length: int, lags: int = 1, holding_back: int = 1) -> int:
    """Return the longest horizon for a series of this length. A backtest holds back a part."""

    def fits(horizon: int) -> bool:
        left = length
        for _ in range(holding_back + 1):
            left -= held_back(left, horizon)
        return left - horizon + 1 - lags >= FEWEST_WINDOWS

    return next((h for h in range(min(length // 2, MAX_HORIZON), 0, -1) if fits(h)), 0)


def _check_length(history: History, horizon: int, given: dict, holding_back: int) -> None:
    length, lags = min(map(len, history.values)), given.get("lags", 1)
    if given.get("season", 1) > max(1, (length - holding_back * held_back(length, horizon)) // 2):
        raise refusal(
            f"A series of {length} values is too short for ", Option("season", given["season"]), "."
        )
    if horizon > (most := longest_horizon(length, lags, holding_back)):
        fault = f"A series of {length} values is too short to learn and check {horizon} steps ahead"
        fewer = Note(", or fewer ", Option("lags")) if lags > 1 else ""
        shorter = Note(", or use ", Option("horizon", most)) if most else ""
        raise refusal(fault, ". Add earlier values", shorter, fewer, ".")


def _scored(
    forecasts: dict[str, list[Matrix]], true: Matrix, unit: Vector
) -> Iterator[pd.DataFrame]:
    for method, (forecast, *interval) in forecasts.items():
        misses = np.abs(true - forecast)
        scores = {
            "mae": misses.mean(axis=0),
            "rmse": np.sqrt(np.mean(misses**2, axis=0)),
            "smape": smape(true, forecast, axis=0),
            "mase": pd.DataFrame(misses / unit[:, None]).mean().to_numpy(),
            "coverage": np.nan,
        }
        if interval:
            scores["coverage"] = np.mean((interval[0] <= true) & (true <= interval[1]), axis=0)
        yield pd.DataFrame({"method": method, "step": np.arange(1, true.shape[1] + 1), **scores})
