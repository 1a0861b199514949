# %% after: width, alpha = 30, 0.01
limit, by_size = rmse(t_val, by_hand), fourier.groupby("neurons").error.mean()
assert by_size[25] > 1.8 * limit and abs(by_size[1600] / limit - 1) < 0.1

# %% after: theirs = KernelRidge(
assert all(np.allclose(model.predict(X_val), by_hand) for model in (ours, theirs))

# %% after: automatic = KernelELMRegressor()
assert errors.max() > 3 * errors.min() and errors[:, -1].argmin() < errors[:, 5].argmin()
A = kernel_train(X, t, automatic.width_, automatic.alpha_)
found = rmse(t_val[:300], kernel_predict(X_val[:300], X, A, automatic.width_))
assert found < 1.05 * errors.min()

# %% after: factors = {rounds:
assert factors[1][:5].min() > 2 * factors[1][5:].max() > 4 * factors[3][5:].max()

# %% after: by_metric =
assert (by_metric["diagonal"] < 0.85 * by_metric["None"]).all() and by_metric.min().min() < 1.12

# %% after: by_count =
assert by_count[300] < 1.02 * by_count[600] < by_count[25]

# %% after: memory = datasets.results(
assert memory.rows[0] == 100_000 and memory.peak_mb[0] < 1000

# %% after: mix = pd.DataFrame(
assert mix["validation RMSE"].idxmin() == "blend"

# %% after: blend = ELMBlendRegressor(
assert len(blend.cv_results_) == 11 and rmse(t_test, blend.predict(X_test)) < 1.15

# %% after: overall = {"mean"
for mean in overall.values():
    assert mean.idxmax() == "blend" and mean["blend"] - mean["CatBoost"] < 0.5
lead = accuracy["blend"] - accuracy["CatBoost"]
assert set(lead.nsmallest(2).index) == {"magic", "avila"}
assert (lead[["letter", "satimage", "wdbc"]] > 0.4).all()

# %% after: def against_catboost(
six, others = (np.log(share).groupby("dataset").mean() for share in shares.values())
assert 0.94 < np.exp(six.mean()) < 0.96 and six.idxmin() == "airfoil"
assert set(six[six.abs() < 0.02].index) == {"energy", "wine_quality"}
assert len(others) == 7 and others.mean() < six.mean()
assert others.idxmin() == "residential_building" and others.min() < others.sum() / 2

# %% after: new = 100 * unseen
assert len(new) == 11 and abs(new["blend"].mean() - new["CatBoost"].mean()) < 0.5

# %% after: timing = datasets.results(
ratio = seconds["blend"] / seconds["CatBoost"]
assert ratio["all"] < 1 and ratio["regression"] > 3

# %% solution: ex-24-laplace
assert np.allclose(mine, package.predict(X_test), atol=1e-4)


# %% wrong: ex-24-laplace
def laplace(A, B, width):
    return np.exp(-np.sum((A[:, None] - B) ** 2, axis=2) / width)


# %% solution: ex-24-far
assert abs(far - 1) < 0.01
default = KernelELMRegressor().fit(line, 2 * line.ravel())
assert np.allclose(default.predict([[5], [1000]]), [10, 1], atol=0.1)

# %% wrong: ex-24-far
far_away = "2000"

# %% solution: ex-24-in-sample
assert its_weight == 1 and rmse(t_test, four[-1].predict(X_test)) > 0.98 * t_test.std()

# %% wrong: ex-24-in-sample
its_weight = 0
