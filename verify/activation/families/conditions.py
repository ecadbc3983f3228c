"""The four conditions for every member of a family. A refutation is that of one member, with its parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise

from msgspec.structs import replace

from verify.activation import admissibility
from verify.activation.families.outline import Outline, Values
from verify.activation.proving import proved_by, undecided
from verify.activation.shape import Shape, shape_of
from verify.activation.slopes import slope_claim
from verify.evidence import Verdict
from verify.kernel.certificate import read_rational
from verify.kernel.definitions import expand
from verify.kernel.reading import rational_text
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import ONE, ZERO, substitute

_OPEN = undecided("the pieces or their limits are not the same for every member")


def conditions_of(outline: Outline, defined: Verdict, suspects: Sequence[Values]) -> dict[str, Verdict]:
    def settled(summary: str, claims: Sequence[Verdict], of_member: Callable[[Shape], Verdict]) -> Verdict:
        if all(claim.status == "proved" for claim in claims):
            return proved_by(f"For every member, {summary}.", claims)
        witnesses = [claim.witness for claim in claims if claim.witness]
        points = [{name: read_rational(w[name]) for name in outline.parameters if name in w} for w in witnesses]
        for values in [*[{**outline.sample, **point} for point in points], *suspects]:
            if (verdict := of_member(shape_of(substitute(outline.formula, values)))).status == "refuted":
                return _of_member(verdict, values)
        return undecided("it holds for the members that were tried, but was not proved for all", claims)

    def slopes(side: int, bound: int) -> list[Verdict]:
        return [slope_claim(piece, side, ONE * bound, outline.parameters) for piece in outline.pieces]

    joints = [defined, *_joints(outline)]
    continuous = settled("it is continuous", joints, admissibility.continuity)
    shape = [*outline.proofs, *([] if continuous.status == "proved" else [_OPEN])]
    monotone = settled("the slope is at least 0", shape + slopes(-1, 0), admissibility.monotonicity)
    steep = shape + slopes(1, 1) + ([] if monotone.status == "proved" else slopes(-1, -1))

    def covers(member: Shape) -> Verdict:
        return admissibility.coverage(member, admissibility.monotonicity(member).status == "proved")

    return {
        "continuous": continuous,
        "monotone": monotone,
        "lipschitz": settled(
            "the slope is at most 1", steep, lambda member: admissibility.unit_lipschitz(member, False)
        ),
        "range": settled("the limits at ±∞ enclose (0,1)", [defined, *shape, *_ends(outline)], covers),
    }


def _of_member(verdict: Verdict, values: Values) -> Verdict:
    shown = {name: rational_text(Fraction(value)) for name, value in values.items()}
    member = ", ".join(f"{name} = {value}" for name, value in shown.items())
    return replace(
        verdict, summary=f"It fails for {member}. {verdict.summary}", witness=shown | (verdict.witness or {})
    )


def _joints(outline: Outline) -> list[Verdict]:
    if is_continuous(expand(outline.formula)):
        return []
    claims = [*outline.proofs, *[_OPEN for piece in outline.pieces if not piece.smooth]]
    for before, after in pairwise(outline.pieces):
        value, *sides = (substitute(f, {"t": before.hi.expr}) for f in (outline.formula, before.formula, after.formula))
        claims += [outline.holds(value, "==", side) for side in sides]
    return claims


def _ends(outline: Outline) -> list[Verdict]:
    claims = []
    for side, piece, relation, level in ((-1, outline.pieces[0], "<=", ZERO), (1, outline.pieces[-1], ">=", ONE)):
        end = outline.limit(piece, piece.core, side)
        if end is None or end.infinite != side:
            claims.append(_OPEN if end is None or end.infinite else outline.holds(end.expr, relation, level))
    return claims
