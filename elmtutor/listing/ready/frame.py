# ruff: noqa: ANN001, ANN201, F821
# mypy: ignore-errors
"""What every script does: read, split, scale, report and draw.

A script's own file adds `PICTURE` and `fit(X, T, X_new, ax)`, and may replace a setting. X and
X_new are standardised. T has a column for each class, or one for a standardised quantity. `fit`
draws its progress on `ax`, and returns the outputs for X_new.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.font_manager import get_font_names
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

FILE = ""  # your Excel or .csv file, with the target last. Leave it empty for an example.
HEADER = 0  # None if the first row holds data, not names
ENCODING = "utf-8"  # of a .csv file. Chinese Excel saves "gbk".
CLASSES = None  # True if the target holds classes, False for a quantity, None to guess
EXAMPLE = load_wine
FONTS = {"Microsoft YaHei", "Arial Unicode MS"}  # for Chinese labels, on Windows and macOS
LINUX_FONTS = {"Noto Sans CJK JP", "WenQuanYi Micro Hei", "Droid Sans Fallback"}

if __name__ == "__main__":
    if not FILE:
        sheet = EXAMPLE(as_frame=True).frame
    elif FILE.lower().endswith(".csv"):
        sheet = pd.read_csv(FILE, header=HEADER, encoding=ENCODING)
    else:
        engine = None if FILE.lower().endswith(".xls") else "openpyxl"  # None lets pandas choose
        sheet = pd.read_excel(FILE, header=HEADER, engine=engine)
    rows = sheet.dropna()
    text = list(rows.iloc[:, :-1].select_dtypes(exclude="number"))
    X = pd.get_dummies(rows.iloc[:, :-1], columns=text).to_numpy(float)
    y = np.array(rows.iloc[:, -1].tolist())
    if CLASSES is None:  # text, or a few numbers that each come many times
        CLASSES = y.dtype.kind == "U" or len(set(y)) <= min(20, len(y) / 5)
    print(f"Using the {len(rows)} of {len(sheet)} rows with no gaps. Target: {rows.columns[-1]}")
    print(f"CLASSES = {CLASSES}. Features read as categories: {text}")

    # The training rows alone set the scales and the model. The test rows are used once, at the end.
    y, strata = (y, y) if CLASSES else (y.astype(float), None)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=strata, random_state=0)
    scaler = StandardScaler().fit(X)
    T = pd.get_dummies(y).to_numpy(float) if CLASSES else (y[:, None] - y.mean()) / y.std()
    plt.rc("font", family=["sans-serif", *sorted((FONTS | LINUX_FONTS) & set(get_font_names()))])
    figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4.5), layout="constrained")
    outputs = fit(scaler.transform(X), T, scaler.transform(X_test), left)

    if CLASSES:
        predicted = np.unique(y)[outputs.argmax(axis=1)]
        print(f"Test accuracy: {np.mean(predicted == y_test):.1%}")
        metrics.ConfusionMatrixDisplay.from_predictions(y_test, predicted, ax=right, cmap="Blues")
        plt.setp(right.get_xticklabels(), rotation=30, ha="right", parse_math=False)  # $ stays $
        plt.setp(right.get_yticklabels(), parse_math=False)
    else:
        predicted = outputs[:, 0] * y.std() + y.mean()
        print(f"Test RMSE: {metrics.root_mean_squared_error(y_test, predicted):.4g}")
        print(f"Always answering the mean: {np.sqrt(np.mean((y_test - y.mean()) ** 2)):.4g}")
        right.scatter(y_test, predicted, alpha=0.6)
        right.axline((y.mean(), y.mean()), slope=1, color="grey", linestyle="--")
        right.set(xlabel="True value", ylabel="Predicted value")
    right.grid(False)
    figure.savefig(PICTURE, dpi=150)
    plt.show()
