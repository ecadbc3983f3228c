"""The one object behind an activation, a family and a link: a formula in t, mapped on each face of its parameters' box.

A closed end of a parameter's range is often degenerate, as a = 0 makes a leaky ReLU flat. So the box is cut into its
inside and its faces, each open in the parameters that it leaves free. One activation is a family with a single face.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import islice, product, repeat
from typing import NamedTuple

from verify.analysis.chords import Chords, Suspect
from verify.analysis.estimates import Estimate
from verify.analysis.proving import STEPS, Parameters, Scope, joined, undecided
from verify.analysis.reals import Real, inner_box
from verify.analysis.shape import Extent, Shape, shape_of, unmapped
from verify.evidence import Bracket, Verdict
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined
from verify.kernel.ranges import Range
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import ZERO, Expr, substitute
from verify.prover.decide import decide
from verify.prover.search.sampling import place
from verify.prover.statement import Inequality
from verify.prover.wellposed import Undefined

Values = Mapping[str, Fraction]
_MOST_SIMPLE_MEMBERS = 9


class Scores(NamedTuple):
    """An interval of t, as a statement writes it and as exact numbers."""

    written: Range = Range()
    extent: Extent = Extent()


class Face(NamedTuple):
    fixed: Mapping[str, Expr]
    """The parameters that are at a closed end."""
    shape: Shape

    def agrees(self, inside: Real, own: Real | None) -> bool:
        """Whether the formula from the inside of the box has this value here."""
        with suppress(Unknown, NotDefined):
            return own is not None and not inside.where(self.fixed, self.shape.scope).compare(own)
        return False


@dataclass(frozen=True)
class Graph:
    formula: Expr
    parameters: Parameters
    scores: Scores
    defined: Verdict
    """Proved or undecided."""
    faces: tuple[Face, ...]
    """The inside comes first."""
    is_link: bool = False
    """Whether the formula is the link's. Then t stands for the level, and the activation is the mirror image."""

    @property
    def shape(self) -> Shape:
        return self.faces[0].shape

    @cached_property
    def members(self) -> list[tuple[Values, Shape]]:
        """Some single activations, among which a refutation is sought."""
        if not self.parameters:
            return [({}, self.shape)]
        build = shape_of if self.defined.status == "proved" else unmapped
        return [(each, build(substitute(self.formula, each), self.scores.extent)) for each in members(self.parameters)]

    def chords(self, side: int, bound: Expr) -> Verdict:
        """The verdict on the formula's chords: see `Chords`."""
        parameters, letter = tuple(self.parameters.items()), "r" if self.is_link else "t"
        claim = Chords(self.formula, self.scores.written, parameters, side, bound, letter)
        # The kernel cannot name an end, or the place of a jump, that has no closed form.
        places = [*self.scores.extent[:2], *[joint.at for joint in self.shape.joints if joint and joint.steps]]
        has_root = any(place.root for place in places)
        if has_root and (by_pieces := self._by_pieces(claim)).status == "proved":
            return by_pieces
        verdict = claim.verdict(list(self._jumps(side)))
        if has_root:
            return verdict if verdict.status == "refuted" else undecided("a slope could not be bounded", [by_pieces])
        may_help = verdict.status == "undecided" and len(self.shape.pieces) > 1
        return by_pieces if may_help and (by_pieces := self._by_pieces(claim)).status == "proved" else verdict

    def _by_pieces(self, claim: Chords) -> Verdict:
        """The same from the slope of each piece, with calculus outside the kernel to join them."""
        if any(shape.steps - {-claim.side} for _, shape in self.faces):
            return undecided("it may jump")
        slacks = [(x, substitute(claim.slack(x.slope), fixed)) for fixed, shape in self.faces for x in shape.pieces]
        return joined("It holds on each piece.", (piece.holds(slack) for piece, slack in slacks))

    def _jumps(self, side: int) -> Iterator[Suspect]:
        for values, shape in () if is_continuous(expand(self.formula)) else self.members:
            for joint in filter(None, shape.joints):
                if joint.steps & ({side} if side else {-1, 1}):
                    yield values, joint.at

    def is_uniform(self, values: Sequence[Real | None]) -> bool:
        """Whether the inside's formula also gives each face's value."""
        inside, *others = values
        return inside is not None and all(map(Face.agrees, self.faces[1:], repeat(inside), others))

    def bracket(self, estimates: Sequence[Estimate]) -> Bracket:
        """From an estimate on each face: ends that hold every member's value, and the formula if they share one."""
        brackets = [estimate.bracket() for estimate in estimates]
        lo, hi = min((each.lo for each in brackets), key=Decimal), max((each.hi for each in brackets), key=Decimal)
        return Bracket(lo, hi, brackets[0].exact if self.is_uniform([each.exact for each in estimates]) else None)


def graph_of(formula: Expr, parameters: Parameters, scores: Scores, defined: Verdict | None = None) -> Graph:
    """Raises InputError, with the point, if the formula is undefined somewhere."""
    if defined is None:
        ranges = {**parameters, "t": scores.written}
        try:
            defined = decide(Inequality.of(0 * formula, "==", ZERO, ranges), steps=STEPS)
        except Undefined as error:
            advice = "; an activation must have a value at every real t" if scores == Scores() else ""
            raise Undefined(f"{error}{advice}", error.point) from None
    build, sample, faces = shape_of if defined.status == "proved" else unmapped, members(parameters)[0], []
    for ends in product(*[[None, *_closed_ends(found)] for found in parameters.values()]):
        fixed = {name: expand(end) for name, end in zip(parameters, ends, strict=True) if end is not None}
        free = [name for name in parameters if name not in fixed]
        scope = Scope(tuple((x, Range(*parameters[x][:2])) for x in free), tuple((x, sample[x]) for x in free))
        faces.append(Face(fixed, build(substitute(formula, fixed), scores.extent, scope)))
    return Graph(formula, parameters, scores, defined, tuple(faces))


def members(parameters: Parameters) -> list[Values]:
    """Three unremarkable values of the parameters, and then simple ones: closed ends, 0 and ±1."""
    inside: list[Values] = [
        {name: _inside(found, share + Fraction(k, 97)) for k, (name, found) in enumerate(parameters.items())}
        for share in (Fraction(389, 1009), Fraction(797, 1013), Fraction(131, 1019))
    ]
    simple = []
    for name, found in parameters.items():
        ends = [end.value for end in _closed_ends(found) if end.op == "num"]
        held = [Fraction(x) for x in (*ends, 0, 1, -1) if is_within(found, Real.of(x))]
        simple.append(list(dict.fromkeys(held)) or [inside[0][name]])
    corners = islice(product(*simple), _MOST_SIMPLE_MEMBERS)
    return inside + [dict(zip(parameters, corner, strict=True)) for corner in corners]


def is_within(found: Range, x: Real) -> bool:
    ends = ((found.lo, 1, found.lo_closed), (found.hi, -1, found.hi_closed))
    return all(side * x.compare(Real(expand(end))) >= (not closed) for end, side, closed in ends if end)


def _closed_ends(found: Range) -> list[Expr]:
    return [end for end, closed in ((found.lo, found.lo_closed), (found.hi, found.hi_closed)) if end and closed]


def _inside(found: Range, share: Fraction) -> Fraction:
    lo, hi = (Real(expand(end)) if end else Real(infinite=side) for end, side in ((found.lo, -1), (found.hi, 1)))
    return place(inner_box(lo, hi)["t"], share % 1)
