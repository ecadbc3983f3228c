"""The two pointwise judgements: that lemmas prove goals, and that a point breaks one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, get_args

from verify.errors import CertificateRejected
from verify.kernel.goals import Goal, Unknown
from verify.kernel.points import NotDefined, Point, sign_at
from verify.kernel.rules import Step
from verify.kernel.rules.base import require
from verify.kernel.smoothness import is_evident
from verify.kernel.sorts import are_core_formulas, terms_in


class Lemma(NamedTuple):
    goal: Goal
    step: Step


def established(lemmas: Sequence[Lemma]) -> set[Goal]:
    """The lemmas' goals, if each follows from earlier ones and evident facts."""
    # The rules take any other function for one of a single argument, and the search is trusted no more than a file.
    if not are_core_formulas(terms_in([*lemmas])) or any(claim.expr.is_condition for claim, _ in lemmas):
        raise CertificateRejected("a lemma holds a term that is not a well-formed formula in core functions")
    goals: set[Goal] = set()
    for number, (claim, step) in enumerate(lemmas, start=1):
        name = f"step {number} ({type(step).__name__.lower()})"
        try:
            require(type(step) in get_args(Step), "this is no rule of the kernel")
            premises = step.premises(claim)
        except Unknown as failure:
            raise CertificateRejected(f"{name}: {failure}") from None
        if not are_among(premises, goals):
            raise CertificateRejected(f"{name} rests on an unproved premise")
        goals.add(claim)
    return goals


def are_among(goals: Iterable[Goal], known: set[Goal]) -> bool:
    return all(goal in known or is_evident(goal) for goal in goals)


def check_proof(goals: Iterable[Goal], lemmas: Sequence[Lemma]) -> None:
    """Return only if the lemmas prove the goals."""
    if not are_among(goals, established(lemmas)):
        raise CertificateRejected("the steps do not prove the statement")


def violates(claim: Goal, point: Point) -> bool:
    """True only if the point is in the box, the formula is defined there, and its sign is wrong."""
    if not claim.box.holds(point):
        return False
    try:
        found = sign_at(claim.expr, point)
    except NotDefined:
        return False
    return found == -1 or (found == 0 and claim.strict)
