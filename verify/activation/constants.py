"""The constants of an activation and of its link, on the whole line or on a range of scores."""

from __future__ import annotations

import math
from contextlib import suppress
from fractions import Fraction

from msgspec import Struct

from verify.activation import brackets
from verify.activation.pair import Pair
from verify.activation.reals import ORIGIN, Real, T
from verify.activation.shape import Shape
from verify.activation.slopes import Bound, Slopes
from verify.evidence import Bracket
from verify.kernel.goals import Unknown
from verify.kernel.reading import text
from verify.kernel.terms import ONE, Expr, num, substitute

_ONE, _HALF = (Real.of(x).bracket() for x in (1, Fraction(1, 2)))


class Constants(Struct, frozen=True, kw_only=True):
    """All but the two slopes need a non-decreasing activation, and are None for any other."""

    lipschitz: Bracket
    """β, the largest slope."""
    alpha: Bracket
    """α, the smallest slope."""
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


def has_plateau(shape: Shape) -> bool:
    """Whether a flat piece lies between two rises, or everything is flat."""
    rises = [not piece.is_flat for piece in shape.pieces]
    starts = [i for i, piece_rises in enumerate(rises) if piece_rises or (i and shape.joints[i - 1].steps)]
    stops = [i for i, piece_rises in enumerate(rises) if piece_rises or (i + 1 < len(rises) and shape.joints[i].steps)]
    return not any(rises) or not all(rises[min(starts) : max(stops) + 1])


def constants_of(shape: Shape, slopes: Slopes, pair: Pair | None) -> Constants:
    """`shape` may be a part of the line. `pair` is that of the whole, if the activation is non-decreasing."""
    if pair is None:
        return Constants(lipschitz=slopes.largest.value, alpha=slopes.smallest.value)
    if has_plateau(shape):
        slopes = slopes._replace(smallest_rising=Bound(ORIGIN.bracket()))
    first, last = shape.pieces[0], shape.pieces[-1]
    return constants_from(slopes, (first.first, last.last), (first.lo, last.hi), pair)


def constants_from(
    slopes: Slopes, levels: tuple[Real | None, Real | None], scores: tuple[Real, Real], pair: Pair
) -> Constants:
    """Of a non-decreasing activation that passes between these levels on these scores."""
    alpha, beta, rising = (bound.value for bound in slopes)
    if not alpha.exact and float(alpha.lo) < 0:  # The activation is proved not to fall.
        alpha = Bracket("0", alpha.hi)
    bound = None
    with suppress(Unknown):
        bound = _link_bound(*scores, pair)
    return Constants(
        lipschitz=beta,
        alpha=alpha,
        ratio=brackets.quotient(beta, alpha),
        link_alpha=brackets.quotient(_ONE, beta),
        link_lipschitz=brackets.quotient(_ONE, rising),
        range=(_level(levels[0]), _level(levels[1])),
        link_bound=bound,
        divergence_lower=brackets.quotient(_HALF, beta),
        divergence_upper=brackets.quotient(_HALF, rising),
    )


def _level(level: Real | None) -> Bracket:
    return level.bracket() if level else brackets.UNKNOWN


def _link_bound(lo: Real, hi: Real, pair: Pair) -> Bracket:
    """The link does not fall, so its size is largest at 0 or at 1."""
    sizes = []
    for level in (ORIGIN, Real(ONE)):
        score = pair.link(level)
        score = lo if score.compare(lo) < 0 else hi if score.compare(hi) > 0 else score
        sizes.append(score.bracket() if score.compare(0) >= 0 else brackets.negated(score.bracket()))
    return brackets.largest(sizes)


def mended(formula: Expr, constants: Constants) -> str | None:
    """An admissible activation that differs from this continuous, non-decreasing one by a change of scale or level."""
    if constants.range is None or not 0 < float(constants.lipschitz.hi) < math.inf:
        return None
    low, high = map(brackets.exact_value, constants.range)
    if low is None or high is None:
        return None
    height = ONE
    if low.compare(0) > 0 or high.compare(1) < 0:
        if not (low.infinite or high.infinite):
            height = Real.of(high.expr - low.expr).expr
        formula = (formula - (high.expr - 1 if low.infinite else low.expr)) / height
    slope = brackets.quotient(constants.lipschitz, Real(height).bracket())
    if brackets.ends(slope)[1] > 1:
        exact = brackets.exact_value(slope)
        short = exact and len(slope.exact or "") <= 12
        scale = exact.expr if exact and short else num(Fraction(math.ceil(Fraction(slope.hi) * 1000), 1000))
        formula = substitute(formula, {"t": T / scale})
    return text(formula)
