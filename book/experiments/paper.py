"""Re-run the UCI experiments of the STA-ELM paper: Figures 1 and 4, and Tables 1, 2 and 5.

    python book/experiments/paper.py --jobs 2

Each method fills paper_METHOD.csv. `validation` and `test` are accuracy in % for the
classification sets, and RMSE for the regression sets. Inputs are standardised, and STA-ELM moves
columns: sta_readings.py tries the alternatives. Every set has the same ten seeds. The timings
come last, and need an idle machine.
"""

import argparse
from functools import partial
from typing import Any

import numpy as np
import paper_cost
from harness import Row, Stopwatch, command_line, grid, run
from sklearn.base import clone, is_classifier
from threadpoolctl import threadpool_limits

from elmtutor import BLSClassifier, ELMClassifier, ELMRegressor, datasets, stratified_split
from elmtutor.core.direct import ridge_from_sums
from elmtutor.core.losses import one_hot
from elmtutor.core.metrics import accuracy, rmse

NAMED = ["wdbc", "spambase", "dry_bean", "avila"]
UNNAMED = ["ionosphere", "segmentation", "satimage", "pendigits", "letter", "magic"]
REGRESSION = ["concrete", "airfoil", "ccpp", "abalone"]
SIZES = range(10, 101, 10)
PENALTIES = np.logspace(-7, 1, 9)

PAPER_ADAM = {"rate": 0.001, "decays": (0.09, 0.99), "epsilon": 1e-6, "whiten": False}
TUNED_ADAM = {"rate": 0.3, "iterations": 100}  # chosen on validation rows of the named sets
METHODS: dict[str, dict[str, Any]] = {
    "pinv": {"solver": "pinv"},
    "ridge": {"solver": "ridge"},
    "admm": {"solver": "admm"},
    "adam": {
        "solver": "adam",
        "alpha": 0,
        "solver_options": PAPER_ADAM | {"loss": "squared_error"},
    },
    "bls": {"n_windows": 6},  # 60 feature nodes: more than any of the sets has features
    "sta": {"solver": "sta"},
    # Controls. The first two have STA-ELM's loss and no random search.
    "lbfgs": {"solver": "lbfgs", "solver_options": {"iterations": 50}},
    "adam-tuned": {"solver": "adam", "solver_options": TUNED_ADAM},
    "class-number": {"solver": "pinv"},  # one output, which is rounded to a class
}
ON_CROSS_ENTROPY = ["lbfgs", "adam-tuned"]
PENALISED = ["ridge", "admm", "bls", *ON_CROSS_ENTROPY]
FOR_CLASSES_ONLY = ["bls", "lbfgs", "class-number"]
_LOADED: dict[str, tuple] = {}  # functools.cache cannot be sent to a Dask worker


def load(dataset: str) -> tuple[np.ndarray, np.ndarray]:
    if dataset not in _LOADED:
        X, y = datasets.load(dataset)
        y = y.to_numpy(float) if dataset in REGRESSION else np.unique(y, return_inverse=True)[1]
        _LOADED[dataset] = np.ascontiguousarray(X), y
    return _LOADED[dataset]


def split(dataset: str, y: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the rows for training (56%), validation (14%) and testing (30%)."""
    strata = np.zeros(len(y)) if dataset in REGRESSION else y
    rest, test = stratified_split(strata, 0.7, seed=seed)
    train, validation = stratified_split(strata[rest], 0.8, seed=seed)
    return rest[train], rest[validation], test


def make_model(method: str, dataset: str, n_hidden: int, seed: int, parts: tuple) -> Any:
    """Return the unfitted model, with its penalty chosen on the training and validation parts."""
    settings = METHODS[method] | {"scaling": "standard", "random_state": seed}
    if method == "bls":
        model = BLSClassifier(n_hidden, **settings)
    else:
        Model = ELMRegressor if dataset in REGRESSION or method == "class-number" else ELMClassifier
        model = Model(n_hidden, weights="tutorial", **settings)
    if method in PENALISED:
        logits = method in ON_CROSS_ENTROPY and is_classifier(model)
        # Cross-entropy takes a tenth of ridge's penalty, as it does with alpha="loo".
        model.set_params(alpha=validated_penalty(model, *parts) / (10 if logits else 1))
    return model


def validated_penalty(model: Any, train: tuple, validation: tuple) -> float:
    """Return the ridge penalty that does best on the validation rows. Ties take the middle."""
    (X, y), (X_val, y_val) = train, validation
    quickest = {"solver": "ridge", "solver_options": None}
    layer = clone(model).set_params(alpha=1.0, **(quickest if hasattr(model, "solver") else {}))
    layer.fit(X, y)
    H, H_val = layer.hidden_output(X), layer.hidden_output(X_val)
    T = one_hot(y, y.max() + 1) if is_classifier(model) else y - y.mean()
    gram, moment = H.T @ H, H.T @ T
    outputs = [H_val @ ridge_from_sums(gram, moment, alpha) for alpha in PENALTIES]
    if is_classifier(model):
        errors = np.array([np.mean(scores.argmax(axis=1) != y_val) for scores in outputs])
    else:
        errors = np.array([rmse(y_val, scores + y.mean()) for scores in outputs])
    tied = PENALTIES[errors == errors.min()]
    return float(tied[len(tied) // 2])


def parts_of(dataset: str, seed: int) -> list[tuple[np.ndarray, np.ndarray]]:
    X, y = load(dataset)
    return [(X[rows], y[rows]) for rows in split(dataset, y, seed)]


def score(dataset: str, model: Any, X: np.ndarray, y: np.ndarray) -> float:
    predicted = model.predict(X)
    if dataset in REGRESSION:
        return rmse(y, predicted)
    return 100 * accuracy(y, predicted.round().clip(0, load(dataset)[1].max()))


def measure(method: str, seed: int, dataset: str) -> list[Row]:
    train, validation, test = parts_of(dataset, seed)
    rows = []
    for n_hidden in SIZES:
        with threadpool_limits(1):
            model = make_model(method, dataset, n_hidden, seed, (train, validation)).fit(*train)
        parts = {"validation": validation, "test": test}
        scores = {name: f"{score(dataset, model, *part):.4g}" for name, part in parts.items()}
        rows.append({"n_hidden": n_hidden, **scores})
    return rows


def plan(method: str, args: argparse.Namespace) -> list[Row]:
    """List the runs seed by seed, so that an unfinished table is still balanced."""
    sets = [name for name in args.sets if name not in REGRESSION or method not in FOR_CLASSES_ONLY]
    return grid(seed=range(30 if args.full else args.repeats), dataset=sets)


def describe(dataset: str) -> Row:
    X, y = load(dataset)
    counts = zip(["train", "validation", "test"], map(len, split(dataset, y, 0)), strict=True)
    classes = 0 if dataset in REGRESSION else y.max() + 1
    return {**dict(counts), "features": X.shape[1], "classes": classes}


def time_fit(dataset: str, method: str) -> Row:
    train, validation, _ = parts_of(dataset, 0)
    model = make_model(method, dataset, 100, 0, (train, validation))
    with threadpool_limits(1):
        model.fit(*train)  # to warm up
        with Stopwatch() as watch:
            model.fit(*train)
    return {"seconds": watch.seconds}


def main() -> None:
    parser = command_line(__doc__)
    parts, all_sets = [*METHODS, "timings"], NAMED + UNNAMED + REGRESSION
    parser.add_argument("--full", action="store_true", help="the paper's 30 repeats")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="parts to run")
    parser.add_argument("--sets", nargs="+", choices=all_sets, default=all_sets)
    parser.add_argument("--repeats", type=int, default=10, help="seeds for each set (default: 10)")
    args = parser.parse_args()

    run("paper_sets", describe, grid(dataset=args.sets), args)
    for method in (name for name in args.only if name in METHODS):
        if runs := plan(method, args):
            run(f"paper_{method}", partial(measure, method), runs, args)
    if "timings" in args.only:
        args.jobs, args.scheduler = 1, None
        timed = [name for name in args.sets if name not in REGRESSION]
        run("paper_clock", time_fit, grid(dataset=timed, method=list(METHODS)[:-1]), args)
        run("paper_cost", paper_cost.measure, paper_cost.RUNS, args)


if __name__ == "__main__":
    main()
