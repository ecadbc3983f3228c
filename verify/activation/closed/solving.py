"""Solutions of one equation, as trees. They are only candidates: whoever asks for them has them proved."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from itertools import islice

import sympy

from verify.activation.closed.balls import Term
from verify.activation.closed.inverse import solutions
from verify.activation.closed.symbols import R, T
from verify.errors import InputError
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr
from verify.syntax.symbolic import from_sympy, to_sympy

FAILURES = (NotImplementedError, ValueError, TypeError, ArithmeticError, sympy.polys.BasePolynomialError)
"""The ways in which SymPy gives up."""
_MOST = 40


def symbols_of(parameters: Mapping[str, Range]) -> dict[str, Term]:
    symbols = {"t": T}
    for name, found in parameters.items():
        span = found.hull(name)[0]
        is_positive = span.lo is not None and (span.lo > 0 or (span.lo == 0 and not span.lo_closed))
        symbols[name] = sympy.Symbol(name, **{"positive" if is_positive else "real": True})
    return symbols


def candidates(formula: Expr, level: Expr, parameters: Mapping[str, Range]) -> list[Expr]:
    """Formulas for the t at which the formula has this level. A level in t gives candidates for the inverse."""
    symbols, found = symbols_of(parameters), []
    value = R if "t" in level.variables else to_sympy(level, symbols)
    with suppress(*FAILURES):
        for solution in islice(solutions(to_sympy(formula, symbols), value, T), _MOST):
            with suppress(InputError):
                found.append(from_sympy(solution[T].xreplace({R: to_sympy(level, symbols)})))
    return found
