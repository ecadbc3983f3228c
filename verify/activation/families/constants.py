"""A family's constants as formulas. A slope is a value or a limit of a′, which the prover shows to bound all others."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from verify.activation import brackets
from verify.activation.closed.solving import candidates
from verify.activation.constants import Constants
from verify.activation.distortion import SIDES, gap_proof, inapplicable
from verify.activation.families.outline import Outline
from verify.activation.pair import Pair
from verify.activation.pieces import Piece
from verify.activation.proving import attempt, undecided
from verify.activation.reals import ABOVE_ALL, ORIGIN, PRECISIONS, Real, proof_range
from verify.activation.slopes import slope_claim
from verify.evidence import Bracket, Certificate, Verdict
from verify.kernel.arithmetic.evaluate import evaluate
from verify.kernel.arithmetic.interval import Interval
from verify.kernel.arithmetic.rigorous import INTERVALS_WHERE_DEFINED, precision
from verify.kernel.calculus import derivative
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined
from verify.kernel.reading import text
from verify.kernel.terms import HALF, ONE, ZERO, Expr, call, num, substitute


class Slope(NamedTuple):
    value: Real | None
    certificates: tuple[Certificate, ...] = ()


def _proves(outline: Outline, left: Expr, relation: str, right: Expr) -> bool:
    return outline.holds(left, relation, right).status == "proved"


def _is_within(outline: Outline, t: Expr, piece: Piece) -> bool:
    ends = [(end.expr, relation) for end, relation in ((piece.lo, ">="), (piece.hi, "<=")) if not end.infinite]
    return all(_proves(outline, t, relation, end) for end, relation in ends or [(t, "==")])


def _slopes_met(outline: Outline, piece: Piece) -> Iterator[Real]:
    """The slope at the piece's ends, and where it is stationary."""
    yield from filter(None, (outline.limit(piece, piece.slope, side) for side in (-1, 1)))
    bend = derivative(piece.slope, "t")
    for t in dict.fromkeys(candidates(bend, ZERO, outline.parameters) if bend is not ZERO else ()):
        with suppress(NotDefined, Unknown):
            outline.at_sample(Real(t))
            if _is_within(outline, t, piece):
                yield Real(outline.neat(substitute(piece.slope, {"t": t})))


def _extreme_of(outline: Outline, values: Sequence[Expr], side: int) -> Expr:
    """The largest (+1) or the smallest, without those that are never it."""
    kept = list(dict.fromkeys(values))
    for value in list(kept):
        if any(other is not value and _proves(outline, side * value, "<=", side * other) for other in kept):
            kept.remove(value)
    return reduce(lambda a, b: call("max" if side > 0 else "min", a, b), kept)


def _slope(outline: Outline, met: dict[Piece, list[Real]], side: int) -> Slope:
    values = [value for found in met.values() for value in found]
    if any(value.infinite == side for value in values):
        return Slope(Real(infinite=side))
    if not (finite := [value.expr for value in values if not value.infinite]):
        return Slope(None)
    bound = _extreme_of(outline, finite, side)
    claims = [slope_claim(piece, side, bound, outline.parameters) for piece in met]
    if any(claim.status != "proved" for claim in claims):
        return Slope(None)
    return Slope(Real(bound), tuple(certificate for claim in claims for certificate in claim.certificates))


def _bracket(outline: Outline, value: Real | None) -> Bracket:
    """`exact` is the formula, and the two ends hold its value for every member."""
    if value is None or value.infinite or not value.expr.variables:
        return value.bracket() if value else brackets.UNKNOWN
    with precision(PRECISIONS[0]):
        spans = {name: Interval.between(span.lo, span.hi) for name, span in outline.box.items()}
        return evaluate(value.expr, spans, INTERVALS_WHERE_DEFINED).bracket(text(value.expr))


def _quotient(outline: Outline, above: Real | None, below: Real | None) -> Bracket:
    """A divisor that is 0 for some members gives ∞ for those."""
    if above is None or below is None:
        return brackets.UNKNOWN
    if above.infinite or below == ORIGIN or below.infinite:
        return (ORIGIN if below.infinite and not above.infinite else ABOVE_ALL).bracket()
    return _bracket(outline, Real(outline.neat(above.expr / below.expr)))


def _link_bound(outline: Outline, sample: Pair) -> Real | None:
    sizes = []
    for side, level in ((-1, ZERO), (1, ONE)):
        score, outer = sample.link(Real(level)), outline.pieces[-(side > 0)]
        if score.infinite:
            end = outline.limit(outer, outer.core, side)
            short = end and not end.infinite and _proves(outline, side * end.expr, "<=", side * level)
            rises = _rises_strictly(outline, outer)
            return ABOVE_ALL if short and rises and outer.end(side).infinite else None
        if score == ORIGIN and _proves(outline, substitute(outline.formula, {"t": ZERO}), "==", level):
            continue
        for piece in [piece for piece in outline.pieces if not piece.is_flat]:
            t = next(outline.matching(candidates(piece.formula, level, outline.parameters), score), None)
            if (
                t
                and _is_within(outline, t, piece)
                and _proves(outline, substitute(outline.formula, {"t": t}), "==", level)
            ):
                sizes += [outline.neat(t), outline.neat(-t)]
                break
        else:
            return None
    return Real(_extreme_of(outline, sizes or [ZERO], 1))


def _rises_strictly(outline: Outline, piece: Piece) -> bool:
    scores = {"t": proof_range(piece.lo, piece.hi)[0]}
    return attempt(piece.slope, ">", ZERO, {**outline.parameters, **scores}).status == "proved"


def measured(outline: Outline, monotone: Verdict, sample: Pair | None) -> tuple[Constants, dict[str, Verdict]]:
    """For a continuous family: its constants, and the distortion bounds if `monotone` is proved.

    `sample` is the pair of the outline's own member, unless the outline is of a part of the line.
    """
    met = {piece: list(_slopes_met(outline, piece)) for piece in outline.pieces if piece.smooth}
    beta, alpha = _slope(outline, met, 1), _slope(outline, met, -1)
    if monotone.status != "proved":
        return Constants(lipschitz=_bracket(outline, beta.value), alpha=_bracket(outline, alpha.value)), {}
    rises = [i for i, piece in enumerate(outline.pieces) if not piece.is_flat]
    middle = outline.pieces[rises[0] : rises[-1] + 1] if rises else outline.pieces
    rising = alpha if middle == outline.pieces else _slope(outline, {piece: met[piece] for piece in middle}, -1)
    levels, bound = outline.levels(), None
    with suppress(Unknown):
        bound = _link_bound(outline, sample) if sample and met else None
    constants = Constants(
        lipschitz=_bracket(outline, beta.value),
        alpha=_bracket(outline, alpha.value),
        ratio=_quotient(outline, beta.value, alpha.value),
        link_alpha=_quotient(outline, Real(ONE), beta.value),
        link_lipschitz=_quotient(outline, Real(ONE), rising.value),
        range=(_bracket(outline, levels[0][0]), _bracket(outline, levels[-1][1])),
        link_bound=_bracket(outline, bound) if bound else None,
        divergence_lower=_quotient(outline, Real(HALF), beta.value),
        divergence_upper=_quotient(outline, Real(HALF), rising.value),
    )
    verdicts = {}
    for (name, side), (k, certificates) in zip(SIDES.items(), (beta, rising), strict=True):
        if k is None:
            verdicts[name] = undecided("the slope was not found as a formula")
        elif k.infinite or (positive := outline.holds(k.expr, ">", num(0))).status == "refuted":
            verdicts[name] = inapplicable(f"The link is not bi-Lipschitz for every member: the slope's bound is {k}.")
        elif positive.status != "proved":
            verdicts[name] = positive
        else:
            proofs = (*monotone.certificates, *certificates, *positive.certificates)
            verdicts[name] = gap_proof(outline.pieces, k.expr, side, constants, proofs, outline.parameters)
    return constants, verdicts
