"""Branch and bound on a compact box: each cell either holds no minimum, or has a positive Taylor form."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from flint import arb

from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.arithmetic.jets import Jet, Program
from verify.kernel.arithmetic.rigorous import INTERVALS, precision
from verify.kernel.budget import remembered
from verify.kernel.goals import Box, Goal, Unknown, defined
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.ranges import Span
from verify.kernel.rules.base import Rule, require
from verify.kernel.rules.guards import unguard
from verify.kernel.smoothness import has_branches, is_continuous, operations
from verify.kernel.terms import COMPARISONS, gap_of

BITS = 64
DEEPEST = 2.0**-40
Cell = tuple[tuple[float, float], ...]
"""Each side as two shares of the box's side. They are short binary fractions, which floats hold exactly."""
_ZERO = arb(0)


class Enclose(Rule, frozen=True):
    """One evaluation in intervals, over the closed box, shows that the formula is defined and has its sign."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        with precision(2 * BITS):
            try:
                lowest = evaluate(expr, {x: Interval.between(*span[:2]) for x, span in box.items()}, INTERVALS).lo
            except NoValue:
                raise Unknown("the formula may be undefined") from None
        require(lowest > 0 or (lowest >= 0 and not strict), "the enclosure is not positive")
        return []


class Finding(NamedTuple):
    faces: tuple[Cell, ...] | None
    """If the minimum has the wrong sign and is reached in the cell, it is reached on one of these. None if unknown."""
    spreads: tuple[float, ...] = ()
    """For the search: how much each side adds to the error."""


def halves(cell: Cell, i: int) -> tuple[Cell, Cell]:
    lo, hi = cell[i]
    require(hi - lo > DEEPEST, "a side is too short to halve")
    return _with_side(cell, i, lo, (lo + hi) / 2), _with_side(cell, i, (lo + hi) / 2, hi)


def _with_side(cell: Cell, i: int, lo: float, hi: float) -> Cell:
    return (*cell[:i], (lo, hi), *cell[i + 1 :])


def _lower_bound(jet: Jet, radii: list[arb], errors: list[arb]) -> arb:
    """By Taylor's theorem, with each variable's own parabola taken at its least."""
    bound = jet.value
    for slope, row, radius, error in zip(jet.gradient, jet.hessian, radii, errors, strict=True):
        steepness, bend = slope.abs_upper(), row[-1].lower()
        if bend > 0 and not steepness > bend * radius:
            bound -= steepness * steepness / (2 * bend)
        else:
            bound += radius * (bend * radius / 2 - steepness)
        bound -= error * radius / 2
    return bound


class Landscape:
    """A continuous formula on the compact set where continuous conditions hold, each read as a weak one."""

    def __init__(self, claim: Goal) -> None:
        self.strict, self.names = claim.strict, list(claim.box)
        conditions, self.body = unguard(claim.expr)
        require(all(each.op in COMPARISONS for each in conditions), "a condition is not a comparison")
        self.gaps = [gap_of(each) for each in conditions]
        self.gaps += [-gap_of(each) for each in conditions if each.op == "=="]
        for expr in (self.body, *self.gaps):
            is_plain = is_continuous(expr) and not has_branches(expr) and "xlog" not in operations(expr)
            require(is_plain, "a formula has branches")
        self.ends = [(lo, hi) for lo, hi, _, _ in claim.box.values() if lo is not None and hi is not None and lo < hi]
        require(0 < len(self.ends) == len(self.names) <= 10, "the box is unbounded or flat, or has too many variables")
        self.closed = Box({x: Span(*ends, True, True) for x, ends in zip(self.names, self.ends, strict=True)})
        with precision(BITS):
            self.programs = [Program(expr, self.names) for expr in (self.body, *self.gaps)]
            self._sides = [(ball(lo), ball(hi - lo)) for lo, hi in self.ends]
        self.whole: Cell = ((0.0, 1.0),) * len(self.names)
        self._findings: dict[Cell, Finding] = {}

    def middle(self, cell: Cell) -> dict[str, Fraction]:
        sides = zip(self.names, self.ends, cell, strict=True)
        return {x: lo + (hi - lo) * Fraction((u + v) / 2) for x, (lo, hi), (u, v) in sides}

    def examine(self, cell: Cell) -> Finding:
        if cell not in self._findings:
            with precision(BITS):
                self._findings[cell] = self._examine(cell)
        return self._findings[cell]

    def _examine(self, cell: Cell) -> Finding:
        if all(u == v for u, v in cell):
            with suppress(NotDefined):
                sign = sign_at(self.body, self.middle(cell))
                if sign == 1 or (sign == 0 and not self.strict):
                    return Finding(())
        centre = [lo + width * ((u + v) / 2) for (lo, width), (u, v) in zip(self._sides, cell, strict=True)]
        radii = [(width * ((v - u) / 2)).upper() for (_, width), (u, v) in zip(self._sides, cell, strict=True)]
        try:
            jet, *gaps = (program.jet(centre, radii) for program in self.programs)
        except NoValue:
            return Finding(() if self._is_enclosed(cell) else None, tuple(v - u for u, v in cell))
        active = [gap for gap in gaps if not _lower_bound(gap, radii, gap.crossings(radii)) > 0]
        errors = jet.crossings(radii)
        if _lower_bound(jet, radii, errors) > 0 or any(_excludes(jet, gap, radii) for gap in active):
            return Finding(())
        spreads = []
        for i, (slope, row, radius) in enumerate(zip(jet.gradient, jet.hessian, radii, strict=True)):
            drift = errors[i] + row[-1].abs_upper() * radius
            spreads.append(float(drift * radius) + sum(abs(float(gap.gradient[i] * radius)) for gap in active))
            # With no condition in the way, a minimum is stationary and convex in x, or x is at an end of its span.
            if not active and cell[i][0] < cell[i][1]:
                ends = [0.0] if slope > drift else [1.0] if slope < -drift else [0.0, 1.0] if row[-1] < 0 else []
                if ends:
                    return Finding(tuple(_with_side(cell, i, end, end) for end in ends if end in cell[i]))
        return Finding(None, tuple(spreads))

    def _is_enclosed(self, cell: Cell) -> bool:
        spans = {
            x: Interval.between(lo + (hi - lo) * Fraction(u), lo + (hi - lo) * Fraction(v))
            for x, (lo, hi), (u, v) in zip(self.names, self.ends, cell, strict=True)
        }
        with suppress(NoValue):
            return any(evaluate(expr, spans, INTERVALS).lo > 0 for expr in (self.body, *(-gap for gap in self.gaps)))
        return False


def _excludes(jet: Jet, gap: Jet, radii: list[arb]) -> bool:
    """Whether the condition fails on the whole cell, or the formula exceeds a multiple of its gap."""
    tests = [Jet(-gap.value, [-a for a in gap.gradient], [[-a for a in row] for row in gap.hessian])]
    slopes = [(a * r, b * r) for a, b, r in zip(jet.gradient, gap.gradient, radii, strict=True)]
    multiplier = (sum((a * b for a, b in slopes), _ZERO) / sum((b * b for _, b in slopes), _ZERO)).mid()
    if multiplier.is_finite() and multiplier > 0:
        tests.append(jet.less(multiplier, gap))
    return any(_lower_bound(test, radii, test.crossings(radii)) > 0 for test in tests)


@remembered
def landscape(claim: Goal) -> Landscape:
    """Shared, so that a check which follows a search does not examine each cell again."""
    return Landscape(claim)


class Minimum(Rule, frozen=True):
    """The minimum exists, and no cell can hold one of the wrong sign."""

    cuts: str
    """In the order of a depth-first walk, lower half first: for each cell that stays unknown, the side to halve."""

    def premises(self, claim: Goal) -> list[Goal]:
        land = landscape(claim)
        sides = {str(i): i for i in range(len(land.names))}
        cells, cuts = [land.whole], iter(self.cuts)
        while cells:
            if (faces := land.examine(cell := cells.pop()).faces) is None:
                require((cut := next(cuts, "")) in sides, "a cell is neither settled nor halved")
                faces = halves(cell, sides[cut])
            cells += reversed(faces)
        return [defined(expr, land.closed) for expr in (land.body, *land.gaps)]
