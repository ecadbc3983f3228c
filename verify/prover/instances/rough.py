"""The interpreter, for statements with series, integrals or named laws. It judges only a gap well above its error."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import mpmath

from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.terms import Expr
from verify.prover.instances.interpreter import Interpreter, Place

_ERROR = 1e-8
"""The most that a sum or an integral may be off by, as a share of its size."""
_TIE = 1e-6
_mp = mpmath.mp.clone()
_mp.dps = 12


def _settled(value: Any, error: Any) -> Any:
    if not (_mp.isfinite(value) and error <= _ERROR * abs(value) + 1e-300):
        raise NoValue("a sum or an integral does not settle")
    return value


def _integral(f: Callable[[Any], Any], *ends: Any) -> Any:
    """In two ways, since the rule's own estimate of its error misses a kink or a narrow peak."""
    lo, hi = ends[0], ends[-1]
    middle = (2 * lo + hi) / 3 if _mp.isfinite(lo + hi) else lo + 1 if _mp.isfinite(lo) else min(hi - 1, 0.3)
    whole, parted = (_mp.quad(f, points, maxdegree=5) for points in (ends, [lo, middle, hi]))
    return _settled(whole, abs(whole - parted))


def _series(f: Callable[[Any], Any], first: Any) -> Any:
    whole, parted = _mp.nsum(f, [first, _mp.inf]), f(first) + _mp.nsum(f, [first + 1, _mp.inf])
    return _settled(whole, abs(whole - parted))


class RoughInterpreter(Interpreter):
    def value(self, term: Expr, at: Place) -> Any:
        if term.op in ("<", "<=", "==", ">", ">=") and not at.local:
            left, right = (self.value(side, at) for side in term.args)
            if abs(right - left) <= _TIE * (abs(left) + abs(right)):
                return term.op not in ("<", ">") or left != right
        return super().value(term, at)

    def _calculus(self, term: Expr, at: Place) -> Any:
        body, variable, *ends = term.args
        if term.op == "diff" or (term.op != "integral_over" and ends[1].op != "oo"):
            return super()._calculus(term, at)

        def f(x: Any) -> Any:
            return self.value(body, at.bind(variable.value, self.number(x)))

        lo, hi = (_mp.mpf(self.value(end, at)) for end in ends)
        if term.op == "integral_over":
            return self.number(_integral(f, lo, hi) if lo < hi else -_integral(f, hi, lo) if hi < lo else 0)
        return self.number(_series(f, lo) if term.op == "sum_over" else _mp.exp(_series(lambda k: _mp.log(f(k)), lo)))

    def _moment(self, term: Expr, at: Place) -> Any:
        (name, family), *others = self.statement.random.items()
        if others or family.length or not family.law or (term.op == "expectation" and len(term.args) > 1):
            raise NoValue("only one named law is integrated")
        law, parameters = family.law.name, [_mp.mpf(self.value(each, at)) for each in family.law.parameters]

        def mean(*factors: Expr) -> Any:
            def f(x: Any) -> Any:
                return _mp.fprod(self.value(factor, at.bind(name, self.number(x))) for factor in factors)

            return self.number(_against(law, parameters, f))

        if term.op in ("expectation", "probability"):
            return mean(term.args[0])
        return mean(term.args[0], term.args[-1]) - mean(term.args[0]) * mean(term.args[-1])


def _against(law: str, parameters: list[Any], f: Callable[[Any], Any]) -> Any:
    match law, parameters:
        case "Normal", [centre, variance]:
            return _integral(lambda x: f(x) * _mp.npdf(x, centre, _mp.sqrt(variance)), -_mp.inf, centre, _mp.inf)
        case "Uniform", [lo, hi]:
            return _integral(f, lo, hi) / (hi - lo)
        case "Exponential", [rate]:
            return _integral(lambda x: f(x) * rate * _mp.exp(-rate * x), 0, _mp.inf)
        case "Poisson", [rate] if rate < 30:
            return _series(lambda k: f(k) * _mp.exp(-rate) * rate**k / _mp.factorial(k), 0)
        case "Binomial", [n, p] if n < 200:
            return _mp.fsum(f(k) * _mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(int(n) + 1))
    raise NoValue("this law is not integrated")
