"""The tuned ridge fit. It returns what `core.direct` returns, faster and in bounded memory.

HᵀH and HᵀT are summed over blocks of rows. With more neurons than rows, the smaller HHᵀ is used.
Both square the condition number, so a penalty too small to cover their rounding error sends the
fit to float64, and from there to a QR factorisation of H itself.
"""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import scipy.linalg

from elmtutor.core.direct import pinv_solve, ridge_path
from elmtutor.models.copies import fingerprints, leaving_weight, weight_of_copies
from elmtutor.models.rows import one_blas_thread
from elmtutor.models.solvers.left_out import (
    ALPHAS,
    LeftOut,
    Sample,
    Spectrum,
    best_penalty,
    fold_blocks,
    remainder,
    sample_blocks,
    sample_size,
    trusted_alphas,
    without_copies,
)
from elmtutor.models.solvers.problem import CHECKED_ROWS, Problem, Solution, System
from elmtutor.models.solvers.sums import Sums, cholesky, compressed, noise_in, sums_of
from elmtutor.models.targets import HeldOut


def ridge(problem: Problem) -> Solution:
    """Minimise ‖Hβ − T‖² + α‖β‖². With alpha="loo", choose α by leave-one-out error."""
    fine = problem.in_float64()
    if problem.alpha == "loo" and problem.folds:
        choice = best_penalty(fold_blocks(fine), ALPHAS, problem.targets.error_cap)
        fit = ridge(replace(problem, alpha=choice.alpha))
        return replace(choice, output_weights=fit.output_weights, memory=fit.memory)
    if problem.layer.size > len(problem.rows):
        return _dual(fine)
    can_refine = fine.layer is not problem.layer
    if problem.alpha == "loo":
        sums, sample = _survey(problem, sample_size(problem))
        solution = _any_penalty(sums, sample, can_refine)
    else:
        sums, sample = _survey(problem, CHECKED_ROWS)
        solution = _one_penalty(sums, sample, float(problem.alpha))
    if solution is None and can_refine:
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
    sampled = problem.sample(n_sampled)
    prints, kind = np.unique(fingerprints(sampled.rows), return_inverse=True)
    sums, together = problem.reduce(
        lambda block: (sums_of(block.system()), weight_of_copies(prints, block.rows)),
        lambda a, b: (a[0].plus(b[0]), a[1] + b[1]),
    )
    leaving = leaving_weight(sampled.rows, together[kind], len(problem.rows))
    return sums, Sample(sampled, sampled.with_class_weight(leaving))


def _one_penalty(sums: Sums, sample: Sample, alpha: float) -> Solution | None:
    """Solve by Cholesky, or return None if the sums are too inexact for this penalty."""
    with one_blas_thread(when=len(sums.gram) <= 2000):
        L = cholesky(sums.gram, alpha)
        if L is None:
            return None
        # dpocon estimates the smallest eigenvalue, which may be safe even when alpha is not.
        if alpha < sums.noise and scipy.linalg.lapack.dpocon(L, 1.0, uplo="L")[0] < sums.noise:
            return None
        beta = scipy.linalg.cho_solve((L, True), sums.moment, check_finite=False)
        H, T, weight = sample.problem.system()
        Z = scipy.linalg.solve_triangular(L.astype(H.dtype), H.T, lower=True, check_finite=False)
        remaining = remainder(sample.leaving * np.sum(Z**2, axis=0))
        return Solution(beta, alpha, HeldOut(T - (T - H @ beta) / remaining[:, None], T, weight))


def _any_penalty(sums: Sums, sample: Sample, can_refine: bool) -> Solution | None:
    """Score every penalty on the sample, or return None if float32 hides the best one."""
    eigenvalues, V = np.linalg.eigh(sums.gram)
    spectrum = Spectrum(np.maximum(eigenvalues, 0), V.T @ sums.moment)
    alphas, cap = trusted_alphas(eigenvalues, sums.noise), sample.problem.targets.error_cap
    choice = best_penalty(sample_blocks(sample, spectrum, V), alphas, cap)
    first, second = np.asarray(choice.loo_errors)[:2]
    if can_refine and choice.alpha == alphas[0] > ALPHAS[0] and first < 0.99 * second:
        return None
    beta = V @ (spectrum.moment / (spectrum.eigenvalues[:, None] + choice.alpha))
    return replace(choice, output_weights=beta)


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
    root = np.sqrt(np.where(system.weight > 0, system.weight, np.inf))
    rotated = system._replace(H=U * s / root[:, None])
    rows = LeftOut(Spectrum(s**2, s[:, None] * projected), rotated, leaving, np.full(len(H), True))
    if problem.alpha == "loo":
        choice = best_penalty([rows], trusted_alphas(eigenvalues, noise), problem.targets.error_cap)
    else:
        choice = Solution(np.empty(0), float(problem.alpha), rows.held_out(float(problem.alpha)))
    beta = H.T @ (U @ (projected / (s[:, None] ** 2 + choice.alpha)))
    if problem.alpha != "loo" and choice.alpha < noise:  # an exact fit: r / (1 − h) is 0 / 0
        choice = problem.solved(beta, choice.alpha)
    return replace(choice, output_weights=beta, memory=memory)


def _unsquared(problem: Problem) -> Solution:
    """Solve without squaring H: the R of [H, T] = QR stands in for all the rows."""
    (H, T), alpha = compressed(problem), float(problem.alpha)
    if alpha > 0:
        return problem.solved(ridge_path(H, T, np.array([alpha]))[0], alpha)
    return problem.solved(pinv_solve(H, T, n_samples=len(problem.rows)))
