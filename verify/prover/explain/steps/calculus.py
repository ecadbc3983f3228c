"""The words for the rules of calculus, and of interval arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

from verify.kernel import rules
from verify.kernel.goals import Goal
from verify.kernel.limits import limit
from verify.kernel.ranges import Range, Span
from verify.kernel.terms import ONE, ZERO, Expr, parts, substitute, var
from verify.prover.explain.narrator import Narrator, sign
from verify.prover.explain.script import Derivative, Line, Part
from verify.prover.explain.steps.base import it_is_enough, tells
from verify.syntax.typeset import listed


def _end(span: Span, side: int) -> Fraction | str:
    end = span.hi if side > 0 else span.lo
    return ("oo" if side > 0 else "-oo") if end is None else end


@tells(rules.Rolle)
def _rolle(n: Narrator, step: rules.Rolle, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, last = step.premises(claim)
    x, span, order = step.variable, claim.box[step.variable], len(step.chain)
    facts = []
    for multiplicity in sorted({m for _, m in step.zeros}):
        vanishing = listed([n.say(h), *(n.say(n.derivative(h, claim, x, k)) for k in range(1, multiplicity))])
        places = [f"at {n.say(x, '=', at)}" for at, m in step.zeros if m == multiplicity]
        facts.append(f"{vanishing} vanish {listed(places)}")
    for side, value in step.ends:
        reached: tuple[Expr | str | int, ...] = (value, *(sign(step.strict_ends) if value is not ZERO else ()))
        if not isinstance(limit(claim.expr, claim.box, x, side), Expr):
            reached = ("oo",)
        facts.append(f"{n.say(h, '->', *reached)} as {n.say(x, '->', _end(span, side))}")

    # A weight in the middle of the chain makes a new function, which takes a name.
    function, taken, named = h, 0, []
    for weight, _ in step.chain[:-1]:
        taken += 1
        if weight is not ONE:
            slope, function, taken = n.derivative(function, claim, x, taken, weight), n.name(), 0
            named.append(n.say(function, "=", slope))
    weight, form = step.chain[-1]
    slope = n.derivative(function, claim, x, taken + 1, weight)
    direction = -1 if any(side > 0 for side, _ in step.ends) else 1
    if order == 2 and named and [m for _, m in step.zeros] == [2]:
        reason = f"the sign of {n.say(n.derivative(h, claim, x, 1))} on either side"
    elif order > 2 or named:
        reason = "Rolle's theorem"
    else:
        reason = "monotonicity" if order == 1 else "convexity" if direction > 0 else "concavity"
    opening = f"Note that {listed(facts)}." + (f" Let {listed(named)}." if named else "")
    if n.is_evident(last):
        ending = (0,) if form is ZERO else (n.factored(form, claim.box), *sign(last.strict, direction))
        yield f"{opening} Since {n.say(slope, '=', *ending)}, {reason} gives {n.say(h, *sign(claim.strict))}."
    else:
        name, (factor, core) = n.name(), n.core(last)
        meaning = f"{n.say(slope, '=', direction * factor * name)}, where {n.define(name, core)}"
        yield f"{opening} Also {meaning}. {it_is_enough(n, name, core, reason)}"
        yield from n.lines(core, name)
    yield from n.side_facts(claim, needs)


@tells(rules.Rays)
def _rays(n: Narrator, step: rules.Rays, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, rest = step.premises(claim)
    centre = listed(n.say(x, "=", value) for x, value in step.centre)
    opening = f"Both {n.say(h)} and its gradient vanish at {centre}. Along the segment from there, its second"
    if n.is_evident(rest):
        bend = n.say(n.factored(rest.expr, rest.box), ">=", 0)
        yield f"{opening} derivative is {bend}, so convexity gives {n.say(h, '>=', 0)}."
    else:
        name, (factor, core) = n.name(), n.core(rest)
        bend = f"{n.say(factor * name)}, where {n.define(name, core)}"
        yield f"{opening} derivative is {bend}. {it_is_enough(n, name, core, 'convexity')}"
        yield from n.lines(core, name)
    yield from n.side_facts(claim, needs)


@tells(rules.MeanValue)
def _mean_value(n: Narrator, step: rules.MeanValue, claim: Goal, h: Expr) -> Iterator[Line]:
    z, (u, v), f, m = step.variable, step.points, n.script.name("fFgG"), n.script.name("mkq")
    slope, bounds = Derivative(f, None, 1, ONE), list(step.slopes.finite_ends())
    yield f"Regard {n.say(f, '=', step.function)} as a function of {n.say(z, 'in', Range(*step.interval))}."
    for (stretch, (side, bound, _)), premise in zip(
        product(step.stretches(), bounds), step.slope_goals(claim), strict=True
    ):
        aim = n.say(slope, sign(premise.strict, -side)[0], bound)
        place, span = stretch.swept_by(z)
        lines: list[Line] = []
        if place is not var(z):
            lines.append(f"Write {n.say(place)} for {n.say(z)}, now with {n.say(z, 'in', Span(*span[:2]))}.")
        name = n.name()
        lines += [f"The gap is {n.define(name, premise)}.", *n.lines(premise, name)]
        where = f" on {n.say(Range(stretch.lo, stretch.hi))}" * bool(step.breaks)
        if n.takes_words(premise):
            yield Part(f"To see that {aim}{where}", lines)
        else:
            yield f"Plainly {aim}{where}."
    jumps = "is continuous" if len(bounds) == 2 else f"never jumps {'up' if bounds[0][0] > 0 else 'down'}"
    rise = f"the change of {n.say(f)} from {n.say(u)} to {n.say(v)} is {n.say(m * (v - u))}"
    mean = n.say(m, "in", Range(*step.slopes))
    is_smooth = not step.breaks and not any(part.op == "if" for part in parts(step.function))
    opening = "By" if is_smooth else f"Also {n.say(f)} {jumps}. So by"
    yield f"{opening} the mean value theorem, {rise} for some {mean}."
    remainder = substitute(step.template, {step.fresh: m * (v - u)})
    yield f"Then {n.say(h, '=', remainder, *sign(claim.strict))}."


@tells(rules.Bisect)
def _bisect(n: Narrator, step: rules.Bisect, claim: Goal, h: Expr) -> Iterator[Line]:
    if not claim.box:
        yield f"Here {n.define(h, claim, *sign(claim.strict))}."
        return
    cells = step.cuts.count(".")
    how = f" on {cells:,} {'intervals' if len(claim.box) == 1 else 'boxes'}" * (cells > 1)
    yield f"Interval arithmetic{how} gives {n.say(h, *sign(claim.strict))}."


@tells(rules.Taylor)
def _taylor(n: Narrator, step: rules.Taylor, claim: Goal, h: Expr) -> Iterator[Line]:
    ((x, span),) = claim.box.items()
    slope = n.say(n.derivative(h, claim, x, step.order), *sign(True, (-step.side) ** step.order))
    yield (
        f"Since {n.say(h)} vanishes to order {step.order} at {n.say(x, '=', _end(span, step.side))}, and interval "
        f"arithmetic gives {slope} throughout, Taylor's theorem gives {n.say(h, '>', 0)}."
    )


@tells(rules.Stirling)
def _stirling(n: Narrator, step: rules.Stirling, claim: Goal, h: Expr) -> Iterator[Line]:
    yield (
        f"A remainder of Stirling's series for {n.say(step.part)} has the sign of the first term that is left out, "
        f"so {n.say(h, '>', 0)}."
    )


@tells(rules.Descend)
def _descend(n: Narrator, step: rules.Descend, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, drop = step.premises(claim)
    name, (factor, core), x = n.name(), n.core(drop), step.variable
    yield (
        f"As {n.say(x, '->', 'oo')}, {n.say(h, '->', step.value)}. When {n.say(x)} grows by {n.say(step.period)}, "
        f"{n.say(h)} falls by {n.say(factor * name)}, where {n.define(name, core)}. {it_is_enough(n, name, core)}"
    )
    yield from n.lines(core, name)
    yield from n.side_facts(claim, needs)


@tells(rules.Defined)
@tells(rules.Enclose)
def _enclose(n: Narrator, step: rules.Defined | rules.Enclose, claim: Goal, h: Expr) -> Iterator[Line]:
    yield f"Bounding each term gives {n.say(h, *sign(claim.strict))}."


@tells(rules.Minimum)
def _minimum(n: Narrator, step: rules.Minimum, claim: Goal, h: Expr) -> Iterator[Line]:
    where = f"each of {len(step.cuts) + 1:,} boxes" if step.cuts else "the box"
    yield (
        f"On {where}, interval arithmetic gives {n.say(h, *sign(claim.strict))} or shows by its derivatives that "
        f"the minimum is not there."
    )
