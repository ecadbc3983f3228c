"""The domain of a link, and its inverse as a formula. Trees are in t, which here stands for the link's argument."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile

from verify.activation import admissibility
from verify.activation.closed.solving import candidates
from verify.activation.families.outline import members
from verify.activation.pieces import Piece
from verify.activation.proving import attempt
from verify.activation.reals import ABOVE_ALL, BELOW_ALL, Real, T, accurately, between, proof_range
from verify.activation.shape import Shape, shape_between
from verify.activation.zeros import in_order, preimages
from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, value_at
from verify.kernel.ranges import Range
from verify.kernel.smoothness import has_branches
from verify.kernel.terms import HALF, PI, ZERO, Expr, call, mul, substitute, walk

_ANCHORS = [Fraction(k, 1009) for k in (523, 1531, 101, 977, -499)]


def _anchor(link: Expr) -> Real:
    """A level at which the link is defined: one near ½, if possible."""
    for level in _ANCHORS:
        with suppress(NotDefined, Unknown):
            value_at(link, {"t": level})
            return Real.of(level)
    raise InputError("the link is undefined at r = 1/2, and wherever else it was tried")


def _inverse(
    link: Expr, level: Real, scores: Range, parameters: Mapping[str, Range], values: Mapping[str, Fraction]
) -> Expr | None:
    """The branch that passes through this level, once link(inverse(t)) = t is proved for these scores."""
    score = value_at(link, {**values, "t": level.expr})
    for inverse in candidates(link, T, parameters):
        with suppress(NotDefined, Unknown):
            miss = Real(value_at(inverse, {**values, "t": score}) - level.expr)
            if abs(accurately(miss.ball, precisions=(192,))) < 1e-30:
                claim = attempt(substitute(link, {"t": inverse}), "==", T, {**parameters, "t": scores})
                if claim.status == "proved":
                    return inverse
    return None


def at_once(link: Expr, parameters: Mapping[str, Range]) -> Expr | None:
    values = members(parameters)[0]
    if has_branches(expand(link)) or "t" not in link.variables:
        return None
    return _inverse(link, _anchor(substitute(link, values)), Range(), parameters, values)


def _defined_between(link: Expr, lo: Real, hi: Real) -> Verdict:
    return attempt(mul(0, link), "==", ZERO, {"t": proof_range(lo, hi)[0]})


def _domain(link: Expr) -> tuple[Real, Real]:
    """The widest interval about the anchor on which the link is provably defined, between likely ends."""
    anchor, ends = _anchor(link), [Real.of(x) for x in (0, 1, -1, PI * HALF, -PI * HALF)]
    for part in walk(expand(link)):
        if part.op in ("log", "pow", "xlog") or (part.op == "ipow" and part.value < 0):
            with suppress(Unknown, NotDefined):
                ends += [end for end in preimages(part.args[0], ZERO) if end.exact]
    found = []
    for side in (-1, 1):
        outwards = [end for end in [BELOW_ALL, *in_order(ends), ABOVE_ALL][::side] if end.compare(anchor) == side]
        claims = ((end, _defined_between(link, *[anchor, end][::side])) for end in outwards)
        if not (good := [end for end, _ in takewhile(lambda pair: pair[1].status == "proved", claims)]):
            raise InputError("the interval on which the link is defined could not be found")
        found.append(good[-1])
    return found[0], found[1]


def piece_by_piece(link: Expr) -> tuple[Shape, Expr | None]:
    """The link's shape, and the activation if each piece inverts. Beyond a bounded link, the activation is constant."""
    lo, hi = _domain(link)
    shape = shape_between(link, lo, hi, _defined_between(link, lo, hi))
    verdict = admissibility.monotonicity(shape)
    if verdict.witness:
        raise InputError("a link must not fall, but this one does from r = {t1} to r = {t2}".format(**verdict.witness))
    levels = [(piece.first, piece.last) for piece in shape.pieces]
    known = [(first, last) for first, last in levels if first and last]
    if verdict.status != "proved" or known != levels or not all(piece.smooth for piece in shape.pieces):
        raise InputError("the link was not shown to be non-decreasing, or its limits were not found")
    for end, score in ((lo, known[0][0]), (hi, known[-1][1])):
        if end.infinite and not score.infinite:
            raise InputError(f"the link never passes {score}, so its activation is not defined at every real t")
    steps = [(known[0][0], lo.expr)]  # Up to each score, the activation is this formula.
    for piece, (first, last) in zip(shape.pieces, known, strict=True):
        if (inverse := _of_piece(piece, first, last)) is None:
            return shape, None
        steps += [(first, piece.lo.expr)] * bool(first.compare(steps[-1][0])) + [(last, inverse)]
    activation = hi.expr
    for score, formula in reversed(steps):
        if score.infinite >= 0:
            activation = formula if score.infinite else call("if", call("<=", T, score.expr), formula, activation)
    return shape, activation


def _of_piece(piece: Piece, first: Real, last: Real) -> Expr | None:
    if any(x.root for x in (piece.lo, piece.hi, first, last)):
        return None
    if piece.is_flat:
        return piece.lo.expr
    return _inverse(piece.formula, Real.of(between(piece.lo, piece.hi)), proof_range(first, last)[0], {}, {})
