"""A proof as words and formulas, written once and then rendered as text or as LaTeX.

A sentence is a string, in which each formula is the mark that `Script.say` gave for it:

    f"Put {say(x, '=', value)}, with {say(s, 'in', span)}."
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from verify.kernel.ranges import Range, Span
from verify.kernel.terms import Expr, as_expr, parts, replace, var
from verify.syntax.typeset import decimals_in

MARK = re.compile(r"⟦(\d+)⟧")
CITATION = re.compile(r"⟪(\d+)⟫")
_SIGNS = {
    "=": ("=", "="),
    "==": ("=", "="),
    "!=": ("≠", r"\ne"),
    "+": ("+", "+"),
    "<": ("<", "<"),
    "<=": ("≤", r"\le"),
    ">": (">", ">"),
    ">=": ("≥", r"\ge"),
    "in": ("in", r"\in"),
    "->": ("→", r"\to"),
    "oo": ("∞", r"\infty"),
    "-oo": ("−∞", r"-\infty"),
}


class Verbatim(NamedTuple):
    """Mathematics that is no term, in both notations."""

    text: str
    latex: str


class Derivative(NamedTuple):
    """weight times a derivative of a named function. Without a variable, it is written with primes."""

    function: Expr
    variable: str | None
    order: int
    weight: Expr


class Summand(NamedTuple):
    """A term of a sum that keeps its brackets, because the reader is told its sign."""

    term: Expr


class Part(NamedTuple):
    """A case or a side claim: a heading such as "For x in (0,1)", and the lines under it."""

    heading: str
    lines: Sequence[Line]


Line = str | Part
Piece = Expr | Range | Verbatim | Derivative | Summand


class Script:
    """The formulas of one proof."""

    def __init__(self, written: Iterable[Expr] = (), typed: str = "", vectors: Collection[str] = ()) -> None:
        """The statement's terms, whose names are not reused; and its text, whose decimals are kept."""
        self.written = tuple(written)
        self.decimals = decimals_in(typed)
        self.vectors = vectors
        self.formulas: list[tuple[Piece, ...]] = []
        self._own = {name for term in self.written for name in term.variables}
        self._own |= {part.value.rstrip("'") for term in self.written for part in parts(term) if part.op == "call"}
        self._taken = set(self._own)
        self._renamed: dict[Expr, Expr] = {}

    def say(self, *pieces: Piece | Span | int | Fraction | str) -> str:
        """The mark of one formula. A string is a sign such as "<=", "in", "->" or "oo", or else a variable."""
        self.formulas.append(tuple(self._with_new_names(_piece(piece)) for piece in pieces))
        return f"⟦{len(self.formulas) - 1}⟧"

    def _with_new_names(self, piece: Piece) -> Piece:
        match piece:
            case Expr():
                return replace(piece, self._renamed)
            case Summand(term):
                return Summand(replace(term, self._renamed))
            case Range():
                return piece._replace(
                    lo=piece.lo and replace(piece.lo, self._renamed), hi=piece.hi and replace(piece.hi, self._renamed)
                )
            case Derivative(_, x, _, weight):
                return piece._replace(
                    variable=x and replace(var(x), self._renamed).value, weight=replace(weight, self._renamed)
                )
        return piece

    def rename(self, variable: Expr, letters: str) -> None:
        """Show a plain letter for a variable such as k_3, which the search made up."""
        free = [letter for letter in letters if letter not in self._taken]
        if free and "_" in variable.value and variable.value not in self._own and variable not in self._renamed:
            self._taken.add(free[0])
            self._renamed[variable] = var(free[0])

    def variables_since(self, count: int) -> set[str]:
        """Those of the formulas after the first `count`."""
        pieces = [piece for formula in self.formulas[count:] for piece in formula]
        terms = [piece.term if isinstance(piece, Summand | Range) else piece for piece in pieces]
        return {name for term in terms if isinstance(term, Expr) for name in term.variables}

    def cite(self, mark: str) -> str:
        """Stands for the formula's number. Only a formula that is cited gets one."""
        return f"⟪{mark[1:-1]}⟫"

    def restate(self, citation: str, mark: str) -> None:
        """Show another formula in the place of the one cited."""
        self.formulas[int(citation[1:-1])] = self.formulas[int(mark[1:-1])]

    def name(self, letters: str = "hgfF") -> Expr:
        """A new name: h, then h_1, h_2, …, under the first of the letters that the statement does not use."""
        used = {name.partition("_")[0].rstrip("0123456789") for name in self._own}
        letter = next((each for each in letters if each not in used), letters[0])
        names = (f"{letter}_{number}" if number else letter for number in count())
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return var(name)

    def letter(self) -> Expr:
        """A new name for a number."""
        free = [letter for letter in "uvwzabc" if letter not in self._taken]
        self._taken.update(free[:1])
        return var(free[0]) if free else self.name("uvwz")

    def reserve(self, names: Iterable[str]) -> None:
        self._taken.update(names)


def _piece(piece: Piece | Span | int | Fraction | str) -> Piece:
    if isinstance(piece, str):
        return Verbatim(*_SIGNS[piece]) if piece in _SIGNS else var(piece)
    if isinstance(piece, Span):
        lo, hi = (None if end is None else as_expr(end) for end in piece[:2])
        return Range(lo, hi, piece.lo_closed, piece.hi_closed)
    return as_expr(piece) if isinstance(piece, int | Fraction) else piece


def sentences(lines: Iterable[Line]) -> Iterator[str]:
    for line in lines:
        yield from [line] if isinstance(line, str) else [line.heading, *sentences(line.lines)]
