"""Find a model's columns in a new sheet: by name, or by position if either side has no names."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from elmtutor.lab.sheets.cells import fold, letter
from elmtutor.lab.sheets.columns import Column, to_numbers, to_text
from elmtutor.lab.sheets.opening import is_unnamed
from elmtutor.lab.sheets.targets import to_labels
from elmtutor.models.encoder import TableEncoder
from elmtutor.notes import Note, quote, refusal, see, some


@dataclass
class Needs:
    """The columns that a model was trained on."""

    features: list[str]
    targets: list[str]
    layout: list[str]  # the whole training sheet, with the targets and any columns left out
    categories: list[str]  # the features that hold text
    encoder: TableEncoder | None = None


def needs_of(model: BaseEstimator) -> Needs:
    """Models from `elmtutor train` begin with an encoder. Those saved from Python may not."""
    first = model[0] if isinstance(model, Pipeline) else model
    if not hasattr(model, "predict") or not hasattr(first, "n_features_in_"):
        raise ValueError("This model does not predict from the rows of a table. Use it in Python.")
    numbered = [f"column {letter(index)}" for index in range(first.n_features_in_)]
    features = list(getattr(first, "feature_names_in_", numbered))
    if not isinstance(first, TableEncoder):
        return Needs(features, [], features, [])
    layout = list(first.sheet_columns or [*features, *first.target_names_])
    texts = [name for name, values in zip(features, first.categories_, strict=True) if values]
    return Needs(features, first.target_names_, layout, texts, first)


def match(needs: Needs, columns: list[Column], notes: list[Note]) -> dict[str, Column]:
    """Return the sheet's column for each feature, and for each target that the sheet has."""
    wanted = [*needs.features, *needs.targets]
    if any(column.heading for column in columns):
        found = _by_name(wanted, columns, notes)
        lacking = [name for name in needs.features if name not in found]
        if not lacking:
            return found
        if not all(map(is_unnamed, needs.features)):
            raise refusal(
                f"The model needs {some(map(quote, lacking))}, which the sheet lacks. Its columns "
                f"are {some(quote(column.name) for column in columns)}. Add or rename a column, "
                "or check where the table is",
                see("sheet", "header"),
            )
    return _by_position(needs, columns, notes)


def read_features(
    needs: Needs, columns: dict[str, Column], notes: list[Note]
) -> dict[str, np.ndarray]:
    """Read each column as the kind that it was in training, whatever it looks like now."""
    return {
        columns[name].name: (to_text if name in needs.categories else to_numbers)(
            columns[name], notes
        )
        for name in needs.features
    }


def read_target(column: Column, label: object, notes: list[Note]) -> np.ndarray:
    """Read a target as in training. `label` is one of the classes, or None for a quantity."""
    if label is None:
        return to_numbers(column, notes)
    return (to_text if isinstance(label, str) else to_labels)(column, notes)


def _by_name(wanted: list[str], columns: list[Column], notes: list[Note]) -> dict[str, Column]:
    """Take the exact name, or else the one column that differs only in case, spaces or width."""
    found = {column.name: column for column in columns}
    spare = defaultdict(list)
    for name in sorted(set(found) - set(wanted)):
        column = found.pop(name)
        spare[fold(column.heading)].append(column)
    rivals = Counter(map(fold, wanted))
    for name in wanted:
        alike = spare[fold(name)]
        if name in found and any(column.heading == name for column in alike):
            raise refusal(
                f"Two columns are named {quote(name)}. Rename one, or leave it out", see("drop")
            )
        if name not in found and len(alike) == rivals[fold(name)] == 1:
            found[name] = alike[0]
            notes.append(Note(f"{alike[0]} is taken to be {quote(name)}."))
    return found


def _by_position(needs: Needs, columns: list[Column], notes: list[Note]) -> dict[str, Column]:
    no_targets = [name for name in needs.layout if name not in needs.targets]
    layouts = {len(names): names for names in (needs.layout, no_targets, needs.features)}
    if len(columns) not in layouts:
        raise refusal(
            f"Without names, columns are matched by position. The model needs "
            f"{len(needs.features)} ({some(map(quote, needs.features))}), and the sheet has "
            f"{len(columns)}. Add what is missing, or leave extra columns out",
            see("drop"),
        )
    found = dict(zip(layouts[len(columns)], columns, strict=True))
    pairs = some(f"{letter(found[name].index)} is {quote(name)}" for name in needs.features)
    notes.append(Note(f"Columns are matched by position: {pairs}", see("drop")))
    return found
