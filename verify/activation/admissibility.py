"""The four conditions on an activation: continuous, non-decreasing, 1-Lipschitz, and with a range that covers (0,1)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise

from flint import arb
from msgspec.structs import replace

from verify.activation.pieces import Piece, value_at
from verify.activation.proving import attempt, proved_by, undecided
from verify.activation.reals import PRECISIONS, Real, T, between, on_balls
from verify.activation.shape import Joint, Shape
from verify.activation.slopes import slope_claim
from verify.activation.witnesses import Sides, decimal_text, no_fall, not_steep, refuted_near
from verify.evidence import Verdict
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.certificate import read_rational
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import ONE, ZERO, Expr, num, substitute

_FAR_SCORES = [0, *[way * 4**k for k in range(12) for way in (-1, 1)]]
_FAR_OUT = {-1: Range(None, num(-16)), 1: Range(num(16), None)}


def _unmapped(shape: Shape) -> Verdict:
    if shape.defined.status != "proved":
        return undecided("the formula was not shown to be defined everywhere", [shape.defined])
    return undecided("it is not known whether the formula jumps where it changes branch")


def _is_defined(shape: Shape) -> Verdict:
    return replace(shape.defined, reading="The formula is defined at every real t.")


def continuity(shape: Shape) -> Verdict:
    if jumps := [joint for joint in shape.joints if joint.steps - {None}]:
        return _jump(shape, jumps[0])
    if shape.steps:
        return _unmapped(shape)
    defined = _is_defined(shape)
    if is_continuous(expand(shape.formula)):
        return proved_by("It is defined everywhere, and is made of continuous functions.", [defined])
    meetings = [attempt(a.expr, "==", b.expr) for a, b in _meetings(shape) if a.exact and b.exact and a != b]
    places = ", ".join(str(joint.at) for joint in shape.joints)
    summary = f"Its pieces meet exactly, at t = {places}." if places else "It is one smooth piece."
    return proved_by(summary, [defined, *[step for step in meetings if step.status == "proved"]])


def _meetings(shape: Shape) -> Iterator[tuple[Real, Real]]:
    return ((a.last, b.first) for a, b in pairwise(shape.pieces) if a.last and b.first)


def _jump(shape: Shape, joint: Joint) -> Verdict:
    before, after = shape.pieces[shape.joints.index(joint) :][:2]
    value = value_at(shape.formula, joint.at)
    sides = {"from the left": before.last, "at the point": value, "from the right": after.first}
    other = before.last if joint.before else after.first
    unequal = attempt(value.expr, "==", other.expr).certificates if other and other.exact and value.exact else ()
    return Verdict(
        status="refuted",
        summary=f"It jumps at t = {joint.at}.",
        witness={"t": str(joint.at)},
        values={name: level.bracket() for name, level in sides.items() if level},
        certificates=unequal,
    )


def _slope_condition(
    shape: Shape, bounds: Sequence[tuple[int, Expr]], bad_steps: set[int], sides: Sides, words: tuple[str, str]
) -> Verdict:
    """Bounds on every piece's slope, and no jump of the wrong sign, or else a pair of scores that shows otherwise."""
    holds, fails = words

    def refutation(centre: Real) -> Verdict | None:
        found = refuted_near(shape.formula, centre, sides)
        return replace(found, summary=fails.format(**found.witness or {})) if found is not None else None

    for joint in shape.joints:
        if joint.steps & bad_steps and (found := refutation(joint.at)) is not None:
            return found
    claims = []
    for piece, (side, bound) in ((piece, each) for piece in shape.pieces for each in bounds):
        claims.append(claim := slope_claim(piece, side, bound))
        if claim.witness is not None and (found := refutation(_witness(claim, piece))) is not None:
            return found
    if unproved := [claim for claim in claims if claim.status != "proved"]:
        return undecided("the prover could not bound the slope", unproved)
    return _unmapped(shape) if shape.steps & {None, *bad_steps} else proved_by(holds, claims)


def _witness(claim: Verdict, piece: Piece) -> Real:
    t = (claim.witness or {}).get("t")
    return Real.of(read_rational(t) if t and piece.slope.variables else between(piece.lo, piece.hi))


def monotonicity(shape: Shape) -> Verdict:
    jumps = ", and every jump is upwards" * bool(shape.steps)
    words = f"The slope is at least 0 on the whole line{jumps}.", "It falls: a({t1}) > a({t2})."
    return _slope_condition(shape, [(-1, ZERO)], {-1}, no_fall, words)


def unit_lipschitz(shape: Shape, monotone: bool) -> Verdict:
    words = "The slope is at most 1 in size on the whole line.", "From t = {t1} to {t2} it changes by more than t does."
    return _slope_condition(shape, [(1, ONE)] + [(-1, -ONE)] * (not monotone), {-1, 1}, not_steep, words)


def coverage(shape: Shape, monotone: bool) -> Verdict:
    """Whether every level in (0,1) is a value."""
    try:
        if monotone and (gap := _missed_level(shape)) is not None:
            return gap
        if shape.steps and not (monotone and None not in shape.steps):
            return undecided("the range is not worked out for a formula that may jump and fall")
        reached = [_reaches(shape, side) for side in (-1, 1)]
    except Unknown as unknown:
        return undecided(str(unknown))
    if (low := reached[0]) is not None and (high := reached[1]) is not None:
        summary = f"It takes every value in between: {low.summary}, and {high.summary}."
        return proved_by(summary, [_is_defined(shape), *[step for step in (low, high) if step.certificates]])
    for side in [side for side, how in zip((-1, 1), reached, strict=True) if how is None]:
        for margin in (Fraction(1, 10), Fraction(1, 1000), Fraction(1, 10**9)):
            if (verdict := _never(shape, margin if side < 0 else 1 - margin, side)) is not None:
                return verdict
    return undecided("the ends of the range were not found")


def _reaches(shape: Shape, side: int) -> Verdict | None:
    """That the activation gets down to 0 or up to 1, at a score or in the limit."""
    target, relation = int(side > 0), ">=" if side > 0 else "<="

    def at(t: Expr) -> Verdict:
        claim = attempt(substitute(shape.formula, {"t": t}), relation, num(target))
        return replace(claim, summary=f"a({text(t)}) {'≥' if side > 0 else '≤'} {target}")

    for t in _FAR_SCORES:
        with precision(PRECISIONS[0]):
            is_past = side * (on_balls(shape.formula)(arb(t)) - target) >= 0
        if is_past and (found := at(num(t))).status == "proved":
            return found
    for piece, way in ((piece, way) for piece in shape.pieces[::-side] for way in (side, -side)):
        if (level := piece.level(way)) is not None and side * level.compare(target) >= 0:
            summary = f"a(t) → {level} as t → {piece.end(way)}".replace("oo", "∞")
            # The limit is the kernel's own. A rate of approach lets a certificate show it too.
            rate = attempt(side * (target - shape.formula), "<=", 1 / (way * T), {"t": _FAR_OUT[way]})
            return replace(rate if rate.status == "proved" else Verdict(status="proved", summary=""), summary=summary)
    bounded = attempt(shape.formula, "<" if side > 0 else ">", num(target))
    return at(num(read_rational(bounded.witness["t"]))) if bounded.witness else None


def _never(shape: Shape, level: Fraction, side: int) -> Verdict | None:
    bounded = attempt(shape.formula, "<" if side > 0 else ">", num(level))
    if bounded.status != "proved":
        return None
    summary = f"It stays {'below' if side > 0 else 'above'} {decimal_text(level)}."
    return replace(bounded, status="refuted", summary=summary, witness={"r": decimal_text(level)})


def _missed_level(shape: Shape) -> Verdict | None:
    """For a non-decreasing activation: a level in (0,1) beyond an end of the range, or inside a jump."""
    gaps = [(Real(), shape.pieces[0].first), (shape.pieces[-1].last, Real(ONE))]
    for joint, (before, after) in zip(shape.joints, pairwise(shape.pieces), strict=True):
        if joint.steps:
            value = value_at(shape.formula, joint.at)
            gaps += [(before.last, value), (value, after.first)]
    if (level := level_in(gaps)) is None:
        return None
    missed = attempt((shape.formula - level) ** 2, ">", ZERO)
    return Verdict(
        status="refuted",
        summary=f"It never takes the value {decimal_text(level)}.",
        witness={"r": decimal_text(level)},
        certificates=missed.certificates if missed.status == "proved" else (),
    )


def level_in(gaps: Iterable[tuple[Real | None, Real | None]]) -> Fraction | None:
    """A level in (0,1) that lies inside one of the gaps."""
    for lo, hi in gaps:
        if lo is not None and hi is not None:
            lo, hi = lo if lo.compare(0) > 0 else Real(), hi if hi.compare(1) < 0 else Real(ONE)
            if lo.compare(hi) < 0:
                return between(lo, hi)
    return None
