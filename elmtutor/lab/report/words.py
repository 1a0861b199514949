"""The report's own words, in English or in Chinese. A user's names are never translated."""

import re
import tomllib
from pathlib import Path

from elmtutor.models.settings import one_of

LANGUAGES = ["en", "zh"]


class Words:
    """Call it with an English sentence, and with what fills the sentence's {gaps}."""

    def __init__(self, lang: str = "en") -> None:
        one_of(*LANGUAGES).check("lang", lang)
        self.lang = lang
        path = Path(__file__).with_name(f"{lang}.toml")
        self.translations = {} if lang == "en" else tomllib.loads(path.read_text("utf-8"))

    def __call__(self, english: str, /, **gaps: object) -> str:
        template = self.translations.get(english, english)
        if not str(gaps.get("measure", "")).isascii():  # Chinese needs no space beside Chinese
            template = re.sub(r" ?\{measure\} ?", "{measure}", template)
        return template.format(**gaps)
