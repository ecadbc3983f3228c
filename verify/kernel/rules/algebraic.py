"""Rules that rest on an identity, or on the sign of a polynomial."""

from __future__ import annotations

from fractions import Fraction
from typing import Literal

from verify.kernel.algebra.normal_form import is_zero, open_range, quotient
from verify.kernel.algebra.polynomials import is_nonnegative
from verify.kernel.goals import Box, Goal, Unknown, goal
from verify.kernel.points import NotDefined, sign_at
from verify.kernel.ranges import Span
from verify.kernel.rules.base import MAX_ORDER, Rule, require, supplied
from verify.kernel.smoothness import shows_its_sign, smooth
from verify.kernel.terms import ONE, Expr, add, call, mul


class Signs(Rule, frozen=True):
    """The formula's factors show its sign, once it is known to be smooth."""

    def premises(self, claim: Goal) -> list[Goal]:
        needs = list(smooth(claim.expr, claim.box))
        require(shows_its_sign(claim), "the factors do not show the sign")
        return needs


class Combine(Rule, frozen=True):
    """weight·formula is a sum of products of powers, each a square or ≥ 0. The first product gives strictness."""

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
