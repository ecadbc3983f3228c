"""Calls of the prover on claims of our own making, and verdicts that rest on several of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.budget import DEFAULT_STEPS
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr
from verify.prover.decide import decide
from verify.prover.statement import Inequality

STEPS = DEFAULT_STEPS // 2


def attempt(left: Expr, relation: str, right: Expr, ranges: Mapping[str, Range] = {}) -> Verdict:
    """The prover's verdict. The user did not write the claim, so one that is undefined is undecided, not bad input."""
    try:
        return decide(Inequality.of(left, relation, right, ranges), steps=STEPS)
    except InputError as error:
        return Verdict(status="undecided", summary=str(error), open_goals=(str(error),))


def proved_by(summary: str, steps: Sequence[Verdict]) -> Verdict:
    lines = [line for step in steps for line in (step.reading or "", *[f"  {line}" for line in step.proof])]
    certificates = tuple(certificate for step in steps for certificate in step.certificates)
    return Verdict(status="proved", summary=summary, proof=tuple(lines), certificates=certificates)


def undecided(why: str, steps: Iterable[Verdict] = ()) -> Verdict:
    goals = tuple(goal for step in steps for goal in step.open_goals)
    return Verdict(status="undecided", summary=f"Neither proved nor refuted: {why}.", open_goals=goals)
