"""Proofs that (y − p)²/(2β) ≤ D(y,p) ≤ (y − p)²/(2α) for one activation, each side where it holds.

In scores, with y = a(u) and p = a(s), D = g(s) − g(u) − a(u)(s − u), so no inverse is needed. For a constant k, the gap
D − (a(s) − a(u))²/(2k) is 0 at s = u, and its derivative in s is (a(s) − a(u))(1 − a′(s)/k).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from msgspec.structs import replace

from verify.activation import brackets
from verify.activation.constants import Constants, has_plateau
from verify.activation.pieces import Piece
from verify.activation.proving import attempt, undecided
from verify.activation.shape import Shape
from verify.activation.slopes import Slopes
from verify.evidence import Bracket, Certificate, Verdict
from verify.kernel.calculus import derivative
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.terms import Expr, num, var

SIDES = {"lower": -1, "upper": 1}


def inapplicable(why: str, evidence: Verdict | None = None) -> Verdict:
    verdict = Verdict(status="inapplicable", summary=why)
    return verdict if evidence is None else replace(verdict, witness=evidence.witness, values=evidence.values)


def unmet(conditions: Mapping[str, Verdict]) -> Verdict | None:
    """The verdict on both sides, unless the activation is proved continuous and non-decreasing."""
    failed = {name: verdict for name, verdict in conditions.items() if verdict.status != "proved"}
    for name, verdict in failed.items():
        if verdict.status == "refuted":
            return inapplicable(f"The activation is not {name}. {verdict.summary}", verdict)
    return next(iter(failed.values()), None)


def distortion(shape: Shape, slopes: Slopes, constants: Constants, monotone: Verdict, side: int) -> Verdict:
    """The lower bound (side −1) or the upper one (+1), for an activation that is continuous and non-decreasing."""
    slope, certificates = slopes.smallest_rising if side > 0 else slopes.largest
    if side > 0 and has_plateau(shape):
        return inapplicable("The link is not Lipschitz: it jumps where the activation is flat.")
    if brackets.ends(slope)[1] <= 0:
        flat = "The link is not Lipschitz: the activation's slope comes as near 0 as one likes."
        return inapplicable(flat if side > 0 else "The activation is constant.")
    if slope.lo == "inf":
        return inapplicable("The activation is not Lipschitz, so the link's slope comes as near 0 as one likes.")
    if (k := _constant(slope, side)) is None:
        return undecided(f"the slope is only known to lie in [{slope.lo}, {slope.hi}]")
    return gap_proof(shape.pieces, k, side, constants, (*monotone.certificates, *certificates))


def gap_proof(
    pieces: Sequence[Piece],
    k: Expr,
    side: int,
    constants: Constants,
    slope_proofs: Sequence[Certificate],
    parameters: Mapping[str, Range] = {},
) -> Verdict:
    """`slope_proofs` show that no slope is negative, and that k bounds the slope of each rising piece."""
    y, p, slope = var("y"), var("p"), var("r")
    change = p - y - derivative((p - y) ** 2 / (2 * k), "p") * slope  # by the chain rule, with r for a′(s)
    identity = attempt(change, "==", (p - y) * (1 - slope / k), {n: parameters[n] for n in sorted(k.variables)})
    if identity.status != "proved":
        return undecided("the derivative of the gap was not confirmed", [identity])
    relation, sign = ("≤", "≥") if side > 0 else ("≥", "≤")
    best = constants.divergence_upper if side > 0 else constants.divergence_lower
    notes = tuple(_flat_ends(pieces)) if side > 0 else ()
    rising = " wherever the activation rises" * (side > 0)
    return Verdict(
        status="proved",
        summary=f"D(y,p) {relation} (y − p)²/(2k) with k = {text(k)}, since the slope is {sign} k{rising}."
        + "".join(f" {note}" for note in notes),
        notes=notes,
        reading=f"D(y,p) {relation} (y - p)**2/(2*({text(k)})) for y in the range and p inside it",
        proof=(
            "Put y = a(u) and p = a(s). The gap D(y,p) − (y − p)²/(2k) is continuous in s, and is 0 at s = u.",
            "On each piece its derivative in s is (a(s) − a(u))(1 − a′(s)/k), as the kernel checked.",
            "a(s) − a(u) has the sign of s − u, or is 0: the kernel checked that a′ ≥ 0.",
            f"The kernel checked that a′ {sign} k{rising}.",
            f"So the gap is {'largest' if side > 0 else 'least'} at s = u.",
        ),
        values={"best constant": best} if best else {},
        certificates=(*identity.certificates, *slope_proofs),
    )


def _flat_ends(pieces: Sequence[Piece]) -> Iterator[str]:
    """At a flat end the link is a half-line. The bound needs its finite end, which may not be its point nearest 0."""
    for side, piece in ((-1, pieces[0]), (1, pieces[-1])):
        edge = piece.end(-side)
        if piece.is_flat and ((edge.exact and edge.exact.variables) or side * edge.compare(0) < 0):
            yield f"At p = {text(piece.formula)} this needs f′(p) = {edge}, the end of the flat piece."


def _constant(slope: Bracket, side: int) -> Expr | None:
    """The slope itself, or else the end of its bracket that the bound can rely on."""
    if (exact := brackets.exact_value(slope)) is not None:
        return exact.expr
    end = slope.lo if side > 0 else slope.hi
    return num(Fraction(end)) if 0 < float(end) < math.inf else None
