"""Everything about a family but its closed forms, worked out in one visit to the worker."""

from __future__ import annotations

from verify.activation import brackets
from verify.activation.constants import Constants
from verify.activation.distortion import SIDES, unmet
from verify.activation.families.conditions import conditions_of
from verify.activation.families.constants import measured
from verify.activation.families.family import Findings
from verify.activation.families.outline import Outline, Parameters, members, outline_of
from verify.activation.forms import Member, Problem, primitive
from verify.activation.pair import Pair
from verify.activation.pieces import Piece, cut
from verify.activation.reals import ABOVE_ALL, BELOW_ALL, Real
from verify.activation.shape import definedness
from verify.evidence import Verdict
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr, deep_recursion, substitute


def findings(formula: Expr, parameters: Parameters, scores: tuple[Real, Real] | None) -> Findings:
    defined = definedness(formula, {**parameters, "t": Range()})
    with deep_recursion():
        outline, values = outline_of(formula, parameters, BELOW_ALL, ABOVE_ALL), members(parameters)
        conditions = conditions_of(outline, defined, values)
        pairs = [Member(outline.sample, _sample_pair(outline))]
        for each in values[1:]:
            member = substitute(formula, each)
            pairs.append(Member(each, Pair(member, cut(member), primitive)))
        constants = Constants(lipschitz=brackets.UNKNOWN, alpha=brackets.UNKNOWN)
        verdicts: dict[str, Verdict] = {}
        if conditions["continuous"].status == "proved":
            part = outline_of(formula, parameters, *scores) if scores else outline
            constants, verdicts = measured(part, conditions["monotone"], None if scores else pairs[0].pair)
        if (failure := unmet({name: conditions[name] for name in ("continuous", "monotone")})) is not None:
            verdicts = dict.fromkeys(SIDES, failure)
        monotone = conditions["monotone"].status == "proved"
        problem = Problem(formula, outline.pieces, outline.levels(), pairs, monotone, parameters)
        return Findings(conditions, constants, verdicts, problem)


def _sample_pair(outline: Outline) -> Pair:
    """The outline's own member, with the outline's pieces."""
    pieces = [
        Piece(outline.at_sample(lo), outline.at_sample(hi), substitute(piece.formula, outline.sample), piece.smooth)
        for piece in outline.pieces
        for lo, hi in [(piece.lo, piece.hi)]
    ]
    return Pair(substitute(outline.formula, outline.sample), tuple(pieces), primitive)
