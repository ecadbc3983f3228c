"""A sum, a product or an integral that is a number, in interval arithmetic."""

from __future__ import annotations

from fractions import Fraction

from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.arithmetic.quadrature import enclose_integral, enclose_terms
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.binders import opened
from verify.kernel.goals import Unknown
from verify.kernel.logic.base import Context, Inference, Rule
from verify.kernel.logic.expectation import finite
from verify.kernel.rules.base import MAX_BITS, require
from verify.kernel.sorts import is_well_formed
from verify.kernel.terms import Expr, call, conjunction, var

MOST_TERMS = 200_000


def enclosure(term: Expr, tolerance: Fraction, bits: int) -> Interval:
    """It aims at this width, and may miss it."""
    require(term.op in ("sum", "prod", "integral") and not term.variables, "the term has a parameter")
    require(16 <= bits <= MAX_BITS and tolerance > 0, "the precision is out of range")
    (body, lo, hi), t = term.args, var("t")
    require(all(is_well_formed(each, {}) for each in (opened(body, t), lo, hi)), "the term is not finite and explicit")
    try:
        with precision(bits):
            if term.op == "integral":
                return enclose_integral(opened(body, lo + (hi - lo) * t) * (hi - lo), "t", ball(tolerance))
            require(all(end.op == "num" and end.value.denominator == 1 for end in (lo, hi)), "an end is no integer")
            require(hi.value - lo.value < MOST_TERMS, "there are too many terms")
            indices = range(int(lo.value), int(hi.value) + 1)
            return Interval.around(enclose_terms(term.op, opened(body, t), "t", indices))
    except NoValue:
        raise Unknown("a term may be undefined") from None


class Enclose(Rule, frozen=True):
    term: Expr
    lower: Fraction
    upper: Fraction
    bits: int

    def infer(self, context: Context) -> Inference:
        found = enclosure(self.term, (self.upper - self.lower) / 4, self.bits)
        with precision(self.bits):
            require(found.lo > ball(self.lower) and found.hi < ball(self.upper), "the enclosure is not that narrow")
        exists = [finite(self.term)] if self.term.op == "integral" else []
        return Inference(conjunction([call("<", self.lower, self.term), call("<", self.term, self.upper), *exists]))
