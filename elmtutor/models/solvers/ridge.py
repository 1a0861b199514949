"""The tuned ridge fit. It returns what `core.direct` returns, faster and in bounded memory.

HᵀH and HᵀT are summed over blocks of rows. With more neurons than rows, the smaller HHᵀ is used.
Both square the condition number, so a penalty too small to cover their rounding error sends the
fit to float64, and from there to a QR factorisation of H itself.
"""

import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import scipy.linalg

from elmtutor.core.direct import pinv_solve, ridge_path
from elmtutor.models.copies import CopyCounter, leaving_weight
from elmtutor.models.rows import blocks_of, one_blas_thread
from elmtutor.models.solvers.left_out import (
    ALPHAS,
    Sample,
    Spectrum,
    best_of,
    held_out,
    sample_size,
    trusted_alphas,
    without_copies,
)
from elmtutor.models.solvers.problem import CHECKED_ROWS, Problem, Solution, System
from elmtutor.models.solvers.sums import Sums, cholesky, compressed, noise_in, sums_of
from elmtutor.models.solvers.validated import validate_penalties


def ridge(problem: Problem) -> Solution:
    """Minimise ‖Hβ − T‖² + α‖β‖². With alpha="loo", choose α by leave-one-out error."""
    fine = problem.in_float64()
    if problem.alpha == "loo" and problem.folds:
        errors, scores = validate_penalties(fine, problem.folds)
        chosen = ridge(replace(problem, alpha=float(ALPHAS[best_of(errors)])))
        return replace(chosen, held_out=scores, alphas=ALPHAS, loo_errors=errors)
    if problem.layer.size > len(problem.rows):
        return _dual(fine)
    if problem.alpha == "loo":
        sums, sample = _survey(problem, sample_size(problem))
        solution = _best_penalty(sums, sample, can_refine=fine.layer is not problem.layer)
    else:
        sums, sample = _survey(problem, CHECKED_ROWS)
        solution = _one_penalty(sums, sample, float(problem.alpha))
    if solution is None and fine.layer is not problem.layer:
        return ridge(fine)
    return replace(solution or _unsquared(problem), memory=sums._asdict())


def pinv(problem: Problem) -> Solution:
    """The original ELM: least squares with no penalty."""
    H, T = problem.system().weighted()
    return problem.solved(pinv_solve(H.astype(float, copy=False), T))


def penalty_for(problem: Problem, logits: bool = False) -> float:
    """Return α as a number. For "loo", cross-entropy gets a tenth, as its β is ten times larger."""
    if problem.alpha != "loo":
        return float(problem.alpha)
    return ridge(problem).alpha / (10 if logits else 1)


def continue_ridge(problem: Problem, memory: Mapping[str, np.ndarray]) -> Solution:
    """Fit the problem's rows together with all those that `memory` sums up. α is a number."""
    if "H" in memory:
        earlier = sums_of(System(memory["H"], memory["T"], np.ones(len(memory["H"]))))
    else:
        earlier = Sums(memory["gram"], memory["moment"], float(memory["noise"]))
    new, sample = _survey(problem.in_float64(), CHECKED_ROWS)
    sums, alpha = earlier.plus(new), float(problem.alpha)
    while (solution := _one_penalty(sums, sample, alpha)) is None:
        alpha = max(2 * sums.noise, 10 * alpha)  # the earlier rows are gone, so QR cannot help
    if alpha != problem.alpha:
        warnings.warn(
            f"alpha={problem.alpha:g} is lost in rounding when learning in chunks, so {alpha:.1g} "
            "is used instead. Choose a larger alpha, or fit all the rows at once.",
            stacklevel=4,
        )
    return replace(solution, memory=sums._asdict())


def _survey(problem: Problem, n_sampled: int) -> tuple[Sums, Sample]:
    """Draw a sample. Then, in one pass, sum all the rows and count the sampled rows' copies."""
    sampled = problem.on(problem.rows.sample(n_sampled))
    counter = CopyCounter(sampled.rows)
    sums, counts = problem.reduce(
        lambda block: (sums_of(block.system()), counter.count(block.rows)),
        lambda a, b: (a[0].plus(b[0]), a[1] + b[1]),
    )
    leaving = leaving_weight(sampled.rows, counts[counter.kind], len(problem.rows))
    return sums, Sample(sampled, sampled.with_class_weight(leaving))


def _one_penalty(sums: Sums, sample: Sample, alpha: float) -> Solution | None:
    """Solve by Cholesky, or return None if the sums are too inexact for this penalty."""
    with one_blas_thread() if len(sums.gram) <= 2000 else nullcontext():
        L = cholesky(sums.gram, alpha)
        if L is None:
            return None
        # dpocon estimates the smallest eigenvalue, which may be safe even when alpha is not.
        if alpha < sums.noise and scipy.linalg.lapack.dpocon(L, 1.0, uplo="L")[0] < sums.noise:
            return None
        beta = scipy.linalg.cho_solve((L, True), sums.moment, check_finite=False)
        H, T, weight = sample.problem.system()
        L = L.astype(H.dtype, copy=False)
        Z = scipy.linalg.solve_triangular(L, H.T, lower=True, check_finite=False)
        leverage = sample.leaving * np.sum(Z**2, axis=0)
        return Solution(beta, alpha, held_out(T, T - H @ beta, leverage, weight))


def _best_penalty(sums: Sums, sample: Sample, can_refine: bool) -> Solution | None:
    """Score every penalty on the sample, or return None if float32 hides the best one."""
    eigenvalues, V = np.linalg.eigh(sums.gram)
    spectrum = Spectrum(np.maximum(eigenvalues, 0), V.T @ sums.moment)
    alphas = trusted_alphas(eigenvalues, sums.noise)

    cap, total = sample.problem.targets.error_cap, sample.total
    errors, checked, kept = np.zeros(len(alphas)), sample.checked(), []
    for block in blocks_of(len(checked)):  # in turn: after eigh, BLAS's threads are the quickest
        H, T, weight = sample.problem.on(sample.problem.rows.take(block)).system()
        rotated = System(H @ V.astype(H.dtype, copy=False), T, weight)
        errors += spectrum.errors(rotated, sample.leaving[block], alphas, cap) / total
        kept.append([array[checked[block]] for array in rotated])
    best = best_of(errors)
    if can_refine and best == 0 and alphas[0] > ALPHAS[0] and errors[0] < 0.99 * errors[1]:
        return None
    alpha, rotated = float(alphas[best]), System(*map(np.concatenate, zip(*kept, strict=True)))
    scores = spectrum.held_out(rotated, sample.leaving[checked], alpha)
    beta = V @ (spectrum.moment / (spectrum.eigenvalues[:, None] + alpha))
    return Solution(beta, alpha, scores, alphas=alphas, loo_errors=errors)


def _dual(whole: Problem) -> Solution:
    """Solve β = Hᵀ(HHᵀ + αI)⁻¹T, with the copies of a row merged into one heavier row."""
    problem, leaving = without_copies(whole)
    system = problem.system()
    H, T = system.weighted()
    memory, kernel = {"H": H, "T": T}, H @ H.T
    noise = noise_in(kernel)
    eigenvalues, U = np.linalg.eigh(kernel)
    if problem.alpha != "loo" and eigenvalues[0] + float(problem.alpha) < noise:
        return replace(_unsquared(whole), memory=memory)

    # With H = U diag(s) Vᵀ, the rows in the basis V are U diag(s), so V is never needed.
    s, projected = np.sqrt(np.maximum(eigenvalues, 0)), U.T @ T
    spectrum = Spectrum(s**2, s[:, None] * projected)
    root = np.sqrt(np.where(system.weight > 0, system.weight, np.inf))
    rotated = System(U * s / root[:, None], system.T, system.weight)
    alphas = errors = None
    if problem.alpha == "loo":
        alphas = trusted_alphas(eigenvalues, noise)
        errors = spectrum.errors(rotated, leaving, alphas, problem.targets.error_cap)
        errors /= Sample(problem, leaving).total
        alpha = float(alphas[best_of(errors)])
    else:
        alpha = float(problem.alpha)
    beta = H.T @ (U @ (projected / (spectrum.eigenvalues[:, None] + alpha)))
    if alphas is None and alpha < noise:  # the fit is exact, and r / (1 − h) is 0 / 0
        return replace(problem.solved(beta, alpha), memory=memory)
    scores = spectrum.held_out(rotated, leaving, alpha)
    return Solution(beta, alpha, scores, alphas=alphas, loo_errors=errors, memory=memory)


def _unsquared(problem: Problem) -> Solution:
    """Solve without squaring H: the R of [H, T] = QR stands in for all the rows."""
    (H, T), alpha = compressed(problem), float(problem.alpha)
    if alpha > 0:
        return problem.solved(ridge_path(H, T, np.array([alpha]))[0], alpha)
    return problem.solved(pinv_solve(H, T, n_samples=len(problem.rows)))
