"""Re-run the STA-ELM paper's MedMNIST study (its section 3.2) on the official splits.

    python book/experiments/medmnist.py --jobs 2

It uses every MedMNIST file that is on this computer, and downloads Breast and Retina if none is.
Name a step to run only that one. The steps, and the tables they write:

    sets     medmnist_sets    Table 3, with the accuracy of always answering the largest class
    runs     medmnist_runs    every method, setting and seed; Figure 3 comes from these
    curves   medmnist_curves  Figure 2: the search, at the setting that validation chose
    times    medmnist_times   the chosen settings fitted again, on one thread: keep the machine idle
    table    medmnist         Table 4, with the ResNets that resnet.py has trained

The paper does not say how it scales pixels or draws neurons. Every method but the image ELM gets
standardised pixels, and we try two hidden layers.
"""

import argparse
from typing import Any

import numpy as np
import pandas as pd
from harness import Row, Stopwatch, command_line, grid, run
from medmnist_scores import choose, image_sets, mean_auc, write_table
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from elmtutor import ELMClassifier, ImageELMClassifier, datasets
from elmtutor.core.losses import one_hot
from elmtutor.core.sta_elm import random_start, sta_elm
from elmtutor.core.sta_fast import FastCrossEntropy

ITERATIONS = {"breastmnist": 2500, "retinamnist": 2500, "dermamnist": 3000, "pathmnist": 5000}
LAYERS = ["tutorial", "normal"]
PAPERS_ADAM = {"rate": 0.001, "decays": (0.09, 0.99), "epsilon": 1e-6, "whiten": False}
SIZES = [25, 100, 200, 400, 800]
SEARCH_SIZES = {"retinamnist": SIZES[:3]}  # there the search is slow, and overfits already
SVM_COSTS = [0.0001, 0.001, 0.01, 0.1]
SPLITS = ["train", "validation", "test"]
KEYS = ["dataset", "method", "setting", "n_hidden", "iterations"]


def load(dataset: str, split: str, flat: bool = True) -> tuple[np.ndarray, np.ndarray]:
    images, y = datasets.load(dataset, split=split)
    return (np.divide(images.reshape(len(y), -1), 255, dtype=np.float32) if flat else images), y


def build(method: str, setting: str, n_hidden: int, iterations: int, seed: int, rows: int) -> Any:
    if method == "Image ELM":
        return ImageELMClassifier(random_state=seed)
    if method == "Linear SVM":
        cost = float(setting.removeprefix("C="))
        # The same objective. On a large set, the exact solver would need hours and gigabytes.
        approximate = SGDClassifier(alpha=1 / (cost * rows), random_state=seed)
        svm = approximate if rows > 5000 else SVC(C=cost, kernel="linear")
        return make_pipeline(StandardScaler(), svm)
    solvers: dict[str, Row] = {
        "ELM": {"solver": "pinv"},
        "Adam-ELM": {
            "solver": "adam",
            "alpha": 0,
            "solver_options": PAPERS_ADAM | {"loss": "squared_error"},
        },
        "STA-ELM": {"solver": "sta", "solver_options": {"iterations": iterations}},
    }
    options = solvers[method] | {"weights": setting}
    return ELMClassifier(
        n_hidden, scaling="standard", dtype="float32", random_state=seed, **options
    )


def fit(dataset: str, method: str, **settings: Any) -> tuple[Any, Stopwatch]:
    X, y = load(dataset, "train", flat=method != "Image ELM")
    model = build(method, rows=len(y), **settings)
    with threadpool_limits(1), Stopwatch() as watch:
        model.fit(X, y)
    return model, watch


def describe(dataset: str) -> Row:
    labels = {}
    for split in SPLITS:
        images, labels[split] = datasets.load(dataset, split=split)
    counts = np.bincount(labels["train"])
    return {split: len(y) for split, y in labels.items()} | {
        "features": images[0].size,
        "classes": len(counts),
        "largest_class_accuracy": np.mean(labels["test"] == counts.argmax()),
    }


def measure(dataset: str, method: str, **settings: Any) -> Row:
    model, row = fit(dataset, method, **settings)[0], {}
    for split in SPLITS:
        X, y = load(dataset, split, flat=method != "Image ELM")
        scores = getattr(model, "predict_proba", model.decision_function)(X)
        scores = np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
        row[f"{split}_accuracy"] = np.mean(scores.argmax(axis=1) == y)
        row[f"{split}_auc"] = mean_auc(y, scores)
    return row


def time_fit(**settings: Any) -> Row:
    fit(**settings | {"iterations": 10})  # to warm up
    return {"seconds": fit(**settings)[1].seconds}


def follow_search(dataset: str, setting: str, n_hidden: int, iterations: int, seed: int) -> list:
    """Record the search at about 50 of its iterations, most of them early."""
    X, y = load(dataset, "train")
    rng = np.random.default_rng(seed)
    layer = ELMClassifier(
        n_hidden, scaling="standard", dtype="float32", random_state=rng, weights=setting
    ).fit(X, y)
    H, T = layer.hidden_output(X), one_hot(y, len(layer.classes_))
    X, y = load(dataset, "test")
    H_test = layer.hidden_output(X)
    marks = set(np.geomspace(1, iterations, 60).round().astype(int))
    accuracy = {}

    def record(iteration: int, beta: np.ndarray) -> None:
        if iteration in marks:
            accuracy[iteration] = np.mean((H_test @ beta).argmax(axis=1) == y)

    start = FastCrossEntropy(H, T, random_start(n_hidden, T.shape[1], rng))
    _, history = sta_elm(start, iterations=iterations, callback=record, seed=rng)
    return [
        {"iteration": i, "cross_entropy": history[i - 1], "test_accuracy": share}
        for i, share in accuracy.items()
    ]


def plan(dataset: str, args: argparse.Namespace) -> list[Row]:
    """List the runs for one data set. Zero marks a setting that a method does not have."""
    sizes, seeds = args.sizes or SIZES, range(args.repeats)
    searched = args.sizes or SEARCH_SIZES.get(dataset, SIZES)
    methods = {
        "Image ELM": (["defaults"], [0], 0, range(max(10, args.repeats))),
        "Linear SVM": ([f"C={cost}" for cost in SVM_COSTS], [0], 0, [0]),
        "ELM": (LAYERS, sizes, 0, seeds),
        "Adam-ELM": (LAYERS, sizes, 200, seeds),
        "STA-ELM": (LAYERS, searched, args.iterations or ITERATIONS[dataset], seeds),
    }
    return [
        {"dataset": dataset, "method": method} | settings
        for method, (kinds, n_hidden, iterations, its_seeds) in methods.items()
        if method in (args.methods or methods)
        for settings in grid(
            setting=kinds, n_hidden=n_hidden, iterations=[iterations], seed=its_seeds
        )
    ]


def chosen_runs(args: argparse.Namespace) -> pd.DataFrame:
    """Return the settings of the runs that each method did best with on the validation split."""
    runs = pd.read_csv(args.results / "medmnist_runs.csv", comment="#")
    wanted = runs.dataset.isin(args.datasets) & runs.method.isin(args.methods or runs.method)
    return choose(runs[wanted], KEYS)[[*KEYS, "seed"]]


def main() -> None:
    parser = command_line(__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("step", nargs="?", choices=["sets", "runs", "curves", "times", "table"])
    parser.add_argument("--datasets", nargs="+", choices=list(ITERATIONS))
    methods = ["Image ELM", "Linear SVM", "ELM", "Adam-ELM", "STA-ELM"]
    parser.add_argument("--methods", nargs="+", choices=methods)
    parser.add_argument("--sizes", nargs="+", type=int, help=f"default: {SIZES}")
    parser.add_argument("--iterations", type=int, help="of the search (default: the paper's)")
    parser.add_argument("--repeats", type=int, default=3, help="seeds; the paper has 30")
    args = parser.parse_args()
    args.datasets = args.datasets or image_sets()
    if args.step in (None, "sets"):
        run("medmnist_sets", describe, grid(dataset=args.datasets), args)
    if args.step in (None, "runs"):
        run("medmnist_runs", measure, [r for name in args.datasets for r in plan(name, args)], args)
    if args.step in (None, "curves"):
        searches = chosen_runs(args).query("method == 'STA-ELM'").drop(columns="method")
        run("medmnist_curves", follow_search, searches.to_dict("records"), args)
    if args.step in (None, "times"):
        args.jobs, args.scheduler = 1, None
        timed = chosen_runs(args).query("seed == 0")
        run("medmnist_times", time_fit, timed.to_dict("records"), args)
    if args.step in (None, "table"):
        write_table(args.results, KEYS)


if __name__ == "__main__":
    main()
