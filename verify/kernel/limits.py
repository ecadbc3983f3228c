"""One-sided limits of smooth formulas, by leading terms.

The variable is changed so that it tends to +∞, with the others fixed. A leading term (c, S) of a formula says that the
formula is (c + o(1))·S, where c does not involve the variable and may be 0, and the scale S is a product of powers of
x, of its iterated logarithms and of exponentials.
"""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key
from typing import NamedTuple

from verify.kernel.algebra.normal_form import factored, is_zero, quotient, sign, simplified
from verify.kernel.budget import remembered
from verify.kernel.calculus import derivative
from verify.kernel.functions import record
from verify.kernel.goals import Box, Unknown
from verify.kernel.ranges import Span
from verify.kernel.smoothness import is_evident, smooth
from verify.kernel.terms import (
    ONE,
    ZERO,
    Expr,
    add,
    call,
    factors_of,
    num,
    replace,
    substitute,
    terms_of,
    var,
)

Scale = tuple[tuple["int | Scale", Expr], ...]
"""exp(Σ c·key) over pairs (key, c), the fastest key first. Key k is the k-fold logarithm of x; a key that is a scale
grows faster than log x."""

UNIT: Scale = ()
_X: Scale = ((1, ONE),)
_LOG_X: Scale = ((2, ONE),)
_MAX_DERIVATIVES = 40
_MAX_DEPTH = 9
_ENVELOPE_TERMS = 2


class Leading(NamedTuple):
    coefficient: Expr
    scale: Scale


@remembered
def limit(expr: Expr, box: Box, variable: str, side: int) -> Expr | int | None:
    """The limit at the variable's upper (+1) or lower (−1) end: a formula in the other variables, ±1 for ±∞, or None.

    The formula must be smooth on the open box.
    """
    span, x = box[variable], var(variable)
    near, far = (span.hi, span.lo) if side > 0 else (span.lo, span.hi)
    try:
        if near is None:
            moved, start = side * x, Fraction(0) if far is None else max(Fraction(0), side * far)
        elif _is_smooth_on_face(at_end := substitute(expr, {variable: near}), box):
            return simplified(at_end, box)
        else:
            moved, start = near - side / x, Fraction(0) if far is None else 1 / abs(near - far)
    except Unknown:
        return None
    for derivatives in (0, _MAX_DERIVATIVES):  # most limits need no cancellation to be resolved
        with suppress(Unknown):
            asymptotics = _Asymptotics(variable, box.put(variable, Span(start + 16)), derivatives)
            coefficient, scale = asymptotics.leading(substitute(expr, {variable: moved}), 0)
            if (growth := asymptotics.growth(scale)) > 0:
                return asymptotics.nonzero_sign(coefficient)
            return ZERO if growth < 0 else simplified(coefficient, box)
    return None


def _is_smooth_on_face(at_end: Expr, box: Box) -> bool:
    try:
        return all(map(is_evident, smooth(at_end, box)))
    except Unknown:
        return False


class _Asymptotics:
    def __init__(self, variable: str, box: Box, derivatives: int) -> None:
        self.variable, self.box = variable, box
        self.derivatives_left = derivatives
        self.known: dict[Expr, Leading] = {}

    def nonzero_sign(self, coefficient: Expr) -> int:
        if found := sign(coefficient, self.box):
            return found
        raise Unknown("a leading coefficient may be 0")

    def growth(self, scale: Scale) -> int:
        """+1, 0 or −1 as the scale tends to ∞, is 1, or tends to 0."""
        return self.nonzero_sign(scale[0][1]) if scale else 0

    def product(self, first: Scale, second: Scale, exponent: Expr = ONE) -> Scale:
        """first · second^exponent."""
        merged = dict(first)
        for key, c in second:
            merged[key] = simplified(merged.get(key, ZERO) + exponent * c, self.box)
        keys = sorted((key for key, c in merged.items() if c is not ZERO), key=cmp_to_key(self.key_order))
        return tuple((key, merged[key]) for key in keys)

    def compare(self, first: Scale, second: Scale) -> int:
        return self.growth(self.product(first, second, -ONE))

    def key_order(self, first: int | Scale, second: int | Scale) -> int:
        if isinstance(first, int):
            return first - second if isinstance(second, int) else 1
        if isinstance(second, int):
            return -1
        if found := self.compare(second, first):
            return found
        raise Unknown("one scale has two spellings")

    def formula(self, key: int | Scale) -> Expr:
        if isinstance(key, int):
            if key > 3:  # x > 16 keeps the first three logarithms positive
                raise Unknown("too many nested logarithms")
            return call("log", self.formula(key - 1)) if key else var(self.variable)
        return call("exp", add(*[c * self.formula(inner) for inner, c in key]))

    def leading(self, expr: Expr, depth: int) -> Leading:
        if self.variable not in expr.variables:
            return Leading(expr, UNIT)
        if depth > _MAX_DEPTH:
            raise Unknown("the cancellation is too deep")
        constant, factors = factored(expr, self.box)
        return self.multiplied(num(constant), [(self.of_polynomial(f, depth), n) for f, n in factors])

    def multiplied(self, coefficient: Expr, powers: list[tuple[Leading, int]]) -> Leading:
        scale = UNIT
        for factor, n in powers:
            if n < 0:
                self.nonzero_sign(factor.coefficient)
            coefficient, scale = coefficient * factor.coefficient**n, self.product(scale, factor.scale, num(n))
        return Leading(coefficient, scale)

    def of_polynomial(self, polynomial: Expr, depth: int) -> Leading:
        if self.variable not in polynomial.variables:
            return Leading(polynomial, UNIT)
        if polynomial not in self.known:
            if polynomial.op in ("add", "mul", "ipow"):
                found = self.summed([self.of_monomial(term, depth) for term in terms_of(polynomial)])
            else:
                found = self.of_atom(polynomial, depth)
            if is_zero(found.coefficient, self.box):
                found = self.by_envelope(polynomial, depth) or self.without_large_logarithm(polynomial, depth) or found
            if is_zero(found.coefficient, self.box):
                found = self.refined(polynomial, found.scale, depth)
            self.known[polynomial] = found
        return self.known[polynomial]

    def of_monomial(self, monomial: Expr, depth: int) -> Leading:
        powers = [(f.args[0], f.value) if f.op == "ipow" else (f, 1) for f in factors_of(monomial)]
        return self.multiplied(ONE, [(self.of_polynomial(atom, depth), n) for atom, n in powers])

    def summed(self, terms: list[Leading]) -> Leading:
        top = terms[0]
        for term in terms[1:]:
            if (larger := self.compare(term.scale, top.scale)) >= 0:
                top = term if larger else Leading(top.coefficient + term.coefficient, top.scale)
        return top

    def by_envelope(self, polynomial: Expr, depth: int) -> Leading | None:
        """Expand an atom such as log Γ(u), where u → +∞, about a partial sum of its series."""
        for atom in quotient(polynomial, self.box).generators:
            envelope = record(atom.op).envelope
            if envelope is None or self.variable not in atom.variables:
                continue
            c, scale = self.leading(atom.args[0], depth)
            if self.growth(scale) > 0 and self.nonzero_sign(c) > 0:
                partial_sum, next_term = envelope(atom.args[0], _ENVELOPE_TERMS)
                return self.expanded(polynomial, atom, partial_sum, self.leading(next_term, depth), depth)
        return None

    def without_large_logarithm(self, polynomial: Expr, depth: int) -> Leading | None:
        """Expand an atom log f, where f ~ c·S, about log S, so that log S can cancel exactly."""
        for atom in quotient(polynomial, self.box).generators:
            if atom.op != "log" or self.variable not in atom.variables:
                continue
            c, scale = self.leading(atom.args[0], depth)
            size = self.formula(scale)
            if not scale or self.variable not in (ratio := simplified(atom.args[0] / size, self.box)).variables:
                continue
            rest = self.leading(ratio - 1, depth + 1) if is_zero(c - 1, self.box) else Leading(call("log", c), UNIT)
            if found := self.expanded(polynomial, atom, call("log", size), rest, depth + 1):
                return found
        return None

    def expanded(self, polynomial: Expr, atom: Expr, main: Expr, rest: Leading, depth: int) -> Leading | None:
        """The polynomial by powers of θ = atom − main, whose leading term is `rest`. None if its degree is high."""
        theta = "θ" + max(self.box, key=len)
        shifted, terms = replace(polynomial, {atom: main + var(theta)}), []
        for k in range(4):
            coefficient = substitute(shifted, {theta: 0})
            if not is_zero(coefficient, self.box):
                terms.append(self.multiplied(ONE, [(self.leading(coefficient, depth), 1), (rest, k)]))
            shifted = derivative(shifted, theta)
            if shifted is ZERO:
                return self.summed(terms) if terms else None
            shifted = shifted / (k + 1)
        return None

    def refined(self, expr: Expr, scale: Scale, depth: int) -> Leading:
        """A better leading term for a formula that is o(scale), by l'Hôpital's rule if that helps."""
        divisors = [scale] if self.growth(scale) >= 0 else [UNIT, scale]
        # Divided by its highest power of x, a formula that is analytic in 1/x loses one order with each derivative.
        form, x = quotient(expr, self.box), var(self.variable)
        if x in form.generators and all(key == 1 for key, _ in scale):
            highest: Scale = ((1, num(int(form.numerator.degrees()[form.generators.index(x)]))),)
            if self.compare(highest, scale) > 0:
                divisors.insert(0, highest)
        for divisor in divisors:
            if self.derivatives_left <= 0:
                break
            self.derivatives_left -= 1
            try:
                slope = derivative(expr / self.formula(divisor), self.variable)
                coefficient, tail = self.integrated(self.leading(slope, depth + 1), depth + 1)
                better = self.product(tail, divisor)
                if self.compare(better, scale) < 0:
                    return Leading(coefficient, better)
            except Unknown:
                continue
        return Leading(ZERO, scale)

    def integrated(self, slope: Leading, depth: int) -> Leading:
        """The leading term of a function that tends to 0, from that of its derivative."""
        coefficient, scale = slope
        if self.growth(scale) < 0:
            key, c = scale[0]
            if key == 1 and self.nonzero_sign(c + 1) < 0:
                return Leading(coefficient / (c + 1), self.product(scale, _X))
            if not isinstance(key, int):
                rate = self.leading(derivative(c * self.formula(key), self.variable), depth)
                return self.multiplied(ONE, [(slope, 1), (rate, -1)])
        raise Unknown("the derivative's scale is not integrable")

    def of_atom(self, atom: Expr, depth: int) -> Leading:
        if atom.op == "var":
            return Leading(ONE, _X)
        op, argument = atom.op, atom.args[0]
        if op == "exp":
            return self.of_exponential(argument, depth)
        c, scale = self.leading(argument, depth)
        if op in ("log", "pow") and self.nonzero_sign(c) < 0:
            raise Unknown("a logarithm's argument is not positive")
        if op == "pow":
            return Leading(call("pow", c, atom.args[1]), self.product(UNIT, scale, atom.args[1]))
        if op == "log" and scale:
            key, multiple = scale[0]
            return Leading(multiple, ((key + 1, ONE),) if isinstance(key, int) else key)
        if op == "log":
            return self.leading(argument - 1, depth + 1) if is_zero(c - 1, self.box) else Leading(call(op, c), UNIT)
        if (growth := self.growth(scale)) > 0:
            return self.far_out(atom, c, depth)
        return self.near_point(atom, c if growth == 0 else ZERO, depth)

    def far_out(self, atom: Expr, c: Expr, depth: int) -> Leading:
        """An atom whose argument is (c + o(1)) times a scale that tends to ∞."""
        function = record(atom.op)
        if function.is_bounded:
            return Leading(ZERO, _LOG_X)  # all that is known: it is o(log x)
        if (equivalent := function.far.get(self.nonzero_sign(c))) is None:
            raise Unknown(f"the behaviour of {atom.op} at infinity is not known")
        return self.leading(equivalent(atom.args[0]), depth + 1)

    def near_point(self, atom: Expr, point: Expr, depth: int) -> Leading:
        """An atom whose argument tends to a point."""
        function = record(atom.op)
        for place, equivalent in function.near.items():
            if is_zero(point - place, self.box):
                return self.leading(equivalent(atom.args[0]), depth)
        if function.domain is None or any(sign(gap, self.box) != 1 for gap in function.domain.gaps(point)):
            raise Unknown(f"an argument may tend to the end of the domain of {atom.op}")
        return Leading(call(atom.op, point), UNIT)

    def of_exponential(self, exponent: Expr, depth: int) -> Leading:
        """The exponent's unbounded terms go into the scale, one at a time."""
        c, scale = self.leading(exponent, depth)
        if (growth := self.growth(scale)) <= 0:
            return Leading(call("exp", c) if growth == 0 else ONE, UNIT)
        key: int | Scale = scale
        (first, multiple), *others = scale
        if isinstance(first, int) and first > 1 and multiple is ONE and not others:
            key = first - 1
        elif self.compare(scale, _LOG_X) <= 0:
            raise Unknown("an exponent grows too slowly")
        rest = self.of_exponential(exponent - c * self.formula(scale), depth + 1)
        return Leading(rest.coefficient, self.product(rest.scale, ((key, c),)))
