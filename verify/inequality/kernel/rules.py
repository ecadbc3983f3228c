"""The rules of proof. Each takes a goal to the goals that together imply it, or raises Unknown.

`docs/kernel.md` gives the argument for each. Their fields are part of the certificate format.
"""

from __future__ import annotations

from fractions import Fraction
from itertools import pairwise, product
from typing import Literal

from flint import arb
from msgspec import Struct

from verify.formula.calculus import derivative
from verify.formula.domain import Span
from verify.formula.evaluate import NoValue
from verify.formula.interval import Interval
from verify.formula.rigorous import precision, taylor_coefficients
from verify.formula.tree import (
    COMPARISONS,
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Expr,
    add,
    call,
    holds,
    mul,
    num,
    replace,
    substitute,
    var,
)
from verify.inequality.kernel.algebra import is_zero, open_range, quotient
from verify.inequality.kernel.enclosures import Cell, halves, is_positive_on
from verify.inequality.kernel.goals import Box, Goal, Unknown, defined, goal
from verify.inequality.kernel.limits import limit
from verify.inequality.kernel.points import NotDefined, sign_at
from verify.inequality.kernel.polynomials import is_nonnegative
from verify.inequality.kernel.smoothness import KINKS, has_branches, is_continuous, operations, shows_its_sign, smooth

Side = Literal[-1, 1]
"""The lower or the upper end of a span."""
MAX_ORDER = 16
MAX_BITS = 20_000


def require(condition: object, failure: str) -> None:
    if not condition:
        raise Unknown(failure)


def supplied(box: Box, *exprs: Expr) -> list[Goal]:
    """The goals that make a step's own formulas smooth."""
    # Only the parser may vouch for the shape of an xlog, on which its continuity rests.
    require(not any("xlog" in operations(expr) for expr in exprs), "a step cannot bring its own 0·log 0")
    return [needed for expr in exprs for needed in smooth(expr, box)]


def span_of(variable: str, claim: Goal) -> Span:
    require(variable in claim.box, f"the goal has no variable {variable}")
    return claim.box[variable]


def inside(span: Span, points: list[Expr], box: Box) -> list[Goal]:
    """The goals that put the points in increasing order, strictly inside the span."""
    lo, hi = ([] if end is None else [num(end)] for end in span[:2])
    return [goal(right - left, box, strict=True) for left, right in pairwise(lo + points + hi)]


def vanishes(expr: Expr, variable: str, at: Expr, order: int, box: Box) -> bool:
    """Whether the formula and its derivatives below `order` are 0 at variable = at, where it must be smooth."""
    require(0 <= order <= MAX_ORDER, "the order is out of range")
    for _ in range(order):
        if not is_zero(substitute(expr, {variable: at}), box):
            return False
        expr = derivative(expr, variable)
    return True


class Rule(Struct, frozen=True, tag_field="rule", tag=str.lower, forbid_unknown_fields=True):
    def premises(self, claim: Goal) -> list[Goal]:
        raise NotImplementedError


class Faces(Rule, frozen=True):
    """A span with closed ends is its interior and those ends."""

    variable: str

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        lo, hi, lo_closed, hi_closed = span_of(self.variable, claim)
        ends = [end for end, closed in ((lo, lo_closed), (hi, hi_closed)) if closed and end is not None]
        interior = [] if lo is not None and lo == hi else [goal(expr, box.put(self.variable, Span(lo, hi)), strict)]
        return interior + [goal(substitute(expr, {self.variable: end}), box, strict) for end in ends]


class Closure(Rule, frozen=True):
    """A continuous function that is ≥ 0 inside a box is ≥ 0 on its boundary."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(not strict and is_continuous(expr), "only a weak bound on a continuous formula passes to the boundary")
        return [goal(expr, box.interior()), defined(expr, box)]


class Split(Rule, frozen=True):
    """Below, above and at variable = at. Unless `at` is a number, each side is mapped to a box in `fresh`."""

    variable: str
    at: Expr
    fresh: str = ""

    def parts(self, claim: Goal) -> list[tuple[Expr, str, Span]]:
        """For the side below and the side above: the variable's value, in a variable that ranges over a span."""
        span = span_of(self.variable, claim)
        if self.at.op == "num":
            x = var(self.variable)
            return [(x, self.variable, part) for part in (Span(span.lo, self.at.value), Span(self.at.value, span.hi))]
        require(self.fresh not in claim.box, "the new variable is in use")
        s, zero = var(self.fresh), Fraction(0)
        return [
            (self.at + side * s, self.fresh, Span(zero))
            if end is None
            else (self.at + (end - self.at) * s, self.fresh, Span(zero, Fraction(1)))
            for end, side in ((span.lo, -1), (span.hi, 1))
        ]

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(self.variable not in self.at.variables, "the place of a split depends on its own variable")
        sides = [goal(substitute(expr, {self.variable: x}), box.put(*new), strict) for x, *new in self.parts(claim)]
        between = substitute(expr, {self.variable: self.at})
        seam = defined(between, box) if is_continuous(expr) and not strict else goal(between, box, strict)
        return [*supplied(box, self.at), *inside(box[self.variable], [self.at], box), *sides, seam]


class Substitute(Rule, frozen=True):
    """A change of variable that is onto, by the intermediate value theorem."""

    variable: str
    value: Expr
    fresh: str
    span: Span

    def premises(self, claim: Goal) -> list[Goal]:
        old = span_of(self.variable, claim)
        require(self.fresh not in claim.box and self.variable not in self.value.variables, "a variable is in use")
        box = claim.box.put(self.fresh, self.span)
        needs = supplied(box, self.value)
        limits = [limit(self.value, box, self.fresh, side) for side in (-1, 1)]
        for end, side in ((old.lo, -1), (old.hi, 1)):
            reached = (x == side if end is None else isinstance(x, Expr) and is_zero(x - end, box) for x in limits)
            require(any(reached), "the change of variable does not reach both ends")
        return [*needs, goal(substitute(claim.expr, {self.variable: self.value}), box, claim.strict)]


def switch(part: Expr) -> Expr:
    """The formula whose sign selects the branch of `part`."""
    require(part.op in (*KINKS, *COMPARISONS, "xlog", "pow"), "this part has no branches")
    return part.args[0] if part.op in ("abs", "xlog", "pow") else part.args[1] - part.args[0]


def branch(part: Expr, sign: int) -> Expr:
    """The value of `part` where its switch has this sign."""
    if part.op in COMPARISONS:
        return TRUE if holds(part.op, sign) else FALSE
    if part.op in KINKS:
        return sign * part.args[0] if part.op == "abs" else part.args[(sign > 0) == (part.op == "max")]
    require(sign == 0, "this part has a branch at 0 only")
    return ZERO if part.op == "pow" else mul(0, 1 / part.args[2])


class Case(Rule, frozen=True):
    """The switch of `part` has one sign on the whole box."""

    part: Expr
    sign: Literal[-1, 0, 1]

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        gap, value = switch(self.part), branch(self.part, self.sign)
        tie_differs = self.part.op in COMPARISONS and value is not branch(self.part, 0)
        needs = [goal(side * gap, box, tie_differs) for side in ((self.sign,) if self.sign else (1, -1))]
        if self.part.op == "pow":
            needs.append(goal(self.part.args[1], box, strict=True))
        return [*needs, goal(replace(expr, {self.part: value}), box, strict)]


class Branches(Rule, frozen=True):
    """Each branch of `part` on the whole box, helped by a multiple of its switch, which has a known sign there."""

    part: Expr
    multipliers: tuple[Expr, Expr] = (ZERO, ZERO)
    """For the branch where the switch is ≤ 0, and for the one where it is ≥ 0."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        gap = switch(self.part)
        needs = [defined(gap, box), *supplied(box, *self.multipliers)]
        cases = [(-1, -gap, self.multipliers[0]), (1, gap, self.multipliers[1])]
        if self.part.op == "==":  # a multiplier of either sign helps where the switch is 0, and none helps elsewhere
            cases = [(1, gap, ZERO), (0, gap, self.multipliers[1] - self.multipliers[0])]
        else:
            needs += [goal(multiplier, box) for multiplier in self.multipliers]
        for sign, slack, multiplier in cases:
            value = replace(expr, {self.part: branch(self.part, sign)})
            needs.append(goal(value if multiplier is ZERO else value - multiplier * slack, box, strict))
        return needs


class Signs(Rule, frozen=True):
    """The formula's factors show its sign, once it is known to be smooth."""

    def premises(self, claim: Goal) -> list[Goal]:
        needs = list(smooth(claim.expr, claim.box))
        require(shows_its_sign(claim), "the factors do not show the sign")
        return needs


class Combine(Rule, frozen=True):
    """weight·formula is a sum of products of powers, each factor a square or ≥ 0. The first product gives strictness."""

    products: tuple[tuple[tuple[Expr, int], ...], ...]
    weight: Expr = ONE

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        require(self.products, "the sum is empty")
        needs = [*smooth(expr, box), *supplied(box, self.weight, *(f for term in self.products for f, _ in term))]
        total = add(*[mul(*[factor**n for factor, n in term]) for term in self.products])
        require(is_zero(self.weight * expr - total, box), "the sum is not the formula")
        if self.weight is not ONE:  # an analytic weight that is not 0 everywhere is not 0 on a dense set
            try:
                require(sign_at(self.weight, box.generic_point()), "the weight may be 0")
            except NotDefined:
                raise Unknown("the weight is undefined") from None
            needs.append(goal(self.weight, box))
        for place, term in enumerate(self.products):
            for factor, n in term:
                positive = n < 0 or (strict and place == 0)
                needs += [goal(factor, box, positive)] if positive or n % 2 else []
        return needs


class Compare(Rule, frozen=True):
    """The formula is larger − smaller, and the two compare alike after an increasing function."""

    larger: Expr
    smaller: Expr
    through: Literal["log", "exp"] | int
    """A function, or a power."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        needs = [*smooth(expr, box), *supplied(box, self.larger, self.smaller)]
        require(is_zero(expr - self.larger + self.smaller, box), "the difference is not the formula")
        if isinstance(self.through, str):
            return [*needs, goal(call(self.through, self.larger) - call(self.through, self.smaller), box, strict)]
        require(1 <= self.through <= MAX_ORDER, "the power is out of range")
        return [
            *needs,
            goal(self.larger, box),
            goal(self.larger**self.through - self.smaller**self.through, box, strict),
        ]


class Rolle(Rule, frozen=True):
    """n known values, and the sign of a weighted n-th derivative. With one end and no zero, this is monotonicity."""

    variable: str
    ends: tuple[tuple[Side, Expr], ...]
    """Ends at which the formula tends to this value or to +∞."""
    zeros: tuple[tuple[Expr, int], ...]
    """Zeros inside the span, in increasing order, each with an even multiplicity."""
    chain: tuple[tuple[Expr, Expr], ...]
    """Pairs (weight, form): each form is its positive weight times the derivative of the form before."""
    strict_ends: bool = False
    """Whether a strict goal takes its strictness from the ends, and not from the derivative."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        x, span, sides = self.variable, span_of(self.variable, claim), [side for side, _ in self.ends]
        points, values = [at for at, _ in self.zeros], [value for _, value in self.ends]
        require(len(set(sides)) == len(sides), "an end is counted twice")
        require(all(m > 0 and m % 2 == 0 for _, m in self.zeros), "a zero's multiplicity is not even")
        require(0 < len(self.chain) == len(sides) + sum(m for _, m in self.zeros), "the count of derivatives is wrong")
        require(not (strict and self.zeros), "a formula with a zero is not positive")
        require(all(x not in e.variables for e in points + values), "a zero or a limit depends on the variable")
        needs = [*smooth(expr, box), *supplied(box, *points, *values, *(e for link in self.chain for e in link))]
        needs += inside(span, points, box) if points else []
        require(all(vanishes(expr, x, at, m, box) for at, m in self.zeros), "the formula does not vanish as claimed")
        for side, value in self.ends:
            found = limit(expr, box, x, side)
            require(
                found == 1 or (isinstance(found, Expr) and is_zero(found - value, box)), "a limit is not as claimed"
            )
            needs.append(goal(value, box, strict and self.strict_ends))
        for weight, form in self.chain:
            require(is_zero(weight * derivative(expr, x) - form, box), "a derivative is not as claimed")
            needs.append(goal(weight, box, strict=True))
            expr = form
        return [*needs, goal(-expr if 1 in sides else expr, box, strict and not self.strict_ends)]


class Rays(Rule, frozen=True):
    """The formula and its gradient vanish at a centre, and it is convex along each ray from there."""

    centre: tuple[tuple[str, Expr], ...]

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        centre = dict(self.centre)
        require(not strict, "a formula with a zero is not positive")
        require(all(at.variables.isdisjoint(centre) for at in centre.values()), "the centre depends on itself")
        needs = [*smooth(expr, box), *supplied(box, *centre.values())]
        needs += [needed for x, at in centre.items() for needed in inside(span_of(x, claim), [at], box)]
        for vanishing in (expr, *(derivative(expr, x) for x in centre)):
            require(is_zero(substitute(vanishing, centre), box), "the centre is not a stationary zero")
        bends = [
            (var(x) - centre[x]) * (var(y) - centre[y]) * derivative(derivative(expr, x), y)
            for x, y in product(centre, repeat=2)
        ]
        return [*needs, goal(add(*bends), box)]


def _attained_range(atom: Expr, box: Box) -> Span:
    """A span whose closure holds the atom's values."""
    lo, hi, _, _ = span = open_range(atom, box)
    if atom.op in ("sin", "cos") and lo is not None and hi is not None:
        return Span(max(lo, Fraction(-1)), min(hi, Fraction(1)))
    return span


class Polynomial(Rule, frozen=True):
    """The formula is a polynomial in atoms, and it is ≥ 0 even if each atom ranges freely."""

    def premises(self, claim: Goal) -> list[Goal]:
        expr, box, strict = claim
        needs, form = smooth(expr, box), quotient(expr, box)
        require(not strict and form.denominator.is_one(), "this rule gives a weak bound on a polynomial only")
        spans = [_attained_range(generator, box) for generator in form.generators]
        require(not any(span.is_empty for span in spans), "an atom has no range")
        require(is_nonnegative(form.numerator, spans), "the polynomial takes a negative value")
        return list(needs)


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


Step = (
    Faces
    | Closure
    | Split
    | Substitute
    | Case
    | Branches
    | Signs
    | Combine
    | Compare
    | Rolle
    | Rays
    | Polynomial
    | Bisect
    | Taylor
)
