"""Partial least squares for classes, which scikit-learn lacks: the usual rival on spectra."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LogisticRegression


@dataclass(eq=False, repr=False)
class PLSClassifier(ClassifierMixin, BaseEstimator):
    """PLS-DA: components that predict the one-hot labels, and logistic regression on them."""

    n_components: int = 2

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        self.classes_ = np.unique(y)
        self.pls_ = PLSRegression(self.n_components).fit(X, 1.0 * (y[:, None] == self.classes_))
        self.linear_ = LogisticRegression().fit(self.pls_.transform(X), y, sample_weight)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.linear_.predict(self.pls_.transform(X))
