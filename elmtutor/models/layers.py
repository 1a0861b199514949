"""Hidden layers: each turns rows into H. An estimator keeps their fields as fitted attributes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.bls import bls_output
from elmtutor.core.hidden import hidden_output, normal_layer, tutorial_layer
from elmtutor.core.images import gaussian_neurons, image_features
from elmtutor.core.kernel import kernel_gaps, kernel_values
from elmtutor.models.rows import blocks_of, map_threads
from elmtutor.models.scaling import Scaler

BLIND_WEIGHTS = {"normal": normal_layer, "tutorial": tutorial_layer}  # drawn without seeing a row
CACHED_CELLS = 128_000  # about 1 MB, which stays in a core's own cache


@dataclass(frozen=True)
class Layer:
    """What a solver may ask of a hidden layer."""

    @property
    def size(self) -> int:
        """The number of columns of H."""
        raise NotImplementedError

    def transform(self, X: np.ndarray) -> Matrix:
        """Return H as a new array, which the caller may overwrite."""
        raise NotImplementedError

    def in_float64(self) -> Self:
        """Return the layer in full precision: the same object, if it has that already."""
        return self


@dataclass(frozen=True)
class RandomLayer(Scaler, Layer):
    """H = g(XW + b), followed by X itself if there are direct links."""

    input_weights: Matrix
    biases: Vector
    activation: str
    direct_links: bool
    dtype: str

    @property
    def size(self) -> int:
        return len(self.biases) + (len(self.input_weights) if self.direct_links else 0)

    def transform(self, X: Matrix) -> Matrix:
        arrays = self.scaled(X), self.input_weights, self.biases
        X, W, b = (array.astype(self.dtype, copy=False) for array in arrays)
        H = hidden_output(X, W, b, self.activation)
        return np.hstack([H, X]) if self.direct_links else H

    def in_float64(self) -> Self:
        return self if self.dtype == "float64" else replace(self, dtype="float64")

    def first(self, n_hidden: int) -> Self:
        """Return the layer of the first neurons."""
        W, b = self.input_weights[:, :n_hidden], self.biases[:n_hidden]
        return replace(self, input_weights=W, biases=b)


@dataclass(frozen=True)
class BroadLayer(Scaler, Layer):
    """The feature nodes and the enhancement nodes of a Broad Learning System."""

    feature_weights: Matrix
    enhancement_weights: Matrix

    @property
    def size(self) -> int:
        return self.feature_weights.shape[1] + self.enhancement_weights.shape[1]

    def transform(self, X: Matrix) -> Matrix:
        return bls_output(self.scaled(X), self.feature_weights, self.enhancement_weights)


@dataclass(frozen=True)
class KernelLayer(Scaler, Layer):
    """A neuron on each of some training rows, which answers with the kernel's value."""

    centres: Matrix  # scaled, and stretched by the metric
    metric: Matrix | None
    kernel: str
    width: float
    degree: int

    @property
    def size(self) -> int:
        return len(self.centres)

    def placed(self, X: Matrix) -> Matrix:
        """Return rows in the space of the centres."""
        return stretched(self.scaled(X).astype(float, copy=False), self.metric)

    def transform(self, X: Matrix) -> Matrix:
        return self.at(self.placed(X))

    def at(self, Z: Matrix) -> Matrix:
        """Return H for rows that have been placed, in strips that fit the cache."""
        H = np.empty((len(Z), self.size))
        step = max(CACHED_CELLS // self.size, min(Z.shape[1], 500), 1)

        def fill(block: slice) -> None:
            for start in range(block.start, block.stop, step):
                strip = slice(start, min(start + step, block.stop))
                gaps = kernel_gaps(Z[strip], self.centres, self.kernel)
                H[strip] = kernel_values(gaps, self.kernel, self.width, self.degree)

        list(map_threads(fill, blocks_of(len(Z))))
        return H


@dataclass(frozen=True)
class ImageLayer(Layer):
    """Random filters and pooling, then Gaussian neurons."""

    image_shape: tuple[int, ...]
    pixel_size: float
    filters: np.ndarray
    biases: Vector
    grid: int
    mirror: bool
    centres: Matrix
    width: float

    @property
    def size(self) -> int:
        return len(self.centres)

    def transform(self, X: np.ndarray) -> Matrix:
        views = [X, X[:, :, ::-1]] if self.mirror else [X]
        features = [image_features(view, self.filters, self.biases, self.grid) for view in views]
        return gaussian_neurons(np.mean(features, axis=0), self.centres, self.width)


def stretched(X: Matrix, metric: Matrix | None) -> Matrix:
    """Apply what `learn_metric` returned."""
    if metric is None:
        return X
    return X * metric if metric.ndim == 1 else X @ metric
