"""Suggestions for a misspelt name."""

from collections.abc import Iterable
from difflib import get_close_matches

_MOST_LISTED = 20


def suggestion(word: str, names: Iterable[str]) -> str:
    """The end of an error message: the nearest name, or else all of them where they are few."""
    by_spelling = {name.casefold(): name for name in names}
    if close := get_close_matches(word.casefold(), by_spelling, n=1):
        return f"; did you mean {by_spelling[close[0]]!r}?"
    return f"; choose from {', '.join(by_spelling.values())}" if 0 < len(by_spelling) <= _MOST_LISTED else ""
