"""The pieces of a family, with ends and limits that are formulas in its parameters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby, product

from verify.activation.closed.solving import candidates
from verify.activation.pieces import Piece, split, with_branches_shown
from verify.activation.proving import attempt
from verify.activation.reals import Real, proof_range
from verify.evidence import Verdict
from verify.kernel.algebra.normal_form import is_zero
from verify.kernel.definitions import expand
from verify.kernel.goals import Box, Unknown
from verify.kernel.limits import limit
from verify.kernel.points import NotDefined, value_at
from verify.kernel.ranges import Range, Span
from verify.kernel.terms import ZERO, Expr, substitute, var
from verify.prover.explain.pointwise import tidy

Values = Mapping[str, Fraction]
Parameters = Mapping[str, Range]


@dataclass(frozen=True)
class Outline:
    formula: Expr
    parameters: Parameters
    sample: Values
    """The member that suggested the pieces."""
    pieces: tuple[Piece, ...] = ()
    proofs: tuple[Verdict, ...] = ()
    """That no piece is empty, and that the formula is each piece's formula on it."""

    @cached_property
    def box(self) -> Box:
        return Box({name: Span(*found.hull(name)[0][:2]) for name, found in self.parameters.items()})

    def holds(self, left: Expr, relation: str, right: Expr) -> Verdict:
        return attempt(left, relation, right, self.parameters)

    def neat(self, formula: Expr) -> Expr:
        with suppress(Unknown):
            return tidy(expand(formula), self.box)
        return formula

    def at_sample(self, x: Real) -> Real:
        """Raises NotDefined or Unknown."""
        return x if x.infinite else Real.of(value_at(x.expr, self.sample))

    def matching(self, formulas: Iterable[Expr], value: Real) -> Iterator[Expr]:
        """Those that have this value at the sample."""
        for formula in formulas:
            with suppress(NotDefined, Unknown):
                if not self.at_sample(Real(formula)).compare(value):
                    yield formula

    def limit(self, piece: Piece, formula: Expr, side: int) -> Real | None:
        """The limit at one end of a piece. It is None unless it is one formula for all members."""
        end = piece.end(side)
        if not piece.smooth:
            return None
        if not end.infinite or "t" not in formula.variables:
            there = substitute(formula, {"t": end.expr})
            return Real(self.neat(there)) if self.holds(there, "==", self.neat(there)).status == "proved" else None
        inner = piece.end(-side)
        shifted = formula if inner.infinite else substitute(formula, {"t": inner.expr + var("t")})
        half_line = Span(Fraction(0), None) if side > 0 else Span(None, Fraction(0))
        found = limit(shifted, self.box.put("t", half_line), "t", side)
        result = Real(self.neat(found)) if isinstance(found, Expr) else Real(infinite=found) if found else None
        return result if result and self._holds_on_faces(piece, formula, side, result) else None

    def _holds_on_faces(self, piece: Piece, formula: Expr, side: int, result: Real) -> bool:
        """The kernel's limit is for the inside of the parameters' box. A closed end, such as a = 0, may differ."""
        for name, found in self.parameters.items():
            for end in _closed_ends(found):
                face = {name: end}
                rest = Outline(self.formula, {k: v for k, v in self.parameters.items() if k != name}, self.sample)
                ends = [x if x.infinite else Real(substitute(x.expr, face)) for x in (piece.lo, piece.hi)]
                there = rest.limit(Piece(ends[0], ends[1], piece.formula), substitute(formula, face), side)
                if there is None or there.infinite != result.infinite:
                    return False
                if rest.holds(there.expr, "==", substitute(result.expr, face)).status != "proved":
                    return False
        return True

    def levels(self) -> list[tuple[Real | None, Real | None]]:
        return [(self.limit(piece, piece.core, -1), self.limit(piece, piece.core, 1)) for piece in self.pieces]


def members(parameters: Parameters) -> list[Values]:
    """Three unremarkable values of the parameters, and then the corners that belong to their ranges."""
    inside: list[Values] = []
    for share in (Fraction(389, 1009), Fraction(947, 1013), Fraction(61, 1019)):
        inside.append(
            {name: _inside(found, share + Fraction(k, 97)) for k, (name, found) in enumerate(parameters.items())}
        )
    ends = [
        [end.value for end in _closed_ends(found) if end.op == "num"] or [inside[0][name]]
        for name, found in parameters.items()
    ]
    corners = [dict(zip(parameters, corner, strict=True)) for corner in product(*ends)]
    return inside + [corner for corner in corners[:4] if corner != inside[0]]


def _closed_ends(found: Range) -> list[Expr]:
    return [end for end, closed in ((found.lo, found.lo_closed), (found.hi, found.hi_closed)) if end and closed]


def _inside(found: Range, share: Fraction) -> Fraction:
    def near(end: Expr) -> Fraction:
        return Fraction(end.value) if end.op == "num" else round(Fraction(float(Real(expand(end)))), 12)

    share %= 1
    if found.lo and found.hi:
        return near(found.lo) + (near(found.hi) - near(found.lo)) * share
    return near(found.lo) + 4 * share if found.lo else near(found.hi) - 4 * share if found.hi else 6 * share - 2


def outline_of(formula: Expr, parameters: Parameters, lo: Real, hi: Real) -> Outline:
    """If the pieces are not the same for every member, the whole interval is one piece that is not smooth."""
    bare, named = Outline(formula, parameters, members(parameters)[0]), with_branches_shown(formula)
    whole = Outline(formula, parameters, bare.sample, (Piece(lo, hi, named, smooth=False),))
    guards: list[Expr] = []
    found = list(split(named, lo, hi, bare.sample, guards))
    if not all(piece.smooth and not piece.hi.root for piece in found):
        return whole
    roots = [root for guard in dict.fromkeys(guards) for root in candidates(guard, ZERO, parameters)]
    pieces, start, proofs = [], lo, []
    for part, (*_, last) in groupby(found, key=lambda piece: piece.formula):
        stop = hi if last is found[-1] else Real(bare.neat(next(bare.matching(roots, last.hi), last.hi.expr)))
        pieces.append(Piece(start, stop, _levelled(part, bare)))
        if not (start.infinite or stop.infinite):
            proofs.append(bare.holds(start.expr, "<", stop.expr))
        if len(found) > 1 or guards:
            proofs.append(attempt(formula, "==", pieces[-1].formula, {**parameters, "t": proof_range(start, stop)[0]}))
        start = stop
    is_uniform = all(proof.status == "proved" for proof in proofs)
    return Outline(formula, parameters, bare.sample, tuple(pieces), tuple(proofs)) if is_uniform else whole


def _levelled(formula: Expr, outline: Outline) -> Expr:
    with suppress(Unknown):
        at_zero = substitute(formula, {"t": ZERO})
        if is_zero(expand(formula - at_zero), outline.box.put("t", Span())):
            return outline.neat(at_zero)
    return formula
