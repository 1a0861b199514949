from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from elmtutor.lab.cli import build_parser

# %% after: X, y = table.X
assert len(raw) > len(wines) and raw.columns[0].startswith("Wine lab")
assert list(X) == ["malic_acid", "ash", "magnesium", "colour"] and len(X) == len(wines)
assert X.isna().sum().sum() == 3 and np.isnan(X.loc[2, "ash"])
assert y.tolist() == lab["vineyard"].tolist()

# %% after: for position, name in enumerate(leak):
without, same_sheet, new_sheet = leak.mean()
assert same_sheet > without + 0.04 and new_sheet < without - 0.2

# %% after: encoder = TableEncoder(
assert codes[0] != 0 and colours.tolist() == ["deep", "medium", "pale"]
ours = encode(X, medians, colours)
assert np.array_equal(encoder.transform(X), ours) and ours[2, 1] == medians["ash"]

# %% after: full = wines.drop(
means = gaps.groupby(["way", "missing"])["accuracy"].mean()
assert round(1 / 0.8**13) == 18
assert means["fill the gaps", 20] > means["fill the gaps", 0] - 3
assert means["drop the rows", 20] < means["fill the gaps", 20] - 10

# %% after: figure, (left, right) = plt.subplots(1, 2, figsize=(7.6, 3.9
assert pd.Series(from_weights).value_counts(normalize=True).max() > 0.9
assert model.score(X_test, y_test) > 0.7

# %% after: other_unit = new.assign(
assert np.array_equal(loaded.predict_proba(X_test), model.predict_proba(X_test))
assert np.array_equal(loaded.predict(new), model.predict(arrivals))
assert "magnesium" in str(caught[0].message)

# %% after: both = pd.DataFrame(
assert both.loc[0, "test"] == model.score(X_test, y_test) > both.loc[0, "training"]
assert 0 < both["training"].mean() - both["test"].mean() < 0.05
assert both.loc[0, "test"] > both["test"].mean() + 0.02 and len(test) == 52
line = make_pipeline(TableEncoder(impute=True), StandardScaler(), LogisticRegression())
assert line.fit(X_train, y_train).score(X_test, y_test) >= both.loc[0, "test"] - 0.02
larger = make_pipeline(TableEncoder(impute=True), ELMClassifier(500, random_state=0))
assert larger.fit(X_train, y_train).score(X_test, y_test) < both.loc[0, "test"] + 0.04

# %% after: elmtutor compare lab.xlsx
build_parser().parse_args(["compare", "lab.xlsx", "--missing", "impute"])
build_parser().parse_args(["train", "lab.xlsx", "--group", "bottle"])
build_parser().parse_args(["train", "lab.xlsx", "--split", "time"])

# %% after: Your friend gets the same sheet back
assert read_table(folder / "answers.xlsx").y.tolist() == loaded.predict(new).tolist()
assert np.array_equal(load_model(folder / "run/model.npz").predict(X_test), model.predict(X_test))

# %% wrong: ex-12-decimal
first_mass = 1250

# %% solution: ex-12-sentinel
assert 700 < as_numbers.std() / as_gaps.std() < 1500
assert "holds -999" in str(caught[0].message)
logged.replace(-999, -9).to_csv(folder / "milder.csv", index=False)
with warnings.catch_warnings(action="error"):
    assert read_table(folder / "milder.csv").X["ash"].min() == -9

# %% wrong: ex-12-sentinel
std_as_gaps = std_as_numbers

# %% solution: ex-12-new-category
assert not encoded[0, 3:].any()

# %% wrong: ex-12-new-category
colour_columns = [0, 0, 1]
