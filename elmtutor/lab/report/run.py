"""A training run: as the lines that the command prints, as metrics.json, and as a report."""

from dataclasses import dataclass

from sklearn.decomposition import PCA
from sklearn.pipeline import Pipeline

from elmtutor import __version__
from elmtutor.lab.evaluation.measures import lower_case, written
from elmtutor.lab.evaluation.scores import Scores
from elmtutor.lab.report import sections
from elmtutor.lab.report.blocks import Block, Code, Heading
from elmtutor.lab.report.words import Words
from elmtutor.lab.sheets.tables import Table
from elmtutor.notes import Note, some

_SETTINGS = ("activation", "weights", "weight_scale", "scaling", "solver", "optimizer", "kernel")
_MOST_LINES = 10


@dataclass(frozen=True)
class Run:
    """A fitted pipeline and what is known about it."""

    data: str  # the file's name
    table: Table
    test: Table
    seed: int
    model: Pipeline  # the one that was scored
    scores: Scores
    split: str  # "random", "group", "time" or "file"
    refit: bool
    findings: list[Note]  # from training and checking; the table has those from reading
    python: str  # a script that repeats the run

    @property
    def notes(self) -> list[Note]:
        return [*self.table.notes, *self.findings]

    def summary(self) -> list[str]:
        say, scores = Words(), self.scores
        n_train, n_test = (len(scores.answers[part].true) for part in ("train", "test"))
        kinds = f", {self.table.y.nunique()} classes" if scores.classify else ""
        sizes = (
            f"{n_train:,} training rows, {n_test:,} test rows, {self.table.X.shape[1]:,} features"
        )
        lines = [f"Data: {sizes}{kinds}.", *self._method(say)]
        lines += [
            f"{title}: {value} ({detail})"
            for title, value, detail in sections.headlines(scores, say).cards
        ]
        others = {
            k: v for k, v in scores.figures["test"].items() if k != scores.measure and v is not None
        }
        lines += [
            "On the test rows: "
            + ", ".join(f"{lower_case(k)} {written(v, k)}" for k, v in others.items())
        ]
        if scores.classify:
            recalls = scores.per_class.recall.dropna().sort_values(kind="stable").items()
            lines += [
                f"Recall, lowest first: {some(f'{label} {share:.1%}' for label, share in recalls)}"
            ]
        elif len(scores.per_target) > 1:
            for name, part in list(scores.per_target.items())[:_MOST_LINES]:
                lines.append(f"Test RMSE of {name}: {written(part.figures['test']['rmse'])}")
        lines += [note for note in self.findings if note.level == "note"]
        return (
            [*lines, "", self.model[-1].explain()] if hasattr(self.model[-1], "explain") else lines
        )

    def blocks(self, say: Words) -> list[Block]:
        task = "Classification of {target}." if self.scores.classify else "Regression of {target}."
        targets = some(self.scores.answers["test"].true, 5)
        return [
            Note(" ".join([say(task, target=targets), *self._method(say)])),
            sections.headlines(self.scores, say),
            *(note for note in self.notes if note.level == "warning"),
            *(note for note in self.findings if note.level == "note"),
            *sections.test_blocks(self.model, self.scores, self.test, say),
            *sections.data_blocks(self.table, say),
            Heading(say("Repeat this run in Python")),
            Note(say("Run these lines in the folder where you ran the command.")),
            Code(self.python, "python"),
        ]

    def metrics(self) -> dict[str, object]:
        return {
            "task": self.table.task,
            "data": self.data,
            "targets": list(self.scores.answers["test"].true),
            "features": list(self.table.X),
            "n_train": len(self.scores.answers["train"].true),
            "n_test": len(self.test.X),
            "seed": self.seed,
            "split": self.split,
            "refit": self.refit,
            "model": self._settings(),
            **self.scores.as_json(),
            "version": __version__,
            "notes": [note.for_shell() for note in self.notes],
        }

    def _method(self, say: Words) -> list[str]:
        splits = {
            "random": "Split: at random, with seed {seed}.",
            "group": "Split: by {group}, so no test row comes from a group that training saw.",
            "time": "Split: in time, so the test rows are the latest.",
            "file": "Split: the test rows come from a file of their own.",
        }
        group = getattr(self.table.groups, "name", "")
        lines = [
            say(splits[self.split], seed=self.seed, group=group),
            say("Model: {model}.", model=self._model_in_words(say)),
        ]
        if self.refit:
            lines.append(
                say("The saved model then learnt from every row. The scores are from before that.")
            )
        return lines

    def _model_in_words(self, say: Words) -> str:
        facts = self._settings()
        phrases = {
            "reduction": "{reduction} to {inputs} components",
            "members": "a blend of {members} models",
            "kernel": "{kernel} kernel of width {width:.3g} on {neurons:,} rows",
            "activation": "{neurons:,} {activation} neurons",
            "optimizer": "searched by {optimizer}",
            "solver": "solver {solver}",
            "alpha": "penalty {alpha:.3g}" if facts.get("alpha") else "no penalty",
            "class_weight": "balanced classes",
        }
        return ", ".join(say(phrase, **facts) for name, phrase in phrases.items() if name in facts)

    def _settings(self) -> dict[str, object]:
        """Return the settings of the fitted ELM, with those that it chose for itself."""
        elm = getattr(self.model[-1], "best_estimator_", self.model[-1])
        facts = {"estimator": type(self.model[-1]).__name__, "inputs": int(elm.n_features_in_)}
        if hasattr(elm, "estimators_"):
            facts["members"] = len(elm.estimators_)
        else:
            facts["neurons"] = len(elm.output_weights_)
            for name in (name for name in _SETTINGS if hasattr(elm, name)):
                facts[name] = getattr(elm, name)
            facts |= {
                k: float(getattr(elm, f"{k}_")) for k in ("width", "alpha") if hasattr(elm, f"{k}_")
            }
        if getattr(elm, "class_weight", None):
            facts["class_weight"] = elm.class_weight
        if len(self.model) > 2:
            facts["reduction"] = "PCA" if isinstance(self.model[-2], PCA) else "LDA"
        return facts
