"""Formulas as one would write them by hand. Signs are read at one point, so the result must be checked afterwards."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import sympy
from sympy import log

from verify.activation.closed.balls import Term, Values, agree, ball_of
from verify.activation.closed.substitutions import factored

_LONGEST = 120


def size(term: Term) -> int:
    return sum(1 for _ in sympy.preorder_traversal(term))


def with_real_logarithms(term: Term, at: Values) -> Term:
    """log(u) and log(−u) have the same derivative: keep the one that is real."""
    return term.replace(log, lambda u: log(-u) if ball_of(u, at) < 0 else log(u))


def without_absolute_values(term: Term, at: Values) -> Term:
    """SymPy makes these from such roots as √(t²)."""
    return term.replace(sympy.Abs, lambda u: -u if ball_of(u, at) < 0 else u)


def shorter(term: Term, places: Sequence[Values], variables: tuple[Term, ...]) -> Term:
    """The term tidied, if that is no longer and has the same value at these places."""
    neat = _tidied(term, places[0], variables)
    is_right = size(neat) <= size(term) * 1.25 + 4 and all(agree(ball_of(term, at), ball_of(neat, at)) for at in places)
    return neat if is_right else term


def _tidied(term: Term, at: Values, variables: tuple[Term, ...]) -> Term:
    """Logarithms and roots split over their factors, like terms collected, and the logarithms joined again."""
    if size(term) > 4 * _LONGEST:
        return term
    if term.has(log):
        term = term.replace(sympy.atanh, lambda u: (log(1 + u) - log(1 - u)) / 2)
    split = term.replace(lambda part: part.is_Pow and not part.exp.is_Integer, lambda part: _root(part, at))
    split = without_absolute_values(split, at)
    split = split.replace(log, lambda u: _logarithm(u, at))
    groups: dict[Term, list[Term]] = defaultdict(list)
    for summand in _summands(split):
        factors = sympy.Mul.make_args(summand)
        kernel = sympy.Mul(*[f for f in factors if f.func is log or not f.is_rational_function(*variables)])
        groups[kernel].append(summand / kernel)
    coefficients = {kernel: _coefficient(parts) for kernel, parts in groups.items()}
    return _joined(coefficients, at)


def _summands(term: Term) -> list[Term]:
    """The term multiplied out, with nothing touched inside a function or a divisor."""
    if term.is_Add:
        return [summand for part in term.args for summand in _summands(part)]
    factors = term.args if term.is_Mul else [term.base] * int(term.exp) if _is_small_power(term) else ()
    if not factors:
        return [term]
    products = [sympy.S.One]
    for factor in factors:
        products = list(sympy.Add.make_args(sympy.Add(*[a * b for a in products for b in _summands(factor)])))
    return products


def _is_small_power(term: Term) -> bool:
    return bool(term.is_Pow and term.base.is_Add and term.exp.is_Integer and 1 < term.exp <= 4)


def _positive_factors(term: Term, at: Values) -> list[tuple[Term, Term]]:
    """Pairs (base, exponent) whose product is ±term, with every base positive at the point."""
    pairs = []
    for factor in sympy.Mul.make_args(factored(term)):
        base, n = (factor, sympy.S.One) if factor.func is sympy.exp else factor.as_base_exp()
        if base.is_Mul:
            pairs += [(inner, k * n) for inner, k in _positive_factors(base, at)]
        elif base != -1:
            pairs.append((-base if ball_of(base, at) < 0 else base, n))
    return pairs


def _root(power: Term, at: Values) -> Term:
    if not power.base.free_symbols or size(power) > _LONGEST:
        return power
    if (square := power.base - 1).is_Pow and square.exp == 2 and square.base.func is sympy.sinh:
        return sympy.cosh(square.base.args[0]) ** (2 * power.exp)
    pairs = _positive_factors(power.base, at)
    if not any((n * power.exp).is_Integer or n < 0 for base, n in pairs if base.free_symbols):
        return power
    under = sympy.expand(sympy.Mul(*[base for base, n in pairs if n == -1]))
    return sympy.Mul(*[base ** (n * power.exp) for base, n in pairs if n != -1]) * under**-power.exp


def _logarithm(argument: Term, at: Values) -> Term:
    if size(argument) > _LONGEST:
        return log(argument)
    if argument.has(sympy.tan, sympy.cot):
        argument = sympy.trigsimp(argument)
    pairs = _positive_factors(argument, at)
    return sympy.Add(*[n * (base.exp if base.func is sympy.exp else _split_number(base)) for base, n in pairs])


def _split_number(base: Term) -> Term:
    if not base.is_Rational:
        return log(base)
    (p, m), (q, n) = (sympy.perfect_power(k) or (k, 1) for k in (base.p, base.q))
    return m * log(p) - n * log(q)


def _coefficient(parts: list[Term]) -> Term:
    total = sympy.Add(*parts)
    if not total.is_Add or not total.free_symbols or size(total) > _LONGEST:
        return total
    return min(total, factored(total), key=size)


def _joined(coefficients: dict[Term, Term], at: Values) -> Term:
    """The sum of coefficient·kernel, with c·log(u) ± c·log(v) as one logarithm, and 1 − r rather than −(r − 1)."""
    terms, left = [], {kernel: c for kernel, c in coefficients.items() if c != 0}
    for kernel in sorted(left, key=lambda k: (not k.free_symbols, sympy.default_sort_key(k))):
        if (c := left.pop(kernel, None)) is None:
            continue
        if kernel.func is log:
            signs = {k: s for k in left if k.func is log for s in (1, -1) if sympy.expand(left[k] - s * c) == 0}
            left = {k: other for k, other in left.items() if k not in signs}
            way = -1 if ball_of(c, at) < 0 and any(s < 0 and k.free_symbols for k, s in signs.items()) else 1
            product = sympy.Mul(*[k.args[0] ** (way * s) for k, s in {kernel: 1, **signs}.items()])
            c, kernel = way * c, log(product)
        content, rest = c.as_content_primitive()
        factors = list(sympy.Mul.make_args(rest))
        for i, factor in enumerate(factors):
            if kernel != 1 and factor.is_Add and ball_of(factor, at) < 0:
                content, factors[i] = -content, -factor
        terms.append(c if kernel == 1 else sympy.Mul(content, *factors, kernel))
    return sympy.Add(*terms)
