# ruff: noqa: ANN001, ANN201
# mypy: ignore-errors
"""STA-ELM for your sheet: the state transition algorithm searches for an ELM's output weights."""

import numpy as np
from scipy.special import expit

NEURONS = 50
ITERATIONS = 200
PICTURE = "sta_elm.png"


def column_loss(H, T, beta, k):
    """Return a function that scores candidates for column k of beta, while the rest stand still."""
    if T.shape[1] == 1:  # a quantity: the norm of the errors
        return lambda points: np.linalg.norm(points @ H.T - T.T, axis=1)
    # Classes: the cross-entropy. A row's loss depends on class k's lead over the others together.
    scores, sign = H @ beta, 1 - 2 * T[:, k]
    others = np.logaddexp.reduce(np.delete(scores, k, axis=1), axis=1)
    fixed = np.mean((1 - T[:, k]) * (others - np.sum(T * scores, axis=1)))
    return lambda points: fixed + np.log(1 + np.exp(sign * (points @ H.T - others))).mean(axis=1)


@np.errstate(over="ignore")  # a hopeless candidate may score infinity
def move(loss, x, steps, sigma, rng):
    """Take the best step if it lowers the loss. Then try to go further that way: a translation."""
    points = np.vstack([x, x + steps])
    best = points[loss(points).argmin()]
    if np.array_equal(best, x):
        return x
    direction = (best - x) / np.linalg.norm(best - x)
    points = np.vstack([best, best + sigma * rng.random((10, 1)) * direction])
    return points[loss(points).argmin()]


def fit(X, T, X_new, ax):
    """Draw a hidden layer, and search for each column of beta in turn. Return X_new's outputs."""
    rng, N, K = np.random.default_rng(0), NEURONS, T.shape[1]
    W, b = rng.uniform(-1, 1, (N, X.shape[1])).T, rng.uniform(0, 1, N)  # random, and never trained
    H, H_new = expit(X @ W + b), expit(X_new @ W + b)  # expit is the sigmoid
    beta, history = rng.uniform(-0.5, 0.5, (N, K)), []
    for i in range(ITERATIONS):
        radius, sigma = 0.5 ** (i % 14), 0.5**i  # both halve, but below 1e-4 radius starts again
        for k in range(K):
            loss, x = column_loss(H, T, beta, k), beta[:, k]
            x = move(loss, x, rng.normal(size=N) * x, sigma, rng)  # expansion
            if k == 0:  # the columns share their random matrices
                R = rng.uniform(-1, 1, (30, N, N))
            x = move(loss, x, radius * (R @ x) / (N * np.linalg.norm(x)), sigma, rng)  # rotation
            stretches = rng.normal(size=(30, 1)) * np.eye(N)[rng.integers(N, size=30)]
            beta[:, k] = x = move(loss, x, stretches * x, sigma, rng)  # axesion
        history.append(loss(x[None])[0])
    ax.plot(history)
    ax.set(xlabel="Iteration", ylabel="Training cross-entropy" if K > 1 else "Training error norm")
    return H_new @ beta
