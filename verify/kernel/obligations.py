"""The conditions under which a logical term has a value.

A claim's `definedness` must be proved. The `finiteness` of the means that a statement writes may be assumed.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from verify.kernel.binders import MEANS, binder, fresh, has_means, in_scope, is_random, opaque_parts, opened
from verify.kernel.meaning import mean
from verify.kernel.ranges import Range, integers
from verify.kernel.terms import COMPARISONS, INFINITY, MINUS_INFINITY, ONE, TRUE, Expr, call, negation, node, walk

_TOTAL = ("num", "var", "pi", "add", "mul", "abs", "min", "max", "exp", "sin", "cos", "if")
"""Operations that are defined everywhere."""
Lengths = Mapping[str, Expr]


def is_total(expr: Expr) -> bool:
    """Whether, by its form, the term is defined at all values of its variables and its opaque parts."""
    opaque = set(opaque_parts(expr))
    return all(
        part in opaque or part.op in _TOTAL or part.is_condition or (part.op == "ipow" and part.value >= 0)
        for part in walk(expr, into=lambda part: () if part in opaque else part.args)
    )


def definedness(expr: Expr, lengths: Lengths) -> Iterator[Expr]:
    if expr.op in ("forall", "integer"):
        yield from _of_opaque(expr, lengths)
    elif expr.op in ("and", *COMPARISONS):
        for side in expr.args:
            yield from definedness(side, lengths)
    elif expr not in (INFINITY, MINUS_INFINITY):
        yield from _of_evaluated(expr, lengths)
        if not is_total(expr):
            yield node("defined", (expr,))


def _of_evaluated(expr: Expr, lengths: Lengths) -> Iterator[Expr]:
    """The obligations of the opaque parts, each only where its branch is taken."""
    if opaque_parts(expr) == [expr]:
        yield from _of_opaque(expr, lengths)
    elif expr.op == "if":
        condition, then, otherwise = expr.args
        yield from _of_evaluated(condition, lengths)
        for taken, branch in ((condition, then), (negation(condition), otherwise)):
            # A mean looks at every outcome, whichever branch this one takes.
            guard = TRUE if is_random(taken) and has_means(branch) else taken
            yield from (node("forall", (fact, guard)) for fact in _of_evaluated(branch, lengths))
    elif opaque_parts(expr):
        for arg in expr.args:
            yield from _of_evaluated(arg, lengths)


def _of_opaque(part: Expr, lengths: Lengths) -> Iterator[Expr]:
    for arg in part.args[in_scope(part) :]:
        yield from definedness(arg, lengths)
    if part.op == "forall":  # the ends of its range are inside its guard, and are free of its variable
        k = fresh("%", part.variables)
        for end in _compared_with(k, guard_of(part, k)):
            yield from definedness(end, lengths)
    yield from _in_body(part, lambda body: definedness(body, lengths))
    if part.op in ("entry", "random") and part.args:
        yield integers(ONE, lengths[part.value]).contains(part.args[0])
    if part.op == "integral" or (part.op in ("sum", "prod") and part.args[2] is INFINITY):
        yield node("finite", (part,))


def _compared_with(k: Expr, guard: Expr) -> list[Expr]:
    below = walk(guard, into=lambda part: part.args if part.is_condition else ())
    return [part for part in below if not part.is_condition and part is not k]


def finiteness(expr: Expr) -> Iterator[Expr]:
    if has_means(expr):
        if expr.op in MEANS:
            yield node("finite", (mean(expr.args[0]),))
        yield from _in_body(expr, finiteness)
        for arg in expr.args[in_scope(expr) :]:
            yield from finiteness(arg)


def guard_of(part: Expr, k: Expr) -> Expr:
    """The condition that k is among the values over which a binder runs."""
    if part.op == "forall":
        return opened(part.args[1], k)
    lo, hi = part.args[1:]
    if part.op != "integral":
        return integers(lo, hi).contains(k)
    ends = [end for end in (lo, hi) if end not in (INFINITY, MINUS_INFINITY)]
    if len(ends) == 2:
        return Range(call("min", lo, hi), call("max", lo, hi)).contains(k)
    if not ends:
        return TRUE
    return call("<", ends[0], k) if INFINITY in (lo, hi) else call("<", k, ends[0])


def _in_body(part: Expr, facts_of: Callable[[Expr], Iterator[Expr]]) -> Iterator[Expr]:
    """The facts of a binder's body, each for all the values of its variable."""
    if in_scope(part):
        k = fresh("%", part.variables)
        guard = guard_of(part, k)
        for fact in facts_of(opened(part.args[0], k)):
            yield binder("forall", k, fact, guard)
