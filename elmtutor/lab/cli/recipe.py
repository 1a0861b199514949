"""The model that the flags describe, and a training run with it."""

from argparse import Namespace
from inspect import signature

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from elmtutor.lab.cli.arguments import Keywords
from elmtutor.lab.cli.console import warnings_as_notes
from elmtutor.lab.cli.script import Step, script
from elmtutor.lab.cli.source import Source
from elmtutor.lab.evaluation.checks import doubts_about_scores
from elmtutor.lab.evaluation.leaks import check_split
from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.report.run import Run
from elmtutor.lab.sheets.tables import Table
from elmtutor.models import family_class
from elmtutor.models.encoder import TableEncoder
from elmtutor.models.folds import Split
from elmtutor.models.settings import MAX_NEURONS
from elmtutor.notes import Note, Option

_PARAMETERS = {"neurons": "n_hidden"} | {
    name: name
    for name in ("activation", "alpha", "solver", "iterations", "optimizer", "population", "kernel")
}
_GROWTH = {
    "elm": Note("Try more ", Option("neurons"), ", or ", Option("tune", True), "."),
    "swarm": Note("Try more ", Option("neurons"), "."),
}


def check_neurons(count: int) -> None:
    """Refuse a hidden layer that is too large, before the sheet is read."""
    if count > MAX_NEURONS:
        raise ValueError(f"--neurons must be from 1 to {MAX_NEURONS:,}, not {count}.")


class Recipe:
    """Everything that decides the result of training."""

    def __init__(self, args: Namespace) -> None:
        self.source = Source(args)
        self.family: str = "tuned" if args.tune else args.model
        self.settings = _settings(args, self.family)
        self.reduce: str | None = args.reduce
        self.components: float | None = args.components
        self.refit: bool = args.refit

    def train(self) -> tuple[Run, Pipeline]:
        """Fit and score a model, check the score, and return the model to save as well."""
        source, table = self.source, self.source.read()
        whole, split, *rows = source.divide(table)
        train, test = map(whole.take, rows)
        if self.reduce:
            self._check_reduction(train)
        findings: list[Note] = []
        with warnings_as_notes(findings):
            saved = model = self.fit(train, split.take(rows[0]))
            scores = Scores.of(model, train, test, split.take(rows[1]))
            if self.refit:
                order = np.concatenate(rows) if split.kind == "time" else np.arange(len(whole.X))
                saved = self.fit(whole.take(order), split.take(order))
        kind = "file" if source.test else split.kind
        if kind == "random":
            findings += check_split(table, scores, self.fit, source.train_ratio, source.seed)
        findings += doubts_about_scores(scores, train, _GROWTH.get(self.family, ""))
        python = script(source, table, self._steps(table), len(train.X), self.refit)
        return Run(
            source.name, table, test, source.seed, model, scores, kind, self.refit, findings, python
        ), saved

    def fit(self, train: Table, split: Split) -> Pipeline:
        model = make_pipeline(*(kind(**options) for kind, options in self._steps(train)))
        _show_progress(model[-1], True)
        model.fit(train.X, train.y, **split.options(model, len(train.X)))
        _show_progress(model[-1], False)  # whoever loads the model did not ask for progress bars
        return model

    def _steps(self, table: Table) -> list[Step]:
        impute = {"impute": True} if self.source.reading.get("missing") == "impute" else {}
        steps: list[Step] = [(TableEncoder, {**impute, "sheet_columns": table.columns})]
        if self.reduce == "pca":  # PCA follows variance, so the units must go first
            options = {"n_components": self.components or 0.95, "svd_solver": "full"}
            steps += [(StandardScaler, {}), (PCA, options)]
        elif self.reduce == "lda":
            steps += [(LinearDiscriminantAnalysis, {"n_components": self.components})]
        estimator = family_class(self.family, table.task == "classification")
        return [*steps, (estimator, {**self.settings, "random_state": self.source.seed})]

    def _check_reduction(self, train: Table) -> None:
        if self.reduce == "lda" and train.task != "classification":
            raise ValueError("LDA needs classes. For regression, use --reduce pca.")
        width = len(TableEncoder(impute=True).fit(train.X).get_feature_names_out())
        most = min(width, train.y.nunique() - 1 if self.reduce == "lda" else len(train.X))
        count = self.components or 1
        if count > most or (self.reduce == "lda" and count < 1):
            raise ValueError(f"For this table, --components must be from 1 to {most}.")


def _show_progress(model: BaseEstimator, shown: bool) -> None:
    for elm in model, getattr(model, "best_estimator_", model):
        if "verbose" in elm.get_params():
            elm.set_params(verbose=shown)


def _settings(args: Namespace, family: str) -> Keywords:
    """Return the estimator's parameters, refusing flags that would have no effect."""
    check_neurons(args.neurons or 1)
    given = {flag: getattr(args, flag) for flag in _PARAMETERS if getattr(args, flag) is not None}
    if args.tune and (args.model != "elm" or set(given) - {"neurons"}):
        raise ValueError("--tune chooses the settings itself. Only --neurons, its limit, may stay.")
    if args.components and not args.reduce:
        raise ValueError("--components needs --reduce pca or --reduce lda.")
    if args.alpha is not None and args.solver in ("pinv", "sta"):
        raise ValueError(f"--solver {args.solver} has no penalty. Leave out --alpha.")
    settings: Keywords = {"class_weight": args.class_weight} if args.class_weight else {}
    if args.tune and given:
        settings["max_hidden"] = given.pop("neurons")
    if family == "elm" and args.iterations:
        if args.solver in (None, "ridge", "pinv"):
            raise ValueError("--iterations needs an iterative --solver, such as lbfgs or sta.")
        settings["solver_options"] = {"iterations": given.pop("iterations")}
    for flag, value in given.items():
        if not _takes(family, flag):
            suited = " or ".join(name for name in ("elm", "kernel", "swarm") if _takes(name, flag))
            raise ValueError(
                f"--{flag} is not for --model {family}. Leave it out, or use --model {suited}."
            )
        settings[_PARAMETERS[flag]] = value
    return settings


def _takes(family: str, flag: str) -> bool:
    return _PARAMETERS[flag] in signature(family_class(family, classify=True)).parameters
