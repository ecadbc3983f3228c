"""Sums and integrals that are combinations of the kernel's table, and those in which a factor can be frozen."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

from verify.kernel import logic
from verify.kernel.binders import closed, opaque_parts, substituted
from verify.kernel.logic import Fact
from verify.kernel.logic.ends import is_infinite
from verify.kernel.terms import (
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Expr,
    add,
    call,
    factors_of,
    mul,
    node,
    num,
    terms_of,
)
from verify.prover.reduce import moves
from verify.prover.reduce.scope import Scope, Stuck
from verify.prover.reduce.totals.estimate import Estimate, Request, by_rule, compared, composed, with_body

_HIGHEST_DEGREE = 6


def _entry(scope: Scope, name: str, *parameters: Expr, order: int = 0) -> Estimate:
    rule = logic.Table(name, parameters, order)
    term, value, conditions = rule.entry()
    if not all(each.op == "integer" or moves.looks_true(scope, each) for each in conditions):
        raise Stuck("the table's entry does not apply")
    return Estimate(term, value, 0, by_rule(scope, rule))


def _powers(product: Expr, exponent: Expr = ONE) -> Iterator[tuple[Expr, Expr]]:
    """Pairs (base, exponent). The base of an exponential is e."""
    for factor in factors_of(product):
        if factor.op == "ipow":
            yield from _powers(factor.args[0], exponent * factor.value)
        elif factor.op in ("pow", "integer_power"):
            yield factor.args[0], exponent * factor.args[1]
        elif factor.op == "sqrt":
            yield factor.args[0], exponent / 2
        elif factor.op == "exp":
            yield call("exp", 1), exponent * factor.args[0]
        else:
            yield factor, exponent


def _raised(base: Expr, exponent: Expr) -> Expr:
    return ONE if exponent is ZERO else call("exp", exponent) if base is call("exp", 1) else base**exponent


def _falling_coefficients(scope: Scope, polynomial: Expr, k: Expr) -> list[Expr]:
    """Newton's forward differences at 0."""
    slope, degree = polynomial, 0
    while k.value in slope.variables:
        slope, degree = moves.slope(slope, k), degree + 1
        if degree > _HIGHEST_DEGREE:
            raise Stuck("the weight is no polynomial")
    values = [substituted(polynomial, {k.value: num(i)}) for i in range(degree + 1)]
    differences = [
        add(*[(-1) ** (j - i) * math.comb(j, i) * values[i] for i in range(j + 1)]) for j in range(degree + 1)
    ]
    return [moves.simplified(scope, difference / math.factorial(j)) for j, difference in enumerate(differences)]


def power_series(request: Request) -> Iterator[Estimate]:
    """A polynomial times x^k times 1, 1/k, 1/k!, 1/(2k)!, 1/(2k + 1)! or a binomial coefficient."""
    scope, (_, lo, hi) = request.scope, request.term.args
    k, _, body = request.inside()
    if request.term.op != "sum" or any(k.value in part.variables for part in opaque_parts(body)):
        return
    kinds = {
        (call("factorial", k), -ONE): "exponential",
        (call("factorial", 2 * k), -ONE): "cosh",
        (call("factorial", 2 * k + 1), -ONE): "sinh",
        (k, -ONE): "logarithm",
    }
    kinds = kinds if hi is INFINITY else {(call("binomial", hi, k), ONE): "binomial"}
    name, ratios, weights, other = "geometric", [], [], ONE
    for base, exponent in _powers(body):
        if (base, exponent) in kinds:
            name = kinds[base, exponent]
        elif hi is not INFINITY and exponent is hi - k and k.value not in base.variables:
            other *= base
        elif k.value in exponent.variables:
            ratios.append((base, moves.simplified(scope, moves.slope(exponent, k))))
            weights.append(_raised(base, substituted(exponent, {k.value: ZERO})))
        else:
            weights.append(_raised(base, exponent))
    x = mul(*[_raised(base, step / 2 if name in ("cosh", "sinh") else step) for base, step in ratios])
    if k.value in x.variables or (hi is not INFINITY and name != "binomial"):
        return
    parameters = (x, other, hi) if name == "binomial" else (x,)
    coefficients = _falling_coefficients(scope, mul(*weights, 1 / x if name == "sinh" else 1), k)
    entries = [(c, _entry(scope, name, *parameters, order=j)) for j, c in enumerate(coefficients) if c is not ZERO]
    if entries and (start := entries[0][1].term.args[1]) is lo:
        yield compared(request, 0, entries)
    elif entries and lo.op == "num" and lo.value > start.value:
        yield _without_head(request, start)


def _without_head(request: Request, start: Expr) -> Estimate:
    scope, term, (body, lo, hi) = request.scope, request.term, request.term.args
    whole = node("sum", (body, start, hi))
    rule = logic.Cut(whole, lo - 1)
    head = rule.pieces()[0]

    def identity() -> Fact:
        return moves.deduce(scope, call("==", term, whole - head), [(-ONE, by_rule(scope, rule)())])

    return composed(request, identity, [(ONE, request.exact(whole)), (-ONE, request.exact(head))])


def euler_integral(request: Request) -> Iterator[Estimate]:
    """t^(a − 1) times exp(−c·t^p) over (0,∞), or times (1 − t)^(b − 1) over (0,1)."""
    scope, (_, lo, hi) = request.scope, request.term.args
    t, _, body = request.inside()
    if request.term.op != "integral" or lo is not ZERO or hi not in (ONE, INFINITY):
        return
    constant, a, b, rates = ONE, ONE, ONE, []
    for base, exponent in _powers(body):
        if t.value not in base.variables | exponent.variables:
            constant *= _raised(base, exponent)
        elif base is call("exp", 1):
            rates.append(exponent)
        elif base in (t, call("abs", t), 1 - t):
            a, b = (a, b + exponent) if base is 1 - t else (a + exponent, b)
        else:
            return
    if hi is ONE and not rates and t.value not in (a + b).variables:
        yield compared(request, 0, [(constant, _entry(scope, "beta", a, b))])
    elif hi is INFINITY and rates and b is ONE:
        exponent = add(*rates)
        p = add(*[n for base, n in _powers(terms_of(exponent)[0]) if base is t])
        c = moves.simplified(scope, -substituted(exponent, {t.value: ONE}))
        if t.value not in (a + p).variables:
            yield compared(request, 0, [(constant, _entry(scope, "euler", a, c, p))])


def mirrored(request: Request) -> Iterator[Estimate]:
    """The table's integrals are over the right half-line."""
    if request.term.args[1:] == (MINUS_INFINITY, ZERO):
        rule = logic.Reindex(request.term, ZERO, -1)
        yield composed(request, by_rule(request.scope, rule), [(ONE, request.exact(rule.changed()))])


def term_by_term(request: Request) -> Iterator[Estimate]:
    """The body is a sum, and each summand has an estimate."""
    k, _, body = request.inside()
    sums = [factor for factor in factors_of(body) if factor.op == "add" and k.value in factor.variables]
    if sums and request.term.op != "prod":
        others = list(factors_of(body))
        others.remove(sums[0])
        pieces = [with_body(request.term, closed(mul(*others, each), k.value)) for each in sums[0].args]
        estimates = [next(request.of(piece), None) for piece in pieces]
        if all(estimates):
            yield compared(request, 0, [(ONE, estimate) for estimate in estimates if estimate])


def by_freezing(request: Request) -> Iterator[Estimate]:
    """Some factors of the body are greatest, or least, at an end; and the rest has a closed form."""
    t, inner, body = request.inside()
    if request.term.op == "prod" or not request.side:
        return
    factors = factors_of(body)
    moving = [place for place, factor in enumerate(factors) if t.value in factor.variables]
    choices = [chosen for size in (1, 2, len(moving)) for chosen in combinations(moving, size)]
    ends = [end for end in request.term.args[1:] if not is_infinite(end)]
    for shift in (ONE, t, 1 / t) if request.term.op == "integral" else (ONE,):
        for chosen in islice(dict.fromkeys(choices), 8):
            frozen = mul(shift, *[factors[place] for place in chosen])
            rest = mul(*[factor for place, factor in enumerate(factors) if place not in chosen]) / shift
            for c in (substituted(frozen, {t.value: end}) for end in ends):
                has_class = any(part.op == "apply" for part in opaque_parts(frozen))
                with suppress(Stuck):
                    if has_class or moves.looks_true(inner, moves.bound(body, c * rest, request.side)):
                        reference = request.exact(with_body(request.term, closed(rest, t.value)))
                        yield compared(request, request.side, [(c, reference)])
