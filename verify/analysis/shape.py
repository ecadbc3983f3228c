"""A formula on an interval: its pieces, and what happens where they meet and at the interval's closed ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

from verify.analysis.pieces import Piece, cut, levelled, split, value_at, with_branches_shown
from verify.analysis.proving import NO_PARAMETERS, Scope
from verify.analysis.reals import ABOVE_ALL, BELOW_ALL, Real, proof_range
from verify.analysis.zeros import exact_zeros
from verify.evidence import Verdict
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import Expr


class Extent(NamedTuple):
    """An interval."""

    lo: Real = BELOW_ALL
    hi: Real = ABOVE_ALL
    lo_closed: bool = False
    hi_closed: bool = False


class Joint(NamedTuple):
    """The value at a break or a closed end, and the signs of the steps up to it and on from it. None is not known."""

    at: Real
    value: Real | None
    before: int | None
    after: int | None

    @property
    def steps(self) -> set[int | None]:
        return {self.before, self.after} - {0}


@dataclass(frozen=True)
class Shape:
    formula: Expr
    pieces: tuple[Piece, ...]
    joints: tuple[Joint | None, ...]
    """One before each piece, and one after the last. An open end has none."""
    is_defined: bool
    """Whether that was proved."""
    scope: Scope = NO_PARAMETERS
    proofs: tuple[Verdict, ...] = ()
    """With parameters: that the formula is each piece's formula on it."""

    @property
    def steps(self) -> set[int | None]:
        """The signs of the jumps, with None if there may be others."""
        is_mapped = self.is_defined and all(piece.smooth or is_continuous(piece.core) for piece in self.pieces)
        return {step for joint in self.joints if joint for step in joint.steps} | (set() if is_mapped else {None})

    def level(self, side: int) -> Real | None:
        """The value at a closed end, or the limit at an open one."""
        k = -1 if side > 0 else 0
        return joint.value if (joint := self.joints[k]) else self.pieces[k].level(side)


def shape_of(formula: Expr, extent: Extent, scope: Scope = NO_PARAMETERS) -> Shape:
    """Of a formula that is proved to be defined on the interval."""
    pieces, proofs = _for_all(formula, extent, scope) if scope else (cut(formula, extent.lo, extent.hi), ())
    for piece in pieces:  # The limits are found here, where a hang can be stopped, and travel with the piece.
        piece.level(-1), piece.level(1)
    ends = [(extent.lo, extent.lo_closed), *[(piece.lo, True) for piece in pieces[1:]], (extent.hi, extent.hi_closed)]
    neighbours = pairwise([None, *pieces, None])
    joints = [
        _joint(formula, at, scope, *pair) if closed else None
        for (at, closed), pair in zip(ends, neighbours, strict=True)
    ]
    return Shape(formula, pieces, tuple(joints), True, scope, proofs)


def unmapped(formula: Expr, extent: Extent, scope: Scope = NO_PARAMETERS) -> Shape:
    """The shape of which nothing is known."""
    piece = Piece(extent.lo, extent.hi, with_branches_shown(formula), False, scope)
    vars(piece).update(first=None, last=None)
    return Shape(formula, (piece,), (None, None), False, scope)


def _joint(formula: Expr, at: Real, scope: Scope, left: Piece | None, right: Piece | None) -> Joint:
    limits = [piece.level(side) for piece, side in ((left, 1), (right, -1)) if piece]
    if is_continuous(expand(formula)):
        return Joint(at, limits[0], 0, 0)
    value = before = after = None
    with suppress(Unknown, NotDefined):
        value = value_at(formula, at, scope)
        before = 0 if left is None else None if left.last is None else value.compare(left.last)
        after = 0 if right is None else None if right.first is None else right.first.compare(value)
    return Joint(at, limits[0] if before == after == 0 else value, before, after)


def _for_all(formula: Expr, extent: Extent, scope: Scope) -> tuple[tuple[Piece, ...], tuple[Verdict, ...]]:
    """The sample's pieces, if they are proved to be every member's. Otherwise there is one, which is not smooth."""
    with suppress(Unknown, NotDefined):
        pieces = tuple(_suggested(formula, extent, scope))
        if all(piece.lo.compare(piece.hi) < 0 and piece.is_analytic() for piece in pieces):
            proofs = [scope.attempt(formula, "==", each.formula, proof_range(each.lo, each.hi)) for each in pieces]
            if all(proof.status == "proved" for proof in proofs):
                return tuple(map(levelled, pieces)), tuple(proofs)
    return (Piece(extent.lo, extent.hi, with_branches_shown(formula), False, scope),), ()


def _suggested(formula: Expr, extent: Extent, scope: Scope) -> Iterator[Piece]:
    guards: list[Expr] = []
    sample = dict(scope.sample)
    found = list(split(with_branches_shown(formula), extent.lo, extent.hi, sample, guards))
    if not all(piece.smooth and not piece.hi.root for piece in found):
        raise Unknown("a break has no closed form")
    roots = [root for guard in dict.fromkeys(guards) for root in exact_zeros(guard, BELOW_ALL, ABOVE_ALL, scope)]
    start = extent.lo
    for part, (*_, last) in groupby(found, key=lambda piece: piece.formula):
        matching = (root for root in roots if not root.where(sample).compare(last.hi))
        stop = extent.hi if last is found[-1] else next(matching, last.hi)
        yield Piece(start, stop, part, scope=scope)
        start = stop
