"""Arrays of images: their checks, and the hidden layer that reads them."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from elmtutor.core.arrays import Matrix, Vector
from elmtutor.core.images import gaussian_neurons, image_features
from elmtutor.models.layers import Layer

_SHAPES = "(n, height, width) or (n, height, width, channels)"
_LARGEST_PIXEL = 1e30  # the filters work in float32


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


def as_images(given: ArrayLike, expected: tuple[int, ...] | None = None) -> np.ndarray:
    """Return an array (n, height, width, channels), of the `expected` shape if there is one."""
    if isinstance(given, list | tuple) and len(shapes := set(map(np.shape, given))) > 1:
        raise ValueError(f"The images differ in shape: {sorted(shapes)[:3]}. Resize them first.")
    X = check_array(given, allow_nd=True, ensure_2d=False, input_name="X")
    images = X[..., None] if X.ndim == 3 else X
    if expected and images.shape[1:] != expected:
        one = expected[:2] if expected[2] == 1 else expected
        raise ValueError(
            f"X has shape {X.shape}, but the model was fitted on images of shape {one}. "
            + _advice(X.shape, expected)
        )
    if images.ndim != 4 or images.size == 0:
        raise ValueError(
            f"X must have shape {_SHAPES}, not {X.shape}. If each row holds the pixels of one "
            "image, use X.reshape(len(X), height, width)."
        )
    if images.shape[1] in (1, 3) and images.shape[3] > 4:
        raise ValueError(
            f"X has shape {X.shape}, which looks like channels first. Images must be {_SHAPES}: "
            "use np.moveaxis(X, 1, -1)."
        )
    return images


def pixel_size(images: np.ndarray) -> float:
    """Return the largest absolute pixel value, which tells 0-255 images from 0-1 images."""
    size = max(abs(float(images.min())), abs(float(images.max())))
    if size > _LARGEST_PIXEL or 0 < size < 1 / _LARGEST_PIXEL:
        raise ValueError(f"The largest pixel is {size:g}. Rescale the images, to 0-1 for example.")
    return size


def warn_of_other_units(images: np.ndarray, training_size: float) -> None:
    """Warn if the images seem to be 0-255 where the training images were 0-1, or the reverse."""
    size = pixel_size(images)
    if size > 10 * training_size or 0 < size < training_size / 100:
        warnings.warn(
            f"The largest pixel is {size:g} here, and was {training_size:g} in training. "
            "Scale new images as the training images were scaled.",
            stacklevel=5,
        )


def _advice(shape: tuple[int, ...], expected: tuple[int, ...]) -> str:
    if expected in (shape, (*shape, 1)):
        return "For a single image, use X[None]."
    if shape[1:] == (expected[2], *expected[:2]):
        return "Channels go last: use np.moveaxis(X, 1, -1)."
    if shape[1:] == (np.prod(expected),):
        return f"Use X.reshape{(-1, *expected)}."
    return "New images need the same size and the same channels."
