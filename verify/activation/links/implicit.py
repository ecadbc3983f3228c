"""An activation whose link has no elementary inverse, as r + log(r) has none. Every answer is read off the link."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

from msgspec.structs import replace

from verify import timebox
from verify.activation import admissibility, brackets
from verify.activation.answers import SECONDS, Pointwise, in_worker
from verify.activation.constants import Constants, constants_from
from verify.activation.distortion import SIDES, inapplicable, unmet
from verify.activation.forms import Forms, by_sympy
from verify.activation.links.pair import LinkPair
from verify.activation.proving import proved_by, undecided
from verify.activation.reading import read_scores
from verify.activation.reals import ORIGIN, Real, between, infinite_bracket
from verify.activation.shape import Shape
from verify.activation.slopes import Bound, Slopes, slope_claim, slopes_of
from verify.activation.witnesses import decimal_text
from verify.evidence import Verdict
from verify.kernel.reading import text
from verify.kernel.terms import ONE, substitute, var


class Implicit(Pointwise):
    def __init__(self, link: Shape, on: str | None) -> None:
        self._link, self._pair = link, LinkPair(link)
        self._scores = None if on is None else read_scores(on)

    @property
    def reading(self) -> str:
        return f"the inverse of {self._link_text}"

    @property
    def _link_text(self) -> str:
        return text(substitute(self._link.formula, {"t": var("r")}))

    def __repr__(self) -> str:
        return f"Activation.from_link({self._link_text!r}{f', on={self.on!r}' if self.on else ''})"

    def on_the_whole_line(self) -> Implicit:
        return Implicit(self._link, None) if self.on else self

    @cached_property
    def conditions(self) -> Mapping[str, Verdict]:
        rising = in_worker(admissibility.monotonicity, self._link)
        flats = [piece for piece in self._link.pieces if piece.is_flat]
        jump = {"t": str(flats[0].first)} if flats else None
        return {
            "continuous": replace(rising, summary="Its link rises on every piece.")
            if jump is None
            else Verdict(
                status="refuted", summary=f"It jumps at t = {jump['t']}, where the link is flat.", witness=jump
            ),
            "monotone": replace(rising, summary="Its link never falls."),
            "lipschitz": in_worker(_unit_lipschitz, self._link),
            "range": _coverage(self._link),
        }

    @cached_property
    def _measures(self) -> tuple[Constants, Slopes]:
        return timebox.run(_measured, self._link, self._pair, self._scores and self._scores[1:], seconds=SECONDS)

    @property
    def constants(self) -> Constants:
        return self._measures[0]

    @cached_property
    def distortion(self) -> Mapping[str, Verdict]:
        if (failure := unmet({name: self.conditions[name] for name in ("continuous", "monotone")})) is not None:
            return dict.fromkeys(SIDES, failure)
        slopes = self._measures[1]
        return {"lower": _integrated(slopes.smallest, -1), "upper": _integrated(slopes.largest, 1)}

    @cached_property
    def forms(self) -> Forms:
        forms: Forms | None = by_sympy("of_link", "derive", self._pair)
        return forms or Forms()


def _unit_lipschitz(link: Shape) -> Verdict:
    claims = [slope_claim(piece, -1, ONE) for piece in link.pieces]
    for claim, piece in zip(claims, link.pieces, strict=True):
        if claim.status == "refuted":
            r = (claim.witness or {}).get("t") or decimal_text(between(piece.lo, piece.hi))
            return replace(claim, summary=f"The link's slope is below 1 at r = {r}.", witness={"r": r})
    if any(claim.status != "proved" for claim in claims):
        return undecided("the prover could not bound the link's slope", claims)
    return proved_by("The link's slope is at least 1.", claims)


def _coverage(link: Shape) -> Verdict:
    lo, hi = link.pieces[0].lo, link.pieces[-1].hi
    gaps = [(ORIGIN, lo), *[(piece.lo, piece.hi) for piece in link.pieces if piece.is_flat], (hi, Real(ONE))]
    if (missed := admissibility.level_in(gaps)) is None:
        return proved_by(f"Its range is the link's domain, from {lo} to {hi}.", [link.defined])
    level = decimal_text(missed)
    return Verdict(status="refuted", summary=f"It never takes the value {level}.", witness={"r": level})


def _measured(link: Shape, pair: LinkPair, scores: tuple[Real, Real] | None) -> tuple[Constants, Slopes]:
    """The activation's slopes are the reciprocals of the link's."""
    pieces = pair.pieces
    if scores:
        lo, hi = (
            link.pieces[-(t.infinite > 0)].end(t.infinite) if t.infinite else pair.value(t).narrow() for t in scores
        )
        if not lo.compare(hi):
            return Constants(lipschitz=ORIGIN.bracket(), alpha=ORIGIN.bracket()), Slopes(
                *[Bound(infinite_bracket(1))] * 3
            )
        link = link.within(lo, hi)
        pieces = tuple(part for piece in pieces if (part := piece.within(*scores)))
    of_link, one = slopes_of(link), Real(ONE).bracket()
    largest, rising = (Bound(brackets.quotient(one, bound.value)) for bound in (of_link.smallest, of_link.largest))
    smallest = Bound(ORIGIN.bracket()) if any(piece.is_flat for piece in pieces) else rising
    ends = link.pieces[0].lo, link.pieces[-1].hi
    return constants_from(Slopes(smallest, largest, rising), ends, (pieces[0].lo, pieces[-1].hi), pair), of_link


def _integrated(slope: Bound, side: int) -> Verdict:
    """D(y,p) = ∫ₚʸ (f′(r) − f′(p)) dr, so a bound m on the link's slope gives the bound m(y − p)²/2."""
    m, relation = (slope.value.hi, "≤") if side > 0 else (slope.value.lo, "≥")
    if slope.value.lo == "inf" or float(slope.value.hi) <= 0:
        return inapplicable(f"The link's slope is not bounded {'above' if side > 0 else 'away from 0'}.")
    if not 0 < float(m) < float("inf"):
        return undecided(f"the link's slope is only known to lie in [{slope.value.lo}, {slope.value.hi}]")
    return Verdict(
        status="proved",
        summary=f"D(y,p) {relation} m(y − p)²/2 with m = {slope.value.exact or m}, since f″ {relation} m.",
        proof=("D(y,p) is the integral from p to y of f′(r) − f′(p).", f"The kernel checked that f″ {relation} m."),
        certificates=slope.certificates,
    )
