"""A formula in t, cut at its kinks and jumps into pieces on which it is analytic."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from verify.activation.reals import ABOVE_ALL, BELOW_ALL, PRECISIONS, Real, T, between, inner_box
from verify.activation.zeros import vanishes, zeros
from verify.approximate import NATIVE
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.rigorous import precision, taylor_coefficients
from verify.kernel.calculus import derivative
from verify.kernel.definitions import expand
from verify.kernel.functions import KINKS
from verify.kernel.goals import Box, Unknown
from verify.kernel.limits import limit
from verify.kernel.points import NotDefined
from verify.kernel.ranges import Span
from verify.kernel.smoothness import operations
from verify.kernel.terms import COMPARISONS, FALSE, TRUE, ZERO, Expr, call, holds, replace, substitute, walk

MAX_PIECES = 400


@dataclass(frozen=True)
class Piece:
    """A formula on an open interval."""

    lo: Real
    hi: Real
    formula: Expr
    """It keeps names such as tanh, which read better than their definitions."""
    smooth: bool = True
    """False where the kinks could not be listed, as for |cos t|. The formula then still has its branches."""

    @property
    def is_flat(self) -> bool:
        return "t" not in self.formula.variables

    @cached_property
    def core(self) -> Expr:
        return expand(self.formula)

    @cached_property
    def slope(self) -> Expr:
        return derivative(self.core, "t")

    @cached_property
    def first(self) -> Real | None:
        """The limit at the lower end, if it can be found."""
        return self.limit(self.core, -1)

    @cached_property
    def last(self) -> Real | None:
        return self.limit(self.core, 1)

    def end(self, side: int) -> Real:
        return self.hi if side > 0 else self.lo

    def level(self, side: int) -> Real | None:
        return self.last if side > 0 else self.first

    def limit(self, formula: Expr, side: int) -> Real | None:
        """The limit at one end of a formula that is as smooth on the piece as the piece's own."""
        end = self.end(side)
        with suppress(NotDefined, Unknown):
            if not formula.variables or (not end.infinite and "if" not in operations(formula)):
                return end.put_into(formula)
        if end.root or not self.smooth:
            return None
        box = inner_box(self.lo, self.hi)
        if not end.infinite and end.expr.op != "num":  # The kernel takes limits at rational points.
            span = box["t"]
            reach = between(Real(), Real.of(side * (end.expr - span.middle)))
            near, far = sorted((-side * reach, Fraction(0)))
            formula, box = substitute(formula, {"t": end.expr + T}), Box({"t": Span(near, far)})
        found = limit(formula, box, "t", side)
        return Real.of(found) if isinstance(found, Expr) else Real(infinite=found) if found else None

    def within(self, lo: Real, hi: Real) -> Piece | None:
        lo, hi = (lo if lo.compare(self.lo) > 0 else self.lo), (hi if hi.compare(self.hi) < 0 else self.hi)
        if (lo, hi) == (self.lo, self.hi):
            return self
        return Piece(lo, hi, self.formula, self.smooth) if lo.compare(hi) < 0 else None


def cut(formula: Expr, lo: Real = BELOW_ALL, hi: Real = ABOVE_ALL) -> tuple[Piece, ...]:
    """The pieces, in order, of a formula that is defined between the two ends."""
    named = with_branches_shown(formula)
    pieces: list[Piece] = []
    for piece in map(_levelled, split(named, lo, hi)):
        if pieces and _continues(pieces[-1], piece, formula):
            piece = Piece(pieces.pop().lo, piece.hi, piece.formula)
        pieces.append(piece)
    return tuple(pieces)


def with_branches_shown(formula: Expr) -> Expr:
    """The formula with relu, clip and their like written out, and with its smooth functions left as they are."""
    named = expand(formula, NATIVE)
    return replace(named, {part: expand(part) for part in walk(named) if part.op in ("sign", "cbrt")})


def next_switch(formula: Expr) -> Expr | None:
    """An innermost kink or comparison that is certainly evaluated."""
    for part in walk(formula, into=lambda e: e.args[:1] if e.op in ("if", "and", "or") else e.args):
        if part.op in (*KINKS, *COMPARISONS, "xlog"):
            return part
    return None


def guard_of(switch: Expr) -> Expr:
    """The formula whose sign settles a switch."""
    return expand(switch.args[0] if switch.op in ("abs", "xlog") else switch.args[1] - switch.args[0])


def settled(formula: Expr, switch: Expr, side: int) -> Expr:
    """The formula where the switch's guard has this sign."""
    args = switch.args
    if switch.op in COMPARISONS:
        branch = TRUE if holds(switch.op, side) else FALSE
    elif switch.op == "abs":
        branch = args[0] if side >= 0 else -args[0]
    elif switch.op == "xlog":
        branch = args[0] * call("log", args[1]) if side else ZERO
    else:
        branch = args[(side > 0) == (switch.op == "max")]
    return replace(formula, {switch: branch})


def value_at(formula: Expr, point: Real) -> Real:
    """The exact value at a point, on the branch that the formula takes there. Raises Unknown."""
    formula = expand(formula)
    while (switch := next_switch(formula)) is not None:
        formula = settled(formula, switch, point.put_into(guard_of(switch)).compare(0))
    return point.put_into(formula)


def split(
    formula: Expr, lo: Real, hi: Real, values: Mapping[str, Fraction] = {}, guards: list[Expr] | None = None
) -> Iterator[Piece]:
    """The pieces at these values of the parameters, which their formulas keep. `guards` collects the guards met."""
    waiting, count = [(formula, lo, hi)], 0
    while waiting:
        formula, lo, hi = waiting.pop()
        switch = next_switch(formula)
        try:
            if count + len(waiting) > MAX_PIECES:
                raise Unknown("there are too many pieces")
            if cusps := _cusps(substitute(switch or formula, values), lo, hi):
                parts = [(formula, a, b) for a, b in pairwise([lo, *cusps, hi])]
            elif switch is None:
                parts = []
            else:
                guard = substitute(guard_of(switch), values)
                if guards is not None:
                    guards.append(guard_of(switch))
                gaps = pairwise([lo, *zeros(guard, lo, hi, touching=switch.op not in KINKS), hi])
                parts = [(settled(formula, switch, _sign_between(guard, a, b)), a, b) for a, b in gaps]
        except Unknown:
            yield Piece(lo, hi, formula, smooth=False)
            continue
        waiting += reversed(parts)
        if not parts:
            count += 1
            yield Piece(lo, hi, formula)


def _cusps(formula: Expr, lo: Real, hi: Real) -> Sequence[Real]:
    """The zeros of the innermost base of a real power that has any: the power is defined there, but not smooth."""
    for part in walk(expand(formula)):
        if part.op == "pow" and (found := zeros(part.args[0], lo, hi)):
            return found
    return ()


def _sign_between(guard: Expr, lo: Real, hi: Real) -> int:
    """The sign of a guard that does not change sign, though it may touch 0."""
    if not guard.variables:
        return Real(guard).compare(0)
    if vanishes(guard, lo, hi):
        return 0
    for _ in range(8):
        hi = Real.of(between(lo, hi))
        if side := hi.put_into(guard).compare(0):
            return side
    raise Unknown("a guard is 0 wherever it was tried")


def _levelled(piece: Piece) -> Piece:
    """A piece that is flat only after cancelling, such as (t + 2) − (t + 1), as a constant."""
    if piece.smooth and not piece.is_flat and vanishes(piece.slope, piece.lo, piece.hi):
        return Piece(piece.lo, piece.hi, Real.of(between(piece.lo, piece.hi)).put_into(piece.core).expr)
    return piece


def _continues(before: Piece, after: Piece, formula: Expr) -> bool:
    """Whether the cut between two pieces was needless."""
    if before.formula is not after.formula or not (before.smooth and after.smooth):
        return False
    try:
        with precision(PRECISIONS[0]):
            taylor_coefficients(after.core, {"t": after.lo.ball()}, {}, 2)
        return not value_at(formula, after.lo).compare(after.lo.put_into(after.core))
    except (NoValue, NotDefined, Unknown):
        return False
