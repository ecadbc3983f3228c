"""A claim with its domain: the one object that the falsifier, the prover and the reports read."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from verify.errors import InputError
from verify.kernel.definitions import expand
from verify.kernel.goals import Box, Goal, goal
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.terms import Comparison, Expr, call, conjunction, var
from verify.syntax.parse import parse_comparisons, parse_condition
from verify.syntax.ranges import Ranges, parse_ranges
from verify.syntax.typeset import LATEX_RELATIONS, latex, range_latex

Conditions = str | Iterable[str] | None


class Domain:
    """A box, cut by side conditions."""

    def __init__(self, ranges: Mapping[str, Range], given: Sequence[Expr], formulas: Sequence[Expr]) -> None:
        self.declared, self.given = dict(ranges), tuple(given)
        hulls = {name: found.hull(name) for name, found in ranges.items()}
        cuts = [cut for _, found in hulls.values() for cut in found]
        used = {name for expr in (*formulas, *given, *cuts) for name in expr.variables}
        unused, unranged = sorted(ranges.keys() - used), sorted(used - ranges.keys())
        if unused and unranged:
            raise InputError(f"{unused[0]} has a range but is not in the formula, while {unranged[0]} has none")
        self.ranges = {**ranges, **dict.fromkeys(unranged, Range())}
        self.box = Box({name: found.hull(name)[0] for name, found in self.ranges.items()})
        self.condition = expand(conjunction([*cuts, *given]))

    def guarded(self, expr: Expr, strict: bool = False) -> Goal:
        """The goal that the formula is ≥ 0, or > 0, wherever the conditions hold."""
        return goal(call("if", self.condition, expand(expr), 1), self.box, strict)

    @property
    def emptiness(self) -> Goal:
        """The goal that no point meets the conditions. A point that violates it is a member of the domain."""
        return goal(call("if", self.condition, -1, 1), self.box)

    @property
    def reading(self) -> str:
        ranges = ", ".join(f"{name} in {found}" for name, found in self.ranges.items())
        given = " and ".join(f"({text(c)})" if c.op == "or" else text(c) for c in self.given)
        return f" for {ranges}" * bool(ranges) + f", given {given}" * bool(given)

    @property
    def latex(self) -> str:
        parts = [rf"{latex(var(name))} \in {range_latex(found)}" for name, found in self.ranges.items()]
        return r",\ ".join([*parts, *map(latex, self.given)])


def as_list(given: Conditions) -> list[str]:
    if given is None:
        return []
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)


def _written(links: Sequence[Comparison]) -> str:
    return " and ".join(f"{text(left)} {relation} {text(right)}" for left, relation, right in links)


class Inequality:
    """A comparison, or a chain of them, claimed on a domain. A variable with no range is any real number."""

    def __init__(self, claim: str, on: Ranges = (), given: Conditions = ()) -> None:
        ranges = parse_ranges(on)
        self._claim, self._given = claim, as_list(given)
        self._links = parse_comparisons(claim, ranges)
        conditions = [parse_condition(condition, ranges) for condition in self._given]
        self._domain = Domain(ranges, conditions, [side for left, _, right in self._links for side in (left, right)])

    @classmethod
    def of(
        cls, left: Expr, relation: str, right: Expr, ranges: Mapping[str, Range] = {}, given: Sequence[Expr] = ()
    ) -> Inequality:
        """From trees. They pass through their text, so that a certificate can state the claim."""
        return cls.of_links([(left, relation, right)], ranges, given)

    @classmethod
    def of_links(cls, links: Sequence[Comparison], ranges: Mapping[str, Range], given: Sequence[Expr]) -> Inequality:
        sides = [side for left, _, right in links for side in (left, right)]
        used = sorted({name for expr in (*sides, *given) for name in expr.variables} - ranges.keys())
        on = [f"{name} in {found}" for name, found in {**ranges, **dict.fromkeys(used, Range())}.items()]
        return cls(_written(links), on, [text(condition) for condition in given])

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(self._domain.ranges)

    @property
    def reading(self) -> str:
        """The claim as it was read."""
        return _written(self._links) + self._domain.reading

    @property
    def latex(self) -> str:
        shown, last = "", None
        for left, relation, right in self._links:
            shown += "" if left is last else r",\quad " * bool(shown) + latex(left)
            shown, last = f"{shown} {LATEX_RELATIONS[relation]} {latex(right)}", right
        return shown + (rf",\qquad {self._domain.latex}" if self._domain.ranges else "")

    def __repr__(self) -> str:
        return f"<Inequality {self.reading}>"

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def domain_of(inequality: Inequality) -> Domain:
    return inequality._domain


def as_typed(inequality: Inequality) -> tuple[str, list[str], list[str]]:
    """Arguments (claim, on, given) that make this inequality again."""
    ranges = [f"{name} in {found}" for name, found in inequality._domain.declared.items()]
    return inequality._claim, ranges, inequality._given


def goals_of(inequality: Inequality) -> dict[Goal, Comparison]:
    """The goals that together are the claim, each with the link of the chain that it comes from."""
    goals: dict[Goal, Comparison] = {}
    for link in inequality._links:
        left, relation, right = link
        gaps = {"<": [right - left], ">": [left - right], "=": [right - left, left - right]}[relation[0]]
        goals |= {inequality._domain.guarded(gap, relation in "<>"): link for gap in gaps}
    return goals
