"""scikit-learn estimators: they validate, scale and call `elmtutor.core`.

An ELM is a layer (`layers`), targets (`targets`) and a solver (`solvers`), which `base` joins. Each
family has a file of its own, and `bls` is the shortest to copy.
"""

from importlib import import_module
from typing import Any

# What a model file may hold, and the module of each. A class says which of its fields are saved.
ESTIMATORS = {
    "ELMClassifier": "models.elm",
    "ELMRegressor": "models.elm",
    "ELMClassifierCV": "models.tuned",
    "ELMRegressorCV": "models.tuned",
    "ELMEnsembleClassifier": "models.ensemble",
    "ELMEnsembleRegressor": "models.ensemble",
    "BLSClassifier": "models.bls",
    "BLSRegressor": "models.bls",
    "ImageELMClassifier": "models.image",
    "KernelELMClassifier": "models.kernel",
    "KernelELMRegressor": "models.kernel",
    "ELMBlendClassifier": "models.blend",
    "ELMBlendRegressor": "models.blend",
    "ELMForecaster": "forecasting",
    "SwarmELMClassifier": "models.swarm",
    "SwarmELMRegressor": "models.swarm",
    "TableEncoder": "models.encoder",
}

# The names that `train --model` and `compare` take. "Classifier" or "Regressor" fills the gap.
FAMILIES = {
    "elm": "ELM{}",
    "tuned": "ELM{}CV",
    "kernel": "KernelELM{}",
    "swarm": "SwarmELM{}",
    "blend": "ELMBlend{}",
}


def family_class(family: str, classify: bool) -> Any:
    """Return the classifier or the regressor of one of FAMILIES."""
    name = FAMILIES[family].format("Classifier" if classify else "Regressor")
    return getattr(import_module(f"elmtutor.{ESTIMATORS[name]}"), name)
