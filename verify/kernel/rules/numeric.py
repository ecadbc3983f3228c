"""Rules in interval arithmetic."""

from __future__ import annotations

from flint import arb

from verify.kernel.arithmetic.enclosures import Cell, halves, is_positive_on
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.interval import Interval
from verify.kernel.arithmetic.rigorous import precision, taylor_coefficients
from verify.kernel.goals import Goal, Unknown
from verify.kernel.rules.base import MAX_BITS, MAX_ORDER, Rule, Side, require, vanishes
from verify.kernel.smoothness import has_branches, smooth
from verify.kernel.terms import num


class Bisect(Rule, frozen=True):
    """The box is halved again and again, and an enclosure is positive on each cell."""

    cuts: str
    """The tree of cells, lower half first: a digit halves that variable of the box, and a full stop is a cell."""
    bits: int

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(16 <= self.bits <= MAX_BITS, "the precision is out of range")
        needs = [] if has_branches(expr) else list(smooth(expr, box))
        variables = {str(place): name for place, name in enumerate(box)}
        cells: list[Cell] = [box]
        with precision(self.bits):
            for cut in self.cuts:
                require(cells and (cut == "." or cut in variables), "the cuts are not a tree")
                if cut == ".":
                    require(is_positive_on(expr, cells.pop(), strict), "an enclosure is not positive")
                else:
                    cells += reversed(halves(cells.pop(), variables[cut]))
        require(not cells, "the cells do not cover the box")
        return needs


class Taylor(Rule, frozen=True):
    """In one variable: a zero of this order at an end, and that order's Taylor coefficient keeps its sign."""

    side: Side
    order: int
    bits: int

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, _ = claim
        require(len(box) == 1 and 16 <= self.bits <= MAX_BITS, "this rule takes one variable and a usual precision")
        ((x, span),) = box.items()
        if span.lo is None or span.hi is None:
            raise Unknown("the span is unbounded")
        needs = list(smooth(expr, box))
        require(0 <= self.order <= MAX_ORDER, "the order is out of range")
        with precision(self.bits):
            closed_span = Interval.between(span.lo, span.hi).as_ball()
            try:  # the series exists only if the formula is smooth at the ends too
                coefficient = taylor_coefficients(expr, {x: closed_span}, {x: arb(-self.side)}, self.order + 1)[-1]
            except NoValue:
                raise Unknown("the formula may not be smooth at an end") from None
        require(coefficient > 0, "the Taylor coefficient is not positive")
        end = num(span.hi if self.side > 0 else span.lo)
        require(vanishes(expr, x, end, self.order, box), "the formula does not vanish as claimed")
        return needs
