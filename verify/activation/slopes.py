"""The smallest and the largest slope, and the largest second derivative, on each face of a graph."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from verify.activation.graph import Graph
from verify.analysis.estimates import INFINITE, NOT_NEGATIVE, Estimate
from verify.analysis.extremes import InnerEnd, Term, supremum
from verify.analysis.pieces import Piece
from verify.analysis.proving import joined
from verify.analysis.reals import ORIGIN, Real
from verify.analysis.shape import Extent, Shape, shape_of
from verify.evidence import Verdict
from verify.kernel.calculus import derivative
from verify.kernel.goals import Unknown

_WINDOW = Extent(Real.of(-8), Real.of(8))


class Measure(NamedTuple):
    """A constant on each face, with the proof of its outer end."""

    estimates: Sequence[Estimate]
    proof: Verdict | None = None


def extreme_slope(graph: Graph, side: int) -> Measure:
    """Of the graph's own formula. One theorem bounds the chords of all members, and each face has its inner end."""

    def prove(bound: Real) -> Verdict:
        return graph.chords(side, (bound if side > 0 else -bound).expr)

    def slopes(shape: Shape) -> list[Term]:
        return [(piece, side * piece.slope) for piece in shape.pieces]

    inside, proof = (INFINITE, None) if side in graph.shape.steps else supremum(slopes(graph.shape), prove)
    estimates = [inside]
    for face in graph.faces[1:]:
        fixed, shape = face
        inner, outer = InnerEnd(slopes(shape)), inside.hi.where(fixed, shape.scope)
        if inner.value != outer:
            inner.explore()
        is_reached = face.agrees(inside.hi, inner.value)
        estimates.append(INFINITE if side in shape.steps else Estimate(outer if is_reached else inner.value, outer))
    if proof is not None:
        proof = _stating(proof, inside.hi if side > 0 else -inside.hi, side, "its link" if graph.is_link else "it")
    return Measure(estimates if side > 0 else [-estimate for estimate in estimates], proof)


def lipschitz_proof(graph: Graph, bound: Real) -> Verdict | None:
    """The theorem |a(t₂) − a(t₁)| ≤ L|t₂ − t₁|, for the outer end L of the constant."""
    is_proved = not (graph.is_link or bound.infinite) and (proof := graph.chords(0, bound.expr)).status == "proved"
    return _stating(proof, bound, 0, "it") if is_proved else None


def _stating(proof: Verdict, bound: Real, side: int, subject: str) -> Verdict:
    summary = f"No chord of {subject} has a slope {('below', 'of size above', 'above')[side + 1]} {bound}."
    return replace(proof, summary=summary, values={"bound": bound.bracket()})


def on_pieces(terms: Sequence[Term]) -> tuple[Estimate, Verdict | None]:
    """A supremum that is proved piece by piece."""
    return supremum(terms, lambda bound: joined("", (piece.holds(bound.expr - formula) for piece, formula in terms)))


def smoothness(graph: Graph) -> Measure:
    """sup |a″|. For a link, the pieces on which the activation is constant are left to the caller."""
    found = [_smoothness(shape, graph.is_link) for _, shape in graph.faces]
    estimates, proofs = [estimate for estimate, _ in found], [proof for _, proof in found if proof is not None]
    summary = "The slope is continuous, and the second derivative is within the bound on each piece."
    return Measure(estimates, joined(summary, proofs) if len(proofs) == len(found) else None)


def _smoothness(shape: Shape, is_link: bool) -> tuple[Estimate, Verdict | None]:
    if is_link and any(piece.is_flat for piece in shape.pieces):
        return INFINITE, None
    if is_link and shape.steps:
        return NOT_NEGATIVE, None
    kinks = _kinks(shape)
    if shape.steps - {None} or True in kinks:
        return INFINITE, None
    if shape.steps or None in kinks or not all(piece.smooth for piece in shape.pieces):
        return INFINITE if _has_a_kink_near_zero(shape) else NOT_NEGATIVE, None
    terms = []
    for piece in shape.pieces:
        bend = derivative(piece.slope, "t")
        terms += [(piece, way * (bend / piece.slope**3 if is_link else bend)) for way in (1, -1)]
    estimate, proof = on_pieces(terms)
    return Estimate(ORIGIN, estimate.hi) if estimate.lo.infinite < 0 else estimate, proof


def _kinks(shape: Shape) -> list[bool | None]:
    """For each break, whether the slope changes there or is infinite. None is not known."""
    kinks: list[bool | None] = [None] * (len(shape.pieces) - 1)
    for k, (before, after) in enumerate(pairwise(shape.pieces)):
        if (left := before.limit(before.slope, 1)) and (right := after.limit(after.slope, -1)):
            with suppress(Unknown):
                kinks[k] = bool(left.infinite or left.compare(right))
    return kinks


def _has_a_kink_near_zero(shape: Shape) -> bool:
    """Kinks without end cannot be listed, but one of them is enough."""
    if shape.scope or not shape.is_defined:
        return False
    window = Piece(_WINDOW.lo, _WINDOW.hi, shape.formula).within(shape.pieces[0].lo, shape.pieces[-1].hi)
    return window is not None and True in _kinks(shape_of(shape.formula, Extent(window.lo, window.hi)))
