"""Numbers as people and spreadsheets write them in a cell."""

from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Literal

Mark = Literal[".", ","]
"""A decimal mark; the other of the two may then group thousands."""

WORDS = dict.fromkeys(("true", "yes", "t", "y"), 1.0) | dict.fromkeys(("false", "no", "f", "n"), 0.0)
MISSING = frozenset(("", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "?", "-", "--", ".", "—", "–"))

_DRESSING = re.compile(r'^[\'’]|^="|"$|[$€£¥\u200b\u200e\u200f\ufeff]')
_NUMBERS = {
    mark: re.compile(
        rf"(?P<sign>[-+]?)\s*(?P<whole>\d*|[1-9]\d{{0,2}}(?P<group>[{other}\s'’])\d{{3}}(?:(?P=group)\d{{3}})*)"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:e(?P<exponent>[-+]?\d{{1,4}}))?\s*(?P<percent>%?)"
    )
    for mark, other in (".,", ",.")
}


def bare(cell: str) -> str:
    """The cell without padding, currency signs, or the marks that make a spreadsheet keep it as text."""
    return _DRESSING.sub("", cell.strip()).strip().replace("−", "-").casefold()


def number(cell: str, mark: Mark) -> float | None:
    """The cell's finite value under this decimal mark, or None if it has none."""
    if "_" in cell or (mark == "," and "." in cell):
        return _dressed_number(cell, mark)
    try:
        value = float(cell.replace(mark, "."))
    except ValueError:
        return _dressed_number(cell, mark)
    return value if math.isfinite(value) else None


@lru_cache(maxsize=2**12)
def _dressed_number(cell: str, mark: Mark) -> float | None:
    text = bare(cell)
    if text in WORDS:
        return WORDS[text]
    if text.startswith("(") and text.endswith(")"):  # An accountant's negative.
        text = f"-{text[1:-1]}"
    parts = _NUMBERS[mark].fullmatch(text)
    if parts is None or not (parts["whole"] or parts["fraction"]):
        return None
    whole = parts["whole"].replace(parts["group"], "") if parts["group"] else parts["whole"]
    exponent = int(parts["exponent"] or 0) - 2 * bool(parts["percent"])
    value = float(f"{parts['sign']}0{whole}.{parts['fraction'] or 0}e{exponent}")
    return value if math.isfinite(value) else None
