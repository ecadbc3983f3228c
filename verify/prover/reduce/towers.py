"""Which uses of the tower rule to offer: Y − E[Y | G], times a function of G, averages to 0."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from verify.kernel import logic
from verify.kernel.binders import is_random, opaque_parts
from verify.kernel.logic.linear import is_function_of
from verify.kernel.terms import ONE, Expr, terms_of
from verify.prover.reduce.forms import at, slope
from verify.prover.reduce.space import Space

_MOST_WEIGHTS = 8


def conditionals_about(facts: Iterable[Expr], terms: Sequence[Expr]) -> list[Expr]:
    """The conditional means, in the facts, of what the terms hold."""
    held = opaque_parts(*terms)
    conditionals = [part for part in opaque_parts(*facts) if part.op == "conditional"]
    return [each for each in conditionals if any(part in held for part in opaque_parts(each.args[0]))]


def towers(
    target: Expr, terms: Sequence[Expr], lines: Sequence[Expr], instances: Sequence[Expr], known: Sequence[Expr]
) -> Iterator[logic.Tower]:
    """The weight is what the target has of Y, or one of the functions of G that occur.

    `terms` are those of the means, and `lines` and `instances` are the gaps of the facts that take multipliers.
    """
    for conditional in opaque_parts(*terms, *lines, *known):
        if conditional.op == "conditional":
            y, *given = conditional.args
            rates = [_rate(term, conditional, known) for term in (target, *terms)]
            tangents = [slope(each, y) for each in instances if conditional in opaque_parts(each)]
            pieces = [rates[0], *given, *filter(is_random, opaque_parts(*terms, *lines)), *tangents, *rates]
            pieces += [piece for each in rates for piece in terms_of(each)]
            weights = [each for each in pieces if is_function_of(each, given) and is_random(each)]
            for weight in list(dict.fromkeys([ONE, *weights]))[:_MOST_WEIGHTS]:
                yield logic.Tower(conditional, weight)


def _rate(term: Expr, conditional: Expr, known: Sequence[Expr]) -> Expr:
    """The slope in Y at E[Y | G]; or, if Y takes only two values, that of the chord between them."""
    y = conditional.args[0]
    for condition in known:
        if condition.op == "or" and all(case.op == "==" and y in case.args for case in condition.args):
            ends = [side for case in condition.args for side in case.args if side.op == "num"]
            if len(ends) == 2:
                chord = (at(term, {y: ends[1]}) - at(term, {y: ends[0]})) / (ends[1] - ends[0])
                return Space([chord]).simplified(chord)
    return at(slope(term, y), {y: conditional})
