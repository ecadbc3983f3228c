"""Antiderivatives and antidifferences, proposed by SymPy. The kernel checks each one that is used."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.kernel.binders import is_opaque, opaque_parts
from verify.kernel.budget import remembered, spend
from verify.kernel.definitions import expand
from verify.kernel.functions import KINKS, POLYGAMMAS
from verify.kernel.rules.regions import branch, switch
from verify.kernel.terms import COMPARISONS, ZERO, Expr, call, combine, parts, replace, split_coefficient, walk
from verify.prover.reduce import moves
from verify.prover.reduce.scope import Scope, Stuck

_KEPT = frozenset(("integer_power", "factorial", "binomial", "Gamma", "floor", "ceil"))
_MOST_CALLS = 250_000
"""Of Python functions within SymPy, which has no limit of its own."""
_STEPS_PER_PROPOSAL = 500


def next_switch(body: Expr, t: Expr) -> Expr | None:
    """An innermost kink or comparison that moves with the variable."""
    outside = walk(body, into=lambda part: () if is_opaque(part) else part.args)
    return next((part for part in outside if part.op in (*KINKS, *COMPARISONS) and t.value in part.variables), None)


def resolved(inner: Scope, body: Expr, t: Expr) -> Expr:
    """The body, with each branch that the samples always take. It stops at the first that they do not."""
    body = expand(body, _KEPT)
    while (part := next_switch(body, t)) and (side := moves.seeming_sign(inner, switch(part))):
        body = replace(body, {part: branch(part, side)})
    if split_coefficient(body)[0] == 0:
        return ZERO
    return body


class _TooLong(BaseException):
    """SymPy catches ordinary exceptions."""


def _bounded(work: Callable[[], Any]) -> Any:
    calls = 0

    def count(frame: object, event: str, arg: object) -> None:
        nonlocal calls
        if (calls := calls + 1) > _MOST_CALLS:
            raise _TooLong

    before = sys.gettrace()
    sys.settrace(count)
    try:
        return work()
    except (_TooLong, Exception):  # SymPy fails in many ways, and a failure only means no proposal
        return None
    finally:
        sys.settrace(before)


def _proposed(inner: Scope, body: Expr, t: Expr, method: Callable[[Any, Any], Any]) -> Expr:
    body = resolved(inner, body, t)
    if next_switch(body, t) or any(t.value in part.variables for part in opaque_parts(body)):
        raise Stuck("the body is no smooth formula")
    space = moves.space_of(inner, body, t)
    positive = frozenset(name for name, span in space.spans.items() if span.lo is not None and span.lo >= 0)
    if moves.seeming_sign(inner, t) == 1:
        positive |= t.variables
    powers = [part for part in parts(space.plain(body)) if part.op == "integer_power"]
    found = _by_sympy(
        _with_powers(space.plain(body), "pow", {part.args[0] for part in powers}), t.value, positive, method
    )
    if found is None:
        raise Stuck("SymPy proposes nothing")
    # A logarithm's argument is known only up to its sign.
    for part in parts(found):
        if part.op == "log" and not np.any(space.values(space.original(part.args[0]), space.points) > 0):
            found = replace(found, {part: call("log", -part.args[0])})
    if method is _antidifference:
        found = _with_powers(found, "integer_power", {part.args[0] for part in powers})
    return space.original(found)


def _with_powers(expr: Expr, op: str, bases: set[Expr]) -> Expr:
    done: dict[Expr, Expr] = {}
    for part in parts(expr):
        is_chosen = part.op in ("pow", "integer_power") and part.args[0] in bases
        done[part] = combine(op if is_chosen else part.op, tuple(done[arg] for arg in part.args), part.value)
    return done[expr]


@remembered
def _by_sympy(body: Expr, variable: str, positive: frozenset[str], method: Callable[[Any, Any], Any]) -> Expr | None:
    import sympy  # slow to import

    from verify.syntax.symbolic import from_sympy, to_sympy

    spend(_STEPS_PER_PROPOSAL)  # the same for each, as SymPy's cache makes its own count vary
    symbols = {
        name: sympy.Symbol(name, real=True, positive=name in positive or None) for name in {*body.variables, variable}
    }
    found = _bounded(lambda: method(to_sympy(body, symbols), symbols[variable]))
    try:
        return None if found is None or found.has(sympy.I) else from_sympy(found)
    except InputError:
        return None


def _generic(expr: Any) -> Any:
    """Without the special cases, such as the exponent −1."""
    import sympy

    return expr.replace(lambda part: isinstance(part, sympy.Piecewise), lambda part: part.args[0].expr)


def _collected(expr: Any, t: Any) -> Any:
    """With the exponentials of each term joined, and their exponents as polynomials in t."""
    import sympy

    joined = sympy.powsimp(sympy.expand(expr, power_exp=False, power_base=False, log=False))
    return joined.replace(sympy.exp, lambda exponent: sympy.exp(sympy.collect(sympy.expand(exponent), t)))


def _antiderivative(f: Any, t: Any) -> Any:
    import sympy
    from sympy.integrals.manualintegrate import manualintegrate

    if f.is_rational_function(t):
        return sympy.integrate(f, t)
    total = 0
    for term in sympy.Add.make_args(_collected(f, t) if f.has(sympy.exp) else f):
        constant, moving = term.as_independent(t, as_Add=False)
        found = _gaussian(moving, t) or manualintegrate(moving, t)
        if found.has(sympy.Integral):
            return None
        total += constant * _generic(found)
    return total


def _gaussian(f: Any, t: Any) -> Any:
    """For a polynomial times exp(at² + bt + c) with a < 0, by parts. erfc keeps its digits in the upper tail."""
    import sympy

    weight, rest = f.as_independent(sympy.exp, as_Add=False)
    if not isinstance(rest, sympy.exp) or not (weight.is_polynomial(t) and rest.exp.is_polynomial(t)):
        return None
    if sympy.degree(rest.exp, t) != 2:
        return None
    a, b, c = sympy.Poly(rest.exp, t).all_coeffs()
    if a.is_positive:
        return None
    found = sympy.Integer(0)
    while sympy.degree(weight, t) > 0:
        quotient, remainder = sympy.div(weight, 2 * a * t + b, t)
        found, weight = found + quotient * rest, sympy.expand(remainder - sympy.diff(quotient, t))
    width = sympy.sqrt(-a)
    tail = sympy.erfc(width * t - b / (2 * width)) * sympy.sqrt(sympy.pi) / (2 * width)
    return found - weight * sympy.exp(c - b**2 / (4 * a)) * tail


def _antidifference(f: Any, k: Any) -> Any:
    """G with G(k) − G(k − 1) = f(k)."""
    import sympy
    from sympy.concrete.gosper import gosper_term

    ratio = sympy.powsimp(sympy.powdenest(sympy.expand_power_exp(f.subs(k, k + 1) / f), force=True))
    if not f.has(k):
        return f * k
    if not (ratio := sympy.expand(ratio) if ratio.has(sympy.exp) else ratio).has(k):
        return f.subs(k, k + 1) / (ratio - 1)
    if f.is_polynomial(k):
        return sympy.factor(sympy.summation(f.subs(k, j := sympy.Dummy()), (j, 1, k)))
    if not f.has(sympy.log) and (factor := gosper_term(f, k)) is not None:
        return sympy.powsimp(sympy.factor(sympy.combsimp((f * factor).subs(k, k + 1))))
    if f.is_rational_function(k):
        f = sympy.apart(f, k)
    f = f.replace(sympy.log, lambda argument: _logarithms(argument, k))
    terms = sympy.Add.make_args(sympy.expand_mul(f, deep=False))
    return sum(_of_term(term, k) for term in terms)


def _logarithms(argument: Any, k: Any) -> Any:
    """The logarithm of a rational function, factor by factor."""
    import sympy

    factors = [part.as_base_exp() for part in sympy.Mul.make_args(sympy.factor(argument))]
    return sympy.Add(*[n * sympy.log(base) for base, n in factors])


def _of_term(term: Any, k: Any) -> Any:
    """For a polynomial, or a logarithm or a negative power of a linear function, which sum to polygammas."""
    import sympy

    if term.is_polynomial(k):
        return _antidifference(term, k)
    constant, moving = term.as_independent(k, as_Add=False)
    line, power = (moving.args[0], 0) if isinstance(moving, sympy.log) else moving.as_base_exp()
    a, _ = sympy.Poly(line, k).all_coeffs()
    order = -int(power)
    if order != -power or not 0 <= order < len(POLYGAMMAS) or not (a.is_positive or a.is_negative):
        raise ValueError("the term has no antidifference here")
    # line/|a| moves by steps of 1, upwards or downwards.
    size, way = abs(a), sympy.sign(a)
    u = sympy.expand(line / size) + (1 if way > 0 else 0)
    if order == 0:
        return constant * (k * sympy.log(size) + way * sympy.loggamma(u))
    scale = (-1) ** (order - 1) / sympy.Integer(math.factorial(order - 1)) / size**order
    return constant * way * scale * sympy.polygamma(order - 1, u)


def antiderivative(inner: Scope, body: Expr, t: Expr) -> Expr:
    return _proposed(inner, body, t, _antiderivative)


def antidifference(inner: Scope, body: Expr, k: Expr) -> Expr:
    return _proposed(inner, body, k, _antidifference)
