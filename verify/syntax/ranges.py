"""Ranges in today's grammar, which has sets of integers too."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping

from verify.errors import InputError, NotPointwise
from verify.kernel.ranges import Range, integers
from verify.kernel.schema1 import ranges
from verify.kernel.schema1.ranges import Ranges, split
from verify.kernel.schema1.tokens import check_text
from verify.kernel.terms import ONE, ZERO, Expr, num
from verify.results import several
from verify.syntax.grammar import Declared, Parser
from verify.syntax.latex.typed import plain_ranges

__all__ = ["RangeReader", "Ranges", "parse_range", "parse_ranges"]

_INTEGERS = {
    **dict.fromkeys(("Z", "ℤ", "integers", "int"), integers(None, None)),
    **dict.fromkeys(("N", "ℕ", "N0", "N_0"), integers(ZERO, None)),
    **dict.fromkeys(("N+", "ℕ+", "N*", "N_+"), integers(ONE, None)),
}
_DOTS = re.compile(r",?\s*(?:\.{2,3}|…)\s*,?")


class RangeReader(ranges.RangeReader):
    parser = Parser

    def __init__(self, declared: Declared | None = None) -> None:
        self.declared = Declared() if declared is None else declared

    def ranges(self, on: Ranges) -> dict[str, Range]:
        return {name: _closed(name, found) if found.integer else found for name, found in super().ranges(on).items()}

    def range(self, typed: str, declared: Collection[str] = ()) -> Range:
        """Also `Z`, `N`, `{1,2,...}` and `{0,...,n}`."""
        check_text(typed)
        typed, known = typed.strip(), self.declared.also(declared)
        if typed in _INTEGERS:
            return _INTEGERS[typed]
        if typed[0] + typed[-1] != "{}" or len(runs := _DOTS.split(typed[1:-1])) == 1:
            return super().range(typed, known)
        listed = [[Parser(each, known).as_expression() for each in split(run, ",") if each.strip()] for run in runs]
        first, last = listed[0], listed[-1]
        if len(listed) != 2 or not all(map(_counts_up, listed)) or not (first or last):
            raise InputError(f"{typed[:80]!r} is not a run of consecutive integers, such as {{1,2,...}} or {{0,...,n}}")
        return integers(first[0] if first else None, last[-1] if last else None)

    def variable(self, typed: str) -> str:
        return "E" if typed.strip() == "E" else super().variable(typed)


def _counts_up(run: list[Expr]) -> bool:
    is_whole = all(each.op != "num" or each.value.denominator == 1 for each in run)
    return is_whole and all(each is run[0] + place for place, each in enumerate(run))


def _closed(name: str, found: Range) -> Range:
    """`n in Z` with `n > 0` is {1,2,...}."""
    lo, hi = found.lo, found.hi
    if (lo and not found.lo_closed and lo.op != "num") or (hi and not found.hi_closed and hi.op != "num"):
        raise InputError(f"write the range of {name} as a run of integers, such as {{1,...,n}}")
    if lo and lo.op == "num":
        lo = num(math.ceil(lo.value) if found.lo_closed else math.floor(lo.value) + 1)
    if hi and hi.op == "num":
        hi = num(math.floor(hi.value) if found.hi_closed else math.ceil(hi.value) - 1)
    return integers(lo, hi)


def parse_range(typed: str, declared: Collection[str] = ()) -> Range:
    """A range of real numbers."""
    return _real("this variable", RangeReader().range(plain_ranges(typed), declared))


def parse_ranges(on: Ranges | None) -> dict[str, Range]:
    """Ranges of real numbers."""
    if isinstance(on, Mapping):
        plain: Ranges = {name: plain_ranges(text) for name, text in on.items()}
    else:
        plain = [plain_ranges(text) for text in several(on)]
    return {name: _real(name, found) for name, found in RangeReader().ranges(plain).items()}


def _real(name: str, found: Range) -> Range:
    if found.integer:
        raise NotPointwise(f"{name} needs an interval here; only a claim can range over the integers")
    return found
