"""The contest behind the self-tuning ELMs: many small trials, then fewer and larger ones."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.linalg
from tqdm import tqdm

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.designs import DESIGNS
from elmtutor.core.hidden import hidden_output
from elmtutor.models.copies import originals
from elmtutor.models.elm import DESIGN_ROWS
from elmtutor.models.folds import ENOUGH_VALIDATION_ROWS, Fold
from elmtutor.models.rows import Rows, one_blas_thread
from elmtutor.models.scaling import fit_scaler
from elmtutor.models.solvers.problem import System
from elmtutor.models.solvers.sums import cholesky, in_batches

SEARCH_ROWS = 16_000
WORTHWHILE = 0.02  # the fall in error that pays for twice the neurons
_FIRST_SIZE = 250
_ROWS_PER_NEURON = 10
_FOLDS = 4
_PATIENCE = 1  # seconds before a progress bar appears
_SCALES = (0.6, 1.5, 4.0)
_STEP_SCALES = (4.0, 30.0, 250.0)
_FIRST_PENALTIES = np.logspace(-8, 5, 14)
_NEXT_PENALTIES = np.logspace(-0.5, 1.5, 5)  # times the last best: more neurons need more


class Candidate(NamedTuple):
    """Settings of an ELM, named as its constructor names them."""

    scaling: str
    weights: str
    activation: str
    weight_scale: float


Field = dict[Candidate, Vector]  # the candidates in a round, each with the penalties to try


def search(
    rows: Rows,
    max_hidden: int,
    classify: bool,
    rng: np.random.Generator,
    verbose: bool,
    folds: list[Fold] | None = None,
) -> pd.DataFrame:
    """Return a line for each trial. `rows.y` is T: one-hot labels or standardised targets.

    After each round the best quarter go on, with twice the neurons and up to twice the rows.
    """
    if folds is None:
        folds = folds_of(rows, classify, rng)
    else:  # a round takes the first rows of a fold, which must be a fair sample
        folds = [(rng.permutation(train), rng.permutation(rest)) for train, rest in folds]
    dtype = "float32" if classify else "float64"  # only a smooth curve needs all the digits
    field, n_hidden = _first_field(), min(_FIRST_SIZE, max_hidden)
    rounds: list[pd.DataFrame] = []
    while True:
        n_rows = _ROWS_PER_NEURON * max(n_hidden, _FIRST_SIZE)
        splits = [(train[:n_rows], validation[:n_rows]) for train, validation in folds]
        trials = itertools.chain.from_iterable(
            _trials(field, n_hidden, rows.take(train), rows.take(validation), dtype, rng)
            for train, validation in splits
        )
        if verbose:
            title, total = f"Round {len(rounds) + 1}, {n_hidden} neurons", len(field) * len(splits)
            trials = tqdm(trials, title, total, unit="fit", delay=_PATIENCE, leave=False)
        with one_blas_thread():
            table = _ranked(field, trials)
        table.insert(0, "round", len(rounds) + 1)
        table.insert(1, "rows", len(splits[0][0]))
        table.insert(2, "n_hidden", n_hidden)
        paid = not rounds or table.error[0] < (1 - WORTHWHILE) * rounds[-1].error[0]
        rounds.append(table)
        if n_hidden == max_hidden or not paid:
            return pd.concat(rounds, ignore_index=True)
        field, n_hidden = _survivors(table), min(2 * n_hidden, max_hidden)


def _first_field() -> Field:
    candidates = []
    for scaling, design in itertools.product(["standard", "quantile"], DESIGNS):
        scales = _STEP_SCALES if design == "single" else _SCALES
        candidates += [Candidate(scaling, design, "tanh", value) for value in scales]
        candidates.append(Candidate(scaling, design, "relu", 1.0))  # scale cannot sharpen relu
    return dict.fromkeys(candidates, _FIRST_PENALTIES)


def _survivors(table: pd.DataFrame) -> Field:
    """Keep the best quarter. A leader that is sharp already also gets a sharper twin."""
    field = {
        Candidate(*line[list(Candidate._fields)]): line.alpha * _NEXT_PENALTIES
        for _, line in table.head(max(1, len(table) // 4)).iterrows()
    }
    leader = next(iter(field))
    if leader.weight_scale >= max(_SCALES):
        field.setdefault(leader._replace(weight_scale=2 * leader.weight_scale), field[leader])
    return field


def folds_of(rows: Rows, classify: bool, rng: np.random.Generator) -> list[Fold]:
    """Return shuffled (train, validation) row numbers: every fold of a small table, else fewer."""
    order = rng.permutation(len(rows))
    if classify:  # dealing out each class in turn makes the folds stratified
        order = order[np.argsort(rows.y[order].argmax(axis=1), kind="stable")]
    original = originals(rows)
    dealt = order[original[order] == order]
    fold_of = np.empty(len(rows), dtype=int)
    fold_of[dealt] = np.arange(len(dealt)) % _FOLDS
    fold = fold_of[original[order]]  # copies follow their original
    needed = int(np.ceil(_FOLDS * ENOUGH_VALIDATION_ROWS / len(dealt)))
    return [
        (rng.permutation(order[fold != k]), rng.permutation(order[fold == k]))
        for k in range(min(needed, _FOLDS, len(dealt)))
    ]


def _trials(
    field: Field, n_hidden: int, train: Rows, validation: Rows, dtype: str, rng: np.random.Generator
) -> Iterator[tuple[Candidate, Matrix]]:
    """Yield each candidate with its tally."""
    T_new, mean = validation.y.astype(dtype), np.average(train.y, 0, train.sample_weight)
    for candidate, batches in validation_scores(field, n_hidden, train, validation, dtype, rng):
        tallies = [tally_of(scores, T_new, mean, validation.sample_weight) for scores in batches]
        yield candidate, np.hstack(tallies)


def validation_scores(
    field: Field, n_hidden: int, train: Rows, validation: Rows, dtype: str, rng: np.random.Generator
) -> Iterator[tuple[Candidate, Iterator[np.ndarray]]]:
    """Yield each candidate's `predictions`. Scaling and neurons see the training rows alone."""
    T = train.y.astype(dtype)
    for kind, alike in itertools.groupby(sorted(field), lambda candidate: candidate.scaling):
        scaler = fit_scaler(kind, Rows(train.X, train.y))
        X = scaler.scaled(train.X).astype(dtype)
        X_new = scaler.scaled(validation.X).clip(-1e9, 1e9).astype(dtype)  # float32 may overflow
        for design, sharing in itertools.groupby(alike, lambda candidate: candidate.weights):
            layer = DESIGNS[design](X[:DESIGN_ROWS], T[:DESIGN_ROWS], n_hidden, 1.0, rng)
            for candidate in sharing:
                W, b = ((candidate.weight_scale * array).astype(dtype) for array in layer)
                H, H_new = (hidden_output(part, W, b, candidate.activation) for part in (X, X_new))
                H, weighted_T = System(H, T, train.weight).weighted()
                yield candidate, predictions(H, weighted_T.astype(dtype), H_new, field[candidate])


def predictions(H: Matrix, T: Matrix, H_new: Matrix, alphas: Vector) -> Iterator[np.ndarray]:
    """Yield H_new β, as (rows, some penalties, outputs). A penalty lost in rounding gives NaN."""
    dual = len(H) < H.shape[1]
    gram, right = (H @ H.T, T) if dual else (H.T @ H, H.T @ T)

    def solve(alpha: float) -> Matrix:
        if (L := cholesky(gram, alpha)) is None:
            return np.full_like(right, np.nan)
        return scipy.linalg.cho_solve((L, True), right, check_finite=False)

    for batch in in_batches(alphas, T.shape[1]):
        solutions = np.hstack([solve(alpha) for alpha in batch])
        betas = H.T @ solutions if dual else solutions
        yield (H_new @ betas).reshape(len(H_new), len(batch), -1)


def tally_of(scores: np.ndarray, T: Matrix, mean: Vector, weight: Vector | None = None) -> Matrix:
    """Return four sums for each penalty: squared error, that of the mean, hits and rows."""
    weight = np.ones(len(T)) if weight is None else weight
    hits = weight @ (scores.argmax(axis=2) == T.argmax(axis=1)[:, None])
    residuals = scores - T[:, None]
    squares = weight @ np.einsum("rak,rak->ra", residuals, residuals, dtype=float)
    by_the_mean = weight @ np.sum((T - mean) ** 2, axis=1)
    return np.array(np.broadcast_arrays(squares, by_the_mean, hits, weight.sum()))


def _ranked(field: Field, trials: Iterable[tuple[Candidate, Matrix]]) -> pd.DataFrame:
    """Add up the folds, give each candidate its best penalty, and put the best candidate first."""
    tallies = defaultdict(list)
    for candidate, tally in trials:
        tallies[candidate].append(tally)
    lines = []
    for candidate, alphas in field.items():
        squares, baseline, hits, count = np.sum(tallies[candidate], axis=0)
        errors = np.where(np.isnan(squares), np.inf, squares / (baseline[0] or 1))
        best = np.flatnonzero(errors <= 1.001 * errors.min())[-1]  # near ties: the larger penalty
        lines.append((*candidate, alphas[best], errors[best], hits[best] / count[best]))
    table = pd.DataFrame(lines, columns=[*Candidate._fields, "alpha", "error", "accuracy"])
    return table.sort_values("error", kind="stable", ignore_index=True)
