"""Extreme Learning Machines, small enough to read: the companion package of the book."""

from importlib import import_module
from typing import Any

from elmtutor.models import ESTIMATORS

__version__ = "0.1.0"

# Public name -> its module. Names load on first use, so `import elmtutor` stays light.
_HOMES = {
    "elmtrain": "matlab",
    "elmpredict": "matlab",
    "mapminmax": "matlab",
    "ind2vec": "matlab",
    "vec2ind": "matlab",
    "stratified_split": "core.splitting",
    "group_split": "core.splitting",
    "time_split": "core.splitting",
    "confusion_matrix": "core.metrics",
    "sta_minimize": "core.sta",
    **ESTIMATORS,
    "read_table": "lab.sheets.tables",
    "save_model": "models.model_file",
    "load_model": "models.model_file",
    "overview": "lab.evaluation.checks",
    "class_report": "lab.evaluation.measures",
    "Plan": "lab.evaluation.plan",
    "compare": "lab.evaluation.comparison",
    "Report": "lab.report",
    "source": "listing",
}
_MODULES = ["datasets", "plots", "sweeps"]

__all__ = [*_HOMES, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"elmtutor.{name}")
    if name in _HOMES:
        return getattr(import_module(f"elmtutor.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'elmtutor' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
