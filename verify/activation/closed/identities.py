"""The checks that a closed form must pass, in Arb, against values that no closed form had a part in."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

from flint import arb

from verify.activation.closed.balls import Term, Values, agree
from verify.activation.closed.cases import Rows, value_of
from verify.activation.closed.forms import Member
from verify.activation.closed.symbols import P, R, T, Y
from verify.analysis.pieces import Piece
from verify.analysis.reals import ORIGIN, Real, inner_box, on_balls
from verify.analysis.zeros import exact_zeros
from verify.evidence import Verdict
from verify.kernel.arithmetic.interval import ball
from verify.kernel.calculus import derivative
from verify.kernel.goals import Box
from verify.kernel.terms import var, walk
from verify.prover.search.sampling import place

_SHARES = [Fraction(k, 1009) for k in (439, 811, 173, 601, 307, 907, 71)]
_SCALES = [Fraction(10) ** k for k in (0, 1, -1, -3, -9, 2, 3, 6)]
_MOST_LANDMARKS = 6


def scores_in(piece: Piece) -> list[Fraction]:
    """Unremarkable points, spread from the piece's middle out to its ends, the most central first."""
    span = inner_box(piece.lo, piece.hi)["t"]
    return [place(span, share) for share in _SHARES]


def landmarks(piece: Piece) -> list[Real]:
    """Where an argument such as t − 25, or the slope, is 0. A formula's branch can change only at some such place."""
    sums = [part for part in walk(piece.core) if part.op == "add" and not derivative(part, "t").variables]
    guards = [guard for guard in (var("t"), *sums, piece.slope) if guard.variables]
    return list(dict.fromkeys(at for guard in guards for at in exact_zeros(guard, piece.lo, piece.hi)))


def scores_at_every_scale(piece: Piece) -> list[Fraction]:
    """Near and far on both sides of each landmark and end, out to a million times the largest of them."""
    ends = [end for end in (piece.lo, piece.hi) if not end.infinite]
    centres = [Fraction(at.bracket().lo) for at in (*landmarks(piece)[:_MOST_LANDMARKS], *ends)]
    reach = max([Fraction(1), *map(abs, centres)])
    distances = [_SHARES[0] * d for d in (*_SCALES, *[reach * scale for scale in _SCALES[-2:]])]
    scores = dict.fromkeys(centre + way * d for centre in centres for d in distances for way in (1, -1))
    return [x for x in scores if piece.lo.compare(x) < 0 < piece.hi.compare(x)]


class Point(NamedTuple):
    """A point of the graph."""

    t: arb
    r: arb
    is_rising: bool


def _is_sharp(point: Point) -> bool:
    """A ball around a flat level may straddle a branch point. Such a level is checked exactly where the cases join."""
    return point.is_rising or point.r.is_exact()


class Judge:
    """One activation, with the points of its graph at which the identities are checked."""

    def __init__(self, member: Member, symbols: Mapping[str, Term], box: Box) -> None:
        """`box` holds the ranges of a family's parameters."""
        self.pair, self.symbols, self.box, self.checks = member.pair, symbols, box, 0
        self.parameters: Values = {symbols[name]: ball(value) for name, value in member.values.items()}

    @cached_property
    def points(self) -> list[list[Point]]:
        """For each piece. Far in a tail, where the level says too little of the score, a point is left out."""
        return [self._points_of(piece) for piece in self.pair.pieces]

    def _points_of(self, piece: Piece) -> list[Point]:
        value = on_balls(piece.core)

        def is_telling(point: Point) -> bool:
            change, size = abs(value(point.t + 2.0**-40) - point.r), abs(point.r) + 1
            return bool(size * 2.0**-200 < change < size)

        scores = map(ball, (*scores_in(piece), *scores_at_every_scale(piece)))
        points = [Point(t, value(t), not piece.is_flat) for t in scores]
        return list(filter(is_telling, points)) or points[: len(_SHARES)]

    def at(self, values: Values) -> Values:
        return {**self.parameters, **values}

    def passes(self, pairs: Iterator[tuple[arb, arb]]) -> bool:
        """Far out, cancellation can leave fewer digits. Such a pair must still overlap, and does not count."""
        sharp, blurred = 0, 0
        for wanted, found in pairs:
            if agree(wanted, found):
                sharp += 1
            elif found.is_finite() and found.overlaps(wanted):
                blurred += 1
            else:
                return False
        self.checks += sharp if sharp >= blurred else 0
        return sharp >= blurred

    def potential(self, g: Rows) -> Iterator[tuple[arb, arb]]:
        """g is the integral at a point of each piece, and its slope is the activation at every point."""
        step = arb(2) ** -192
        for piece, points in zip(self.pair.pieces, self.points, strict=True):
            score = Real.of(scores_in(piece)[0])
            yield -self.pair.area(ORIGIN, ORIGIN, score), value_of(g, self.at({T: score.ball()}))
            for t, r, _ in points:
                ahead, behind = (value_of(g, self.at({T: t + way * step})) for way in (1, -1))
                yield r, (ahead - behind) / (2 * step)

    def _rising(self) -> list[Point]:
        return [point for points in self.points for point in points if point.is_rising]

    def link(self, link: Rows) -> Iterator[tuple[arb, arb]]:
        """f′(g′(t)) = t, which at r = g′(t) also says that g′(f′(r)) = r."""
        return ((t, value_of(link, self.at({R: r}))) for t, r, _ in self._rising())

    def conjugate(self, f: Rows, g: Rows) -> Iterator[tuple[arb, arb]]:
        """f(r) + g(t) = rt at r = g′(t)."""
        for t, r, _ in (point for points in self.points for point in points if _is_sharp(point)):
            yield r * t - value_of(g, self.at({T: t})), value_of(f, self.at({R: r}))

    def bregman(self, d: Rows, g: Rows) -> Iterator[tuple[arb, arb]]:
        """D(y,p) is the gap of the matching loss between the scores of p and of y."""
        labels = [point for points in self.points for point in points[:2] if _is_sharp(point)]
        predictions = [point for points in self.points for point in points[1:3] if point.is_rising]
        rising = self._rising()
        pairs = [*product(labels, predictions), *zip(rising, [*rising[3:], *rising[:3]], strict=True)]
        potentials = {id(point): value_of(g, self.at({T: point.t})) for point in (*labels, *rising)}
        for label, prediction in pairs:
            if prediction is not label:
                gap = potentials[id(prediction)] - potentials[id(label)] - label.r * (prediction.t - label.t)
                yield gap, value_of(d, self.at({Y: label.r, P: prediction.r}))


def tested(checks: int, has_link: bool) -> Verdict:
    laws = "g = ∫a, f′(a(t)) = t, a(f′(r)) = r and f(r) + g(t) = rt" if has_link else "g = ∫a"
    summary = f"Checked in ball arithmetic, to 25 digits, on {checks} instances of {laws}, near and far."
    return Verdict(status="tested", summary=summary, trials=checks)
