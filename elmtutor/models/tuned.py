"""ELMs that choose their own scaling, hidden layer, size and penalty."""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MultiOutputMixin,
    RegressorMixin,
    is_classifier,
)
from sklearn.utils.validation import check_is_fitted

from elmtutor.models.base import forget_rows
from elmtutor.models.checks import INPUT_FIELDS, training_rows
from elmtutor.models.elm import ELMClassifier, ELMRegressor
from elmtutor.models.folds import Splitter, folds_from
from elmtutor.models.rows import Rows
from elmtutor.models.search import SEARCH_ROWS, WORTHWHILE, Candidate, search
from elmtutor.models.settings import RandomState, check_settings, generator
from elmtutor.models.targets import Classes, Quantities
from elmtutor.notes import Note, Option

MAX_WEIGHTS = 10_000_000  # features × neurons, to bound the memory for a very wide table
_SETTINGS = ["n_hidden", *Candidate._fields, "alpha"]
_DESIGNS_IN_WORDS = {
    "anchored": "the neurons face in random directions",
    "gradient": "the neurons face the way the target changes",
    "pairs": "each neuron lies between two close rows with different targets",
    "sparse": "each neuron reads one to three features",
    "single": "each neuron reads one feature",
}


class _SelfTuning(BaseEstimator):
    def __init__(
        self,
        *,
        max_hidden: int = 2000,
        cv: Splitter = None,
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.max_hidden = max_hidden
        self.cv = cv
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Choose the settings on parts of X and y, then fit the winner to all the rows.

        `groups` names each row's machine, patient or specimen. The folds keep each group whole.
        """
        check_settings(self.get_params())
        rng = generator(self.random_state)
        self.__dict__.pop("best_estimator_", None)  # a failed fit must leave no model
        rows = training_rows(self, X, y)
        if len(rows) < 2:
            raise ValueError("Cannot tune on 1 sample: some rows must be left out for validation.")
        classify = is_classifier(self)
        targets = Classes.of(rows) if classify else Quantities.of(rows)
        rows = targets.coded(rows)
        folds = folds_from(self.cv, rows.y, groups, classify)
        weighting = {"class_weight": self.class_weight} if classify else {}
        weights = targets.weights(weighting.get("class_weight"), rows)
        sample = rows if folds else rows.sample(SEARCH_ROWS)
        weight = None if weights is None else weights[sample.y]
        sample = Rows(sample.X, targets.encode(sample.y), weight)

        limit = min(self.max_hidden, max(1, MAX_WEIGHTS // self.n_features_in_))
        results = search(sample, limit, classify, rng, self.verbose, folds)
        self.cv_results_ = results if classify else results.drop(columns="accuracy")
        self.best_index_ = int(results.error.idxmin())
        self.best_params_ = results.loc[[self.best_index_], _SETTINGS].to_dict("records")[0]
        seed = int(rng.integers(2**31 - 1))
        model = ELMClassifier(**weighting) if classify else ELMRegressor()
        model.set_params(**self.best_params_, verbose=self.verbose, random_state=seed).fit(X, y)
        forget_rows(model)
        self.best_estimator_ = model
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the predictions of `best_estimator_`."""
        return self._winner().predict(X)

    def explain(self) -> str:
        """Return a short text that says what was chosen, and on what evidence."""
        check_is_fitted(self)
        results = self.cv_results_
        best = results.loc[self.best_index_]
        first = results[results["round"] == 1]
        leaders = results.drop_duplicates("round")
        lines = [
            f"Chosen: {best.n_hidden} {best.activation} neurons with weight scale "
            f"{best.weight_scale:g} and penalty {best.alpha:.2g}.",
            f"Scaling: {best.scaling}. Design: {best.weights} ({_DESIGNS_IN_WORDS[best.weights]}).",
            f"Validation error: {best.error:.3g} (0 is perfect; 1 is no better than the mean).",
            "",
            f"Round 1 tried {len(first)} settings. The lowest error of each",
        ]
        for title, column in ("design", "weights"), ("scaling", "scaling"):
            errors = first.groupby(column).error.min().sort_values()
            lines.append(f"  {title}: " + ", ".join(f"{k} {e:.3g}" for k, e in errors.items()))
        lines += ["", "The leader of each round:"]
        lines += [
            f"  {row.n_hidden:>5} neurons, {row.rows:>5} rows: error {row.error:.3g} "
            f"({row.scaling}, {row.weights}, {row.activation}, scale {row.weight_scale:g})"
            for row in leaders.itertuples()
        ]
        errors = leaders.error.to_numpy()
        if len(errors) > 1 and errors[-1] >= (1 - WORTHWHILE) * errors[-2]:
            ending = Note(f": more neurons gained less than {WORTHWHILE:.0%}.")
        elif leaders.n_hidden.max() == self.max_hidden:
            limit = Option("max_hidden", self.max_hidden, flag="neurons")
            ending = Note(" at ", limit, ". More may help.")
        else:
            ending = Note(" at the most neurons allowed for so many features.")
        return Note("\n".join([*lines, "The search stopped"]), ending)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "best_estimator_")

    @classmethod
    def __elmtutor_fields__(cls) -> list[str]:
        return [*INPUT_FIELDS, "cv_results_", "best_index_", "best_params_", "best_estimator_"]

    def _winner(self) -> ELMClassifier | ELMRegressor:
        check_is_fitted(self)
        return self.best_estimator_


class ELMClassifierCV(ClassifierMixin, _SelfTuning):
    """An ELM classifier that tunes itself on the training data.

    Forty settings of scaling, hidden-layer design, activation and weight scale compete with 250
    neurons each, and each gets its best penalty. The best quarter go on with twice the neurons,
    until that lowers the validation error by less than 2%. The winner is fitted to all the rows.

    A quarter of the rows validate. A table of under 4,000 rows repeats this on up to four folds,
    and one of over 16,000 rows is sampled for the search. Copies of a row stay in one fold. Other
    rows are taken to be independent: for a time series give `cv`, and for several rows per patient
    give `groups` to `fit`. Every fold is then used, so a long table takes longer.

    Parameters
    ----------
    max_hidden : int, default 2000
        The most neurons to try. Twice as many take four to eight times as long. With very many
        features the limit is lower, so that features × neurons stays within 10 million.
    cv : int, splitter or list of (train, validation), optional
        The folds, such as `TimeSeriesSplit()` for rows in time order.
    class_weight : dict or "balanced", optional
        A weight for each label. It counts in the validation error and accuracy too.
    verbose : bool, default False
        Whether to show a progress bar for each long round.
    random_state : int, optional
        The seed for the folds and the hidden layers.

    Attributes
    ----------
    best_estimator_ : ELMClassifier
        The winner. It makes the predictions, and can be used or saved on its own.
    best_params_ : dict
        The winner's settings, as arguments for `ELMClassifier`.
    cv_results_ : DataFrame
        A line for each trial, best first within each `round`: the number of training `rows`, the
        settings, and the validation `error` and `accuracy`. `error` decides. It is the squared
        error of the scores, divided by that of always answering the mean. The winner's figures
        are optimistic because it was chosen on them, so report a test score instead.
    best_index_ : int
        The winner's line in `cv_results_`.
    classes_ : array of shape (classes,)

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> model = ELMClassifierCV(random_state=0).fit(X[::2], y[::2])
    >>> list(model.best_params_)
    ['n_hidden', 'scaling', 'weights', 'activation', 'weight_scale', 'alpha']
    >>> bool(model.score(X[1::2], y[1::2]) > 0.9)
    True
    """

    def __init__(
        self,
        *,
        max_hidden: int = 2000,
        cv: Splitter = None,
        class_weight: Mapping | str | None = None,
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(max_hidden=max_hidden, cv=cv, verbose=verbose, random_state=random_state)
        self.class_weight = class_weight

    @property
    def classes_(self) -> np.ndarray:
        """The labels, in the order of the columns of `predict_proba`."""
        return self._winner().classes_

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return the probabilities of `best_estimator_`, one column per class."""
        return self._winner().predict_proba(X)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the raw scores of `best_estimator_`."""
        return self._winner().decision_function(X)


class ELMRegressorCV(MultiOutputMixin, RegressorMixin, _SelfTuning):
    """An ELM regressor that tunes itself on the training data, for one or several quantities.

    The method, parameters and attributes are those of `ELMClassifierCV`, less the ones about
    classes. `error` is close to 1 − R². Several targets are standardised, count equally, and
    share one set of settings.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 100).reshape(-1, 1)
    >>> model = ELMRegressorCV(random_state=0).fit(x, np.sin(x).ravel())
    >>> model.predict([[1.5708]]).round(2)
    array([1.])
    """
