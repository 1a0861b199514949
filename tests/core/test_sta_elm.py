import numpy as np
import pytest
import scipy.stats
from sklearn.metrics import log_loss

from elmtutor.core.losses import one_hot, softmax
from elmtutor.core.sta import Best, rotation
from elmtutor.core.sta_elm import (
    SharedRotation,
    plain_cross_entropy,
    plain_norm,
    random_start,
    sta_elm,
)


class Recorder(Best):
    """Records each batch of steps, and says that it helped without moving far."""

    def __init__(self, x):
        self.x, self.value, self.steps = x, 0.0, []

    def improve(self, candidates):
        self.steps.append(candidates - self.x)
        self.x = self.x + 1e-3
        return True


def test_the_schedule_is_that_of_algorithm_1():
    best = Recorder(random_start(3, 2, seed=0))
    sta_elm(best, moves="rows", iterations=16, seed=0)
    assert [len(steps) for steps in best.steps] == [1, 10, 30, 10, 30, 10] * 16
    longest = np.array([np.linalg.norm(steps, axis=(1, 2)).max() for steps in best.steps])
    rotation_share = longest[2::6] * 2.0 ** (np.arange(16) % 14)  # reset once below 1e-4
    translation_share = longest[1::6] * 2.0 ** np.arange(16)  # never reset
    for share in rotation_share, translation_share:
        assert share.min() > 0.3 and share.max() <= 1


@pytest.mark.parametrize(
    ("reading", "entries"),
    [({"moves": "rows"}, 4), ({"moves": "entries"}, 1)],
)
def test_axesion_moves_a_row_or_an_entry(reading, entries):
    best = Recorder(random_start(3, 4, seed=0))
    sta_elm(best, iterations=1, seed=0, **reading)
    assert (np.count_nonzero(best.steps[4], axis=(1, 2)) == entries).all()


def test_by_default_the_three_steps_run_on_each_column_in_turn():
    start, batches = random_start(5, 3, seed=0), []

    def nothing_helps(betas):
        batches.append(betas - start)
        return np.zeros(len(betas))

    sta_elm(Best(nothing_helps, start), iterations=1, seed=0)
    moved = [(len(d), *np.flatnonzero(d.any(axis=(0, 1)))) for d in batches if d.any()]
    assert moved == [(count, k) for k in range(3) for count in (1, 30, 30)]


@pytest.mark.parametrize("moves", ["columns", "entries"])
def test_with_one_output_the_readings_agree(moves):
    rng = np.random.default_rng(0)
    H, T, start = rng.normal(size=(40, 9)), rng.normal(size=(40, 1)), random_start(9, 1, rng)
    rows, other = (
        sta_elm(plain_norm(H, T, start), moves=m, iterations=10, seed=1)[0] for m in ("rows", moves)
    )
    np.testing.assert_allclose(other, rows)


@pytest.mark.parametrize("n", [4, 101])
@pytest.mark.parametrize("lopsided", [False, True])
def test_shared_rotations_are_distributed_like_the_plain_ones(n, lopsided):
    rng = np.random.default_rng(0)
    x = rng.normal(size=n) * (np.where(np.arange(n), 1e-3, 1) if lopsided else 1)
    shared = np.array([SharedRotation()(x, 0.5, 30, rng)[[3, 20]] - x for _ in range(200)])
    plain = rotation(x, 0.5, 200, rng) - x
    assert scipy.stats.ks_2samp(shared[:, 1].ravel(), plain.ravel()).pvalue > 0.01
    assert abs(np.mean(np.prod(shared, axis=1))) < 0.2 * plain.var()  # uncorrelated


def test_an_easy_regression_reaches_least_squares():
    rng = np.random.default_rng(0)
    H, T = rng.normal(size=(40, 4)), rng.normal(size=(40, 1))
    beta, _ = sta_elm(plain_norm(H, T, random_start(4, 1, rng)), iterations=60, seed=rng)
    np.testing.assert_allclose(beta, np.linalg.lstsq(H, T, rcond=None)[0], atol=1e-3)


def test_history_is_the_log_loss_of_what_the_callback_sees():
    rng = np.random.default_rng(0)
    H, y, seen = rng.normal(size=(30, 4)), np.arange(30) % 3, {}
    best = plain_cross_entropy(H, one_hot(y, 3), random_start(4, 3, rng))
    _, history = sta_elm(best, iterations=4, callback=seen.__setitem__, seed=rng)
    assert list(seen) == [1, 2, 3, 4]
    np.testing.assert_allclose(history, [log_loss(y, softmax(H @ b)) for b in seen.values()])
