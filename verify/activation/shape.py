"""A formula that is defined on the whole line, with its pieces and what happens where they meet."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from verify.activation.pieces import Piece, cut, value_at, with_branches_shown
from verify.activation.proving import STEPS
from verify.activation.reals import ABOVE_ALL, BELOW_ALL, Real
from verify.evidence import Verdict
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.ranges import Range
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import ZERO, Expr, deep_recursion, mul
from verify.prover.decide import decide
from verify.prover.statement import Inequality
from verify.prover.wellposed import Undefined


class Joint(NamedTuple):
    """The signs of the steps up to the value at a break and on from it. None is not known."""

    at: Real
    before: int | None
    after: int | None

    @property
    def steps(self) -> set[int | None]:
        return {self.before, self.after} - {0}


@dataclass(frozen=True)
class Shape:
    formula: Expr
    pieces: tuple[Piece, ...]
    joints: tuple[Joint, ...]
    defined: Verdict
    """Proved or undecided."""

    @property
    def is_mapped(self) -> bool:
        """Whether every jump is among the joints."""
        has_no_hidden_jump = all(piece.smooth or is_continuous(piece.core) for piece in self.pieces)
        return self.defined.status == "proved" and has_no_hidden_jump

    @property
    def steps(self) -> set[int | None]:
        """The signs of the jumps, with None if there may be others."""
        return {step for joint in self.joints for step in joint.steps} | (set() if self.is_mapped else {None})

    def within(self, lo: Real, hi: Real) -> Shape:
        pieces = tuple(part for piece in self.pieces if (part := piece.within(lo, hi)))
        joints = tuple(joint for joint in self.joints if joint.at.compare(lo) > 0 > joint.at.compare(hi))
        return Shape(self.formula, pieces, joints, self.defined)


def definedness(formula: Expr, ranges: Mapping[str, Range]) -> Verdict:
    """Raises InputError, with the point, if the formula is undefined somewhere."""
    try:
        return decide(Inequality.of(mul(0, formula), "==", ZERO, ranges), steps=STEPS)
    except Undefined as error:
        raise Undefined(f"{error}; an activation must have a value at every real t", error.point) from None


def shape_of(formula: Expr) -> Shape:
    defined = definedness(formula, {"t": Range()})
    if defined.status != "proved":
        return unmapped(formula, defined)
    return shape_between(formula, BELOW_ALL, ABOVE_ALL, defined)


def shape_between(formula: Expr, lo: Real, hi: Real, defined: Verdict) -> Shape:
    with deep_recursion():
        pieces = cut(formula, lo, hi)
        for piece in pieces:  # The limits are found here, where a hang can be stopped, and travel with the piece.
            piece.level(-1), piece.level(1)
        return Shape(formula, pieces, tuple(_joint(formula, *pair) for pair in pairwise(pieces)), defined)


def unmapped(formula: Expr, defined: Verdict) -> Shape:
    return Shape(formula, (Piece(BELOW_ALL, ABOVE_ALL, with_branches_shown(formula), smooth=False),), (), defined)


def _joint(formula: Expr, left: Piece, right: Piece) -> Joint:
    if is_continuous(expand(formula)):
        return Joint(left.hi, 0, 0)
    before = after = None
    with suppress(Unknown):
        value = value_at(formula, left.hi)
        before = None if left.last is None else value.compare(left.last)
        after = None if right.first is None else right.first.compare(value)
    return Joint(left.hi, before, after)
