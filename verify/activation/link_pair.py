"""The pair of an activation that is known only as the inverse of its link. Areas are taken under the link."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import arb, ctx

from verify.activation.pair import Pair, Primitive, not_negative
from verify.analysis.pieces import Piece
from verify.analysis.reals import ABOVE_ALL, ORIGIN, Function, Real, accurately, ball_bracket, between, crossing
from verify.analysis.shape import Shape
from verify.evidence import Bracket
from verify.kernel.arithmetic.interval import ball
from verify.kernel.goals import Unknown


class LinkPair(Pair):
    """Its own pieces are in scores, and those that rise carry the link's formula. `mirror` is the link's graph."""

    def __init__(self, link: Shape, primitive: Primitive) -> None:
        self.mirror = Pair(link.formula, link.pieces, primitive)
        self.link_pieces: dict[Piece, Piece] = {}
        super().__init__(link.formula, tuple(self._turned(link.pieces)), primitive)

    def _turned(self, pieces: tuple[Piece, ...]) -> Iterator[Piece]:
        score = Real(infinite=-1)
        for piece in pieces:
            assert piece.first and piece.last
            if piece.first.compare(score):
                yield _with_levels(Piece(score, piece.first, ORIGIN.expr), piece.lo, piece.lo)
            if not piece.is_flat:
                turned = _with_levels(Piece(piece.first, piece.last, piece.formula), piece.lo, piece.hi)
                vars(turned).update(is_never_flat=True)
                self.link_pieces[turned] = piece
                yield turned
            score = piece.last
        if not score.infinite:
            yield _with_levels(Piece(score, Real(infinite=1), ORIGIN.expr), pieces[-1].hi, pieces[-1].hi)

    def value(self, t: Real) -> Real:
        return self.mirror.link_end(t, -1)

    def on_balls(self, piece: Piece) -> Function:
        return partial(self._inverse_at, self.link_pieces[piece]) if piece in self.link_pieces else lambda t: arb.nan()

    def solve(self, piece: Piece, r: Real) -> Real:
        return r.put_into(piece.core)

    def diverges(self, side: int) -> bool:
        return (found := self._to_the_end(side)) is not None and bool(found[1].infinite)

    def converges(self, side: int) -> bool:
        return (found := self._to_the_end(side)) is not None and not found[1].infinite

    def conjugate(self, y: Real) -> Bracket:
        return ABOVE_ALL.bracket() if self.is_outside(y) else self._from(y, self.at_origin, ORIGIN)

    def bregman(self, y: Real, p: Real) -> Bracket:
        if self.is_outside(y) or self.is_outside(p) or not y.compare(p) or (u := self.link(p)).infinite:
            return super().bregman(y, p)
        return self._from(y, p, u)

    def loss(self, y: Real, t: Real) -> Bracket:
        start = self.at_origin
        area = self.mirror.area(t, start, self.value(t))
        return ball_bracket(accurately(lambda: area + t.ball() * (start.ball() - y.ball())))

    def _from(self, y: Real, p: Real, u: Real) -> Bracket:
        """∫ₚʸ (f′ − u)"""
        if not (side := self.link(y).infinite):
            return not_negative(self.mirror.area(u, y, p))
        if (found := self._to_the_end(side)) is None:
            raise Unknown("the link's integral up to this end was not found")
        start, rest = found
        if rest.infinite:
            return ABOVE_ALL.bracket()
        area = self.mirror.area(u, start, p)
        return not_negative(accurately(lambda: area + rest.ball() - u.ball() * (y.ball() - start.ball())))

    def _to_the_end(self, side: int) -> tuple[Real, Real] | None:
        """A level of the outermost piece, and the link's integral from there to the range's end."""
        piece = self.mirror.outermost(side)
        integral = found.formula if (found := self.primitive(piece)) else None
        if integral is None or (end := piece.limit(integral, side)) is None:
            return None
        start = Real.of(between(piece.lo, piece.hi))
        return start, end if end.infinite else Real.of(end.expr - start.put_into(integral).expr)

    def _inverse_at(self, piece: Piece, t: arb) -> arb:
        """The level at which a rising piece of the link has this value."""
        link, ends = self.mirror.on_balls(piece), []
        for side in (-1, 1):
            r, end, share = ball(between(piece.lo, piece.hi)).mid(), piece.end(side), arb(0.5)
            for _ in range(24):  # Each step is the square of the last, so these reach further than any float.
                if side * (link(r) - t) > 0:
                    break
                r = (r + side / share if end.infinite else end.ball() - (end.ball() - r) * share).mid()
                share = (share * share).max(arb(2) ** -(ctx.prec // 8)) if not end.infinite else share * share
            else:
                return arb.nan() if end.infinite else end.ball().union(r)
            ends.append(r)
        return crossing(lambda r: link(r) - t, ends[0], ends[1], ctx.prec - 8).as_ball()


def _with_levels(piece: Piece, first: Real, last: Real) -> Piece:
    vars(piece).update(first=first, last=last)
    return piece
