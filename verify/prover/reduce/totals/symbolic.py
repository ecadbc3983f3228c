"""Antiderivatives and antidifferences from SymPy, within a bounded amount of work."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

import sympy
from sympy.concrete.gosper import gosper_term
from sympy.integrals.manualintegrate import manualintegrate
from sympy.integrals.rationaltools import ratint

from verify.errors import InputError
from verify.kernel.budget import remembered, spend
from verify.kernel.functions import POLYGAMMAS
from verify.kernel.terms import Expr, call, parts, replace
from verify.syntax.symbolic import from_sympy, to_sympy

_MOST_CALLS = 1_000_000
"""Of Python functions within SymPy, which has no limit of its own."""
_STEPS_PER_PROPOSAL = 500
"""The same for each, since SymPy's cache makes its own count depend on what ran before."""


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


@remembered
def proposed(method: str, body: Expr, variable: str, positive: frozenset[str]) -> Expr | None:
    spend(_STEPS_PER_PROPOSAL)
    names = {*body.variables, variable}
    symbols = {name: sympy.Symbol(name, real=True, positive=name in positive or None) for name in names}
    body = replace(body, {part: call("pow", *part.args) for part in parts(body) if part.op == "integer_power"})
    find = _antiderivative if method == "antiderivative" else _antidifference
    found = _bounded(lambda: find(to_sympy(body, symbols), symbols[variable]))
    try:
        return None if found is None or found.has(sympy.I) else from_sympy(found)
    except InputError:
        return None


def _antiderivative(f: Any, t: Any) -> Any:
    """Without the special cases, such as the exponent −1."""
    found = ratint(f, t, real=True) if f.is_rational_function(t) else manualintegrate(f, t)
    return found.replace(lambda part: isinstance(part, sympy.Piecewise), lambda part: part.args[0].expr)


def _antidifference(f: Any, k: Any) -> Any:
    if f.is_rational_function(k):
        f = sympy.apart(f, k)
    elif f.has(sympy.log):
        f = f.replace(sympy.log, _logarithms)
    else:
        return sympy.powsimp(sympy.factor(sympy.combsimp((f * gosper_term(f, k)).subs(k, k + 1))))
    return sum(_of_term(term, k) for term in sympy.Add.make_args(sympy.expand_mul(f, deep=False)))


def _logarithms(argument: Any) -> Any:
    """The logarithm of a rational function, factor by factor."""
    factors = [part.as_base_exp() for part in sympy.Mul.make_args(sympy.factor(argument))]
    return sympy.Add(*[n * sympy.log(base) for base, n in factors])


def _of_term(term: Any, k: Any) -> Any:
    """For a polynomial; or for a logarithm or a negative power of a linear function, which sum to polygammas."""
    if term.is_polynomial(k):
        return sympy.summation(term.subs(k, j := sympy.Dummy()), (j, 1, k))
    constant, moving = term.as_independent(k, as_Add=False)
    line, power = (moving.args[0], 0) if isinstance(moving, sympy.log) else moving.as_base_exp()
    slope, _ = sympy.Poly(line, k).all_coeffs()
    order = -int(power)
    if order != -power or not 0 <= order < len(POLYGAMMAS) or not (slope.is_positive or slope.is_negative):
        raise ValueError("the term has no antidifference here")
    # line/|slope| moves by steps of 1, upwards or downwards.
    size, way = abs(slope), sympy.sign(slope)
    u = sympy.expand(line / size) + (1 if way > 0 else 0)
    if order == 0:
        return constant * (k * sympy.log(size) + way * sympy.loggamma(u))
    scale = (-1) ** (order - 1) / sympy.Integer(math.factorial(order - 1)) / size**order
    return constant * way * scale * sympy.polygamma(order - 1, u)
