# %% after: model = ELMRegressor(50, activation="tanh"
assert rmse(new_inside, in_kelvin) > 2 * rmse(new_inside, in_celsius)
assert np.allclose(in_kelvin - in_celsius, 273.15 * (one - 1)) and rmse(1, one) < 0.03
assert rmse(new_inside, cured) < rmse(new_inside, in_celsius)
assert np.allclose(cured, from_celsius)
assert np.allclose(model.predict(new_weather) - 273.15, cured)
means = units.groupby(["activation", "alpha", "targets"])["rmse"].mean().unstack()
harm = means["kelvin"] / means["centred"]
assert (means["kelvin"] > 1.25 * means["Celsius"]).all()
assert (harm["sigmoid"] < harm["tanh"]).all() and (harm["sigmoid"] < harm["relu"]).all()
assert (means["centred"] / means["Celsius"]).between(0.8, 1).all()
for name in activations:
    assert means.loc[name, "kelvin"].min() > 1.25 * means.loc[name, "centred"].min()

# %% after: train, test = next(
mean = {name: values.mean() for name, values in errors.items()}
assert abs(mean["ELM"] - mean["linear regression"]) < 1.5
assert mean["ELM"] < 0.8 * mean["always the mean"] and mean["ELM, no penalty"] > mean["ELM"] + 4
assert mean["ELM, no penalty"] > mean["linear regression"] + 3
assert np.polyfit(y[test], predicted, 1)[0] < 0.7

# %% after: alone = ELMRegressor(
assert rmse(hand(test_angles), arm.predict(test_angles)) < 0.2
assert rmse(hand(test_angles), line.predict(test_angles)) > 5
assert np.allclose(alone.predict(test_angles), arm.predict(test_angles)[:, 1], atol=0.001)

# %% after: for (near, far), (activation, curves)
today, tomorrow = (
    (longer[:, 0] >= 0) & (longer[:, 0] <= 24),
    (longer[:, 0] > 30) & (longer[:, 0] <= 48),
)
for curves in forecasts.values():
    assert rmse(temperature(longer[today]), curves[today]) < 0.4
    assert min(rmse(temperature(longer[tomorrow, 0]), c) for c in curves[tomorrow].T) > 4
sigmoid, relu = forecasts["sigmoid"], forecasts["relu"]
steps = np.abs(np.diff(sigmoid, axis=0))
assert (steps[-1] < 0.03 * steps.max(axis=0)).all() and (sigmoid[-1] < 0).all()
default = ELMRegressor(random_state=0).fit(hours, celsius).predict([[30], [48], [200]])
assert np.ptp(default) < 1e-9 and celsius.min() < default.min() < celsius.max()
bare = {"alpha": 1e-7, "scaling": "standard"}
loose = [ELMRegressor(**bare, random_state=seed).fit(hours, celsius) for seed in range(3)]
assert max(abs(each.predict(longer)[-1, 0]) for each in loose) > 200
assert np.allclose(relu[-1] - relu[-101], relu[-101] - relu[-201], rtol=0.05)

# %% solution: ex-11-clock
assert error < 0.3
wrapped = ELMRegressor(random_state=0).fit(hours % 24, celsius)
assert rmse(temperature(next_day), wrapped.predict(next_day % 24)) < 0.4


# %% wrong: ex-11-clock
def clock(hour):
    return np.hstack([np.cos(hour), np.sin(hour)])


# %% wrong: ex-11-clock
def clock(hour):
    return np.cos(2 * np.pi * hour / 24)


# %% solution: ex-11-bad-reading
assert suspect == 7 and before > 3 * after


# %% wrong: ex-11-bad-reading
def worst_row(readings, predictions):
    return (readings - predictions).argmax()


# %% wrong: ex-11-bad-reading
def worst_row(readings, predictions):
    return readings.argmax()


# %% solution: ex-11-inverse
assert misses["either way"] > 5 * misses["one way"]

# %% wrong: ex-11-inverse
best_elbow = -1


# %% wrong: ex-11-inverse
best_elbow = 0.5
