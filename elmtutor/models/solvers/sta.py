"""The solvers that search for β by state transitions."""

from functools import partial

import numpy as np

from elmtutor.core.sta_elm import random_start, sta_elm
from elmtutor.core.sta_fast import FastCrossEntropy, fast_norm
from elmtutor.core.sta_warm import adaptive_search, warm_cross_entropy, warm_norm
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import penalty_for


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
    rng = np.random.default_rng(problem.seed)
    start = random_start(H.shape[1], T.shape[1], rng)
    best = (
        FastCrossEntropy(H, T, start, None if (weight == 1).all() else weight)
        if problem.classify
        else fast_norm(*system.weighted(), start)
    )
    with problem.progress(iterations) as tick:
        beta, history = sta_elm(
            best,
            moves=moves,
            iterations=iterations,
            expansions=expansions,
            rotations=rotations,
            axesions=axesions,
            translations=translations,
            callback=tick,
            seed=rng,
        )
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
    with problem.progress(iterations) as tick:
        beta, history = search(
            moves=moves,
            iterations=iterations,
            candidates=candidates,
            callback=tick,
            seed=problem.seed,
        )
    return problem.solved(beta, alpha, history, logits=problem.classify)
