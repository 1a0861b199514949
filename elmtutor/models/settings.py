"""What each setting may be. A name means the same in every estimator and solver that has it."""

from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import NamedTuple

import numpy as np

from elmtutor.core.admm import PENALTIES
from elmtutor.core.arrays import Seed
from elmtutor.core.designs import DESIGNS
from elmtutor.core.hidden import ACTIVATIONS
from elmtutor.core.kernel import KERNELS
from elmtutor.models.layers import BLIND_WEIGHTS

MAX_NEURONS = 20_000

RandomState = Seed | np.random.RandomState


class Rule(NamedTuple):
    """A test for a value, and the words that complete "… must be"."""

    words: str
    allows: Callable[[object], bool]

    def check(self, name: str, value: object) -> None:
        if not self.allows(value):
            raise ValueError(f"{name} must be {self.words}, not {value!r}.")


def one_of(*choices: object) -> Rule:
    """Allow these words, booleans or None."""
    simple = str | bool | np.bool_ | None
    return Rule(f"one of {list(choices)}", lambda v: isinstance(v, simple) and v in choices)


def count(at_most: float = np.inf, at_least: int = 1) -> Rule:
    """Allow a whole number from `at_least` to `at_most`."""
    span = f"of {at_least} or more" if at_most == np.inf else f"from {at_least} to {at_most:,}"
    return Rule(
        f"a whole number {span}",
        lambda v: (
            isinstance(v, Integral) and not isinstance(v, bool) and at_least <= int(v) <= at_most
        ),
    )


def size_or(*words: str) -> Rule:
    """Allow a number of 0 or more, or these words. An error names only the first."""
    return Rule(
        f"{words[0]!r} or a number of 0 or more", lambda v: _is_size(v) or one_of(*words).allows(v)
    )


def _is_size(value: object, below: float = np.inf) -> bool:
    return isinstance(value, Real) and 0 <= float(value) < below


def _is_class_weight(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_size, value.values()))
    return one_of("balanced", None).allows(value)


def _are_decays(value: object) -> bool:
    pair = np.asarray(value, dtype=object)
    return pair.shape == (2,) and all(_is_size(decay, below=1) for decay in pair)


_POSITIVE = Rule("a positive number", lambda v: _is_size(v) and v != 0)
RULES = {
    **dict.fromkeys(["n_hidden", "max_hidden"], count(MAX_NEURONS)),
    **dict.fromkeys(["n_windows", "window_size", "n_enhancement", "n_filters", "grid"], count()),
    **dict.fromkeys(["n_estimators", "repeats", "iterations", "candidates"], count()),
    **dict.fromkeys(["expansions", "rotations", "axesions", "translations"], count()),
    **dict.fromkeys(["weight_scale", "rate", "epsilon", "tolerance"], _POSITIVE),
    **dict.fromkeys(["direct_links", "whiten"], one_of(False, True)),
    "population": count(at_least=4),
    **dict.fromkeys(["degree", "metric_rounds", "horizon"], count()),
    "n_landmarks": count(MAX_NEURONS),
    "kernel": one_of(*KERNELS),
    "metric": one_of(None, "diagonal", "full"),
    "width": Rule(
        "'auto' or a positive number", lambda v: _POSITIVE.allows(v) or one_of("auto").allows(v)
    ),
    "activation": one_of(*ACTIVATIONS),
    "weights": one_of(*BLIND_WEIGHTS, *DESIGNS),
    "scaling": one_of("robust", "standard", "minmax", "quantile", None),
    "mirror": one_of("auto", False, True),
    "voting": one_of("soft", "hard"),
    "penalty": one_of(*PENALTIES),
    "alpha": size_or("loo"),
    "dtype": Rule(
        "'float64' or 'float32'", lambda v: v in ("float64", "float32", np.float64, np.float32)
    ),
    "class_weight": Rule("'balanced' or {label: weight}", _is_class_weight),
    "rho": Rule(_POSITIVE.words, lambda v: v is None or _POSITIVE.allows(v)),
    "decays": Rule("two numbers, each from 0 to below 1", _are_decays),
    "validation_ratio": Rule("between 0 and 1", lambda v: _is_size(v, below=1) and v != 0),
}


def check_settings(settings: Mapping[str, object], rules: Mapping[str, Rule] = RULES) -> None:
    """Refuse the first setting that breaks its rule."""
    for name, value in settings.items():
        if name in rules:
            rules[name].check(name, value)


def generator(random_state: RandomState) -> np.random.Generator:
    """Return a generator for a seed. None gives fresh entropy, never NumPy's global state."""
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31 - 1)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        message = f"random_state must be None or a whole number of 0 or more, not {random_state!r}."
        raise ValueError(message) from error
