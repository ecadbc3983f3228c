"""For a family, checks at a few members are not enough: the identities are proved for every value of the parameters."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, product

import sympy
from msgspec.structs import replace

from verify.activation.closed.balls import Term
from verify.activation.closed.cases import Rows
from verify.activation.closed.conjugate import Branch, value_at
from verify.activation.closed.symbols import P, R, T, Y
from verify.analysis.proving import attempt, derived
from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr
from verify.syntax.symbolic import from_sympy

Identity = tuple[Term, Term, Mapping[Term, tuple[Term, Term]]]
"""Two sides, and the open interval of each of their variables."""


def proved_for_all(
    parameters: Mapping[str, Range],
    terms: Sequence[Term],
    g: Rows,
    branches: Sequence[Branch],
    d: Rows,
    tested: Verdict,
) -> Verdict:
    """The proof, or else the verdict of the tests with a word on what stayed open."""
    steps = []
    for left, right, scores in _identities(terms, g, branches, d):
        try:
            ranges = {x.name: Range(_end(lo), _end(hi)) for x, (lo, hi) in scores.items()}
            sides = from_sympy(left), from_sympy(right)
        except InputError:
            return replace(tested, open_goals=(f"{left} = {right}, which has a function that the prover lacks",))
        used = {name: found for name, found in ranges.items() if any(name in side.variables for side in sides)}
        steps.append(attempt(sides[0], "==", sides[1], {**parameters, **used}))
        if steps[-1].status != "proved":
            return replace(tested, open_goals=(steps[-1].reading or steps[-1].summary,))
    laws = "g′ = a, f′(a(t)) = t and f(a(t)) + g(t) = t·a(t)" if branches else "g′ = a"
    return derived(f"Proved for every value of the parameters, piece by piece: {laws}.", steps)


def _end(term: Term) -> Expr | None:
    return None if term.is_infinite else from_sympy(term)


def _identities(terms: Sequence[Term], g: Rows, branches: Sequence[Branch], d: Rows) -> Iterator[Identity]:
    """Derivatives are elementary where g and f need not be. Each function is then fixed by its value at one point."""
    spans = [(row.where[0].lo, row.where[0].hi) for row in g]
    for row, term, span in zip(g, terms, spans, strict=True):
        yield row.value.diff(T), term, {T: span}
    yield (
        sympy.Piecewise(
            *[(value_at(row.value, sympy.S.Zero), span[1] >= 0) for row, span in zip(g, spans, strict=True)]
        ),
        sympy.S.Zero,
        {},
    )
    for before, after in pairwise(g):
        yield _gap(before.value - after.value, before.where[0].hi), sympy.S.Zero, {}
    rising = [(branch, terms[spans.index(span)], span) for branch in branches if (span := branch[2:4]) in spans]
    for branch, term, span in rising:
        yield branch.link.xreplace({R: term}), T, {T: span}
        if d:
            yield branch.conjugate.diff(R).xreplace({R: term}), T, {T: span}
            anchor = next((end for end in span if not end.is_infinite), sympy.S.Zero)
            yield _gap(branch.conjugate.xreplace({R: term}) + branch.potential - T * term, anchor), sympy.S.Zero, {}
    for (first, label, label_span), (second, prediction, span) in product(rising, rising) if d else ():
        (row,) = [row for row in d if [where[1:3] for where in row.where] == [first[:2], second[:2]]]
        textbook = first.conjugate.xreplace({R: Y}) - (second.conjugate + (Y - R) * second.link).xreplace({R: P})
        gap = sympy.expand_mul(row.value - textbook).xreplace({Y: label.xreplace({T: Y}), P: prediction})
        yield gap, sympy.S.Zero, {Y: label_span, T: span}


def _gap(term: Term, t: Term) -> Term:
    return sympy.expand_mul(value_at(term, t))
