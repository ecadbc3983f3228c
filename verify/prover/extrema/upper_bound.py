"""The outer end of a supremum: claims that bound a formula at every point where it is defined."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.definitions import expand
from verify.kernel.domain import Domain
from verify.kernel.goals import defined
from verify.kernel.terms import ZERO, Expr, call, factors_of, mul, walk
from verify.prover.search.engine import Search
from verify.prover.search.sampling import guess
from verify.prover.statement import Inequality


def _nonzero(x: Expr) -> Expr:
    return call("not", call("==", x, 0))


def _always_evaluated(part: Expr) -> tuple[Expr, ...]:
    if part.op == "xlog":
        return part.args[0], part.args[2]
    return part.args[:1] if part.op in ("if", "and", "or") else part.args


def _proviso(part: Expr) -> Expr | None:
    """What must hold for this operation to be defined, once its arguments are."""
    match part.op, part.args:
        case "ipow", (x,) if part.value < 0:
            return _nonzero(x)
        case "log", (x,):
            return call("<", 0, x)
        case "pow", (x, exponent):
            return call("or", call("<", 0, x), call("and", call("==", x, 0), call("<", 0, exponent)))
        case "xlog", (u, v, rest):
            return call("and", _nonzero(rest), call("or", call("==", u, 0), call("<", 0, v)))
    return None


def provisos(expr: Expr, domain: Domain) -> list[Expr]:
    """Conditions that hold wherever the formula is defined, leaving out those that the domain implies."""
    search = Search()
    if search.prove(defined(domain.guarded(expr).expr, domain.box), 2000):
        return []
    needed = filter(None, map(_proviso, walk(expand(expr), into=_always_evaluated)))
    return [proviso for proviso in needed if not search.prove(domain.guarded(call("if", proviso, 1, -1)), 600)]


def bounding_claims(expr: Expr, relation: str, bound: Expr, domain: Domain, needs: list[Expr]) -> Iterator[Inequality]:
    """Claims that each imply `expr <relation> bound` wherever the formula is defined. `needs` are its provisos."""
    divisors = [factor for factor in factors_of(expr) if factor.op == "ipow" and factor.value < 0]
    cleared = {_nonzero(expand(divisor.args[0])) for divisor in divisors}
    below = mul(*[divisor.args[0] ** -divisor.value for divisor in divisors])
    # Multiplied out, a weak bound holds across the divisor's zeros too, and is easier to prove.
    if "=" in relation and not cleared.isdisjoint(needs) and (side := guess(expand(below), domain.box.interior())):
        above = mul(side, *[factor for factor in factors_of(expr) if factor not in divisors])
        links = [(above, relation, bound * side * below), (side * below, ">=", ZERO)]
        yield Inequality.of_links(links, domain.declared, [*domain.given, *(n for n in needs if n not in cleared)])
    yield Inequality.of(expr, relation, bound, domain.declared, [*domain.given, *needs])
