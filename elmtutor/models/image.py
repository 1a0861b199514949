"""An Extreme Learning Machine for small images."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import solve_triangular
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import column_or_1d

from elmtutor.core.arrays import Matrix
from elmtutor.core.images import gaussian_layer, image_features, random_filters
from elmtutor.models.base import Classifier
from elmtutor.models.checks import labels
from elmtutor.models.copies import distinct
from elmtutor.models.images import ImageLayer, as_images, pixel_size, warn_of_other_units
from elmtutor.models.layers import Layer
from elmtutor.models.rows import Rows
from elmtutor.models.settings import RandomState, count
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import ridge
from elmtutor.models.targets import Targets

_MAX_FEATURES = 100_000
_MAX_PATCH_VALUES = 5000


@dataclass(frozen=True)
class _Untangled(ImageLayer):
    """The layer during a fit: H = GL⁻ᵀ, which takes out the overlap between the neurons G."""

    L: Matrix
    trial: Solution  # on the images that serve as centres
    complete: bool  # whether those are all the images

    def transform(self, X: np.ndarray) -> Matrix:
        return solve_triangular(self.L, super().transform(X).T, lower=True).T


@dataclass(frozen=True)
class _Given(Layer):
    """For rows that are H already."""

    n_columns: int

    @property
    def size(self) -> int:
        return self.n_columns

    def transform(self, X: Matrix) -> Matrix:
        return X.copy()


class ImageELMClassifier(Classifier):
    """An Extreme Learning Machine for small grey or colour images.

    Random patches of the training images serve as filters. Their responses are rectified and
    averaged over a coarse grid, then fed to Gaussian neurons centred on random training images.
    Only the output weights are fitted, by ridge regression.

    X is (n, height, width) or (n, height, width, channels), uint8 or float. Any pixel units will
    do, as long as `fit` and `predict` get the same ones.

    Parameters
    ----------
    n_filters : int, default 128
        The number of filters. Each image gets 2 × n_filters × grid² features, up to 100,000.
    patch_size : int, optional
        The side of a filter in pixels. The default is a quarter of the image, kept from 3 to 7.
    grid : int, default 3
        Responses are averaged over `grid` × `grid` regions.
    mirror : bool or "auto", default "auto"
        Whether an image and its left-right mirror image get the same features. "auto" tries
        both, and keeps the one with the lower leave-one-out error.
    n_hidden : int, default 2000
        The most Gaussian neurons to use. There is never more than one per training image.
    alpha : float or "loo", default "loo"
        The ridge penalty. "loo" picks the one with the least leave-one-out error.
    verbose : bool, default False
        Whether a long fit shows a progress bar.
    random_state : int, optional
        The seed.

    Attributes
    ----------
    classes_ : array of shape (classes,)
    image_shape_ : tuple
        Height, width and channels.
    filters_, biases_ : arrays of shape (filters, size, size, channels) and (filters,)
    mirror_ : bool
    centres_ : array of shape (neurons, features)
        The features of training images. Guard a saved model as you would guard those images.
    output_weights_ : array of shape (neurons, classes)
    alpha_ : float
    alphas_, loo_errors_ : arrays, or None
        The penalties that "loo" tried, and their mean squared errors.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> digits = load_digits()
    >>> model = ImageELMClassifier(random_state=0).fit(digits.images[:300], digits.target[:300])
    >>> model.predict(digits.images[300:305])
    array([7, 3, 5, 1, 0])
    """

    _layer_kind = ImageLayer

    def __init__(
        self,
        n_filters: int = 128,
        *,
        patch_size: int | None = None,
        grid: int = 3,
        mirror: bool | str = "auto",
        n_hidden: int = 2000,
        alpha: float | str = "loo",
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_filters = n_filters
        self.patch_size = patch_size
        self.grid = grid
        self.mirror = mirror
        self.n_hidden = n_hidden
        self.alpha = alpha
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit the images X to the labels y, a batch at a time."""
        return self._fit(X, y)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        return tags

    def _training_rows(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Rows:
        images, names = as_images(X), column_or_1d(labels(y), warn=True)
        assert_all_finite(names, input_name="y")
        if len(names) != len(images):
            raise ValueError(
                f"X has shape {np.shape(X)}, which is {len(images)} images, but y has {len(names)} "
                "labels. The first axis of X must count the images."
            )
        return Rows(images, names, verbose=self.verbose)

    def _new_inputs(self, X: ArrayLike) -> np.ndarray:
        layer = self._part(ImageLayer)
        images = as_images(X, layer.image_shape)
        warn_of_other_units(images, layer.pixel_size)
        return images

    def _new_layer(self, rows: Rows, targets: Targets, rng: np.random.Generator) -> _Untangled:
        shape, largest, grid = rows.X.shape[1:], pixel_size(rows.X), int(self.grid)
        filters, biases = random_filters(rows.X, self.n_filters, self._patch_size(shape), rng)
        numbers, copies = distinct(rows)
        picks = rng.permutation(len(numbers))[: self.n_hidden]
        chosen, complete = rows.take(numbers[picks]), len(picks) == len(numbers)
        plain = image_features(chosen.X, filters, biases, grid)

        def tried(mirror: bool) -> _Untangled:
            centres = plain
            if mirror:
                centres = (plain + image_features(chosen.X[:, :, ::-1], filters, biases, grid)) / 2
            width, L = gaussian_layer(centres)
            trial = ridge(Problem(Rows(L, chosen.y, copies[picks]), _Given(len(L)), targets))
            neurons = mirror, centres, width
            return _Untangled(shape, largest, filters, biases, grid, *neurons, L, trial, complete)

        choices = [False, True] if self.mirror == "auto" else [bool(self.mirror)]
        return min(map(tried, choices), key=lambda layer: np.asarray(layer.trial.loo_errors).min())

    def _solve(self, problem: Problem) -> Solution:
        layer = cast(_Untangled, problem.layer)
        solution = layer.trial if layer.complete and self.alpha == "loo" else ridge(problem)
        # Hβ = G(L⁻ᵀβ), so predictions can do without L.
        beta = solve_triangular(layer.L.T, solution.output_weights)
        return replace(solution, output_weights=beta)

    def _patch_size(self, shape: tuple[int, ...]) -> int:
        """Return the side of a filter for images of this shape."""
        if 2 * self.n_filters * self.grid**2 > _MAX_FEATURES:
            raise ValueError(f"2 × n_filters × grid² may be at most {_MAX_FEATURES:,}.")
        side = min(shape[:2])
        size = min(max(side // 4, 3), 7, side) if self.patch_size is None else self.patch_size
        count(side).check(f"For images of {shape[0]} × {shape[1]} pixels, patch_size", size)
        if size**2 * shape[2] > _MAX_PATCH_VALUES:
            raise ValueError(f"patch_size² × channels may be at most {_MAX_PATCH_VALUES:,}.")
        return size
