"""Algebra that works on closed boxes and through kinks, for the tactics that use side conditions."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from flint import fmpq_mpoly

from verify.kernel.algebra.formal import SEALED, formal_quotient
from verify.kernel.algebra.ring import Ring
from verify.kernel.budget import remembered
from verify.kernel.functions import KINKS
from verify.kernel.rules import switch
from verify.kernel.terms import Expr, add, call, mul, parts, replace, split_coefficient, terms_of


def restored(expr: Expr, source: Expr) -> Expr:
    """A formula in the atoms of `source`'s formal quotient, written again with the usual functions."""
    distances = [call("abs", switch(part)) for part in parts(source) if part.op in KINKS]
    expr = replace(expr, {form.expr(form.numerator): d for d in distances if (form := formal_quotient(d)).generators})
    while sealed := {part: part.args[0] for part in parts(expr) if part.op == SEALED}:
        expr = replace(expr, sealed)
    return expr


def written(form: Ring, poly: fmpq_mpoly, source: Expr) -> Expr:
    return restored(form.expr(poly), source)


@remembered
def collected(expr: Expr) -> Expr:
    """As one quotient, multiplied out."""
    form = formal_quotient(expr)
    return written(form, form.numerator, expr) / written(form, form.denominator, expr)


@remembered
def summands(expr: Expr) -> dict[Expr, Fraction]:
    """Each monomial's coefficient, once products are multiplied out. A quotient stays whole."""
    found: dict[Expr, Fraction] = defaultdict(Fraction)
    for term in terms_of(expr):
        coefficient, rest = split_coefficient(term)
        if (form := formal_quotient(rest)).denominator.is_one():
            for c, monomial in form.terms(form.numerator):
                found[restored(monomial, expr)] += coefficient * c
        else:
            found[rest] += coefficient
    return {monomial: c for monomial, c in found.items() if c}


def spread(expr: Expr) -> list[Expr]:
    """The terms, with numbers multiplied into brackets."""
    c, rest = split_coefficient(expr)
    return [c * term for each in rest.args for term in spread(each)] if rest.op == "add" else [expr]


def total(terms: dict[Expr, Fraction]) -> Expr:
    return add(*[mul(c, monomial) for monomial, c in terms.items() if c])


def is_polynomial(expr: Expr) -> bool:
    moving = (part for part in parts(expr) if part.variables)
    return all(part.op in ("var", "add", "mul") or (part.op == "ipow" and part.value > 0) for part in moving)


def degree(expr: Expr) -> Fraction | None:
    """The degree of a formula that is homogeneous as it is written."""
    found: dict[Expr, Fraction | None] = {}
    for part in parts(expr):
        inner = [d for arg in part.args if (d := found[arg]) is not None]
        if not part.variables or part.op == "var":
            found[part] = Fraction(len(part.variables))
        elif len(inner) < len(part.args):
            found[part] = None
        elif part.op == "mul":
            found[part] = sum(inner, Fraction(0))
        elif part.op == "ipow" or (part.op == "pow" and part.args[1].op == "num"):
            found[part] = inner[0] * (part.value if part.op == "ipow" else part.args[1].value)
        elif part.op in ("add", *KINKS):
            found[part] = inner[0] if len(set(inner)) == 1 else None
        else:
            found[part] = None if any(inner) else Fraction(0)
    return found[expr]
