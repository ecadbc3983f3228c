"""Whether a term is well formed. Terms come from files and from the search, and neither is trusted."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction

from msgspec import Struct, structs

from verify.kernel.definitions import DEFINITIONS
from verify.kernel.functions import BUILT_IN, FUNCTIONS
from verify.kernel.notation import POINTWISE, fits
from verify.kernel.terms import INFINITY, MINUS_INFINITY, Expr, parts, walk

NAME = re.compile(r"[^\W\d]\w*")
_VALUES: dict[str, type] = {
    "num": Fraction,
    **dict.fromkeys(("ipow", "bound"), int),
    **dict.fromkeys(("var", "call", "within", "random", "entry", "apply"), str),
}
"""The kinds of term that hold a value, and its type."""


def value_type(op: str) -> type | None:
    return _VALUES.get(op)


def _is_core(op: str) -> bool:
    return op in FUNCTIONS or op in BUILT_IN


def is_pointwise(op: str) -> bool:
    return op in POINTWISE or _is_core(op) or op in DEFINITIONS


def terms_in(value: object) -> Iterator[Expr]:
    """The terms in a rule's fields."""
    if isinstance(value, Expr):
        yield value
    elif isinstance(value, Struct | tuple | list):
        for item in structs.astuple(value) if isinstance(value, Struct) else value:
            yield from terms_in(item)


def are_core_formulas(exprs: Iterable[Expr]) -> bool:
    """Whether they are well formed and pointwise, in core functions alone."""
    return all((part.op in POINTWISE or _is_core(part.op)) and _is_well_formed(part, {}) for part in walk(*exprs))


def is_well_formed(expr: Expr, kinds: Mapping[str, str]) -> bool:
    """Whether each part is pointwise or of one of these kinds, with the arguments and the value that it needs."""
    return all(_is_well_formed(part, kinds) for part in parts(expr))


def _is_well_formed(part: Expr, kinds: Mapping[str, str]) -> bool:
    op = part.op
    if type(part.value) is not _VALUES.get(op, type(None)):
        return False
    if _is_core(op) or op in DEFINITIONS:
        arity = BUILT_IN.get(op, 1) if _is_core(op) else len(DEFINITIONS[op].parameters)
        return fits(part, "[nv]" * arity)
    pattern = POINTWISE.get(op, kinds.get(op))
    if pattern is None or not fits(part, pattern):
        return False
    if op == "within":
        has_brackets = part.value in ("[]", "[)", "(]", "()", "{}")
        return has_brackets and part.args[1] is not INFINITY and part.args[2] is not MINUS_INFINITY
    if op == "for_all":
        return part.args[1].op in ("within", "among")
    if op == "bound":
        return isinstance(part.value, int) and part.value >= 0
    return op in ("integral", "integral_over") or MINUS_INFINITY not in part.args
