"""Where the variables range: spans with rational ends, and the forms in which people type them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from verify.errors import InputError
from verify.formula import names
from verify.formula.evaluate import NoValue
from verify.formula.interval import fraction
from verify.formula.parse import parse_comparisons, parse_expression
from verify.formula.printing import latex, rational_text, text
from verify.formula.rigorous import enclose
from verify.formula.tokens import check_text, tokenize
from verify.formula.tree import Expr, call, var

Ranges = str | Mapping[str, str] | Iterable[str]
"""`"x in (0,1]"`, several of those, or `{"x": "(0,1]"}`."""


class Span(NamedTuple):
    """An interval with rational ends. None is an infinite end."""

    lo: Fraction | None = None
    hi: Fraction | None = None
    lo_closed: bool = False
    hi_closed: bool = False

    def holds(self, x: Fraction) -> bool:
        above = self.lo is None or x > self.lo or (self.lo_closed and x == self.lo)
        return above and (self.hi is None or x < self.hi or (self.hi_closed and x == self.hi))

    @property
    def is_empty(self) -> bool:
        return self.lo is not None and self.hi is not None and not self.holds((self.lo + self.hi) / 2)

    @property
    def middle(self) -> Fraction:
        """A simple point inside."""
        if self.lo is not None and self.hi is not None:
            return (self.lo + self.hi) / 2
        if self.lo is not None:
            return self.lo + max(Fraction(1), abs(self.lo))
        return Fraction(0) if self.hi is None else self.hi - max(Fraction(1), abs(self.hi))

    def __str__(self) -> str:
        lo = "-oo" if self.lo is None else rational_text(self.lo)
        hi = "oo" if self.hi is None else rational_text(self.hi)
        return f"{'[' if self.lo_closed else '('}{lo},{hi}{']' if self.hi_closed else ')'}"


class Range(NamedTuple):
    """A range as typed: an interval whose ends are any formulas (None is infinite), or a finite set."""

    lo: Expr | None = None
    hi: Expr | None = None
    lo_closed: bool = False
    hi_closed: bool = False
    members: tuple[Expr, ...] = ()

    def _shown(self, show: Callable[[Expr], str], infinity: str, braces: tuple[str, str]) -> str:
        if self.members:
            return braces[0] + ",".join(map(show, self.members)) + braces[1]
        lo, hi = show(self.lo) if self.lo else f"-{infinity}", show(self.hi) if self.hi else infinity
        return f"{'[' if self.lo_closed else '('}{lo},{hi}{']' if self.hi_closed else ')'}"

    def __str__(self) -> str:
        return self._shown(text, "oo", ("{", "}"))

    @property
    def latex(self) -> str:
        return self._shown(latex, r"\infty", (r"\{", r"\}"))

    def hull(self, name: str) -> tuple[Span, list[Expr]]:
        """A span that holds the range, and the conditions on the variable that cut the span down to it."""
        x = var(name)
        if self.members:
            lows, highs = ([_rational_end(m, way) for m in self.members] for way in (-1, 1))
            lo = None if None in lows else min(end for end in lows if end is not None)
            hi = None if None in highs else max(end for end in highs if end is not None)
            membership = reduce(lambda a, b: call("or", a, b), [call("==", x, m) for m in self.members])
            return Span(lo, hi, lo is not None, hi is not None), [membership]
        conditions = []
        if self.lo and self.lo.op != "num":
            conditions.append(call("<=" if self.lo_closed else "<", self.lo, x))
        if self.hi and self.hi.op != "num":
            conditions.append(call("<=" if self.hi_closed else "<", x, self.hi))
        lo_closed, hi_closed = (
            bool(closed and end and end.op == "num")
            for end, closed in ((self.lo, self.lo_closed), (self.hi, self.hi_closed))
        )
        return Span(_rational_end(self.lo, -1), _rational_end(self.hi, 1), lo_closed, hi_closed), conditions


def _rational_end(end: Expr | None, direction: int) -> Fraction | None:
    """A rational end itself, and otherwise an integer strictly beyond it."""
    if end is None or end.variables:
        return None
    if end.op == "num":
        return Fraction(end.value)
    try:
        value = enclose(end, {}, digits=8)
    except NoValue:
        raise InputError(f"the end {text(end)} of a range is undefined") from None
    bound = fraction(value.hi if direction > 0 else value.lo, direction)
    return None if bound is None else Fraction(direction * (direction * bound // 1 + 1))


_MEMBERSHIP = re.compile(r"(?P<names>[^()\[\]<>=≤≥]+?)\s*(?:\bin\b|∈|:)\s*(?P<range>.*)", re.DOTALL)
_BETWEEN = re.compile(r"[<>≤≥⩽⩾]=?\s*(?P<first>[^\W\d]\w*)\s*(?:,\s*\w+\s*)*,\s*[^\W\d]\w*\s*[<>≤≥⩽⩾]")
"""As in 0 < x, y < 1."""
_NAMED_RANGES = dict.fromkeys(("r", "ℝ", "reals", "real"), Range())


def parse_range(typed: str, declared: Sequence[str] = ()) -> Range:
    """`[0,1]`, `(0, ∞)`, `R` or `{0, 1}`."""
    check_text(typed)
    typed = typed.strip()
    if typed.lower() in _NAMED_RANGES:
        return _NAMED_RANGES[typed.lower()]
    parts = _split(typed[1:-1], ",") if ";" not in typed else typed[1:-1].split(";")
    if typed[0] + typed[-1] == "{}":
        return Range(members=tuple(parse_expression(part, declared) for part in parts))
    if typed[0] not in "[(]" or typed[-1] not in "])[" or len(parts) != 2:
        raise InputError(f"{typed[:80]!r} is not a range: write it as [0,1], (0,oo) or R, with points in decimals")
    lo, hi = _end(parts[0], "-", declared), _end(parts[1], "+", declared)
    return Range(lo, hi, typed[0] == "[" and lo is not None, typed[-1] == "]" and hi is not None)


def _end(typed: str, side: str, declared: Sequence[str]) -> Expr | None:
    *signs, last, _ = tokenize(typed)
    if last.text.lower() not in names.INFINITIES or len(signs) > 1:
        return parse_expression(typed, declared)
    if (signs[0].text if signs else "+") != side:
        raise InputError(f"{typed.strip()!r} cannot be the {'lower' if side == '-' else 'upper'} end of a range")
    return None


def _split(typed: str, separators: str) -> list[str]:
    """Split at the separators that stand outside all brackets."""
    parts, depth = [""], 0
    for character in typed:
        depth += (character in "([{") - (character in ")]}")
        if character in separators and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return parts


def parse_ranges(on: Ranges) -> dict[str, Range]:
    """Each variable's range, from `x in (0,1]`, `y, p ∈ (0,1)`, `x > 0`, `0 <= y <= 1` or a mapping."""
    if isinstance(on, Mapping):
        on = [f"{name} in {_as_text(name, value)}" for name, value in on.items()]
    elif isinstance(on, str) or not isinstance(on, Iterable):
        on = [on]
    ranges: dict[str, Range] = {}
    for typed in on:
        check_text(typed)
        for clause in _clauses(typed):
            for name, found in _clause_ranges(clause):
                ranges[name] = _joined(name, ranges[name], found) if name in ranges else found
    for name, found in ranges.items():
        if found.hull(name)[0].is_empty:
            raise InputError(f"the range {found} of {name} is empty")
    return ranges


def _as_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f'the range of {name} must be text such as "[0,1]" or "(0,oo)", which shows its open ends')
    return value


def _clauses(typed: str) -> list[str]:
    """`x, y > 0, p in [0,1]` has two clauses: a bare name belongs with what follows it."""
    between = _BETWEEN.search(typed)
    if between and between["first"] not in names.CONSTANTS and between["first"] not in names.INFINITIES:
        raise InputError(f"{typed[:80]!r} is ambiguous: write x, y in (0,1), or give each variable a range of its own")
    clauses, waiting = [], ""
    for part in _split(re.sub(r"\band\b", ",", typed), ",;"):
        if part.strip().isidentifier():
            waiting += part + ","
        else:
            clauses.append(waiting + part)
            waiting = ""
    if waiting:
        raise InputError(f"{typed[:80]!r} is not a range: write it as x in [0,1], or as x > 0")
    return clauses


def _variable(typed: str) -> str:
    token, *others = tokenize(typed)
    if len(others) > 1 or token.kind != "name":
        raise InputError(f"{typed.strip()[:80]!r} is not the name of a variable")
    if token.text in names.CONSTANTS or names.function_named(token.text) or token.text.lower() in names.INFINITIES:
        raise InputError(f"{token.text} names a constant or a function, so it cannot be a variable")
    return token.text


def _clause_ranges(clause: str) -> list[tuple[str, Range]]:
    if match := _MEMBERSHIP.fullmatch(clause.strip()):
        return [(_variable(name), parse_range(match["range"])) for name in match["names"].split(",")]
    *shared, last = _split(clause, ",")
    infinite = "|".join(names.INFINITIES)
    last = re.sub(rf"^\s*[-−](?:{infinite})\s*<|<\s*\+?(?:{infinite})\s*$", "", last)
    words = [token.text for token in tokenize(last) if token.kind == "name"]
    declared = [word for word in words if word not in names.CONSTANTS and not names.function_named(word)]
    if len(set(declared)) != 1 or not re.search("[<>=≤≥⩽⩾]", last):
        raise InputError(
            f"{clause.strip()[:80]!r} is not a range: write it as x in [0,1], or as x > 0; "
            "a condition on several variables goes under `given`"
        )
    name, found = declared[0], Range()
    for left, sign, right in parse_comparisons(last, declared):
        if right is var(name):
            left, sign, right = right, sign.translate(str.maketrans("<>", "><")), left
        if left is not var(name) or right.variables:
            raise InputError(f"{clause.strip()[:80]!r} is not a range; such a condition goes under `given`")
        above, below = (right if sign[0] in way else None for way in (">=", "<="))
        closed = "=" in sign
        found = _joined(name, found, Range(above, below, closed and bool(above), closed and bool(below)))
    return [(_variable(other), found) for other in [*shared, name]]


def _joined(name: str, first: Range, second: Range) -> Range:
    if (first.lo and second.lo) or (first.hi and second.hi) or first.members or second.members:
        raise InputError(f"{name} has two ranges, {first} and {second}")
    return Range(
        first.lo or second.lo,
        first.hi or second.hi,
        first.lo_closed or second.lo_closed,
        first.hi_closed or second.hi_closed,
    )
