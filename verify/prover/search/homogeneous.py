"""Tactics for homogeneous and symmetric claims, such as those of the olympiads."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction

from verify.kernel.algebra.formal import agree
from verify.kernel.check import Lemma
from verify.kernel.goals import Goal, Unknown, goal
from verify.kernel.ranges import Span
from verify.kernel.rules import Closure, Multipliers, Split, Substitute, Symmetry, Term
from verify.kernel.rules.guards import unguard
from verify.kernel.smoothness import is_evident
from verify.kernel.terms import ZERO, Expr, add, combine, parts, substitute, terms_of, var
from verify.prover.search.collecting import collected, degree, summands, total
from verify.prover.search.conditions import comparisons
from verify.prover.search.forms import Plan, fresh_name
from verify.prover.search.sampling import guess

_POSITIVE, _NEGATIVE = Span(Fraction(0)), Span(None, Fraction(0))


def _padded(expr: Expr, unit: Expr, step: Fraction) -> Expr:
    """The formula made homogeneous by powers of `unit`, which counts as having degree `step`."""
    done: dict[Expr, tuple[Expr, Fraction]] = {}
    for part in parts(expr):
        args, degrees = [done[arg][0] for arg in part.args], [done[arg][1] for arg in part.args]
        if (own := degree(part)) is not None:
            done[part] = part, own
        elif part.op == "add":
            powers = [(max(degrees) - d) / step for d in degrees]
            if any(n.denominator > 1 for n in powers):
                raise Unknown("the degrees do not fit")
            done[part] = add(*[arg * unit**n if n else arg for arg, n in zip(args, powers, strict=True)]), max(degrees)
        elif part.op in ("mul", "ipow"):
            done[part] = combine(part.op, tuple(args), part.value), sum(degrees, Fraction(0)) * (part.value or 1)
        else:
            raise Unknown("a function's argument is not homogeneous")
    return done[expr][0]


def homogenise(claim: Goal) -> Iterator[Plan]:
    """An equation between two homogeneous sides says that their ratio is 1. Powers of it make the body homogeneous."""
    conditions, body = unguard(claim.expr)
    for k, gap in comparisons(conditions).items():
        by_degree = defaultdict(list)
        for term in terms_of(total(summands(gap))) if conditions[k].op == "==" else ():
            by_degree[degree(term)].append(term)
        degrees = sorted(d for d in by_degree if d is not None)
        if not len(degrees) == len(by_degree) == 2:
            continue
        above, below, u = add(*by_degree[degrees[1]]), -add(*by_degree[degrees[0]]), fresh_name(claim.box)
        padded = _padded(body, var(u), degrees[1] - degrees[0])
        rest = substitute(padded, {u: above / below})
        if u in padded.variables and guess(rest, claim.box) in (0, 1):
            # Term by term, so that no common denominator is multiplied out.
            slopes = [
                collected((substitute(t, {u: 1}) - t) / (var(u) - 1)) for t in terms_of(padded) if u in t.variables
            ]
            multiplier = substitute(add(*slopes), {u: above / below}) / below
            yield [Lemma(claim, Multipliers((Term((rest,)), Term((multiplier,), (k,)))))]


def normalise(claim: Goal) -> Iterator[Plan]:
    """A homogeneous formula on a cone depends on the ratios to one variable, times a power of it."""
    expr, box, _ = claim
    if degree(expr) is None or any(span not in (_POSITIVE, _NEGATIVE, Span()) for span in box.values()):
        return
    unit = next((name for name, span in box.items() if span != Span()), None)
    if unit is None:
        yield [Lemma(claim, Split(min(box), ZERO))]
        return
    plan, size = [], var(unit) if box[unit] == _POSITIVE else -var(unit)
    for name in (name for name in box if name != unit):
        fresh = fresh_name(claim.box)
        plan.append(Lemma(claim, Substitute(name, size * var(fresh), fresh, box[name])))
        claim = plan[-1].step.premises(claim)[-1]
    yield plan


def _is_cycle(expr: Expr, names: tuple[str, ...]) -> bool:
    return agree(expr, substitute(expr, dict(zip(names, map(var, (*names[1:], names[0])), strict=True))))


def order_variables(claim: Goal, at_once: bool) -> Iterator[Plan]:
    """Let the first variable of a cyclic formula be the least, and so on while the rest are still cyclic.

    With `at_once`, only if the coefficients then show the sign.
    """
    names, plan = tuple(claim.box), []
    while len(names) > 1 and {claim.box.get(x, Span())[:2] for x in names} == {_POSITIVE[:2]}:
        if len({claim.box[x] for x in names}) > 1 or not _is_cycle(claim.expr, names):
            break
        plan.append(Lemma(claim, Symmetry(names)))
        claim, names = plan[-1].step.premises(claim)[-1], names[1:]
    if plan and not at_once:
        yield plan
    elif plan and is_evident(goal(claim.expr, claim.box.interior())):
        yield [*plan, Lemma(claim, Closure())]
