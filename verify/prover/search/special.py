"""Tactics for log Γ and its derivatives, and for functions with an inverse."""

from __future__ import annotations

import math
from collections.abc import Iterator
from fractions import Fraction

from verify.kernel.algebra.normal_form import open_range, quotient, sign, simplified
from verify.kernel.calculus import derivative
from verify.kernel.check import Lemma
from verify.kernel.functions import record
from verify.kernel.goals import Box, Goal, goal
from verify.kernel.limits import limit
from verify.kernel.ranges import Span
from verify.kernel.rules import Combine, Descend, Invert, Isolate, Side, Stirling
from verify.kernel.terms import ONE, Expr, call, parts, split_coefficient, substitute, var
from verify.prover.search.forms import Plan, atoms, coefficients, fresh_name
from verify.prover.search.sampling import guess, plausible

_SHIFTS = ((-1, 0), (1,), (3,), (8,))
"""An envelope is sharper at a larger argument, and the recurrence leads back from there."""
_MOST_TERMS = 4


def gamma_parts(expr: Expr) -> list[Expr]:
    return [part for part in parts(expr) if part.variables and record(part.op).envelope]


def invertible_parts(expr: Expr) -> list[Expr]:
    return [part for part in parts(expr) if part.variables and record(part.op).inverse]


def _linear(expr: Expr, box: Box, atom: Expr) -> tuple[Expr, Side] | None:
    """The atom's coefficient and its seeming sign, if the formula is linear in it."""
    form = quotient(expr, box)
    if atom not in form.generators or max(by_degree := coefficients(expr, box, atom)) != 1:
        return None
    coefficient = by_degree[1] / form.expr(form.denominator)
    side = guess(coefficient, box)
    return (coefficient, 1 if side > 0 else -1) if side else None


def _bound(part: Expr, side: Side, terms: int, box: Box) -> tuple[Expr, Stirling]:
    """The first partial sum with at least this many terms that lies on the given side of the part."""
    envelope = record(part.op).envelope
    assert envelope is not None
    if guess(envelope(part.args[0], terms).next_term, box) != side:
        terms += 1
    return envelope(part.args[0], terms).partial_sum, Stirling(part, terms, side)


def _enveloped(claim: Goal, shift: int, terms: int) -> Plan | None:
    """The goal, once every atom gives way to its envelope; unless what is then left looks false."""
    rest, box, strict = claim
    products: list[tuple[tuple[Expr, int], ...]] = []
    lemmas: Plan = []
    for atom in atoms(claim.expr, box):
        multiple, inner = split_coefficient(atom.args[0]) if atom.op == "exp" else (Fraction(1), atom)
        if record(inner.op).envelope is None:
            continue
        if (linear := _linear(claim.expr, box, atom)) is None:
            return None
        coefficient, side = linear
        argument = inner.args[0] + shift
        shifted = call(inner.op, argument) if sign(argument, box) == 1 else inner
        partial_sum, step = _bound(shifted, side, terms, box)
        distance = side * (shifted - partial_sum)
        if atom is inner:
            lemmas.append(Lemma(goal(distance, box, strict and not products), step))
        else:
            distance = side * (atom - call("exp", multiple * (inner - side * distance)))
        products.append(((side * coefficient, 1), (distance, 1)))
        rest -= side * coefficient * distance
    if not products or not plausible(goal(rest, box)):
        return None
    return [Lemma(claim, Combine((*products, ((simplified(rest, box), 1),)))), *lemmas]


def by_envelopes(claim: Goal) -> Iterator[Plan]:
    """Put a partial sum of Stirling's series for each atom. Short sums and small shifts come first."""
    for shifts in _SHIFTS:
        for terms in range(_MOST_TERMS):
            yield from list(filter(None, (_enveloped(claim, shift, terms) for shift in shifts))) or [[]]


def _monic(claim: Goal, atom: Expr) -> tuple[Goal, Plan] | None:
    """The goal divided by the size of an atom's coefficient, and the lemma that leads back to it."""
    expr, box, strict = claim
    if (linear := _linear(expr, box, atom)) is None:
        return None
    weight = simplified(linear[1] * linear[0], box)
    if weight is ONE:
        return claim, []
    form = simplified(expr / weight, box)
    return goal(form, box, strict), [Lemma(claim, Combine((((form, 1), (weight, 1)),)))]


def descend(claim: Goal, variable: str) -> Iterator[Plan]:
    """By the recurrence, h(x) − h(x + p) is often elementary."""
    moving = [atom for atom in gamma_parts(claim.expr) if variable in atom.variables]
    if not moving or claim.box[variable].hi is not None:
        return
    slopes = [simplified(derivative(atom.args[0], variable), claim.box) for atom in moving]
    if any(slope.op != "num" for slope in slopes) or (monic := _monic(claim, moving[0])) is None:
        return
    (expr, box, _), lead_in = monic
    period = Fraction(math.lcm(*[slope.value.denominator for slope in slopes]))
    if variable in box and plausible(goal(expr - substitute(expr, {variable: var(variable) + period}), box)):
        value = limit(expr, box, variable, 1)
        if isinstance(value, Expr):
            yield [*lead_in, Lemma(monic[0], Descend(variable, period, value))]


def isolate(claim: Goal) -> Iterator[Plan]:
    """Apply the inverse to both sides."""
    for part in invertible_parts(claim.expr):
        if (linear := _linear(claim.expr, claim.box, part)) and (monic := _monic(claim, part)):
            (expr, box, _), lead_in = monic
            bound = simplified(part - linear[1] * expr, box)
            if part not in parts(bound):
                yield [*lead_in, Lemma(monic[0], Isolate(part, bound, linear[1]))]


def _solved(argument: Expr, variable: str, u: Expr, box: Box) -> Expr | None:
    """The variable as a formula in u, for an argument u that is affine in it."""
    slope = simplified(derivative(argument, variable), box)
    if variable in slope.variables or not guess(slope, box):
        return None
    return (u - simplified(argument - slope * var(variable), box)) / slope


def _spans(value: Expr, box: Box) -> list[Span]:
    """Spans that hold the value: one with round ends, and the tightest that is known."""
    lo, hi, _, _ = tight = open_range(value, box)
    rounded = Span(None if lo is None else Fraction(math.floor(lo)), None if hi is None else Fraction(math.ceil(hi)))
    return list(dict.fromkeys([rounded, tight]))


def invert(claim: Goal) -> Iterator[Plan]:
    """Take the function's value as the variable: x = w·exp(w), or x = erf(w)."""
    expr, box, _ = claim
    fresh = fresh_name(box)
    for part in invertible_parts(expr):
        for variable in sorted(part.variables):
            if solved := _solved(part.args[0], variable, var(fresh), box):
                yield from ([Lemma(claim, Invert(part, variable, solved, fresh, span))] for span in _spans(part, box))
