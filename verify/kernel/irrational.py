"""Points with irrational coordinates: in closed form, or as a root of equations that an interval Newton step traps."""

from __future__ import annotations

from contextlib import suppress
from fractions import Fraction

from flint import arb, arb_mat
from msgspec import Struct

from verify.kernel.arithmetic.evaluate import NoValue, evaluate
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.arithmetic.rigorous import BALLS, INTERVALS, precision, taylor_coefficients
from verify.kernel.goals import Box, Goal, Unknown
from verify.kernel.points import NotDefined, Point, sign_at, value_at
from verify.kernel.rules.base import require
from verify.kernel.rules.regions import branch
from verify.kernel.sorts import are_core_formulas
from verify.kernel.terms import COMPARISONS, ZERO, Expr, gap_of, parts, replace, substitute

_BITS = 256


class ClosedForms(Struct, frozen=True, tag="closed", forbid_unknown_fields=True):
    """These coordinates replace those of the rational point."""

    values: dict[str, Expr]

    def require_inside(self, box: Box, point: Point) -> None:
        _require_numbers(*self.values.values())
        require(self.values.keys() <= box.keys() == point.keys(), "the point has other variables")
        for name, x in self.values.items():
            require(not x.variables, "a coordinate is not a constant")
            value_at(x, {})
            for end, side in zip(box[name][:2], (-1, 1), strict=True):
                require(end is None or sign_at(side * (end - x), {}) == 1, "the point is outside the domain")
        require(all(box[x].holds(point[x]) for x in box if x not in self.values), "the point is outside the domain")

    def sign(self, expr: Expr, point: Point) -> int | None:
        with suppress(NotDefined):
            return sign_at(substitute(expr, self.values), point)
        return None


class Root(Struct, frozen=True, tag="root", forbid_unknown_fields=True):
    """The point at which these formulas are all 0, with each unknown within `radius` of the rational point's."""

    equations: tuple[Expr, ...]
    unknowns: tuple[str, ...]
    radius: Fraction

    def _spans(self, point: Point) -> dict[str, Interval]:
        reach = dict.fromkeys(self.unknowns, self.radius)
        return {name: Interval.between(x - reach.get(name, 0), x + reach.get(name, 0)) for name, x in point.items()}

    def require_inside(self, box: Box, point: Point) -> None:
        _require_numbers(*self.equations)
        require(0 < len(self.equations) == len(self.unknowns) == len(set(self.unknowns)), "the system is not square")
        used = {*self.unknowns, *(name for each in self.equations for name in each.variables)}
        require(self.radius > 0 and used <= box.keys() == point.keys(), "the point has other variables")
        for way in (-1, 1):
            corner = {**point, **{name: point[name] + way * self.radius for name in self.unknowns}}
            require(box.holds(corner), "the point is outside the domain")
        with precision(_BITS):
            try:
                require(self._is_trapped(point), "no root is shown to be there")
            except (NoValue, ZeroDivisionError):
                raise Unknown("the equations may not be smooth and independent there") from None

    def _is_trapped(self, point: Point) -> bool:
        """Krawczyk's test: x ↦ x − Y·f(x) maps the box into its interior, so Y is regular and f has a zero there."""
        n, centre = len(self.unknowns), {name: ball(x) for name, x in point.items()}
        around = {name: span.as_ball() for name, span in self._spans(point).items()}
        slopes = [[taylor_coefficients(f, around, {x: arb(1)}, 2)[1] for x in self.unknowns] for f in self.equations]
        jacobian, values = arb_mat(slopes), arb_mat([[evaluate(f, centre, BALLS)] for f in self.equations])
        inverse = jacobian.mid().inv().mid()
        identity = arb_mat([[int(i == j) for j in range(n)] for i in range(n)])
        offsets = arb_mat([[arb(0, ball(self.radius).upper())]] * n)
        image = (identity - inverse * jacobian) * offsets - inverse * values
        return all(abs(image[i, 0]) < ball(self.radius) for i in range(n))

    def sign(self, expr: Expr, point: Point) -> int | None:
        ties = [part for part in parts(expr) if part.op in COMPARISONS and gap_of(part) in self.equations]
        settled = replace(expr, {**dict.fromkeys(self.equations, ZERO), **{part: branch(part, 0) for part in ties}})
        with suppress(NoValue), precision(_BITS):
            value = evaluate(settled, self._spans(point), INTERVALS)
            return -1 if value.hi < 0 else 0 if value.lo.is_zero() and value.hi.is_zero() else None
        return None


Irrational = ClosedForms | Root


def _require_numbers(*exprs: Expr) -> None:
    require(are_core_formulas(exprs) and not any(e.is_condition for e in exprs), "a formula is not a number")


def violates_at(claim: Goal, point: Point, irrational: Irrational) -> bool:
    """For a point that has passed `require_inside`: whether the formula is defined there, with the wrong sign."""
    found = irrational.sign(claim.expr, point)
    return found == -1 or (found == 0 and claim.strict)
