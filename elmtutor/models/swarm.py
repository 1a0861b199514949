"""ELMs whose hidden layer is searched for by a swarm, as in GA-ELM and PSO-ELM."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from elmtutor.core import swarms
from elmtutor.core.arrays import Matrix, Seed, Vector
from elmtutor.core.sta import sta_minimize
from elmtutor.models.base import Classifier, Network, Regressor
from elmtutor.models.folds import Splitter
from elmtutor.models.layers import RandomLayer
from elmtutor.models.rows import Rows, one_blas_thread
from elmtutor.models.scaling import fit_scaler
from elmtutor.models.settings import RandomState, one_of
from elmtutor.models.solvers.fitness import LayerFitness, layer_at
from elmtutor.models.solvers.problem import Problem, Solution
from elmtutor.models.solvers.ridge import ridge
from elmtutor.models.targets import Targets
from elmtutor.notes import Option, refusal

Optimizer = Callable[[swarms.Fitness, Matrix, int, np.random.Generator], tuple[Vector, Vector]]
MAX_NUMBERS = 50_000_000  # in a population


def _sta(f: swarms.Fitness, start: Matrix, iterations: int, seed: Seed) -> tuple[Vector, Vector]:
    """STA moves one point. It gets the best of the start, and the same number of evaluations."""
    scored = [f(start)]

    def recorded(points: Matrix) -> Vector:
        scored.append(f(points))
        return scored[-1]

    budget, size = len(start) * iterations, len(start)
    found = sta_minimize(
        recorded,
        start[scored[0].argmin()],
        bounds=(-1, 1),
        iterations=budget,
        candidates=max(1, size // 4),
        max_evaluations=budget,
        vectorized=True,
        seed=seed,
    )
    return found.x, np.minimum.accumulate(np.concatenate(scored))[2 * size - 1 :: size]


OPTIMIZERS: dict[str, Optimizer] = {
    "pso": swarms.pso,
    "ga": swarms.ga,
    "gwo": swarms.gwo,
    "ssa": swarms.ssa,
    "de": swarms.de,
    "sta": _sta,
}


class _Swarm(Network):
    _layer_kind = RandomLayer

    def __init__(
        self,
        n_hidden: int = 30,
        *,
        optimizer: str | Optimizer = "pso",
        population: int = 20,
        iterations: int = 50,
        activation: str = "sigmoid",
        weight_scale: float = 1.0,
        scaling: str | None = "standard",
        alpha: float | str = "loo",
        cv: Splitter = None,
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        self.n_hidden = n_hidden
        self.optimizer = optimizer
        self.population = population
        self.iterations = iterations
        self.activation = activation
        self.weight_scale = weight_scale
        self.scaling = scaling
        self.alpha = alpha
        self.cv = cv
        self.verbose = verbose
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Search for the hidden layer on these rows alone, then fit the output weights.

        With `groups`, or with `cv`, the fitness is the error on folds that respect them.
        """
        return self._fit(X, y, groups=groups)

    def _check_settings(self) -> None:
        super()._check_settings()
        if not callable(self.optimizer):
            one_of(*OPTIMIZERS).check("optimizer, unless it is a function,", self.optimizer)

    def _new_layer(self, rows: Rows, targets: Targets, rng: np.random.Generator) -> RandomLayer:
        size = (self.n_features_in_ + 1) * self.n_hidden
        if size * self.population > MAX_NUMBERS:
            limit = f"features × neurons × population may be at most {MAX_NUMBERS:,}. Lower "
            raise refusal(limit, Option("n_hidden", flag="neurons"), ".")
        scaler = fit_scaler(self.scaling, rows)
        W, b = layer_at(rng.uniform(-1, 1, size), self.n_features_in_, self.weight_scale)
        return RandomLayer(
            scaler.scaling, scaler.constants, W, b, self.activation, False, "float64"
        )

    def _learn(self, problem: Problem) -> tuple[Problem, Solution]:
        rng, size = np.random.default_rng(problem.seed), (self.n_features_in_ + 1) * self.n_hidden
        fitness = LayerFitness(problem, self.weight_scale)
        search = self.optimizer if callable(self.optimizer) else OPTIMIZERS[self.optimizer]
        problem = replace(problem, rows=replace(problem.rows, verbose=self.verbose))
        with one_blas_thread(), problem.progress(self.population * (self.iterations + 1)) as tick:

            def f(points: Matrix) -> Vector:
                for _ in points:
                    tick()
                return fitness(points)

            found = search(f, rng.uniform(-1, 1, (self.population, size)), self.iterations, rng)
        if not isinstance(found, tuple) or len(found) != 2 or np.shape(found[0]) != (size,):
            raise ValueError(f"optimizer must return a point of {size} numbers, and a history.")
        W, b = layer_at(np.asarray(found[0], float), self.n_features_in_, self.weight_scale)
        layer = replace(cast(RandomLayer, problem.layer), input_weights=W, biases=b)
        problem = replace(problem, layer=layer)
        return problem, replace(ridge(problem), history=np.asarray(found[1], float))


class SwarmELMClassifier(_Swarm, Classifier):
    """An ELM classifier whose input weights and biases are searched for: GA-ELM, PSO-ELM and kin.

    Each candidate is a whole hidden layer. Its fitness is the leave-one-out error of its ridge
    fit, on at most 4,000 training rows. The search makes a small network better. If size does
    not matter, a plain ELM with more neurons is usually better still, and much quicker.

    Parameters
    ----------
    n_hidden : int, default 30
    optimizer : {"pso", "ga", "gwo", "ssa", "de", "sta"} or function, default "pso"
        Particle swarm, a genetic algorithm, grey wolves, sparrows, differential evolution or the
        state transition algorithm. Your own is called as `optimizer(f, start, iterations, rng)`,
        like those of `elmtutor.core.swarms`. A model file keeps only its name.
    population : int, default 20
        At least 4.
    iterations : int, default 50
        Every named optimiser scores population × (iterations + 1) layers.
    weight_scale : float, default 1.0
        Widens the box that is searched. At 1, a random point of it has the spread of
        `ELMClassifier`'s default layer.
    alpha : float or "loo", default "loo"
        "loo" chooses the penalty on a random layer for the search, and again on the best one.
    activation, scaling, cv, class_weight, verbose, random_state
        As in `ELMClassifier`.

    Attributes
    ----------
    history_ : array of shape (iterations,)
        The convergence curve: the best fitness so far, as the RMSE of the scores. It is too
        hopeful as an estimate of the test error, because the search has made it small.
    input_weights_, biases_, output_weights_, alpha_, classes_
        As in `ELMClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> X, y = make_moons(200, noise=0.1, random_state=0)
    >>> model = SwarmELMClassifier(6, optimizer="ga", random_state=0).fit(X[::2], y[::2])
    >>> bool(model.score(X[1::2], y[1::2]) > 0.9), model.history_.shape
    (True, (50,))
    """

    def __init__(
        self,
        n_hidden: int = 30,
        *,
        optimizer: str | Optimizer = "pso",
        population: int = 20,
        iterations: int = 50,
        activation: str = "sigmoid",
        weight_scale: float = 1.0,
        scaling: str | None = "standard",
        alpha: float | str = "loo",
        cv: Splitter = None,
        class_weight: Mapping | str | None = None,
        verbose: bool = False,
        random_state: RandomState = None,
    ) -> None:
        super().__init__(
            n_hidden,
            optimizer=optimizer,
            population=population,
            iterations=iterations,
            activation=activation,
            weight_scale=weight_scale,
            scaling=scaling,
            alpha=alpha,
            cv=cv,
            verbose=verbose,
            random_state=random_state,
        )
        self.class_weight = class_weight


class SwarmELMRegressor(_Swarm, Regressor):
    """An ELM regressor whose input weights and biases are searched for.

    The parameters and attributes are those of `SwarmELMClassifier`, less the ones about classes.
    `history_` is in standard deviations of the target.

    Examples
    --------
    >>> x = np.linspace(-3, 3, 100).reshape(-1, 1)
    >>> model = SwarmELMRegressor(8, random_state=0).fit(x, np.sin(x).ravel())
    >>> model.predict([[1.5708]]).round(1)
    array([1.])
    """
