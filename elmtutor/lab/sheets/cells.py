"""What one cell holds: a number in any spelling, a date, a truth value, text or nothing."""

import datetime
import math
import re
import unicodedata

UNCALCULATED = "#UNCALCULATED!"  # stands for a formula whose result the file does not hold
ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#SPILL!", "#CALC!"}
NO_LABEL = {"", "?", UNCALCULATED, *ERRORS}
# Among numbers these mean "missing". Among labels they may be real: NA is also North America.
NO_NUMBER = {"na", "n/a", "n.a.", "<na>", "nan", "null", "none", "-", "--", "—", "/", "."}
TRUTH = {"true": 1.0, "false": 0.0}

_INVISIBLE = "\u200b\u200e\u200f\ufeff\x1a"
_TO_ASCII = {code + 0xFEE0: chr(code) for code in range(0x21, 0x7F)} | str.maketrans(
    "−–\u00a0\u2009\u202f’￥", "--   '¥"
)
_ORDINARY = re.compile(r"-?[0-9]{1,99}(\.[0-9]*)?")
_NUMBER = r"""
    (?P<sign>[-+]?) (?:(?P<currency>[$€£¥])\ ?(?P<late_sign>-?))?
    (?P<digits> (?:[1-9]\d{0,2}(?:[GROUP\ ']\d{3})+ | \d+) (?:[POINT]\d*)? | [POINT]\d+ )
    (?P<exponent> [eE][-+]?\d+ | [dD][-+]\d+ )?
    (?P<last_sign>-?) \ ? (?P<unit> (?:[^\W\d_]|[%‰°℃℉$€£¥/·]){1,8} )?
"""
_NUMBERS = {
    point: re.compile(_NUMBER.replace("POINT", point).replace("GROUP", group), re.VERBOSE)
    for point, group in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[-+]\d\d:?\d\d)?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d\d){{1,2}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})(?:[ T]+{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def tidy(cell: object) -> object:
    """Remove the differences that nobody can see: outer spaces, and how accents are stored."""
    if not isinstance(cell, str):
        return cell
    if cell.isascii():
        return cell.strip()
    return unicodedata.normalize("NFC", cell.strip().strip(_INVISIBLE).strip())


def as_text(cell: object) -> str:
    """Write a cell as a spreadsheet shows it: 3.0 is "3"."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def fold(text: str) -> str:
    """Reduce a name to what a reader would call the same name."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", text).casefold()).rstrip(".。")


def parse_number(cell: object, decimal: str) -> tuple[float, str] | None:
    """Return a cell's value and its unit ("" for none), or None if it is not a finite number."""
    if isinstance(cell, int | float) and not isinstance(cell, bool) and math.isfinite(cell):
        return float(cell), ""
    if not isinstance(cell, str):
        return None
    if decimal == "." and _ORDINARY.fullmatch(cell):  # nearly every cell, so it gets a short cut
        return float(cell), ""
    text = cell if cell.isascii() else cell.translate(_TO_ASCII)
    if text.startswith("(") and text.endswith(")"):  # an accountant's minus sign
        text = "-" + text[1:-1]
    match = _NUMBERS[decimal].fullmatch(text)
    if match is None:
        return None
    part = match.groupdict("")
    sign = part["sign"] + part["late_sign"] + part["last_sign"]
    digits = re.sub(rf"[^\d{decimal}]", "", part["digits"]).replace(",", ".")
    value = float(digits + part["exponent"].lower().replace("d", "e"))
    if len(sign) > 1 or not math.isfinite(value):
        return None
    value = -value if sign == "-" else value
    return value / 100 if part["unit"] == "%" else value, part["currency"] + part["unit"]


def any_number(cell: object) -> tuple[float, str] | None:
    """Parse a number before the file's decimal mark is known."""
    return parse_number(cell, ".") or parse_number(cell, ",")


def kind_of(cell: object) -> str:
    """Return "missing", "number", "measure" (a number and a unit), "truth", "date" or "text"."""
    if number := any_number(cell):
        return "measure" if number[1] else "number"
    text = as_text(cell)
    if text in NO_LABEL or text.lower() in NO_NUMBER:
        return "missing"
    if text.lower() in TRUTH:
        return "truth"
    is_date = isinstance(cell, datetime.date | datetime.time | datetime.timedelta)
    return "date" if is_date or _DATE.fullmatch(text) else "text"
