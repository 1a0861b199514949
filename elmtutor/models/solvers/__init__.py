"""Ways to find the output weights. A solver's keyword-only arguments are its `solver_options`."""

import inspect
from collections.abc import Callable, Mapping

from elmtutor.models.settings import check_settings, one_of
from elmtutor.models.solvers import iterative, ridge
from elmtutor.models.solvers.problem import Solution

SOLVERS: dict[str, Callable[..., Solution]] = {
    "ridge": ridge.ridge,  # works in blocks; the others hold all of H
    "pinv": ridge.pinv,
    "adam": iterative.adam,
    "admm": iterative.admm,
    "lbfgs": iterative.lbfgs,
    "sta": iterative.sta,
    "sta-warm": iterative.sta_warm,
}


def check_solver(name: str, options: Mapping[str, object] | None) -> None:
    """Refuse an unknown solver, an option that it does not have, or a bad value."""
    one_of(*SOLVERS).check("solver", name)
    known = list(inspect.signature(SOLVERS[name]).parameters)[1:]
    if options is not None and (not isinstance(options, Mapping) or set(options) - set(known)):
        raise ValueError(
            f"solver_options must be a dict with keys from {known} for solver={name!r}, "
            f"not {options!r}."
        )
    check_settings(options or {})
