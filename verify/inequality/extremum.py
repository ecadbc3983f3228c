"""Best constants. The inner end of the bracket is a value or a limit of the formula, and the outer end is proved."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Literal

from flint import arb
from msgspec import Struct

from verify.errors import InputError
from verify.evidence import Bracket, Certificate, Verdict
from verify.formula.domain import Range
from verify.formula.expand import expand
from verify.formula.interval import INFINITY, MINUS_INFINITY, Interval, ball, fraction
from verify.formula.printing import text
from verify.formula.rigorous import enclose, precision
from verify.formula.tree import UNDEFINED, Expr, call, deep_recursion, factors_of, mul, num, walk
from verify.inequality.approach import Approach, Climb
from verify.inequality.budget import DEFAULT_STEPS, Exhausted, budget
from verify.inequality.certificate import read_rational
from verify.inequality.decide import decide
from verify.inequality.explain import tidy
from verify.inequality.kernel.goals import defined
from verify.inequality.kernel.points import NO_VARIABLES
from verify.inequality.search.engine import Search
from verify.inequality.search.sampling import guess
from verify.inequality.statement import Domain, Inequality
from verify.inequality.wellposed import find_member

Kind = Literal["sup", "inf"]
SETTLED_DIGITS = 12
_DIGITS_TRIED = (27, 14, 6, 2)


class Extremum(Struct, frozen=True, kw_only=True):
    """A supremum or an infimum."""

    reading: str
    kind: Kind
    value: Bracket
    settled: bool
    """Whether the bracket's ends agree to 12 digits or more."""
    attained: bool | None
    """Null where that is not known."""
    where: str
    certificates: tuple[Certificate, ...] = ()
    """The proof of the outer end."""


def unsettled(expr: Expr, kind: Kind, domain: Domain, reason: str) -> Extremum:
    whole_line = Bracket.between(-math.inf, math.inf)
    reading = f"{kind} of {text(expr)}{domain.reading}"
    return Extremum(
        reading=reading, kind=kind, value=whole_line, settled=False, attained=None, where=f"not known: {reason}"
    )


def extremum(
    expr: Expr,
    kind: Kind,
    ranges: Mapping[str, Range],
    given: Sequence[Expr] = (),
    *,
    steps: int = 2 * DEFAULT_STEPS,
    seconds: float | None = None,
) -> Extremum:
    """In this process. The extremum is over the points where the formula is defined."""
    with deep_recursion():
        return _Problem(expr, kind, Domain(ranges, given, [expr]), steps, seconds).solved()


class _Problem:
    """An infimum is handled as the supremum of the negated formula: `sign` turns one into the other."""

    def __init__(self, expr: Expr, kind: Kind, domain: Domain, steps: int, seconds: float | None) -> None:
        self.expr, self.kind, self.domain, self.steps = expr, kind, domain, steps
        self.sign = 1 if kind == "sup" else -1
        self.deadline = math.inf if seconds is None else time.monotonic() + seconds
        self.provisos: list[Expr] = []
        """Conditions that say where the formula is defined."""
        self.cut_short = ""
        self.approaches: list[tuple[Interval, Approach]] = []

    @property
    def seconds(self) -> float | None:
        return None if self.deadline == math.inf else max(0.001, self.deadline - time.monotonic())

    def solved(self) -> Extremum:
        with budget(self.steps // 4, self.seconds):
            try:
                find_member(self.domain, Search(), 0)
                self.provisos = list(self._provisos())
                counted = call("if", self.domain.condition, self.sign * expand(self.expr), UNDEFINED)
                self.climb = Climb(counted, self.domain.box)
            except Exhausted as exhausted:
                return unsettled(self.expr, self.kind, self.domain, str(exhausted))
        self._look(None)
        if not (self.climb.peaks or self.approaches):
            if self.cut_short:
                return unsettled(self.expr, self.kind, self.domain, self.cut_short)
            raise InputError(f"no point was found at which {text(self.expr)} is defined{self.domain.reading}")
        tried: set[Expr] = set()
        for _ in range(8):
            bound, approach = next((c for c in self._candidates() if c[0] not in tried), (None, None))
            if bound is None:
                break
            tried.add(bound)
            verdict = self._bounded_by(bound, self.steps // (3 if len(tried) == 1 else 8))
            if verdict.status == "proved":
                return self._result(bound, approach, verdict.certificates)
            if verdict.witness is not None:
                self._look({name: read_rational(x) for name, x in verdict.witness.items()})
        return self._result(None, None, ())

    def _look(self, start: dict[str, Fraction] | None) -> None:
        """Raise the inner end: from scratch, or from a point that broke a bound."""
        try:
            with budget(self.steps // 4, self.seconds):
                if start is None:
                    self.climb.explore()
                else:
                    self.climb.ascend(
                        {name: start.get(name, span.middle) for name, span in self.domain.box.items()}, 190
                    )
                for approach in self.climb.approaches():
                    value = Interval(INFINITY, INFINITY) if approach.value is None else enclose(approach.value, {}, 40)
                    self.approaches.append((value, approach))
        except Exhausted as exhausted:
            self.cut_short = str(exhausted)

    @property
    def floor(self) -> arb:
        return max([h for h, _ in self.climb.peaks] + [v.lo for v, _ in self.approaches], default=MINUS_INFINITY)

    def _best_approach(self) -> Approach | None:
        """The simplest exact value that nothing found so far exceeds, a point before a limit."""
        best = [approach for value, approach in self.approaches if value.hi >= self.floor]
        return min(best, key=lambda a: (not a.is_simple, not a.is_point, len(str(a))), default=None)

    def _candidates(self) -> Iterator[tuple[Expr, Approach | None]]:
        if (floor := fraction(self.floor, 1)) is None:
            return
        approach = self._best_approach()
        if approach and approach.value and approach.is_simple:
            yield approach.value, approach
        magnitude = (abs(floor).numerator.bit_length() - floor.denominator.bit_length()) * 3 // 10
        for digits in _DIGITS_TRIED:
            unit = Fraction(10) ** (magnitude - digits)
            yield num((floor // unit + 2) * unit), None

    def _provisos(self) -> Iterator[Expr]:
        search, domain = Search(), self.domain
        if search.prove(defined(domain.guarded(self.expr).expr, domain.box), 2000):
            return

        def always(part: Expr) -> tuple[Expr, ...]:
            return (
                part.args[:1] if part.op in ("if", "and", "or") else part.args[::2] if part.op == "xlog" else part.args
            )

        for part in walk(expand(self.expr), into=always):
            x = part.args[2 * (part.op == "xlog")] if part.args else part
            nonzero = call("not", call("==", x, 0))
            if part.op == "ipow" and part.value < 0:
                proviso = nonzero
            elif part.op == "xlog":
                proviso = call("and", nonzero, call("or", call("==", part.args[0], 0), call("<", 0, part.args[1])))
            elif part.op in ("log", "pow"):
                at_zero = call("and", call("==", x, 0), call("<", 0, part.args[1])) if part.op == "pow" else None
                proviso = call("<", 0, x) if at_zero is None else call("or", call("<", 0, x), at_zero)
            else:
                continue
            if not search.prove(domain.guarded(call("if", proviso, 1, -1)), 600):
                yield proviso

    def _bounded_by(self, bound: Expr, steps: int, relation: str = "<=") -> Verdict:
        """The verdict on sign·formula ≤ bound, wherever the formula is defined."""
        relation = relation if self.sign > 0 else relation.replace("<", ">")
        bound, given = tidy(self.sign * bound, NO_VARIABLES), [*self.domain.given, *self.provisos]
        plain = Inequality.of(self.expr, relation, bound, self.domain.declared, given)
        for claim in [*(self._cleared(relation, bound) if "=" in relation else ()), plain]:
            try:
                verdict = decide(claim, steps=steps, seconds=self.seconds)
            except InputError as error:
                verdict = Verdict(status="undecided", summary=str(error))
            if verdict.status == "proved":
                break
        return verdict

    def _cleared(self, relation: str, bound: Expr) -> Iterator[Inequality]:
        """The bound with a divisor that has zeros multiplied out. It then holds across them, and is easier."""
        divisors = [f for f in factors_of(self.expr) if f.op == "ipow" and f.value < 0]
        cleared = {call("not", call("==", expand(f.args[0]), 0)) for f in divisors}
        below = mul(*[f.args[0] ** -f.value for f in divisors])
        if cleared.isdisjoint(self.provisos) or not (side := guess(expand(below), self.domain.box.interior())):
            return
        above = mul(side, *[f for f in factors_of(self.expr) if f not in divisors])
        links = [(above, relation, bound * side * below), (side * below, ">=", num(0))]
        given = [*self.domain.given, *(proviso for proviso in self.provisos if proviso not in cleared)]
        yield Inequality.of_links(links, self.domain.declared, given)

    def _result(self, bound: Expr | None, approach: Approach | None, certificates: tuple[Certificate, ...]) -> Extremum:
        best, floor = approach or self._best_approach(), self.floor
        ceiling = INFINITY if bound is None else enclose(bound, {}, 40).hi
        exact = text(tidy(self.sign * bound, NO_VARIABLES)) if approach and bound else None
        with precision(200):
            settled = floor == ceiling or bool(
                ceiling - floor < (arb(1) if floor.is_zero() else abs(floor)) * ball(Fraction(1, 10**SETTLED_DIGITS))
            )
        span = Interval(floor, ceiling) if self.sign > 0 else -Interval(floor, ceiling)
        if not floor.is_finite():
            value = Bracket.between(self.sign * math.inf, self.sign * math.inf, exact="oo" if self.sign > 0 else "-oo")
        elif approach and bound and bound.op == "num":
            value = Bracket.between(self.sign * bound.value, self.sign * bound.value, exact=exact)
        else:
            value = span.bracket(exact)
        attained = None if floor.is_finite() else False
        if approach and bound:
            strictly_below = not approach.is_point and self._bounded_by(bound, 2500, "<").status == "proved"
            attained = True if approach.is_point else False if strictly_below else None
        if best and (approach or not floor.is_finite()):
            where = (
                f"{'attained at' if best.is_point else 'approached as'} {best}" if best.coordinates else "a constant"
            )
        else:
            point = self.climb.peaks[0][1] if self.climb.peaks else {}
            where = "best found near " + ", ".join(f"{name} = {float(ball(x)):.12g}" for name, x in point.items())
        reading = f"{self.kind} of {text(self.expr)}{self.domain.reading}"
        return Extremum(
            reading=reading,
            kind=self.kind,
            value=value,
            settled=settled,
            attained=attained,
            where=where,
            certificates=certificates,
        )
