"""Logical terms as a person would write them: with E, P and Var, named indices, and the author's own definitions."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from verify.errors import InputError
from verify.kernel.binders import in_scope, opened
from verify.kernel.ranges import Range
from verify.kernel.reading import claim_text
from verify.kernel.setting import Setting
from verify.kernel.terms import ONE, ZERO, Expr, combine, conjunction, conjuncts, negation, node, var

_OVER = {"sum": "sum_over", "prod": "prod_over", "integral": "integral_over"}
_PREDICATES = {"integer": "is an integer", "finite": "is finite", "defined": "is defined"}


def abbreviations(setting: Setting) -> dict[Expr, Expr]:
    """The logical terms that the statement has a name for."""
    found = {}
    for let in setting.statement.let:
        with suppress(InputError):
            if not let.parameters and (meant := setting.meaning.number(var(let.name))).size > 2:
                found[meant] = var(let.name)
    return found


def written(term: Expr, names: Mapping[Expr, Expr] = {}) -> Expr:
    """A written term, fit to print. A predicate such as `finite` becomes a call of that name."""
    if term in names:
        return names[term]
    if in_scope(term):
        return _binding(term, names)
    op, args = term.op, tuple(written(arg, names) for arg in term.args)
    match op:
        case "random" | "entry":
            return node("subscript", (var(term.value), *args)) if args else var(term.value)
        case "apply":
            return node("call", args, term.value)
        case "mean":
            return _moment(term.args[0], args[0], names)
        case "conditional":
            return node("expectation", args)
        case "if" if args[1:] == (ONE, ZERO):
            return node("indicator", args[:1])
        case "integer_power":
            return node("pow", args)
        case "integer" | "finite" | "defined":
            return node("call", args, op)
    return term if args == term.args else node(op, args, term.value)


def _moment(inside: Expr, shown: Expr, names: Mapping[Expr, Expr]) -> Expr:
    if shown.op == "indicator":
        return node("probability", shown.args)
    if inside.op == "ipow" and inside.value == 2 and inside.args[0].op == "add":
        x = combine("add", inside.args[0].args[:-1])
        if inside.args[0] is x - node("mean", (x,)):
            return node("variance", (written(x, names),))
    return node("expectation", (shown,))


def _binding(term: Expr, names: Mapping[Expr, Expr]) -> Expr:
    is_real = term.op == "integral" or (term.op == "forall" and conjuncts(term.args[1])[:1] != [_WHOLE_INDEX])
    letters = "stuvw" if is_real else "ijklm"
    k = var(next((name for name in letters if name not in term.variables), f"{letters[0]}_{term.size}"))
    body = written(opened(term.args[0], k), names)
    if term.op == "forall":
        found, others = _range(k, conjuncts(opened(term.args[1], k)), names)
        body = node("or", (written(negation(conjunction(others)), names), body)) if others else body
        return node("for_all", (body, found.as_term(k))) if k.value in body.variables else body
    ends = [written(end, names) for end in term.args[1:]]
    if term.op in _OVER:
        return node(_OVER[term.op], (body, k, *ends))
    return node("call", (body, k, *ends), "max" if term.op == "maximum" else term.op)


_WHOLE_INDEX = node("integer", (node("bound", (), 0),))


def _range(k: Expr, guard: list[Expr], names: Mapping[Expr, Expr]) -> tuple[Range, list[Expr]]:
    """The range that a guard gives its variable, and the conditions that are left."""
    found, others = Range(), []
    for condition in guard:
        if condition.op == "integer" and condition.args == (k,):
            found = found._replace(integer=True)
        elif condition.op in ("<", "<=") and condition.args[1] is k and not found.lo:
            found = found._replace(lo=written(condition.args[0], names), lo_closed=condition.op == "<=")
        elif condition.op in ("<", "<=") and condition.args[0] is k and not found.hi:
            found = found._replace(hi=written(condition.args[1], names), hi_closed=condition.op == "<=")
        else:
            others.append(condition)
    return found, others


def written_text(claim: Expr) -> str:
    if claim.op in _PREDICATES:
        return f"{claim_text(written(claim.args[0]))} {_PREDICATES[claim.op]}"
    return claim_text(written(claim))
