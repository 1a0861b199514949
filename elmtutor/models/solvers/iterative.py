"""The solvers that improve β step by step: ADMM, Adam and L-BFGS."""

from collections.abc import Callable
from functools import partial

import numpy as np

from elmtutor.core import gradient
from elmtutor.core.admm import admm as run_admm
from elmtutor.core.arrays import Matrix, Vector
from elmtutor.models.settings import one_of
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import penalty_for

_OBJECTIVES = {
    "cross_entropy": gradient.cross_entropy_objective,
    "squared_error": gradient.squared_error_objective,
}


def admm(
    problem: Problem, *, iterations: int = 200, penalty: str = "ridge", rho: float | None = None
) -> Solution:
    """ADMM on least squares with a "ridge", "l1" or "l21" penalty."""
    if penalty != "ridge" and problem.alpha == "loo":
        raise ValueError(
            f"alpha='loo' chooses a ridge penalty. With penalty={penalty!r}, give a number, "
            "such as alpha=0.1."
        )
    (H, T), alpha = problem.system().weighted(), penalty_for(problem)
    H = H.astype(float, copy=False)
    with problem.progress(iterations) as tick:
        beta, history = run_admm(
            H, T, alpha, penalty=penalty, rho=rho, iterations=iterations, callback=tick
        )
    return problem.solved(beta, alpha, history)


def adam(
    problem: Problem,
    *,
    iterations: int = 200,
    rate: float = 0.1,
    decays: tuple[float, float] = (0.9, 0.999),
    epsilon: float = 1e-8,
    loss: str | None = None,
    whiten: bool = True,
) -> Solution:
    """Adam on all the rows at once, from β = 0."""
    method = partial(gradient.adam, rate=rate, decays=decays, epsilon=epsilon)
    return _descend(problem, method, iterations, loss, whiten)


def lbfgs(
    problem: Problem,
    *,
    iterations: int = 200,
    tolerance: float = 1e-5,
    loss: str | None = None,
    whiten: bool = True,
) -> Solution:
    """L-BFGS from β = 0."""
    return _descend(problem, partial(gradient.lbfgs, tolerance=tolerance), iterations, loss, whiten)


def _descend(
    problem: Problem,
    method: Callable[..., tuple[Matrix, Vector]],
    iterations: int,
    loss: str | None,
    whiten: bool,
) -> Solution:
    """Follow the gradient of cross-entropy for classes, or of squared error for quantities."""
    losses = list(_OBJECTIVES) if problem.classify else ["squared_error"]
    one_of(*losses, None).check("loss", loss)
    loss = loss or losses[0]
    logits = loss == "cross_entropy"
    alpha = penalty_for(problem, logits)
    H, T, weight = problem.system()
    basis = np.eye(H.shape[1])
    if whiten:
        exact = H.astype(float, copy=False)
        basis = gradient.whitening(exact, alpha, weight)
        H = (exact @ basis).astype(H.dtype, copy=False)
    # With β = basis · θ and orthogonal columns, ‖β‖² is a weighted sum of the rows of θ².
    objective = _OBJECTIVES[loss](H, T, alpha * np.sum(basis**2, axis=0), weight)
    start = np.zeros((H.shape[1], T.shape[1]))
    with problem.progress(iterations) as tick:
        theta, history = method(objective, start, iterations=iterations, callback=tick)
    return problem.solved(basis @ theta, alpha, history, logits)
