"""Quadratic forms whose coefficients may hold parameters, by completing one square after another."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.algebra.normal_form import quotient, sign, simplified
from verify.kernel.check import Lemma
from verify.kernel.goals import Box, Goal
from verify.kernel.ranges import Span
from verify.kernel.rules import Combine
from verify.kernel.terms import ONE, ZERO, Expr
from verify.prover.search.forms import Plan, coefficients
from verify.prover.search.sampling import guess, size


def _pivots(expr: Expr, box: Box) -> Iterator[tuple[Expr, Expr]]:
    """Pairs (a, ℓ), with a > 0, such that the formula less a·ℓ² lacks a variable."""
    form, found = quotient(expr, box), []
    denominator = form.expr(form.denominator)
    hidden = denominator.variables.union(*[g.variables for g in form.generators if g.op != "var"])
    for x, degree in zip(form.generators, form.numerator.degrees(), strict=False):
        if x.op == "var" and degree == 2 and x.value not in hidden:
            by_degree = coefficients(expr, box, x)
            found.append((box[x.value] != Span(), size(by_degree[2]), x.value, x, by_degree))
    for *_, x, by_degree in sorted(found, key=lambda row: row[:3]):
        if guess(a := simplified(by_degree[2] / denominator, box), box) == 1:
            yield a, simplified(x + by_degree.get(1, ZERO) / (2 * by_degree[2]), box)


def complete_squares(claim: Goal) -> Iterator[Plan]:
    rest, box, _ = claim
    squares: list[tuple[tuple[Expr, int], ...]] = []
    while rest.variables and sign(rest, box) is None:
        for a, linear in _pivots(rest, box):
            if guess(smaller := simplified(rest - a * linear**2, box), box) in (0, 1):
                squares.append(((a, 1), (linear, 2)))
                rest = smaller
                break
        else:
            break
    if len(squares) > 1:
        yield [Lemma(claim, Combine((((rest, 1),), *squares), ONE))]
