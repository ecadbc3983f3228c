"""Calls of the prover on claims of our own making, and verdicts that rest on several of them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache

from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.budget import DEFAULT_STEPS
from verify.kernel.goals import Box, Unknown
from verify.kernel.points import sign_at
from verify.kernel.ranges import Range
from verify.kernel.terms import ZERO, Expr
from verify.prover.decide import decide
from verify.prover.statement import Inequality

STEPS = DEFAULT_STEPS // 2
Parameters = Mapping[str, Range]


def attempt(
    left: Expr, relation: str, right: Expr, ranges: Parameters, given: Sequence[Expr] = (), steps: int = STEPS
) -> Verdict:
    """The prover's verdict. The user did not write the claim, so one that is undefined is undecided, not bad input."""
    try:
        return decide(Inequality.of(left, relation, right, ranges, given), steps=steps)
    except InputError as error:
        return Verdict(status="undecided", summary=str(error), open_goals=(str(error),))


def derived(summary: str, steps: Sequence[Verdict]) -> Verdict:
    """A fact that calculus outside the kernel draws from these proved ones."""
    lines = [line for step in steps for line in (step.reading or step.summary, *[f"  {line}" for line in step.proof])]
    certificates = tuple(certificate for step in steps for certificate in step.certificates)
    return Verdict(status="proved", basis="derived", summary=summary, proof=tuple(lines), certificates=certificates)


def joined(summary: str, steps: Iterable[Verdict]) -> Verdict:
    """As `derived` if every step is proved, and otherwise the first that is not."""
    done = []
    for step in steps:
        if step.status != "proved":
            return step
        done.append(step)
    return derived(summary, done)


def undecided(why: str, steps: Iterable[Verdict] = ()) -> Verdict:
    goals = tuple(goal for step in steps for goal in step.open_goals)
    return Verdict(status="undecided", summary=f"Neither proved nor refuted: {why}.", open_goals=goals)


@dataclass(frozen=True)
class Scope:
    """Parameters in open ranges. A fact in a scope holds for all their values."""

    parameters: tuple[tuple[str, Range], ...] = ()
    sample: tuple[tuple[str, Fraction], ...] = ()
    """Unremarkable values, which suggest what to prove."""

    def __bool__(self) -> bool:
        return bool(self.parameters)

    @cached_property
    def box(self) -> Box:
        return Box({name: found.hull(name)[0] for name, found in self.parameters})

    def attempt(self, left: Expr, relation: str, right: Expr, scores: Range | None = None) -> Verdict:
        """For every value of the parameters, and of t in `scores`."""
        return _attempt_in(self, left, relation, right, scores)

    def proves(self, left: Expr, relation: str, right: Expr, scores: Range | None = None) -> bool:
        return self.attempt(left, relation, right, scores).status == "proved"

    def sign(self, expr: Expr) -> int:
        """Raises Unknown unless it is the same for all values."""
        side = sign_at(expr, dict(self.sample))
        if side is None or not self.proves(expr, {-1: "<", 0: "==", 1: ">"}[side], ZERO):
            raise Unknown("a sign depends on the parameters")
        return side


@lru_cache(maxsize=1024)
def _attempt_in(scope: Scope, left: Expr, relation: str, right: Expr, scores: Range | None) -> Verdict:
    return attempt(left, relation, right, dict(scope.parameters) | ({"t": scores} if scores else {}))


NO_PARAMETERS = Scope()
