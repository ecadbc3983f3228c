"""Proofs that (y − p)²/(2β) ≤ D(y,p) ≤ (y − p)²/(2α) for one activation, each side where it holds.

In scores, with y = a(u) and p = a(s), D = g(s) − g(u) − a(u)(s − u), so no inverse is needed. For a constant k, the gap
D − (a(s) − a(u))²/(2k) is 0 at s = u, and its derivative in s is (a(s) − a(u))(1 − a′(s)/k).
"""

from __future__ import annotations

import math
from fractions import Fraction

from msgspec.structs import replace

from verify.activation import brackets
from verify.activation.admissibility import proved_by, undecided
from verify.activation.constants import Constants, has_plateau
from verify.activation.reals import proof_range
from verify.activation.shape import Shape, attempt
from verify.activation.slopes import Slopes
from verify.evidence import Bracket, Verdict
from verify.formula.calculus import derivative
from verify.formula.printing import text
from verify.formula.tree import Expr, num, var


def inapplicable(why: str, evidence: Verdict | None = None) -> Verdict:
    verdict = Verdict(status="inapplicable", summary=why)
    return verdict if evidence is None else replace(verdict, witness=evidence.witness, values=evidence.values)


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
    y, steps = var("y"), []
    for piece in [piece for piece in shape.pieces if not piece.is_flat]:
        change = piece.core - y - derivative((piece.core - y) ** 2 / (2 * k), "t")
        scores = {"t": proof_range(piece.lo, piece.hi)[0]}
        steps.append(attempt(change, "==", (piece.core - y) * (1 - piece.slope / k), scores))
    if any(step.status != "proved" for step in steps):
        return undecided("the derivative of the gap was not confirmed", steps)
    relation, sign = ("≤", "≥") if side > 0 else ("≥", "≤")
    best = constants.divergence_upper if side > 0 else constants.divergence_lower
    rising = " wherever the activation rises" * (side > 0)
    return Verdict(
        status="proved",
        summary=f"D(y,p) {relation} (y − p)²/(2k) with k = {text(k)}, since the slope is {sign} k{rising}.",
        reading=f"D(y,p) {relation} (y - p)**2/(2*({text(k)})) for y in the range and p inside it",
        proof=(
            "Put y = a(u) and p = a(s). The gap D(y,p) − (y − p)²/(2k) is continuous in s, and is 0 at s = u.",
            "On each piece its derivative in s is (a(s) − a(u))(1 − a′(s)/k), as the kernel checked.",
            "a(s) − a(u) has the sign of s − u, or is 0: the kernel checked that a′ ≥ 0.",
            f"The kernel checked that a′ {sign} k{rising}.",
            f"So the gap is {'largest' if side > 0 else 'least'} at s = u.",
        ),
        values={"best constant": best} if best else {},
        certificates=(*proved_by("", steps).certificates, *monotone.certificates, *certificates),
    )


def _constant(slope: Bracket, side: int) -> Expr | None:
    """The slope itself, or else the end of its bracket that the bound can rely on."""
    if (exact := brackets.exact_value(slope)) is not None:
        return exact.expr
    end = slope.lo if side > 0 else slope.hi
    return num(Fraction(end)) if 0 < float(end) < math.inf else None
