"""What we tell a user. One message serves Python and the shell: only its options are respelt."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self


@dataclass(frozen=True)
class Option:
    """A keyword argument that a message names, with the value to give it, if there is one."""

    name: str
    value: object = ...
    flag: str = ""  # where the command line has another name for it

    def __str__(self) -> str:
        value = (
            json.dumps(self.value, ensure_ascii=False)
            if isinstance(self.value, str)
            else self.value
        )
        return f"`{self.name}={'' if value is ... else value}`"

    def words(self) -> list[str]:
        """Return the option as the words of a command, without quotation marks."""
        flag = "--" + (self.flag or self.name).replace("_", "-")
        if self.value is ... or self.value is True:
            return [flag]
        text = "none" if self.value is None else str(self.value)
        return [f"{flag}={text}"] if text.startswith("-") else [flag, text]  # -x looks like a flag

    def for_shell(self) -> str:
        """Spell the option as a flag."""
        return " ".join(w if re.fullmatch(r"[\w-][\w.,=-]*", w) else f'"{w}"' for w in self.words())


class InPython(str):
    """Advice that no flag can follow, so a shell user does not see it."""


class InShell(str):
    """Advice about the command line, which a Python user does not see."""


class Note(str):
    """A message in parts. As a string, it is spelt for Python.

    To raise one, write `raise refusal(...)` or `warnings.warn(Note(...))`. A part may be another
    note, or a caught error or warning, and its options are kept.

    >>> note = Note("Cell B2 is empty. Use ", Option("missing", "drop"), ".")
    >>> print(note)
    Cell B2 is empty. Use `missing="drop"`.
    >>> note.for_shell()
    'Cell B2 is empty. Use --missing drop.'
    """

    level: Literal["note", "warning"] = "note"
    parts: list[str | Option]

    def __new__(cls, *parts: str | Option | Exception) -> Self:
        flat: list[str | Option] = []
        for part in parts:
            if isinstance(part, Exception):
                part = next((text for text in part.args if isinstance(text, Note)), str(part))
            flat += part.parts if isinstance(part, Note) else [part]
        note = super().__new__(cls, "".join(str(p) for p in flat if not isinstance(p, InShell)))
        note.parts = flat
        return note

    def shell_parts(self) -> list[str | Option]:
        """Return the parts that a shell user sees."""
        return [part for part in self.parts if not isinstance(part, InPython)]

    def for_shell(self) -> str:
        """Spell the message for the command line."""
        return "".join(p.for_shell() if isinstance(p, Option) else p for p in self.shell_parts())


class Caution(Note):
    """A note about something that could spoil the result."""

    level = "warning"


def refusal(*parts: str | Option | Exception) -> ValueError:
    """Return an error to raise, whose message is a note."""
    return ValueError(Note(*parts))


def some(items: Iterable[object], most: int = 8) -> str:
    """List the first few items, so that a message stays short."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def see(*options: str) -> Note:
    """End a note with the options that change what it tells of."""
    listed = [part for name in options for part in (", ", Option(name))]
    return Note(" (", *listed[1:], ").")


def quote(cell: object) -> str:
    """Show a user's text on one short line."""
    text = str(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")
