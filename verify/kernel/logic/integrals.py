"""The fundamental theorem of calculus, the mean value theorem, and the integrals that exist for plain reasons."""

from __future__ import annotations

from verify.kernel.binders import binder, closed, is_random, opened, substituted
from verify.kernel.differentiation import differentiated
from verify.kernel.goals import Goal
from verify.kernel.logic.base import Context, Inference, Rule
from verify.kernel.logic.convergence import throughout, upwards
from verify.kernel.logic.ends import Approach, Decay, is_continuous_in, is_infinite
from verify.kernel.logic.expectation import finite
from verify.kernel.ranges import Range
from verify.kernel.rules.base import require
from verify.kernel.terms import Expr, call, conjunction, node


def _require_integral(term: Expr) -> tuple[Expr, Expr, Expr]:
    require(term.op == "integral", "the term is not an integral")
    body, lo, hi = term.args
    return body, lo, hi


class Antiderivative(Rule, frozen=True):
    """If F′ is the integrand inside the range, the integral is F at the upper end less F at the lower one."""

    integral: Expr
    primitive: Expr
    """F, in the variable."""
    variable: Expr
    approaches: tuple[Approach | None, Approach | None] = (None, None)
    """F's limit at each end. None says that F is continuous there."""

    def infer(self, context: Context) -> Inference:
        body, *ends = _require_integral(self.integral)
        t, primitive = self.variable, self.primitive
        require(t.op == "var" and t.value not in self.integral.variables, "the variable is in use")
        require(not is_random(primitive), "the antiderivative is random")
        # The derivative is defined only where F is differentiable, so a pole of F cannot cancel out of sight.
        slope = closed(differentiated(primitive, t.value), t.value)
        needs = upwards(self.integral, "<" if any(self.approaches) else "<=")
        needs += [throughout(self.integral, each) for each in (node("defined", (slope,)), call("==", body, slope))]
        values: list[Expr] = []
        goals: list[Goal] = []
        for end, side, approach in zip(ends, (-1, 1), self.approaches, strict=True):
            if approach is None:
                require(not is_infinite(end) and is_continuous_in(primitive, t), "an end needs a limit")
                values.append(substituted(primitive, {t.value: end}))
                needs.append(node("defined", (values[-1],)))
            else:
                values.append(approach.value)
                goals += approach.goals(primitive, t, end, side)
                needs += approach.conditions
        claim = conjunction([call("==", self.integral, values[1] - values[0]), finite(self.integral)])
        return Inference(claim, needs, goals)


class Increasing(Rule, frozen=True):
    """A formula that is continuous on [lo,hi], with a derivative ≥ 0 inside, is no smaller at hi than at lo."""

    formula: Expr
    variable: Expr
    lo: Expr
    hi: Expr

    def infer(self, context: Context) -> Inference:
        t, formula, lo, hi = self.variable, self.formula, self.lo, self.hi
        require(t.op == "var" and t.value not in lo.variables | hi.variables, "an end moves with the variable")
        require(not any(map(is_random, (formula, lo, hi))), "a term is random")
        require(is_continuous_in(formula, t), "the formula may jump")
        slope, inside = differentiated(formula, t.value), Range(lo, hi).contains(t)
        first, last = (substituted(formula, {t.value: end}) for end in (lo, hi))
        needs = [binder("forall", t, each, inside) for each in (call("<=", 0, slope), node("defined", (slope,)))]
        needs += [call("<=", lo, hi), node("defined", (first,)), node("defined", (last,))]
        return Inference(call("<=", first, last), needs)


class Integrable(Rule, frozen=True):
    """A continuous function has an integral if, at each end, it is continuous or is dominated by a power."""

    integral: Expr
    variable: Expr
    decays: tuple[Decay | None, Decay | None] = (None, None)
    """None says that the integrand is defined at that end."""

    def infer(self, context: Context) -> Inference:
        body, *ends = _require_integral(self.integral)
        t = self.variable
        require(t.op == "var" and t.value not in self.integral.variables, "the variable is in use")
        require(is_continuous_in(opened(body, t), t), "the integrand may jump")
        needs = upwards(self.integral, "<" if any(self.decays) else "<=")
        needs.append(throughout(self.integral, node("defined", (body,))))
        goals: list[Goal] = []
        for end, side, decay in zip(ends, (-1, 1), self.decays, strict=True):
            if decay is None:
                require(not is_infinite(end), "an infinite end needs a rate of decay")
                needs.append(node("defined", (opened(body, end),)))
            else:
                goals += decay.goals(opened(body, t), t, end, side)
                needs += decay.conditions(end)
        return Inference(finite(self.integral), needs, goals)


class Reverse(Rule, frozen=True):
    """Swapping the ends changes the sign."""

    integral: Expr

    def swapped(self) -> Expr:
        body, lo, hi = _require_integral(self.integral)
        return node("integral", (body, hi, lo))

    def infer(self, context: Context) -> Inference:
        claim = conjunction([call("==", self.integral, -self.swapped()), finite(self.integral)])
        return Inference(claim, [finite(self.swapped())])
