"""Choose a forecaster's season, lags, size and penalty on the latest windows of its series."""

import itertools
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.linalg
import scipy.signal

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.designs import pairs_layer
from elmtutor.core.forecasting import naive_error
from elmtutor.forecasting.windows import ANCHORS, Layout, Windows, in_own_units, window_features
from elmtutor.models.rows import map_threads
from elmtutor.models.solvers.problem import System
from elmtutor.models.solvers.sums import Sums, cholesky, sums_of

MAX_LAGS = 2000
MAX_WINDOWS = 200_000
FEWEST_WINDOWS = 4  # to learn from, and again to validate on
_AUTO_LAGS = 400
_TRIAL_WINDOWS = 6000
_FINAL_WINDOWS = 50_000
_VALIDATION_WINDOWS = 2000
_ENOUGH_STRETCHES = 50
_RECENT = 12
_TRIAL_NEURONS = 100
_SIZES = [25, 100, 400, 1000, 2000]
_WINDOWS_PER_NEURON = 4
_LINEAR_PENALTIES = [10.0, 1.0, 0.1, 1e-2, 1e-3, 1e-5, 1e-8]  # the plainest first
_NEURON_PENALTIES = [10.0, 1.0, 0.1, 1e-2, 1e-3, 1e-4]


class Trial(NamedTuple):
    """Settings, and each validation window's mean absolute error, over its series' naive error."""

    layout: Layout
    n_hidden: int
    penalties: tuple[float, float]  # of the direct links, and of the neurons
    errors: Vector
    misses: Matrix  # at each step, and in logarithms if the layout has them

    @property
    def error(self) -> float:
        return float(self.errors.mean())


def held_back(length: int, horizon: int) -> int:
    """Return how many of a series' latest values are set aside for checking."""
    return max(length // 5, horizon + FEWEST_WINDOWS - 1)


def find_season(series: list[Vector]) -> int:
    """Return the period at which changes repeat and the latest values are best recalled, or 1."""
    most = min(_AUTO_LAGS, min(map(len, series)) // 3)
    changes = [
        np.diff(values) - np.diff(values).mean() for values in series[:: 1 + len(series) // 200]
    ]
    likeness = np.zeros(most + 2)
    for steps in (part / np.linalg.norm(part) for part in changes if part.std() > 0):
        likeness += scipy.signal.correlate(steps, steps)[len(steps) - 1 :][: most + 2] / len(
            changes
        )
    by_chance = max(0.1, 3 / np.sqrt(sum(map(len, changes))))
    peaks = scipy.signal.find_peaks(likeness, height=max(by_chance, 0.6 * likeness[2:].max()))[0]

    def error(season: int) -> float:
        latest = (values[-season - max(len(values) // 3, 2) :] for values in series)
        return float(
            np.mean(
                [
                    naive_error(part, season) / (whole.std() or 1)
                    for part, whole in zip(latest, series, strict=True)
                ]
            )
        )

    errors = np.array([error(season) for season in peaks])
    # Two seasons repeat as well as one, so a longer period must be clearly better.
    return int(peaks[np.argmax(errors <= 1.25 * errors.min() + 1e-9)]) if len(peaks) else 1


class Contest:
    """The last fifth of each series validates, and of a short one up to two fifths before it.

    Each fifth is forecast by a fit to what came before. The plainest choice is kept unless another
    gains more than chance would.
    """

    def __init__(self, windows: Windows, lags: int | None, rng: np.random.Generator) -> None:
        self.windows, self.lags, self.seed = windows, lags, int(rng.integers(2**31))
        horizon = windows.horizon
        held = np.array([held_back(length, horizon) for length in windows.ends - windows.starts])
        self.cuts = [windows.ends - held]
        while len(self.cuts) < 3 and len(self.cuts) * held.sum() < _ENOUGH_STRETCHES * horizon:
            if self._room(self.cuts[-1] - held) < (lags or 2 * windows.season) + 2 * FEWEST_WINDOWS:
                break
            self.cuts.append(self.cuts[-1] - held)
        most = _VALIDATION_WINDOWS // len(self.cuts)
        stops = [windows.ends, *(cut + horizon - 1 for cut in self.cuts[:-1])]
        self.folds = [
            windows.origins(cut, stop, most) for cut, stop in zip(self.cuts, stops, strict=True)
        ]
        origins = np.concatenate(self.folds)
        self.true, self.owner = windows.around(origins, 1)[1], windows.owner(origins)
        # Windows that overlap err together, so they count as one stretch.
        self.stretch = np.unique(origins // horizon, return_inverse=True)[1]
        self.positive = bool(np.nanmin(windows.values) > 0)

    def run(self, logs: Sequence[bool], n_hidden: int | None, alpha: float | None) -> list[Trial]:
        """Return the best linear trial, then one for each size. Layouts meet on few windows."""
        small = [0] if n_hidden == 0 else [0, min(n_hidden or _TRIAL_NEURONS, _TRIAL_NEURONS)]
        tried = cache(lambda layout: self._trials(layout, small, _TRIAL_WINDOWS, alpha))
        # A further input has an effect of a fixed size, however much its window varies.
        rescaling = [False] if self.windows.inputs.size else [False, True]
        kinds: dict[str, Sequence] = {"anchor": list(ANCHORS), "log": logs, "rescale": rescaling}
        lengths, finals = self._lengths(), []
        windows: dict[str, Sequence] = {"lags": lengths}
        for place, size in enumerate(small):
            layout = Layout(lengths[len(lengths) // 2], "last", logs[0], False)
            for choices in kinds, windows, kinds:
                variants = list(dict.fromkeys(self._variants(layout, choices)))
                layout = self.plainest([t[place] for t in map_threads(tried, variants)]).layout
            count = len(self._training(layout, self.cuts[0], MAX_WINDOWS))
            sizes = [n for n in _SIZES if n <= max(_SIZES[0], count / _WINDOWS_PER_NEURON)]
            if size == 0:
                sizes = []
            elif n_hidden:
                sizes = [n_hidden]
            # The largest size costs as much as the rest, so it is tried only while size still pays.
            largest = [sizes.pop()] if not n_hidden and _SIZES[-1] in sizes else []
            finals += self._trials(layout, [0, *sizes], _FINAL_WINDOWS, alpha)[place:]
            if largest and finals[-1].error < 0.99 * finals[-2].error:
                finals += self._trials(layout, [0, *largest], _FINAL_WINDOWS, alpha)[1:]
        return finals

    def winner(self, linear: Trial, grown: Trial) -> Trial:
        """With few stretches, the best of many sizes wins easily by luck, so ask for more."""
        if self.stretch.max() >= _ENOUGH_STRETCHES:
            return self.plainest([linear, grown])
        return self.plainest([linear, grown], 2) if grown.error < 0.95 * linear.error else linear

    def plainest(self, trials: list[Trial], deviations: float = 1.0) -> Trial:
        """Return the first trial that is within so many standard errors of the best."""
        best = min(trials, key=lambda trial: trial.error)

        def is_near(trial: Trial) -> bool:
            gaps = np.bincount(self.stretch, trial.errors - best.errors)
            by_chance = deviations * gaps.std() / np.sqrt(max(len(gaps) - 1, 1))
            return gaps.mean() <= by_chance or trial.error < 1.002 * best.error + 1e-4

        return next(filter(is_near, trials), best)

    def _room(self, cuts: Vector) -> int:
        """Return the windows plus the lags that the shortest series has before its cut."""
        return int((cuts - self.windows.starts).min()) - self.windows.horizon + 1

    def _lengths(self) -> list[int]:
        season, horizon = self.windows.season, self.windows.horizon
        wanted = (
            [3, 8, horizon, 4 * horizon]
            if season == 1
            else [3, *(k * season + 1 for k in (1, 2, 7, 14))]
        )
        most = min(
            _AUTO_LAGS, self._room(self.cuts[0]) // 2, self._room(self.cuts[-1]) - FEWEST_WINDOWS
        )
        return [self.lags] if self.lags else sorted({min(count, max(most, 1)) for count in wanted})

    def _variants(self, layout: Layout, choices: dict[str, Sequence]) -> Iterator[Layout]:
        for values in itertools.product(*choices.values()):
            one = layout._replace(**dict(zip(choices, values, strict=True)))
            if one.anchor != "season" or 1 < self.windows.season < one.lags:
                yield one._replace(rescale=one.rescale and one.anchor != "level")

    def _training(self, layout: Layout, cuts: Vector, most: int) -> Vector:
        return self.windows.origins(self.windows.starts + layout.lags, cuts, most)

    def _trials(
        self, layout: Layout, sizes: list[int], most: int, alpha: float | None
    ) -> list[Trial]:
        """Return each size's best trial. The sizes share one layer, its sums and their factors."""
        training = [self._training(layout, cuts, most) for cuts in self.cuts]
        layer = self.layer(layout, max(sizes), len(training[0]))
        sums, linear = (
            [self.sums(origins, layout, layer) for origins in training],
            len(layer[0]) + 1,
        )
        blocks = [list(self.windows.blocks(origins, layout)) for origins in self.folds]
        Hs = [np.vstack([window_features(block.X, *layer) for block in fold]) for fold in blocks]
        _, base, scale, unit, T = map(np.vstack, zip(*itertools.chain(*blocks), strict=True))

        def scored(counts: list[int], penalties: tuple[float, float]) -> Iterator[Trial]:
            betas = [output_weights(fold, linear, counts, penalties) for fold in sums]
            for n, *each in zip(counts, *betas, strict=True):
                scores = np.vstack(
                    [H[:, : len(b)] @ b.astype(H.dtype) for H, b in zip(Hs, each, strict=True)]
                )
                errors = self._errors(in_own_units(base + scale * scores, layout.log))
                yield Trial(layout, n, penalties, errors, np.abs(scores - T) * (scale / unit))

        best = self.plainest(
            [t for a in ([alpha] if alpha else _LINEAR_PENALTIES) for t in scored([0], (a, a))]
        )
        counts, grown = [n for n in sizes if n], list[Trial]()
        for a in ([alpha] if alpha else _NEURON_PENALTIES) if counts else []:
            grown += scored(counts, (best.penalties[0], a))
        return [
            best,
            *(min((t for t in grown if t.n_hidden == n), key=lambda t: t.error) for n in counts),
        ]

    def layer(self, layout: Layout, n_hidden: int, n_windows: int) -> tuple[Matrix, Vector]:
        """Place neurons among the training windows. A long fit is done in float32."""
        blocks = list(self.windows.blocks(self._training(layout, self.cuts[-1], 2000), layout))
        X, T = (np.vstack([getattr(block, name) for block in blocks]) for name in "XT")
        attention = np.ones(X.shape[1])  # every second neuron heeds mostly the recent values
        ages = np.arange(layout.lags)[::-1] / max(self.windows.season, _RECENT)
        attention[: layout.lags] = 1 / np.hypot(1, 2 * ages)
        W, b = pairs_layer(X, T, n_hidden + 1, 1.0, self.seed)
        recent, b[::2] = pairs_layer(X * attention, T, len(b[::2]), 1.0, self.seed + 1)
        W[:, ::2] = recent * attention[:, None]
        dtype = "float32" if n_windows * n_hidden**2 > 1e10 else "float64"
        return W[:, :n_hidden].astype(dtype), b[:n_hidden].astype(dtype)

    def sums(self, origins: Vector, layout: Layout, layer: tuple[Matrix, Vector]) -> Sums:
        """Return the mean sums. A window counts by the size of its errors in its series' unit."""
        total, sums = 0.0, Sums(np.zeros(1), np.zeros(1), 0.0)
        for block in self.windows.blocks(origins, layout, len(layer[1])):
            weight = (block.scale / block.unit)[:, 0] ** 2
            new = sums_of(System(window_features(block.X, *layer), block.T, weight))
            total, sums = total + weight.sum(), sums.plus(new)
        return Sums(sums.gram / total, sums.moment / total, sums.noise / total)

    def _errors(self, forecasts: Matrix) -> Vector:
        """For positive series, errors count half as amounts and half as ratios."""
        (_, _, unit, lowest, _), (_, _, log_unit, _, _) = self.windows.habits[
            :, self.owner
        ].transpose(0, 2, 1)
        errors = np.abs(forecasts - self.true).mean(axis=1) / unit
        if not self.positive:
            return errors
        ratios = np.maximum(forecasts, lowest[:, None] / 10) / self.true
        return (errors + np.abs(np.log(ratios)).mean(axis=1) / log_unit) / 2


def output_weights(
    sums: Sums, linear: int, sizes: list[int], penalties: tuple[float, float]
) -> list[Matrix]:
    """Return β for the first n neurons, for each n. `linear` columns come before the neurons."""
    width = linear + max(sizes)
    penalty = np.where(np.arange(width) < linear, *penalties)
    gram, least = sums.gram[:width, :width] + np.diag(penalty), sums.noise
    while (L := cholesky(gram, least)) is None:
        least *= 10
    half = scipy.linalg.solve_triangular(L, sums.moment[:width], lower=True, check_finite=False)
    ends = (linear + n for n in sizes)
    return [scipy.linalg.solve_triangular(L[:k, :k].T, half[:k], check_finite=False) for k in ends]
