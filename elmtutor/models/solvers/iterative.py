"""The solvers that improve β step by step: ADMM, Adam, L-BFGS and state transitions."""

from collections.abc import Callable
from functools import partial

import numpy as np

from elmtutor.core import gradient
from elmtutor.core.admm import admm as run_admm
from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.sta_elm import random_start, sta_elm
from elmtutor.core.sta_fast import FastCrossEntropy, fast_norm
from elmtutor.core.sta_warm import adaptive_search, warm_cross_entropy, warm_norm
from elmtutor.models.rows import progress
from elmtutor.models.settings import one_of
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import penalty_for

Method = Callable[..., tuple[Matrix, Vector]]  # returns β, and the objective at each iteration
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
    method = partial(run_admm, H.astype(float, copy=False), T, alpha, penalty=penalty, rho=rho)
    beta, history = _run(problem, method, iterations)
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


def sta(
    problem: Problem,
    *,
    moves: str = "columns",
    iterations: int = 200,
    expansions: int = 1,
    rotations: int = 30,
    axesions: int = 30,
    translations: int = 10,
) -> Solution:
    """STA-ELM with the paper's settings, and no penalty. `core.sta_elm` lists our assumptions."""
    H, T, weight = system = problem.system()
    start = random_start(H.shape[1], T.shape[1], problem.rng)
    best = (
        FastCrossEntropy(H, T, start, None if (weight == 1).all() else weight)
        if problem.classify
        else fast_norm(*system.weighted(), start)
    )
    search = partial(
        sta_elm,
        best,
        moves=moves,
        expansions=expansions,
        rotations=rotations,
        axesions=axesions,
        translations=translations,
        seed=problem.rng,
    )
    beta, history = _run(problem, search, iterations)
    return problem.solved(beta, 0.0, history, logits=problem.classify)


def sta_warm(
    problem: Problem, *, moves: str = "entries", iterations: int = 200, candidates: int = 30
) -> Solution:
    """Our variant: it starts from the ridge β, and minimises the same objective as "lbfgs"."""
    alpha = penalty_for(problem, logits=problem.classify)
    H, T, weight = system = problem.system()
    if problem.classify:
        search = partial(warm_cross_entropy, H.astype(float, copy=False), T, alpha, weight)
    else:
        search = partial(adaptive_search, warm_norm(*system.weighted(), alpha))
    search = partial(search, moves=moves, candidates=candidates, seed=problem.rng)
    beta, history = _run(problem, search, iterations)
    return problem.solved(beta, alpha, history, logits=problem.classify)


def _run(problem: Problem, method: Method, iterations: int) -> tuple[Matrix, Vector]:
    with progress(None, iterations, problem.rows.verbose) as bar:
        return method(iterations=iterations, callback=lambda *_: bar.update())


def _descend(
    problem: Problem,
    method: Method,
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
    theta, history = _run(problem, partial(method, objective, start), iterations)
    return problem.solved(basis @ theta, alpha, history, logits)
