"""The constants of an activation and of its link, on the whole line or on a range of scores."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from msgspec import Struct

from verify.activation.graph import Graph
from verify.activation.pair import Pair
from verify.activation.slopes import Measure, extreme_slope, on_pieces
from verify.analysis.estimates import INFINITE, NOT_NEGATIVE, ZERO_ESTIMATE, Estimate, largest
from verify.analysis.pieces import Piece
from verify.analysis.reals import ORIGIN, Real, T
from verify.analysis.shape import Extent, Shape
from verify.evidence import Bracket, Verdict
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined
from verify.kernel.reading import text
from verify.kernel.terms import HALF, ONE, Expr, num, substitute

_ONE, _HALF = Estimate.of(Real(ONE)), Estimate.of(Real(HALF))


class Constants(Struct, frozen=True, kw_only=True):
    """Those that can be None need a non-decreasing activation, and the link's need one that is not constant."""

    lipschitz: Bracket
    """sup |a′|"""
    largest_slope: Bracket
    """β = sup a′"""
    alpha: Bracket
    """α = inf a′"""
    smoothness: Bracket
    """sup |a″|, which is infinite at a kink."""
    ratio: Bracket | None = None
    """β/α"""
    link_alpha: Bracket | None = None
    link_lipschitz: Bracket | None = None
    """The link's smallest and largest slope. Flat ends of the activation do not count; a plateau is a jump."""
    range: tuple[Bracket, Bracket] | None = None
    """The ends of its closure."""
    link_bound: Bracket | None = None
    """R, the largest |f′| over [0,1]; on a range of scores, over the part of [0,1] that those scores reach."""
    divergence_lower: Bracket | None = None
    divergence_upper: Bracket | None = None
    """The best c and C in c(y − p)² ≤ D(y,p) ≤ C(y − p)², for p inside the range. As y → p, D/(y − p)² → f″(p)/2."""


class Slopes(NamedTuple):
    """The activation's, on each face."""

    smallest: Measure
    largest: Measure

    @classmethod
    def unknown(cls, graph: Graph) -> Slopes:
        return cls(*[Measure([Estimate()] * len(graph.faces))] * 2)

    @property
    def sizes(self) -> list[Estimate]:
        pairs = zip(self.smallest.estimates, self.largest.estimates, strict=True)
        return [largest([high, -low, ZERO_ESTIMATE]) for low, high in pairs]


class Rise(NamedTuple):
    """How one face of a non-decreasing activation rises."""

    alpha: Estimate
    beta: Estimate
    rising: Estimate | None
    """The least slope between the flat ends. None if the activation is constant."""
    rising_proof: Verdict | None
    levels: tuple[Real | None, Real | None]
    edges: tuple[Real, Real]
    """The scores between which it rises."""
    link_bound: Estimate | None
    """None if the scores reach no level of [0,1]."""


def slopes_of(graph: Graph, monotone: bool) -> Slopes:
    """For a link, the smallest leaves out the activation's flat ends."""
    low, high = extreme_slope(graph, -1), extreme_slope(graph, 1)
    if monotone:
        low, high = (Measure([largest([x, ZERO_ESTIMATE]) for x in each.estimates], each.proof) for each in (low, high))
    if graph.is_link:
        low, high = (Measure([_ONE.over(each.estimates[0])], each.proof) for each in (high, low))
    return Slopes(low, high)


def rises_of(graph: Graph, slopes: Slopes, pairs: Sequence[Pair], scores: Extent) -> list[Rise]:
    """`graph` may be a part of the line, and `pairs` are those of the whole."""
    found = []
    for (_, shape), alpha, beta, pair in zip(graph.faces, *[each.estimates for each in slopes], pairs, strict=True):
        rising: Estimate | None = alpha
        proof, (lo, hi, _, _) = slopes.smallest.proof, scores
        if graph.is_link:
            levels: tuple[Real | None, Real | None] = graph.scores.extent[:2]
            edges = shape.level(-1) or lo, shape.level(1) or hi
            alpha = ZERO_ESTIMATE if pair.is_flat_within(scores) else alpha
        else:
            levels, stretch = (shape.level(-1), shape.level(1)), _rising_stretch(shape)
            edges = (stretch[0].lo, stretch[-1].hi) if stretch else (lo, hi)
            if stretch != shape.pieces or not all(piece.is_never_flat for piece in stretch):
                rising, proof = _least_rise(shape, stretch, alpha)
        found.append(Rise(alpha, beta, rising, proof, levels, edges, _link_bound(pair, scores, levels)))
    return found


def _rising_stretch(shape: Shape) -> tuple[Piece, ...]:
    """The pieces between the flat ends. Piece k lies between joints k and k + 1."""
    marks = [k for k, joint in enumerate(shape.joints) if joint and joint.steps]
    marks += [k + way for k, piece in enumerate(shape.pieces) if not piece.is_flat for way in (0, 1)]
    return shape.pieces[min(marks) : max(marks)] if marks else ()


def _least_rise(shape: Shape, stretch: Sequence[Piece], alpha: Estimate) -> tuple[Estimate | None, Verdict | None]:
    """A piece that was not shown to rise may hide a flat end, which would not count."""
    if None in shape.steps or not all(piece.is_flat or piece.is_never_flat for piece in stretch):
        return NOT_NEGATIVE, None
    if not stretch:
        return INFINITE if shape.steps else None, None
    if any(piece.is_flat for piece in stretch):
        return ZERO_ESTIMATE, None
    estimate, proof = on_pieces([(piece, -piece.slope) for piece in stretch])
    return largest([-estimate, ZERO_ESTIMATE]), proof


def _link_bound(pair: Pair, scores: Extent, levels: tuple[Real | None, Real | None]) -> Estimate | None:
    """The link does not fall, so its size is largest at 0 or at 1."""
    sizes, ends = [], ((-1, ORIGIN, levels[1], scores.hi_closed), (1, Real(ONE), levels[0], scores.lo_closed))
    for side, level, reached, closed in ends:
        try:
            beyond = side * reached.compare(level) if reached and scores != Extent() else -1
            if beyond > 0 or (beyond == 0 and not (closed or pair.is_flat_within(scores))):
                return None
            score = pair.link(level)
            score = scores.lo if score.compare(scores.lo) < 0 else scores.hi if score.compare(scores.hi) > 0 else score
            sizes += [Estimate.of(score), -Estimate.of(score)]
        except (Unknown, NotDefined):
            sizes.append(NOT_NEGATIVE)
    return largest(sizes)


def constants_of(graph: Graph, slopes: Slopes, smoothness: Measure, rises: Sequence[Rise]) -> Constants:
    """`rises` is empty unless the activation is non-decreasing."""

    def bracket(estimates: Sequence[Estimate | None]) -> Bracket | None:
        known = [estimate for estimate in estimates if estimate is not None]
        return graph.bracket(known) if len(known) == len(graph.faces) else None

    def reciprocal(above: Estimate, slopes: Sequence[Estimate | None]) -> Bracket | None:
        return bracket([slope and above.over(slope) for slope in slopes])

    betas, risings = [each.rising and each.beta for each in rises], [each.rising for each in rises]
    low, high = (bracket([Estimate.of(each.levels[k]) for each in rises]) for k in (0, 1))
    link_bound = bracket([each.link_bound for each in rises])
    return Constants(
        lipschitz=graph.bracket(slopes.sizes),
        largest_slope=graph.bracket(slopes.largest.estimates),
        alpha=graph.bracket([each.alpha for each in rises] or slopes.smallest.estimates),
        smoothness=graph.bracket(smoothness.estimates),
        ratio=bracket([each.rising and each.beta.over(each.alpha) for each in rises]),
        link_alpha=reciprocal(_ONE, betas),
        link_lipschitz=reciprocal(_ONE, risings),
        range=(low, high) if low and high else None,
        link_bound=None if link_bound == NOT_NEGATIVE.bracket() else link_bound,
        divergence_lower=reciprocal(_HALF, betas),
        divergence_upper=reciprocal(_HALF, risings),
    )


def mended(formula: Expr, rise: Rise) -> str | None:
    """An admissible activation that differs from this continuous, non-decreasing one by a change of scale or level."""
    (low, high), slope = rise.levels, rise.beta.hi
    if low is None or high is None or low.root or high.root or rise.rising is None or slope.infinite:
        return None
    if low.compare(0) > 0 or high.compare(1) < 0:
        height = ONE if low.infinite or high.infinite else Real.of(high.expr - low.expr).expr
        formula = (formula - (high.expr - 1 if low.infinite else low.expr)) / height
        slope = Real.of(slope.expr / height)
    if slope.compare(1) > 0:
        rounded = num(Fraction(math.ceil(Fraction(slope.bracket().hi) * 1000), 1000))
        formula = substitute(formula, {"t": T / (slope.expr if len(str(slope)) <= 12 else rounded)})
    return text(formula)
