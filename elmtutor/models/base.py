"""The one fit and the one predict: rows → hidden layer → H, y → targets → T, and a solver for β.

An estimator names its kind of layer, and says how to make one. Each field of the layer, of the
targets and of the solution becomes a fitted attribute: `biases` is kept as `biases_`.
"""

from collections.abc import Callable, Iterable
from dataclasses import fields
from typing import ClassVar, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.losses import softmax
from elmtutor.models import checks
from elmtutor.models.dask import is_dask, map_rows
from elmtutor.models.folds import folds_from
from elmtutor.models.layers import Layer
from elmtutor.models.rows import Rows, map_blocks
from elmtutor.models.settings import RandomState, check_settings, generator
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import ridge
from elmtutor.models.targets import Classes, Quantities, Targets

Part = TypeVar("Part", bound=Layer | Targets | Solution)


class Network(BaseEstimator):
    """A hidden layer that is never trained, and output weights that are."""

    _layer_kind: ClassVar[type[Layer]]
    _targets_kind: ClassVar[type[Targets]]
    alpha: float | str
    random_state: RandomState
    output_weights_: Matrix

    def hidden_output(self, X: ArrayLike) -> Matrix:
        """Return H, (samples, neurons), for new rows. X is scaled as in training."""
        inputs = self._new_inputs(X)
        return self._part(self._layer_kind).transform(inputs)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "output_weights_")

    @classmethod
    def __elmtutor_fields__(cls) -> list[str]:
        """Return the fitted attributes that a model file saves."""
        kinds = cls._layer_kind, cls._targets_kind, Solution
        return [*checks.INPUT_FIELDS, *(f"{f.name}_" for kind in kinds for f in fields(kind))]

    def _fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        classes: Iterable | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        problem = pose(self, X, y, sample_weight, classes, groups)
        self._keep(*self._learn(problem))
        if not hasattr(self, "partial_fit"):
            forget_rows(self)
        return self

    def _answer(self, X: ArrayLike, convert: Callable[[Matrix], np.ndarray]) -> np.ndarray:
        """Return convert(Hβ): at once for data in memory, lazily for a Dask array."""
        if is_dask(X):
            return map_rows(lambda chunk: self._answer(chunk, convert), X)
        return convert(self._scores(self._new_inputs(X)))

    def _scores(self, inputs: np.ndarray) -> Matrix:
        layer = self._part(self._layer_kind)

        def of_block(block: slice) -> Matrix:
            H = layer.transform(inputs[block])
            return H @ self.output_weights_.astype(H.dtype, copy=False)

        scores = np.concatenate(list(map_blocks(of_block, len(inputs))), dtype=float)
        if not np.isfinite(scores).all():
            raise ValueError("Some inputs are so large that the scores overflow. Check the units.")
        return scores

    def _keep(self, problem: Problem, solution: Solution) -> None:
        targets = problem.targets.calibrated(solution.held_out)
        parts = {self._layer_kind: problem.layer, self._targets_kind: targets, Solution: solution}
        for kind, part in parts.items():
            self.__dict__.update({f"{f.name}_": getattr(part, f.name) for f in fields(kind)})

    def _part(self, kind: type[Part]) -> Part:
        check_is_fitted(self)
        return kind(**{f.name: getattr(self, f"{f.name}_") for f in fields(kind)})

    # The steps that an estimator may replace. Only the first has no default.

    def _new_layer(self, rows: Rows, targets: Targets, rng: np.random.Generator) -> Layer:
        raise NotImplementedError

    def _new_targets(self, rows: Rows, classes: Iterable | None) -> Targets:
        if self._targets_kind is Classes:
            return Classes.of(rows, classes)
        return Quantities.of(rows, standardise=getattr(self, "scaling", "standard") is not None)

    def _check_settings(self) -> None:
        check_settings(self.get_params(deep=False))

    def _training_rows(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Rows:
        return checks.training_rows(self, X, y, sample_weight)

    def _new_inputs(self, X: ArrayLike) -> np.ndarray:
        return checks.new_inputs(self, X)

    def _class_weight(self, rows: Rows, targets: Targets) -> Vector | None:
        return targets.weights(getattr(self, "class_weight", None), rows)

    def _learn(self, problem: Problem) -> tuple[Problem, Solution]:
        """An estimator that tunes its layer returns the problem with the better one."""
        return problem, self._solve(problem)

    def _solve(self, problem: Problem) -> Solution:
        return ridge(problem)


def pose(
    model: Network,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    classes: Iterable | None = None,
    groups: ArrayLike | None = None,
) -> Problem:
    """Do all of a fit that comes before the output weights."""
    model._check_settings()
    rng = generator(model.random_state)
    model.__dict__.pop("output_weights_", None)  # a failed fit must not leave half a model usable
    rows = model._training_rows(X, y, sample_weight)
    targets = model._new_targets(rows, classes)
    rows = targets.coded(rows)
    folds = folds_from(getattr(model, "cv", None), rows.y, groups, isinstance(targets, Classes))
    layer, class_weight = model._new_layer(rows, targets, rng), model._class_weight(rows, targets)
    return Problem(rows, layer, targets, model.alpha, rng, class_weight, folds)


def scores_of(model: Network, inputs: np.ndarray) -> Matrix:
    """Return Hβ for inputs that have been checked."""
    return model._scores(inputs)


def forget_rows(model: Network) -> None:
    """Free the neurons × neurons sums, and the scores, that only `partial_fit` needs."""
    model.memory_ = model.held_out_ = None


class Classifier(ClassifierMixin, Network):
    """Scores with one column per class, turned into labels or probabilities."""

    _targets_kind = Classes

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the label with the highest score, for each row of X."""
        return self._answer(X, self._part(Classes).decode)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the raw scores, one column per class. For two classes: second minus first."""
        return self._answer(X, lambda s: s[:, 1] - s[:, 0] if s.shape[1] == 2 else s)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """Return one probability per class, in the order of `classes_`. Each row sums to 1.

        These are softmax(`sharpness_` × scores). A ridge fit chooses that one factor on
        leave-one-out scores, which makes it roughly calibrated. Other least-squares solvers choose
        it on training scores, and are overconfident when they overfit.
        """
        return self._answer(X, lambda scores: softmax(self.sharpness_ * scores))


class Regressor(MultiOutputMixin, RegressorMixin, Network):
    """Scores for standardised targets, turned back into the targets' own units."""

    _targets_kind = Quantities

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the predicted targets for each row of X, shaped like the y given to `fit`."""
        return self._answer(X, self._part(Quantities).decode)
