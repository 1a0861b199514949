"""Compare the relatives of ELM with the plain ridge ELM, by test error, size and training time.

    python book/experiments/family.py

Two tasks that ship with scikit-learn: the digits, and 1,500 rows of Friedman's first function.
Every choice is made on the training rows, and its cost counts. One thread; use an idle machine.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from harness import Row, Stopwatch, command_line, grid, run
from sklearn.datasets import load_digits, make_friedman1
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from elmtutor import ELMRegressor, stratified_split
from elmtutor.core.autoencoder import encode, stack_autoencoders
from elmtutor.core.direct import leave_one_out, ridge
from elmtutor.core.evolved import search_layer, self_adaptive_de
from elmtutor.core.hidden import hidden_output, normal_layer
from elmtutor.core.kernel import fourier_layer, kernel_predict, kernel_train
from elmtutor.core.losses import one_hot
from elmtutor.core.metrics import rmse
from elmtutor.core.sizing import grow, prune
from elmtutor.core.splitting import random_split
from elmtutor.core.swarms import pso

Matrix = np.ndarray
Fitted = tuple[Callable[[Matrix], Matrix], int]  # a function that predicts, and its neurons


def finish(features: Callable[[Matrix], Matrix], X: Matrix, T: Matrix) -> Fitted:
    """Put a leave-one-out ridge fit on top of any hidden layer."""
    H, alphas = features(X), np.logspace(-6, 3, 10)
    beta = ridge(H, T, alphas[leave_one_out(H, T, alphas).argmin()])
    return lambda new: features(new) @ beta, H.shape[1]


def plain(X: Matrix, T: Matrix, size: int, seed: int, direct_links: bool = False) -> Fitted:
    model = ELMRegressor(size, scaling=None, direct_links=direct_links, random_state=seed)
    return model.fit(X, T).predict, size


def kernel(X: Matrix, T: Matrix, size: int, seed: int) -> Fitted:
    fit, check = random_split(len(X), seed=seed)

    def error(setting: Row) -> float:
        A = kernel_train(X[fit], T[fit], **setting)
        return rmse(T[check], kernel_predict(X[check], X[fit], A, setting["width"]))

    best = min(grid(width=X.shape[1] * np.array([1, 3, 9]), alpha=[1e-3, 1e-2, 0.1]), key=error)
    return partial(kernel_predict, X=X, A=kernel_train(X, T, **best), width=best["width"]), len(X)


def grown(X: Matrix, T: Matrix, size: int, seed: int) -> Fitted:
    W, b = normal_layer(X.shape[1], 20 * size, seed)
    kept, beta, _ = grow(hidden_output(X, W, b), T, tries=20)
    return lambda new: hidden_output(new, W[:, kept], b[kept]) @ beta, len(kept)


def pruned(X: Matrix, T: Matrix, size: int, seed: int) -> Fitted:
    W, b = fourier_layer(X.shape[1], size, 3 * X.shape[1], seed)
    kept, _ = prune(hidden_output(X, W, b, "sin"), T, 0.03)
    return finish(partial(hidden_output, W=W[:, kept], b=b[kept], activation="sin"), X, T)


def particle_swarm(f: Callable, start: Matrix, iterations: int, seed: int) -> tuple:
    """`pso` with no bounds, for an f that takes one point at a time."""
    return pso(lambda points: np.array(list(map(f, points))), start, iterations, seed, np.inf)


def searched(X: Matrix, T: Matrix, size: int, seed: int, search: Callable) -> Fitted:
    fit, check = random_split(len(X), seed=seed)
    W, b, _ = search_layer((X[fit], T[fit]), (X[check], T[check]), size, search=search, seed=seed)
    return finish(partial(hidden_output, W=W, b=b), X, T)


def multi_layer(X: Matrix, T: Matrix, size: int, seed: int) -> Fitted:
    return finish(partial(encode, layers=stack_autoencoders(X, [100, size], seed=seed)), X, T)


METHODS = {
    "plain": (plain, [25, 50, 100, 200, 400, 800, 1600, 3200]),
    "direct links": (partial(plain, direct_links=True), [25, 400]),
    "kernel": (kernel, [0]),
    "grown": (grown, [50]),
    "pruned": (pruned, [400]),
    "swarm": (partial(searched, search=particle_swarm), [25]),
    "evolution": (partial(searched, search=self_adaptive_de), [25]),
    "multi-layer": (multi_layer, [400]),
}


def measure(task: str, seed: int) -> list[Row]:
    """Return each method's error: the percentage of wrong digits, or Friedman's RMSE."""
    if task == "digits":
        X, y = load_digits(return_X_y=True)
        T, (train, test) = one_hot(y, 10), stratified_split(y, seed=seed)
    else:
        X, y = make_friedman1(1500, noise=1.0, random_state=seed)
        T, (train, test) = y[:, None], random_split(len(y), seed=seed)
    X, T = StandardScaler().fit(X[train]).transform(X), T - T[train].mean(axis=0)
    rows = []
    for name, (method, sizes) in METHODS.items():
        for size in sizes:
            with threadpool_limits(1), Stopwatch() as watch:
                predict, neurons = method(X[train], T[train], size, seed)
            scores = predict(X[test])
            wrong = 100 * np.mean(scores.argmax(axis=1) != T[test].argmax(axis=1))
            error = wrong if task == "digits" else rmse(T[test], scores)
            figures = {"neurons": neurons, "seconds": watch.seconds, "error": error}
            rows.append({"method": name, "size": size, **figures})
    return rows


if __name__ == "__main__":
    args = command_line(__doc__).parse_args()
    run("family", measure, grid(seed=range(5), task=["digits", "friedman"]), args)
