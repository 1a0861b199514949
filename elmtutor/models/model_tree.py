"""Turn an estimator into a JSON tree plus arrays, and back. Nothing in a tree is ever run."""

import inspect
import math
from collections.abc import Iterable
from functools import partial
from importlib import import_module
from inspect import signature
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.base import BaseEstimator
from sklearn.model_selection import BaseCrossValidator

from elmtutor.models import ESTIMATORS

_BIT_GENERATORS = {
    kind.__name__: kind
    for kind in (np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937, np.random.Philox)
}
_SPLITTERS = {
    name: kind
    for name, kind in vars(model_selection).items()
    if isinstance(kind, type) and issubclass(kind, BaseCrossValidator)
}

Arrays = dict[str, np.ndarray]


def to_tree(value: object, arrays: Arrays) -> object:
    """Return a JSON-ready description of `value`, moving its arrays into `arrays`."""

    def each(items: Iterable) -> list:
        return [to_tree(item, arrays) for item in items]

    match value:
        case np.ndarray() if value.dtype == object:
            return {"objects": each(value.ravel()), "shape": value.shape}
        case np.ndarray() | np.generic():
            name = f"array_{len(arrays)}"
            arrays[name] = np.asarray(value)
            return {"array" if isinstance(value, np.ndarray) else "scalar": name}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case list():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case dict():
            return {"dict": [each(pair) for pair in value.items()]}
        case pd.DataFrame():
            columns = {name: column.to_numpy() for name, column in value.items()}
            return {"frame": to_tree(columns, arrays), "index": each(value.index)}
        case np.dtype():
            return {"dtype": value.str}
        case type() if value in (np.float32, np.float64):
            return np.dtype(value).name
        case np.random.RandomState():
            return {"random_state": to_tree(value.get_state(), arrays)}
        case np.random.Generator() if type(value.bit_generator) in _BIT_GENERATORS.values():
            return {"generator": to_tree(value.bit_generator.state, arrays)}
        case FunctionType() | partial():  # a user's optimiser, which predicting does not need
            return f"<function {getattr(value, '__name__', 'partial')}>"
        case BaseCrossValidator() if _SPLITTERS.get(type(value).__name__) is type(value):
            settings = {name: getattr(value, name) for name in signature(type(value)).parameters}
            return {"splitter": type(value).__name__, "settings": to_tree(settings, arrays)}
        case BaseEstimator() if estimator_class(type(value).__name__) is type(value):
            attributes = {name: to_tree(item, arrays) for name, item in saved_state(value).items()}
            return {"estimator": type(value).__name__, "attributes": attributes}
    raise TypeError(
        f"A model file cannot hold a {type(value).__name__}. It holds elmtutor's estimators and "
        f"these of scikit-learn: {', '.join(SKLEARN)}."
    )


def from_tree(node: object, arrays: Arrays) -> Any:
    """Rebuild the value that `to_tree` described."""
    match node:
        case None | bool() | int() | float() | str():
            return node
        case list():
            return [from_tree(item, arrays) for item in node]
        case {"array": name}:
            return arrays[name]
        case {"scalar": name}:
            return arrays[name][()]
        case {"dtype": text}:
            return np.dtype(text)
        case {"float": text}:
            return float(text)
        case {"objects": items, "shape": shape}:
            return np.fromiter(from_tree(items, arrays), dtype=object).reshape(shape)
        case {"tuple": items}:
            return tuple(from_tree(items, arrays))
        case {"dict": pairs}:
            return dict(from_tree(pairs, arrays))
        case {"frame": columns, "index": index}:
            return pd.DataFrame(from_tree(columns, arrays), index=from_tree(index, arrays))
        case {"random_state": state}:
            legacy = np.random.RandomState()
            legacy.set_state(from_tree(state, arrays))
            return legacy
        case {"generator": state}:
            state = from_tree(state, arrays)
            bits = _BIT_GENERATORS[state["bit_generator"]]()
            bits.state = state
            return np.random.Generator(bits)
        case {"splitter": name, "settings": settings}:
            return _SPLITTERS[name](**from_tree(settings, arrays))
        case {"estimator": name, "attributes": attributes}:
            return rebuild(name, {key: from_tree(v, arrays) for key, v in attributes.items()})
    raise ValueError(f"unknown entry {str(node)[:60]}")


# Name -> its module in scikit-learn, and its fitted fields in any supported version.
SKLEARN = {
    "Pipeline": ("pipeline", ""),
    "StandardScaler": ("preprocessing", "mean_ n_samples_seen_ scale_ var_"),
    "MinMaxScaler": (
        "preprocessing",
        "data_max_ data_min_ data_range_ min_ n_samples_seen_ scale_",
    ),
    "MaxAbsScaler": ("preprocessing", "max_abs_ n_samples_seen_ scale_"),
    "RobustScaler": ("preprocessing", "center_ scale_"),
    "Normalizer": ("preprocessing", ""),
    "PowerTransformer": ("preprocessing", "_scaler lambdas_"),
    "QuantileTransformer": ("preprocessing", "n_quantiles_ quantiles_ references_"),
    "SimpleImputer": ("impute", "_fill_dtype _fit_dtype indicator_ statistics_"),
    "MissingIndicator": ("impute", "_n_features _precomputed features_"),
    "PCA": (
        "decomposition",
        "_fit_svd_solver components_ explained_variance_ explained_variance_ratio_ mean_ "
        "n_components_ n_samples_ noise_variance_ singular_values_",
    ),
    "LinearDiscriminantAnalysis": (
        "discriminant_analysis",
        "_max_components _n_features_out classes_ coef_ covariance_ explained_variance_ratio_ "
        "intercept_ means_ priors_ scalings_ xbar_",
    ),
}
_ANY_CLASS = ["n_features_in_", "feature_names_in_", "_sklearn_output_config"]

# Fields that an older file may lack, and the entry of that file which holds the same value.
_FORMERLY = {
    "_fill_dtype": "_fit_dtype",  # scikit-learn before 1.8
    # Format version 1:
    "memory_": "_memory",
    "held_out_": "_held_out",
    "target_shape_": "_target_shape",
    "column_numbers_": "_column_numbers",
    "column_order_": "_column_order",
    "activation_": "activation",
    "direct_links_": "direct_links",
    "dtype_": "dtype",
    "voting_": "voting",
}
_NONE_IF_ABSENT = ["constants_", "alphas_", "loo_errors_", "history_", "memory_", "held_out_"]


def estimator_class(name: str) -> type[BaseEstimator] | None:
    """Find a class by name alone, so that moving it to another module breaks no file."""
    if name in ESTIMATORS:
        return getattr(import_module(f"elmtutor.{ESTIMATORS[name]}"), name)
    if name in SKLEARN:
        return getattr(import_module(f"sklearn.{SKLEARN[name][0]}"), name)
    return None


def saved_state(estimator: BaseEstimator) -> dict[str, object]:
    """Return an estimator's parameters, and those of its listed fields that it has."""
    names = [*_fitted_fields(type(estimator)), *_ANY_CLASS]
    fitted = {name: vars(estimator)[name] for name in names if name in vars(estimator)}
    return estimator.get_params(deep=False) | fitted


def rebuild(name: str, state: dict[str, Any]) -> BaseEstimator:
    """Return the estimator that `saved_state` described, in this or any earlier version."""
    kind = estimator_class(name)
    if kind is None:
        raise ValueError(f"it holds a {name}, which this version of elmtutor does not have")
    if shadowed := [key for key in state if callable(getattr(kind, key, None))]:
        raise ValueError(f"{name} cannot have the attributes {shadowed}")
    if (state.get("solver_options") or {}).pop("elementwise", False):  # as older files say it
        state["solver_options"]["moves"] = "entries"
    # The constructor gives defaults to parameters that are newer than the file.
    parameters = inspect.signature(kind).parameters
    estimator = kind(**{key: value for key, value in state.items() if key in parameters})
    fields = _fitted_fields(kind)
    if any(key.endswith("_") for key in state):  # fitted, unlike an ensemble's template
        for field in set(fields) - set(state):
            if _FORMERLY.get(field) in state:
                state[field] = state[_FORMERLY[field]]
            elif field in _NONE_IF_ABSENT:
                state[field] = None
    renamed = set(_FORMERLY.values()) - {*fields, *parameters}
    vars(estimator).update({key: value for key, value in state.items() if key not in renamed})
    return estimator


def _fitted_fields(kind: type[BaseEstimator]) -> list[str]:
    if kind.__name__ in SKLEARN:
        return SKLEARN[kind.__name__][1].split()
    return kind.__elmtutor_fields__()
