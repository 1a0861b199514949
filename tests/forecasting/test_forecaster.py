import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.utils import estimator_checks

from elmtutor import ELMForecaster, load_model, save_model
from elmtutor.core.forecasting import lag_windows, mase, seasonal_naive, smape
from elmtutor.core.intervals import conformal_interval

STEPS = np.arange(312)
TRUTH = 50 + 0.3 * STEPS + 8 * np.sin(STEPS * np.pi / 6)
SERIES = TRUTH[:300] + np.random.default_rng(0).normal(0, 0.5, 300)


def forecaster(horizon=12, **options):
    return ELMForecaster(horizon, random_state=0, **options)


@pytest.mark.parametrize(
    "check",
    [
        "no_attributes_set_in_init",
        "parameters_default_constructible",
        "set_params",
        "estimator_cloneable",
    ],
)
def test_scikit_learns_conventions(check):
    getattr(estimator_checks, f"check_{check}")("ELMForecaster", ELMForecaster())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 9))
def test_windows_and_naive_forecasts_by_loops(lags, horizon, spare):
    series = np.arange(lags + horizon + spare) ** 2
    X, T = lag_windows(series, lags, horizon)
    assert [[*x, *t] for x, t in zip(X, T, strict=True)] == [
        list(series[i : i + lags + horizon]) for i in range(spare + 1)
    ]
    assert list(seasonal_naive(X, horizon, lags)[0]) == (list(X[0]) * horizon)[:horizon]


def test_scores_by_hand():
    assert smape(np.array([100, 0]), np.array([50, 0])) == pytest.approx(100 / 3)
    assert mase(np.array([5]), np.array([8]), [1, 9, 3, 5], season=2) == 1


def test_the_conformal_interval_is_the_jackknife_plus_by_refitting():
    rng = np.random.default_rng(0)
    H, t, new = rng.normal(size=(29, 4)), rng.normal(size=29), rng.normal(size=(3, 4))
    fits = [
        Ridge(0.5, fit_intercept=False).fit(np.delete(H, i, 0), np.delete(t, i)) for i in range(29)
    ]
    errors = np.array([abs(t[i] - fit.predict(H[[i]])) for i, fit in enumerate(fits)])
    votes = np.array([fit.predict(new) for fit in fits])
    expected = np.sort(votes - errors, axis=0)[2], np.sort(votes + errors, axis=0)[26]
    assert_allclose(conformal_interval(H, t, new, 0.5), expected)


def test_trend_and_season_need_no_option_and_no_neurons():
    model = forecaster().fit(SERIES)
    assert np.abs(model.predict() - TRUTH[300:]).max() < 1
    assert (model.season_, model.n_hidden_) == (12, 0) and "linear model is kept" in model.explain()


def test_neurons_are_kept_where_they_help():
    chaos = [0.3]
    for _ in range(500):
        chaos.append(3.9 * chaos[-1] * (1 - chaos[-1]))
    errors = forecaster(2).backtest(chaos).groupby("method").mae.mean()
    assert errors["ELM"] < errors["linear"] / 3


def test_no_forecast_depends_on_a_later_value(monkeypatch):
    """Spoil all from a time on: each backtest forecast that was made before it stays the same."""
    made, forecast = [], ELMForecaster._forecast

    def recorded(self, windows, origins, level):
        made.append((origins, np.array(forecast(self, windows, origins, level))))
        return list(made[-1][1])

    monkeypatch.setattr(ELMForecaster, "_forecast", recorded)
    weather, calendar = np.random.default_rng(1).normal(size=(2, 303))
    for cut in 240, 270:
        made.clear()
        for spoil in 0, 1:
            late = spoil * (np.arange(303) >= cut) * -1e3
            inputs = {
                "past": (weather + late)[:300],
                "future": calendar + np.r_[0, 0, 0, late[:300]],
            }
            forecaster(3, n_hidden=20).backtest(SERIES + late[:300], **inputs)
        for (origins, clean), (_, spoilt) in zip(made[:2], made[2:], strict=True):
            assert_array_equal(clean[:, origins <= cut], spoilt[:, origins <= cut])
            assert (
                clean[:, origins > cut] != spoilt[:, origins > cut]
            ).any() and origins.min() == 240


def test_the_backtest_is_what_a_loop_over_origins_gives():
    table = forecaster(4).backtest(SERIES).set_index(["method", "step"])
    model = forecaster(4).fit(SERIES[:240])
    errors = np.array([model.predict(SERIES[:t]) - SERIES[t : t + 4] for t in range(240, 297)])
    assert_allclose(table.rmse["ELM"], np.sqrt(np.mean(errors**2, axis=0)))
    assert table.mase["naive", 1] == pytest.approx(
        mase(SERIES[240:297], SERIES[239:296], SERIES[:240], 12)
    )


@pytest.mark.parametrize("level", [0.5, 0.9])
def test_intervals_cover_their_share(level):
    walks = np.random.default_rng(0).normal(size=(406, 60)).cumsum(axis=0)
    coverage = forecaster(6).backtest(walks, level=level).query("method == 'ELM'").coverage
    assert_allclose(coverage, level, atol=0.04)


def test_a_leading_indicator_is_used():
    orders = np.random.default_rng(0).normal(size=303)
    model = forecaster(3).fit(10 + 2 * orders[:300], past=orders[3:])
    assert_allclose(model.predict(), 10 + 2 * orders[300:], atol=0.05)
    with pytest.raises(ValueError, match=r"past must have shape \(300, 1\)"):
        model.predict(orders[:300])


INDEXES = [
    pd.date_range("2020-01-31", periods=312, freq="ME"),
    pd.date_range("2020-03-20", periods=312, freq="h", tz="Europe/Berlin"),
    pd.bdate_range("2020", periods=312),
    pd.date_range("2020", periods=312, freq="MS") + pd.Timedelta(days=14),
    pd.period_range("2020", periods=312, freq="Q"),
    pd.RangeIndex(1700, 2324, 2),
]


@pytest.mark.parametrize("index", INDEXES, ids=lambda index: str(index[1]))
def test_an_index_is_continued_also_after_loading(index, tmp_path):
    table = pd.DataFrame({"a": SERIES, "b": 2 * SERIES}, index[:300])
    save_model(forecaster().fit(table[:-1]), tmp_path / "model.npz")
    model = load_model(tmp_path / "model.npz")
    assert list(model.predict().index) == list(index[299:311])
    ahead = model.predict(table[["b", "a"]])
    assert list(ahead.index) == list(index[300:]) and ahead.b.mean() > 1.9 * ahead.a.mean()


def test_the_answer_has_the_form_of_the_question():
    model = forecaster().fit([SERIES, 3 * SERIES[60:]])
    assert_allclose(model.predict(), [TRUTH[300:], 3 * TRUTH[300:]], rtol=0.02)
    assert isinstance(model.predict(), list)
    assert model.predict(list(SERIES)).shape == (12,)
    assert model.predict(np.tile(SERIES, (5, 1)).T).shape == (12, 5)


@pytest.mark.parametrize(
    "values", [np.zeros(60), np.full(60, 7.0), 1e-9 * STEPS[:60], 1e12 + STEPS[:60]]
)
def test_flat_and_straight_series(values):
    step = values[-1] - values[-2]
    assert_allclose(forecaster(2).fit(values).predict() - values[-1], [step, 2 * step], 0.02, 1e-12)


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ([*SERIES, np.nan], {}, "NaN"),
        (SERIES[:20], {}, r"too short.*horizon=\d"),
        (SERIES, {"lags": 290}, "fewer `lags"),
        (SERIES, {"lags": "many"}, "unless it is 'auto'"),
        (SERIES, {"horizon": 0}, "horizon must be"),
        (SERIES, {"season": 200}, "too short for `season=200`"),
        (pd.Series(SERIES, range(300, 0, -1)), {}, "index falls"),
        (-SERIES, {"log": True}, "above 0"),
        (pd.Series(SERIES, INDEXES[0][:300][::-1]), {}, "sort_index"),
        (pd.Series(SERIES, INDEXES[0][:301].delete(9)), {}, "no gap"),
        (pd.DataFrame({"day": INDEXES[0], "load": TRUTH}), {}, "set_index"),
    ],
)
def test_bad_input(series, options, message):
    with pytest.raises(ValueError, match=message):
        forecaster(**options).fit(series)


def test_memory_does_not_grow_with_rows_times_lags():
    model, peaks = forecaster(2, lags=150, n_hidden=0, season=1), []
    for rows in 50_000, 90_000:
        series = np.random.default_rng(0).normal(size=rows)
        tracemalloc.start()
        clone(model).fit(series)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] - peaks[0] < 0.2 * 40_000 * 150 * 8
