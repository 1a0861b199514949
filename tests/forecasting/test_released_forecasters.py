"""Forecasters that a release wrote in format 2, and their data. Never change either."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from elmtutor import load_model, save_model

FOLDER = Path(__file__).parents[1] / "fixtures" / "forecasters"
t = np.arange(123)
noise = np.random.RandomState(0).normal(size=(6, 123))
wave = np.sin(t * np.pi / 3)
walk = noise[0].cumsum()
swell = noise[1].reshape(3, 41).cumsum(axis=1).ravel()
pattern = noise[2, :120].reshape(20, 6).cumsum(axis=0).ravel() + 9 * wave[:120]


def dated(values, start, freq, **options):
    return pd.Series(values[:120], pd.date_range(start, periods=120, freq=freq, **options))


CASES = {  # settings, series, further inputs
    "walk": ({"n_hidden": 5}, dated(walk, "2020", "B"), {}),
    "level": ({}, dated(5 + noise[1], "2020-01-31", "ME"), {}),
    "pattern": ({"n_hidden": 5, "season": 6, "lags": 7}, pd.Series(pattern), {}),
    "growth": (
        {"log": True, "n_hidden": 5},
        dated(np.exp(0.03 * t + 0.2 * wave + 0.02 * noise[3]), "2020-03-26", "h", tz="Europe/Oslo"),
        {},
    ),
    "drifting": ({"lags": 12}, (0.3 * walk + noise[4])[:120], {}),
    "swelling": (
        {"n_hidden": 5},
        (wave * np.exp(t / 30) + noise[4] * np.exp(t / 30) / 3)[:120],
        {},
    ),
    "rain": ({}, np.maximum(noise[3] + wave, 0)[:120], {}),
    "inputs": (
        {"n_hidden": 5},
        dated(20 + np.roll(noise[4], 3) + 2 * noise[5] + 0.3 * swell, "2020", "D"),
        {"past": pd.DataFrame({"wind": noise[4, :120]}), "future": noise[5]},
    ),
    "table": (
        {"n_hidden": 5},
        pd.DataFrame(
            {"a": 30 + walk + wave, "b": 9 + swell + 3 * wave},
            pd.period_range("1990", periods=123, freq="Q"),
        ),
        {},
    ),
    "ragged": ({}, [50 + walk + 4 * wave, (7 + noise[2] + wave)[:90]], {}),
}


def answers(model, series, inputs):
    """Return forecasts and intervals: after training, after the same data, and for new series."""
    found = [model.predict(), *model.predict_interval(), *model.predict_interval(level=0.5)]
    found += [model.predict(series, **inputs), *model.predict_interval(series, **inputs)]
    if not inputs:
        new = list(40 + swell + noise[:3])
        found += [model.predict(new), *model.predict_interval(new)]
    labels = [str(label) for label in found[0].index] if hasattr(found[0], "iloc") else None
    return {"labels": labels, "numbers": np.concatenate(list(map(np.ravel, found))).tolist()}


@pytest.mark.parametrize("name", CASES)
def test_a_forecaster_of_format_2_answers_as_it_did(name, tmp_path):
    expected = json.loads((FOLDER / f"{name}.json").read_text())
    model = load_model(FOLDER / f"{name}.npz")
    save_model(model, tmp_path / "again.npz")
    for one in model, load_model(tmp_path / "again.npz"):
        found = answers(one, *CASES[name][1:])
        assert found["labels"] == expected["labels"] and "100% of the forecast" in one.explain()
        assert_allclose(found["numbers"], expected["numbers"], rtol=1e-9, atol=1e-9)
