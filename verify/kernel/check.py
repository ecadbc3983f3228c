"""The two judgements that can make a verdict `proved` or `refuted`."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.errors import CertificateRejected
from verify.kernel.goals import Goal, Unknown
from verify.kernel.points import NotDefined, Point, sign_at
from verify.kernel.rules import Step
from verify.kernel.smoothness import is_evident


class Lemma(NamedTuple):
    goal: Goal
    step: Step


def check_proof(goals: Iterable[Goal], lemmas: Sequence[Lemma]) -> None:
    """Return only if each lemma follows from earlier ones and evident facts, and the goals are among them."""
    established: set[Goal] = set()
    for number, (claim, step) in enumerate(lemmas, start=1):
        try:
            premises = step.premises(claim)
        except Unknown as failure:
            raise CertificateRejected(f"step {number} ({type(step).__name__.lower()}): {failure}") from None
        if not all(premise in established or is_evident(premise) for premise in premises):
            raise CertificateRejected(f"step {number} ({type(step).__name__.lower()}) rests on an unproved premise")
        established.add(claim)
    if not all(goal in established or is_evident(goal) for goal in goals):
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
