"""That a formula is defined, one operation at a time."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.budget import spend
from verify.kernel.functions import KINKS, record
from verify.kernel.goals import Box, Goal, Unknown, is_definedness
from verify.kernel.rules.base import Rule, require
from verify.kernel.rules.guards import under
from verify.kernel.smoothness import is_evident
from verify.kernel.terms import COMPARISONS, CONNECTIVES, Expr, call, conjuncts, factors_of, negation, walk

_TOTAL = ("num", "var", "pi", "add", "mul", "ipow", *KINKS, *COMPARISONS, *CONNECTIVES)


class Defined(Rule, frozen=True):
    """Each argument is in its function's domain, under the conditions that lead to it."""

    def premises(self, claim: Goal) -> list[Goal]:
        require(is_definedness(claim) and not claim.strict, "this rule shows only that a formula is defined")
        return list(dict.fromkeys(_needs(claim.expr, (), claim.box)))


def _always_evaluated(part: Expr) -> tuple[Expr, ...]:
    return part.args[:1] if part.op in ("if", "and", "or", "xlog") else part.args


def _positive(conditions: tuple[Expr, ...], expr: Expr, box: Box, strict: bool) -> Goal:
    """The conditions are left out where they are plainly not needed."""
    plain = under((), expr, box, strict)
    return plain if is_evident(plain) else under(conditions, expr, box, strict)


def _nonzero(expr: Expr, conditions: tuple[Expr, ...], box: Box) -> Iterator[Goal]:
    for factor in factors_of(expr):
        if factor.op == "ipow":
            yield from _nonzero(factor.args[0], conditions, box)
        else:
            yield _positive(conditions, factor.args[0] if factor.op == "pow" else factor**2, box, strict=True)


def _needs(expr: Expr, conditions: tuple[Expr, ...], box: Box) -> Iterator[Goal]:
    """A goal also says that its own formula is defined."""
    reached = walk(expr, into=_always_evaluated)
    spend(len(reached) / 20)
    for part in reached:
        match part.op, part.args:
            case "if", (test, then, otherwise):
                yield from _needs(then, (*conditions, *conjuncts(test)), box)
                yield from _needs(otherwise, (*conditions, *conjuncts(negation(test))), box)
            case "and", (first, second):
                yield from _needs(second, (*conditions, *conjuncts(first)), box)
            case "or", (first, second):
                yield from _needs(second, (*conditions, *conjuncts(negation(first))), box)
            case "xlog", (u, v, rest):
                yield from _needs(rest, conditions, box)  # at u = 0 nothing else looks inside it
                yield from _nonzero(rest, conditions, box)
                yield _positive((*conditions, negation(call("==", u, 0))), v, box, strict=True)
            case "ipow", (base,) if part.value < 0:
                yield from _nonzero(base, conditions, box)
            case "pow", (base, exponent):
                yield _positive(conditions, base, box, strict=not (exponent.op == "num" and exponent.value > 0))
            case op, _ if op not in _TOTAL:
                if (domain := record(op).domain) is None:
                    raise Unknown(f"the domain of {op} is not known")
                yield from (_positive(conditions, gap, box, strict=True) for gap in domain.gaps(part.args[0]))
