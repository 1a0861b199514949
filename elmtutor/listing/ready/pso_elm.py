# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors
"""PSO-ELM for your sheet: a particle swarm searches for an ELM's hidden layer."""

import numpy as np
from scipy.special import expit

NEURONS = 30
PENALTY = 0.01
PARTICLES = 20
ITERATIONS = 50
PICTURE = "pso_elm.png"


def hidden_output(X, point):
    """Read a point of the box from -1 to 1 as a hidden layer, and return its output H."""
    layer = np.sqrt(3) * point.reshape(NEURONS, -1)  # each row: a bias, and then the weights
    return expit(X @ layer[:, 1:].T / np.sqrt(X.shape[1]) + layer[:, 0])  # expit is the sigmoid


def train(H, T):
    """Return ridge's output weights, and their RMSE on each row when that row is left out."""
    solver = np.linalg.inv(H.T @ H + PENALTY * np.eye(NEURONS)) @ H.T
    beta, leverage = solver @ T, np.sum(H * solver.T, axis=1, keepdims=True)
    squares = np.sum(((T - H @ beta) / (1 - leverage)) ** 2, axis=1)
    cap = 2 if T.shape[1] > 1 else np.inf  # for classes, no row costs more than a wrong label
    return beta, np.sqrt(np.minimum(squares, cap).mean() / T.shape[1])


def fit(X, T, X_new, ax):
    """Search for the layer with the least left-out error. Return its outputs for X_new."""
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (PARTICLES, NEURONS * (X.shape[1] + 1)))  # a row for each particle
    speed, best, errors, history = np.zeros(x.shape), x.copy(), np.full(PARTICLES, np.inf), []
    for _ in range(ITERATIONS + 1):  # the first round scores the start
        found = np.array([train(hidden_output(X, point), T)[1] for point in x])
        better = found < errors
        best[better], errors[better] = x[better], found[better]
        leader = best[errors.argmin()]
        history.append(errors.min())
        own, social = rng.random((2, *x.shape))  # pulls to its own best place, and to the swarm's
        speed = 0.73 * speed + 1.5 * (own * (best - x) + social * (leader - x))
        x = x + speed
        speed[np.abs(x) > 1] = 0  # a particle stops at the wall
        x = x.clip(-1, 1)
    ax.plot(history)
    ax.set(xlabel="Iteration", ylabel="Leave-one-out RMSE of the outputs")
    beta, _ = train(hidden_output(X, leader), T)
    return hidden_output(X_new, leader) @ beta
