"""How brackets decide a bound, and how runs and controls add up to a verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np
from msgspec.structs import replace

import verify
from proofs_checks.theorems.attempts import Attempt
from proofs_checks.theorems.scenarios import Scenario, Unmet
from verify import Bracket, Control, Run, Series, Verdict
from verify.learning import Array

ROUNDING = 1e-12
IMPLIED = "constant in the O(·) that the runs imply"


def floats(lo: float, hi: float | None = None) -> Bracket:
    """A number or a range that was computed in floating point, with an allowance for its rounding."""
    ends = [(lo, -ROUNDING), (lo if hi is None else hi, ROUNDING)]
    low, high = (float(end) * (1 + math.copysign(1, end) * slack) for end, slack in ends)
    return Bracket.between(low, high, basis="floating-point")


def exact(number: Fraction | float) -> Bracket:
    value = Fraction(number)
    return Bracket.between(value, value, exact=str(value) if 1 < value.denominator < 10**12 else None)


def enclose(bound: Callable[[float], float], opt: Bracket, peak: float = math.inf) -> Bracket:
    """The range of a bound over opt's whole bracket. It rises up to `peak`, and may fall after."""
    lo, hi = float(opt.lo), float(opt.hi)
    values = [bound(point) for point in (lo, hi, min(max(peak, lo), hi))]
    return floats(min(values), max(values))


def compare(name: str, measured: Bracket, bound: Bracket, opt: Bracket | None = None, vacuous: bool = False) -> Run:
    margin = float(bound.lo) - float(measured.hi)
    holds = True if margin >= 0 else False if float(measured.lo) > float(bound.hi) else None
    shown = float(f"{margin:.6g}") if math.isfinite(margin) else None
    return Run(name=name, measured=measured, bound=bound, opt=opt, margin=shown, holds=holds, vacuous=bool(vacuous))


def as_control(run: Run) -> Control:
    return Control(run.name, run.holds is False, f"{float(run.measured.lo):.3g} against {float(run.bound.hi):.3g}")


def weigh(runs: Sequence[Run], controls: Sequence[Control] = (), *, summary: str = "", **evidence: Any) -> Verdict:
    """`tested` if every run holds. Floating point alone refutes nothing, so a broken bound is left `undecided`."""
    margins = [run.margin for run in runs if run.margin is not None]
    open_goals = [
        f"{run.name}: {'the two brackets overlap' if run.holds is None else 'it breaks the bound in floating point'}"
        for run in runs
        if not run.holds
    ]
    verdict = Verdict(
        status="tested",
        summary=summary or f"The bound held on {'the run' if len(runs) == 1 else f'all {len(runs)} runs'}.",
        trials=evidence.pop("trials", len(runs)),
        margin=min(margins, default=None),
        vacuous=all(run.vacuous for run in runs),
        runs=tuple(runs),
        controls=tuple(controls),
        **evidence,
    )
    if not open_goals:
        return verdict
    summary = f"The bound was not confirmed on {len(open_goals)} of {len(runs)} runs."
    return replace(verdict, status="undecided", summary=summary, open_goals=tuple(open_goals))


@dataclass(frozen=True, kw_only=True)
class Target:
    """A theorem's conclusion on one scenario: measure(p) ≤ bound."""

    scenario: Scenario
    measure: Callable[[Array], Bracket]
    bound: Bracket
    opt: Bracket | None = None
    regret: Callable[[Array], Bracket] | None = None
    """What the theorem's premise holds to ε, where it has such a premise."""
    order: float | None = None
    """The expression inside the paper's O(·), at the lower end of opt."""
    values: dict[str, Bracket] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def trivial(self) -> float:
        """What a constant predictor achieves: the mean label or, for binary labels, a median."""
        distribution = self.scenario.distribution
        mean = distribution.mean(distribution.y)
        return min(float(self.measure(np.full(len(distribution.y), float(value))).lo) for value in (mean, round(mean)))

    def run(self, attempt: Attempt) -> Run:
        vacuous = self.trivial() <= float(self.bound.hi)
        return compare(attempt.name, self.measure(attempt.p), self.bound, self.opt, vacuous)

    def verdict(self, attempts: Sequence[Attempt], controls: Sequence[Attempt] = ()) -> Verdict:
        """Controls are judged at the nominal ε: with its own regret as ε, any predictor meets these bounds."""
        runs = [self.run(attempt) for attempt in attempts]
        notes = [f"Scenario: {self.scenario}.", *self.notes, *(note for each in attempts for note in each.notes)]
        notes += [f"{each.name} is {miss}." for each in attempts if (miss := self.missed_premise(each))]
        values = dict(self.values)
        if self.order:
            values[IMPLIED] = floats(max(float(run.measured.hi) for run in runs) / self.order)
        caught = [as_control(compare(each.name, self.measure(each.p), self.bound)) for each in controls]
        return weigh(runs, caught, values=values, notes=tuple(notes))

    def missed_premise(self, attempt: Attempt) -> str | None:
        excess = -math.inf if self.regret is None else float(self.regret(attempt.p).lo)
        epsilon = self.scenario.epsilon
        miss = f"outside the theorem's premise, as its regret is {excess:.3g}, above ε = {epsilon:.3g}"
        return miss if excess > epsilon else None


def where_it_applies(check: Callable[[int], Verdict]) -> Callable[[int], Verdict]:
    def guarded(seed: int) -> Verdict:
        try:
            return check(seed)
        except Unmet as unmet:
            return Verdict(status="inapplicable", summary=f"A hypothesis is not met: {unmet}.")

    return guarded


def counterexample(left: Fraction, right: Fraction, summary: str, **evidence: Any) -> Verdict:
    """Refute `left <= right`, two numbers computed exactly from an instance, with a certificate that replays."""
    comparison = verify.prove(f"{left} <= {right}")
    if comparison.status != "refuted":
        return Verdict(status="undecided", summary=f"The instance is no counterexample: {left} against {right}.")
    return Verdict(status="refuted", summary=summary, certificates=comparison.certificates, **evidence)


def series(label: str, x: Iterable[float], y: Iterable[float], style: Any = "points") -> Series:
    points = [(float(f"{a:.5g}"), float(f"{b:.5g}")) for a, b in zip(x, y, strict=True) if math.isfinite(b)]
    return Series(label, tuple(a for a, _ in points), tuple(b for _, b in points), style)
