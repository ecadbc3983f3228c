"""What a user gives as an activation or a link, as a tree in t and in the declared parameters."""

from __future__ import annotations

from collections.abc import Collection

from verify.activation.graph import Scores
from verify.analysis.reals import ABOVE_ALL, BELOW_ALL, Real, T
from verify.analysis.shape import Extent
from verify.errors import InputError
from verify.kernel.definitions import expand
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, value_at
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr, substitute
from verify.syntax.parse import parse_function
from verify.syntax.ranges import Ranges, parse_range, parse_ranges

_USUAL = ("t", "x", "z", "r")
_OTHER_NAMES = {"probit": "normal_cdf"}  # Strictly the name of its link, but it is used for both.


def read(source: object, parameters: Collection[str] = ()) -> Expr:
    """A formula, a catalogue name or a SymPy expression, with its argument renamed t."""
    if isinstance(source, Expr):
        return source
    if isinstance(source, str):
        formula, argument = parse_function(_OTHER_NAMES.get(source.strip().lower(), source), parameters)
    elif hasattr(source, "free_symbols"):
        from verify.syntax.symbolic import from_sympy

        formula, argument = from_sympy(source), None
    else:
        raise InputError(f"an activation is a formula, a name or a SymPy expression, not {type(source).__name__}")
    if formula.is_condition:
        raise InputError("an activation is a number, not a condition")
    if unused := sorted(set(parameters) - formula.variables):
        raise InputError(f"the parameter {unused[0]} is not in the formula")
    free = sorted(formula.variables - set(parameters), key=lambda name: (name != argument, name not in _USUAL, name))
    if argument in parameters:
        raise InputError(f"{argument} is the formula's argument, so it cannot be a parameter")
    argument = argument or next(iter(free), "t")
    if extra := [name for name in free if name != argument]:
        raise InputError(
            f"the formula has two variables, {argument} and {extra[0]}: "
            f'give {extra[0]} a value, or a range with --param "{extra[0]} in (0,1]"'
        )
    return substitute(formula, {argument: T})


def read_scores(on: object) -> Scores | None:
    """A range of scores, `[-3,3]` or `t in [-3,3]`."""
    if on is None:
        return None
    if not isinstance(on, str):
        raise InputError(f'a range of scores is text such as "[-3,3]", not {type(on).__name__}')
    is_bare = on.strip()[:1] in "[({" or not any(mark in on for mark in ("in ", "∈", ":", "<", ">", "≤", "≥"))
    scores, *others = [parse_range(on)] if is_bare else parse_ranges(on).values()
    if others or not _is_interval(scores):
        raise InputError(f"{on.strip()[:80]!r} is not one interval of scores, such as [-3,3]")
    try:
        lo = Real.of(value_at(expand(scores.lo), {})) if scores.lo else BELOW_ALL
        hi = Real.of(value_at(expand(scores.hi), {})) if scores.hi else ABOVE_ALL
        if lo.compare(hi) < 0:
            return Scores(scores, Extent(lo, hi, scores.lo_closed, scores.hi_closed))
    except (NotDefined, Unknown):
        raise InputError(f"an end of the range {scores} is undefined") from None
    raise InputError(f"the range {scores} must hold more than one score")


def read_parameters(parameters: Ranges, reserved: Collection[str]) -> dict[str, Range]:
    ranges = parse_ranges(parameters)
    if not ranges:
        raise InputError('a family needs a parameter, such as "a in (0,1]"')
    for name, found in ranges.items():
        if name in set(reserved):
            raise InputError(f"{name} is a variable of the pair's formulas, so a parameter needs another name")
        if not _is_interval(found) or found.lo is found.hi is not None:
            raise InputError(f"the range of {name} must be an interval with numbers for its ends, not {found}")
    return ranges


def _is_interval(found: Range) -> bool:
    return not (found.members or found.integer or any(end and end.variables for end in (found.lo, found.hi)))
