"""The method for short series: kernel ELMs in time, drawn at random and averaged by evidence."""

from typing import NamedTuple

import numpy as np
import scipy.signal
import scipy.special
import scipy.stats

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.forecasting import (
    average_by_evidence,
    clearest_event,
    kernel_forecast,
    time_kernels,
)

# A kernel is a weighted sum of parts. Each weight is 10^u, with u drawn from its part's range.
RANGES = {
    "drift": (-3, 0.5),
    "random walk": (-2, 0.5),
    "damped trend": (-4, 0),
    "noise": (-2, 0.7),
    "slow noise": (-3, 1.3),
    "fixed season": (-2, 2),
    "changing season": (-2.5, 0.5),
    "smooth season": (-3, 1.5),
    "cycle": (-3, 2),
    "inputs": (-2, 3),
}
_WANDERING = ["random walk", "damped trend", "slow noise", "changing season", "cycle"]
POWERS = (1.0, 0.5, 0.0)  # the values, their square roots and their logarithms
_FREE = 1e4  # a weight so large that the data alone decide
_LONGEST_SEASON = 400


class KernelModel(NamedTuple):
    """Random kernels. Each series is solved alone, and weighs them by its own evidence."""

    weights: Matrix  # (kernels, parts)
    season: int
    n_past: int  # the first so many inputs are not known ahead
    powers: tuple[float, ...]  # of the values, where all are positive

    def forecast(self, table: Matrix, horizon: int, level: float) -> Matrix:
        """Return (3, horizon): one series' forecast, and its interval's low and high end."""
        table = table[-values_read(self.season) - horizon :]
        values, inputs = table[:-horizon, 0], table[:, 1:]
        # An input that is known only for the past can speak about the time one horizon later.
        past = np.vstack([np.zeros((horizon, self.n_past)), inputs[:-horizon, : self.n_past]])
        Z, powers, unit = _raised(values, self.powers)
        parts, free = _parts(np.hstack([past, inputs[:, self.n_past :]]), self.season), _FREE
        for _ in range(4):  # a spike or a step gets a part of its own
            weights, evidence, means, variances = _fits(Z, parts, self.weights, free)
            best, power = np.unravel_index(evidence.argmax(), evidence.shape)
            K = free + np.tensordot(weights[best], parts, axes=1)
            event, clarity = clearest_event(K, Z[:, power] - Z[0, power])
            # Noise hardly ever goes so far, but a very short series cannot show what is usual.
            if clarity < 5.5 or len(Z) < 16:
                break
            free = free + _FREE * np.outer(event, event)

        # Higher powers get a head start, because a trend in logarithms easily overshoots.
        # And no kernel is the whole truth, so the evidence does not count in full.
        evidence = (evidence + powers) / 2
        mean, variance = average_by_evidence(evidence, means, variances)
        # Neighbours are alike, so four values count as one degree of freedom. And real series
        # change their habits: those of the M1 competition needed 15% more variance.
        deviations = scipy.special.stdtrit(max(len(Z) / 4, 2), (1 + level) / 2)
        reach = deviations * np.sqrt(1.15 * variance)
        ends = Z[0] + np.array([mean, mean - reach, mean + reach])
        # Below the lowest possible square root, the value is 0. Plain values have no such limit.
        lowered = np.nan_to_num(scipy.special.inv_boxcox(np.minimum(ends, 100), powers))
        ends = np.where(powers == 1, ends + 1, lowered)
        return unit * ends @ scipy.special.softmax(evidence).sum(axis=0)


def draw_kernels(rng: np.random.Generator) -> Matrix:
    """Return 64 rows of weights. A Sobol sequence leaves fewer holes than plain chance."""
    low, high = np.transpose(list(RANGES.values()))
    weights = 10 ** (low + (high - low) * scipy.stats.qmc.Sobol(len(low), rng=rng).random(64))
    # Chance seldom makes all of these small at once, so every eighth kernel is made steady.
    weights[::8, np.isin(list(RANGES), _WANDERING)] /= 1000
    return weights


def values_read(season: int) -> int:
    """Return how many of the latest values the kernels see. The cost grows with its cube."""
    return 96 + 2 * max(season, 12)


def find_season(series: list[Vector], suggested: int, weights: Matrix) -> int:
    """Return the season with the most evidence in the three longest series, or 1.

    `suggested` comes from the dates, or is 0. The gaps at which the values echo are tried too.
    """
    series = sorted(series, key=len, reverse=True)[:3]
    echo = _echo(series[0])
    seasons = {_echo(np.diff(series[0])), *([] if suggested else [4, 7, 12, 24])}
    # Two seasons repeat as well as one, so the multiples of a clear echo are not tried.
    seasons = {one for one in seasons if echo == 1 or one % echo} | {1, echo}
    # An echo of 143 beside a day of 144 steps is that day, measured with noise.
    seasons = {one for one in seasons if abs(one - suggested) > suggested / 20} | {suggested or 1}
    seasons = {one for one in seasons if one <= min(len(series[0]) // 2, _LONGEST_SEASON)}
    if seasons == {1}:
        return 1
    scouts = weights[:16] if len(seasons) == 2 else weights  # yes or no is the easier question
    latest = [_raised(values[-120 - values_read(max(seasons)) :], POWERS)[0] for values in series]

    def support(season: int) -> float:
        fits = [_fits(Z, _parts(Z[:, :0], season), scouts, _FREE) for Z in latest]
        return float(np.mean([scipy.special.logsumexp(fit[1]) for fit in fits]))

    # A season that the dates do not suggest must be about 150 times as likely as none.
    return max(sorted(seasons), key=lambda one: support(one) - 5 * (one not in (1, suggested)))


def _echo(values: Vector) -> int:
    """Return the first gap at which the values resemble themselves nearly best, or 1."""
    rest = scipy.signal.detrend(values)
    likeness = scipy.signal.correlate(rest, rest)[len(rest) - 1 :][: len(rest) // 3 + 2]
    by_chance = 3 * likeness[0] / np.sqrt(len(rest))
    peaks = scipy.signal.find_peaks(
        likeness[: _LONGEST_SEASON + 2], by_chance, prominence=by_chance
    )[0]
    return int(peaks[np.argmax(likeness[peaks] > 0.8 * likeness[peaks].max())]) if len(peaks) else 1


def _raised(values: Vector, powers: tuple[float, ...]) -> tuple[Matrix, Vector, float]:
    """Return a column for each power of the values (Box and Cox's), the powers, and the unit.

    In units of the geometric mean, the evidence of one power can be compared with another's.
    """
    if values.min() <= 0:
        unit = np.abs(values).max() or 1.0
        return values[:, None] / unit - 1, np.ones(1), unit
    unit = np.exp(np.log(values).mean())
    return scipy.special.boxcox(values[:, None] / unit, powers), np.array(powers), unit


def _parts(inputs: Matrix, season: int) -> np.ndarray:
    parts = time_kernels(len(inputs), season) | {"inputs": inputs @ inputs.T}
    return np.array([parts[name] for name in RANGES])


def _fits(Z: Matrix, parts: np.ndarray, drawn: Matrix, free: Matrix | float) -> list[np.ndarray]:
    """Return the weights, evidence, forecasts and variances, with a first axis for the kernels.

    The second half of the kernels is pulled halfway towards the best of the first half.
    """
    flat, changes = parts.reshape(len(parts), -1), Z - Z[0]

    def fit(row: Vector) -> tuple:
        return row, *kernel_forecast(free + (row @ flat).reshape(parts[0].shape), changes)

    first, second = np.split(drawn, 2)
    fits = list(map(fit, first))
    best = max(fits, key=lambda one: one[1].max())[0]
    fits += map(fit, np.sqrt(best * second))
    return [np.array(column) for column in zip(*fits, strict=True)]
