"""The domain of a pointwise claim, and the goals that the claim comes to."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.errors import InputError
from verify.kernel.convention import vouched
from verify.kernel.definitions import expand
from verify.kernel.goals import Box, Goal, goal
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.terms import Comparison, Expr, call, conjunction


class Domain:
    """A box, cut by side conditions."""

    def __init__(self, ranges: Mapping[str, Range], given: Sequence[Expr], formulas: Sequence[Expr]) -> None:
        self.declared, self.given = dict(ranges), tuple(given)
        cuts = [cut for name, found in ranges.items() for cut in found.hull(name)[1]]
        used = {name for expr in (*formulas, *given, *cuts) for name in expr.variables}
        unranged = sorted(used - ranges.keys())
        self.ranges = {**ranges, **dict.fromkeys(unranged, Range())}
        spans = {name: found.hull(name)[0] for name, found in self.ranges.items()}
        for name, span in spans.items():
            if span.is_empty:
                raise InputError(f"the range {self.ranges[name]} of {name} is empty")
        self.box = Box(spans)
        self.condition = expand(vouched(conjunction([*cuts, *given])))

    def guarded(self, expr: Expr, strict: bool = False) -> Goal:
        """The goal that the formula is ≥ 0, or > 0, wherever the conditions hold."""
        return goal(call("if", self.condition, expand(vouched(expr)), 1), self.box, strict)

    def goals(self, links: Sequence[Comparison]) -> dict[Goal, Comparison]:
        """The goals that together are these comparisons, each with the one that it comes from."""
        goals: dict[Goal, Comparison] = {}
        for link in links:
            left, sign, right = link
            if sign in ("<", "<=", "=="):
                goals[self.guarded(right - left, strict=sign == "<")] = link
            if sign in (">", ">=", "=="):
                goals[self.guarded(left - right, strict=sign == ">")] = link
        return goals

    @property
    def emptiness(self) -> Goal:
        """The goal that no point meets the conditions. A point that violates it is a member of the domain."""
        return goal(call("if", self.condition, -1, 1), self.box)

    @property
    def reading(self) -> str:
        ranges = ", ".join(f"{name} in {found}" for name, found in self.ranges.items())
        given = " and ".join(f"({text(c)})" if c.op == "or" else text(c) for c in self.given)
        return (f" for {ranges}" if ranges else "") + (f", given {given}" if given else "")
