"""Proofs that (y − p)²/(2β) ≤ D(y,p) ≤ (y − p)²/(2α), each side where it holds.

In scores, with y = a(u) and p = a(s), D = g(s) − g(u) − a(u)(s − u), so no inverse is needed. For a constant k, the gap
D − (a(s) − a(u))²/(2k) is 0 at s = u, and its derivative in s is (a(s) − a(u))(1 − a′(s)/k).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from msgspec.structs import replace

from verify.activation.constants import Rise
from verify.activation.graph import Graph
from verify.activation.pair import Pair
from verify.analysis.estimates import Estimate
from verify.analysis.pieces import Piece
from verify.analysis.proving import attempt, undecided
from verify.analysis.reals import ORIGIN, Real
from verify.evidence import Verdict
from verify.kernel.calculus import derivative
from verify.kernel.goals import Unknown
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.terms import HALF, ZERO, var

SIDES = {"lower": -1, "upper": 1}


def _inapplicable(why: str) -> Verdict:
    return Verdict(status="inapplicable", summary=why)


def unmet(conditions: Mapping[str, Verdict]) -> Verdict | None:
    """The verdict on both sides, unless the activation is proved continuous and non-decreasing."""
    failed = {name: verdict for name, verdict in conditions.items() if verdict.status != "proved"}
    for name, verdict in failed.items():
        if verdict.status == "refuted":
            why = _inapplicable(f"The activation is not {name}. {verdict.summary}")
            return replace(why, witness=verdict.witness, values=verdict.values)
    return next(iter(failed.values()), None)


def distortion(
    graph: Graph, rises: Sequence[Rise], pairs: Sequence[Pair], proofs: Sequence[Verdict | None], side: int
) -> Verdict:
    """The lower bound (side −1) or the upper one (+1). `proofs` are those of monotonicity and of the largest slope."""
    slopes = [each.rising and (each.rising if side > 0 else each.beta) for each in rises]
    constants = [_constant(slope, side) for slope in slopes]
    failures = [each for each in constants if isinstance(each, Verdict)]
    for failure in sorted(failures, key=lambda verdict: verdict.status != "inapplicable"):
        is_of_family = graph.parameters and failure.status == "inapplicable"
        return replace(failure, summary=f"It fails for some members. {failure.summary}") if is_of_family else failure
    ks = [k for k in constants if isinstance(k, Real)]
    which = f"k = {ks[0]}"
    for face, own in zip(graph.faces[1:], ks[1:], strict=True):
        if not face.agrees(ks[0], own):
            which += f", or {own} at {' and '.join(f'{name} = {text(end)}' for name, end in face.fixed.items())}"
    y, p, slope, k = map(var, "yprk")
    change = p - y - derivative((p - y) ** 2 / (2 * k), "p") * slope  # by the chain rule, with r for a′(s)
    identity = attempt(change, "==", (p - y) * (1 - slope / k), {"k": Range(ZERO)})
    if identity.status != "proved":
        return undecided("the derivative of the gap was not confirmed", [identity])
    steps = [identity, proofs[0], *([each.rising_proof for each in rises] if side > 0 else proofs[1:])]
    notes = [note for rise, pair in zip(rises, pairs, strict=True) for note in _flat_ends(rise, pair) if side > 0]
    relation, sign, rising = ("≤", "≥", " wherever the activation rises") if side > 0 else ("≥", "≤", "")
    bound = f"D(y,p) {relation} (y − p)²/(2k) with {which}"
    return Verdict(
        status="proved",
        basis="derived",
        summary=" ".join([f"{bound}, since the slope is {sign} k{rising}.", *dict.fromkeys(notes)]),
        notes=tuple(dict.fromkeys(notes)),
        reading=f"{bound}, for y in the range and p inside it",
        proof=(
            "Put y = a(u) and p = a(s). The gap D(y,p) − (y − p)²/(2k) is continuous in s, and is 0 at s = u.",
            "Off the kinks its derivative in s is (a(s) − a(u))(1 − a′(s)/k), as the kernel checked.",
            "a(s) − a(u) has the sign of s − u, or is 0: the kernel checked that the activation never falls.",
            f"The kernel checked that a′ {sign} k{rising}.",
            f"So the gap is {'largest' if side > 0 else 'least'} at s = u.",
        ),
        values={"best constant": graph.bracket([Estimate.of(Real(HALF)).over(each) for each in slopes if each])},
        certificates=tuple(each for step in steps if step is not None for each in step.certificates),
    )


def _constant(slope: Estimate | None, side: int) -> Real | Verdict:
    """The end of the slope's estimate that the bound can rely on, or why there is none."""
    if slope is None:
        return _inapplicable("The activation is constant.")
    if slope.hi == ORIGIN:
        return _inapplicable("The link is not Lipschitz: the activation's slope is 0, or as near 0 as one likes.")
    if slope.lo.infinite:
        return _inapplicable("The activation is not Lipschitz, so the link's slope comes as near 0 as one likes.")
    k = slope.lo if side > 0 else slope.hi
    with suppress(Unknown):
        if not k.infinite and k.compare(0) > 0:
            return k
    return undecided(f"the slope is only known to lie between {slope.lo} and {slope.hi}")


def _flat_ends(rise: Rise, pair: Pair) -> Iterator[str]:
    """Where the rise starts or stops on a flat piece, the bound needs that score, and not the point nearest 0."""
    for edge, level in zip(rise.edges, rise.levels, strict=True):
        if not edge.infinite and any(_misleads(piece, edge) for piece in pair.pieces if not piece.is_never_flat):
            yield f"At p = {level or 'an end of the range'} this needs f′(p) = {edge}, the end of the flat piece."


def _misleads(flat: Piece, edge: Real) -> bool:
    with suppress(Unknown):
        if flat.lo.compare(edge) > 0 or flat.hi.compare(edge) < 0:
            return False
        nearest = flat.lo if flat.lo.compare(0) > 0 else flat.hi if flat.hi.compare(0) < 0 else ORIGIN
        return not flat.is_flat or bool(nearest.compare(edge))
    return True
