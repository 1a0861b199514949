"""Searching for the hidden layer itself, by self-adaptive differential evolution."""

from collections.abc import Callable

import numpy as np

from elmtutor.core.arrays import Matrix, Seed, Vector
from elmtutor.core.direct import ridge
from elmtutor.core.hidden import hidden_output
from elmtutor.core.metrics import rmse


def self_adaptive_de(
    f: Callable[[Vector], float], start: Matrix, iterations: int, seed: Seed = None
) -> tuple[Vector, Vector]:
    """Minimise f by differential evolution, with one member for each row of `start`.

    Each member carries its own step size and crossover rate. One trial in ten draws new ones,
    which survive only if the trial wins. Returns the best member, and the best value after each
    iteration.
    """
    size, n = start.shape
    if size < 4:
        raise ValueError(f"Differential evolution needs at least 4 members, not {size}.")
    rng = np.random.default_rng(seed)
    x, values = start.astype(float), np.array([f(row) for row in start], float)
    steps, rates = np.full(size, 0.5), np.full(size, 0.9)
    history = []
    for _ in range(iterations):
        for i in range(size):
            step = rng.uniform(0.1, 1) if rng.random() < 0.1 else steps[i]
            rate = rng.random() if rng.random() < 0.1 else rates[i]
            a, b, c = x[rng.choice(np.delete(np.arange(size), i), 3, replace=False)]
            crossed = (rng.random(n) < rate) | (np.arange(n) == rng.integers(n))
            trial = np.where(crossed, a + step * (b - c), x[i])
            if (value := f(trial)) <= values[i]:
                x[i], values[i], steps[i], rates[i] = trial, value, step, rate
        history.append(values.min())
    return x[values.argmin()], np.array(history)


def search_layer(
    training: tuple[Matrix, Matrix],
    validation: tuple[Matrix, Matrix],
    n_hidden: int,
    *,
    search: Callable[..., tuple[Vector, Vector]] = self_adaptive_de,
    population: int = 20,
    iterations: int = 30,
    alpha: float = 1e-3,
    seed: Seed = None,
) -> tuple[Matrix, Vector, Vector]:
    """Search for the sigmoid layer W, b whose ridge fit has the least validation RMSE.

    `training` and `validation` are pairs (X, T) with scaled X. Every candidate costs one ELM fit:
    population × (iterations + 1) in all. Returns W, b and the best RMSE after each iteration.
    """
    (X, T), (X_validation, T_validation) = training, validation

    def layer(x: Vector) -> tuple[Matrix, Vector]:
        return x[n_hidden:].reshape(-1, n_hidden), x[:n_hidden]

    def error(x: Vector) -> float:
        beta = ridge(hidden_output(X, *layer(x)), T, alpha)
        return rmse(T_validation, hidden_output(X_validation, *layer(x)) @ beta)

    rng = np.random.default_rng(seed)
    start = rng.uniform(-1, 1, (population, (X.shape[1] + 1) * n_hidden))
    best, history = search(error, start, iterations, rng)
    return *layer(best), history
