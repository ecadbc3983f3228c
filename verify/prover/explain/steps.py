"""The words for each pointwise rule: one function a rule, marked with `@tells`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import product

from verify.kernel import rules
from verify.kernel.algebra.normal_form import quotient
from verify.kernel.goals import Goal, is_definedness
from verify.kernel.limits import limit
from verify.kernel.ranges import Range, Span
from verify.kernel.rules.guards import unguard
from verify.kernel.terms import ONE, ZERO, Expr, add, call, gap_of, mul, parts, substitute, var
from verify.prover.explain.narrator import Narrator, Teller, is_guarded, sign, unguarded
from verify.prover.explain.script import Derivative, Line, Part, listed

TELLERS: dict[type, Teller] = {}


def tells(rule: type) -> Callable[[Teller], Teller]:
    return lambda teller: TELLERS.setdefault(rule, teller)


def _end(span: Span, side: int) -> Fraction | str:
    end = span.hi if side > 0 else span.lo
    return ("oo" if side > 0 else "-oo") if end is None else end


def _enough(n: Narrator, h: Expr, claim: Goal, reason: str = "") -> str:
    return f"{f'By {reason},' if reason else 'So'} it is enough that {n.say(h, *sign(claim.strict))}."


def _cases(n: Narrator, cases: Iterable[tuple[str, Goal]], claim: Goal, h: Expr) -> Iterator[Line]:
    """Those that the hypotheses allow."""
    for where, premise in cases:
        if not (is_guarded(claim.expr) and premise.expr is ONE) and not n.is_outside(premise):
            yield Part(where, n.lines(premise, h))


@tells(rules.Faces)
def _faces(n: Narrator, step: rules.Faces, claim: Goal, h: Expr) -> Iterator[Line]:
    x, span = step.variable, claim.box[step.variable]
    inside = [f"For {n.say(x, 'in', Span(*span[:2]))}"] if span.lo is None or span.lo != span.hi else []
    ends = [f"At {n.say(x, '=', end)}" for end in span[:2] if end is not None and span.holds(end)]
    cases = zip(inside + ends, step.premises(claim), strict=True)
    yield from _cases(n, list(cases)[:1] if span.lo is not None and span.lo == span.hi else cases, claim, h)


@tells(rules.Split)
def _split(n: Narrator, step: rules.Split, claim: Goal, h: Expr) -> Iterator[Line]:
    x, cases, seams = step.variable, [], []

    def divide(step: rules.Split, claim: Goal) -> None:
        """Splits of one variable at several numbers make one list of cases."""
        *_, below, above, seam = step.premises(claim)
        for order, (value, name, span), side in zip("<>", step.parts(claim), (below, above), strict=True):
            inner = n.steps.get(side)
            if name != x:
                written = f"{n.say(x, '=', value)} with {n.say(name, 'in', span)}"
                cases.append((f"For {n.say(x, order, step.at)}, write {written}", side))
            elif isinstance(inner, rules.Split) and inner.variable == x and inner.at.op == "num":
                divide(inner, side)
            else:
                cases.append((f"For {n.say(x, 'in', span)}", side))
            if order == "<" and is_definedness(seam):
                seams.append(n.say(x, "=", step.at))
            elif order == "<":
                cases.append((f"At {n.say(x, '=', step.at)}", seam))

    divide(step, claim)
    yield from _cases(n, cases, claim, h)
    if seams:
        yield f"Continuity covers {listed(seams)}."


@tells(rules.Closure)
def _closure(n: Narrator, step: rules.Closure, claim: Goal, h: Expr) -> Iterator[Line]:
    opened = [n.say(x, "in", span) for x, span in claim.box.interior().items() if span != claim.box[x]]
    yield from [f"By continuity, it is enough to take {listed(opened)}."] if opened else []
    yield from n.lines(step.premises(claim)[0], h)


@tells(rules.Substitute)
def _substitute(n: Narrator, step: rules.Substitute, claim: Goal, h: Expr) -> Iterator[Line]:
    yield f"Put {n.say(step.variable, '=', step.value)}, with {n.say(step.fresh, 'in', step.span)}."
    yield from n.lines(step.premises(claim)[-1], h)


@tells(rules.Case)
def _case(n: Narrator, step: rules.Case, claim: Goal, h: Expr) -> Iterator[Line]:
    """Several cases in a row are told as one."""
    needs, rest = [], claim
    while isinstance(inner := n.steps.get(rest), rules.Case):
        *more, rest = inner.premises(rest)
        needs += more
    if not n.is_evident(rest) and unguarded(rest.expr) is not unguarded(claim.expr):
        yield f"Here {n.define(h, rest)}."
    yield from n.lines(rest, h)
    yield from n.side_facts(claim, needs)


@tells(rules.Branches)
def _branches(n: Narrator, step: rules.Branches, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, first, second = step.premises(claim)
    gap, (below, above) = rules.switch(step.part), step.multipliers
    cases = [("<=", -gap, below, first), (">=", gap, above, second)]
    if step.part.op == "==":
        cases = [("!=", gap, ZERO, first), ("=", gap, above - below, second)]
    is_hypothesis = is_guarded(claim.expr) and step.part in parts(claim.expr.args[0])
    for relation, slack, multiplier, premise in cases:
        if is_hypothesis and multiplier is ZERO and premise.expr is ONE:
            continue
        name = h
        lines: list[Line] = []
        if multiplier is not ZERO:
            name = n.name()
            lines.append(f"It is enough that {n.say(name, '=', h - multiplier * slack, *sign(claim.strict))}.")
        lines += n.lines(premise, name)
        if not is_hypothesis or ONE not in (first.expr, second.expr):
            yield Part(f"Where {n.say(gap, relation, 0)}", lines)
        else:
            yield from [f"By hypothesis, {n.say(gap, relation, 0)}."] * (multiplier is not ZERO) + lines
    yield from n.side_facts(claim, needs)


@tells(rules.Signs)
def _signs(n: Narrator, step: rules.Signs, claim: Goal, h: Expr) -> Iterator[Line]:
    yield n.evident(claim, h)


@tells(rules.Combine)
def _combine(n: Narrator, step: rules.Combine, claim: Goal, h: Expr) -> Iterator[Line]:
    factor, core = n.core(claim)
    if core != claim:
        name = h if factor is ONE else n.name()
        if name is not h:
            yield f"We have {n.say(h, '=', factor * name)}, where {n.define(name, core)}. {_enough(n, name, core)}"
        yield from n.lines(core, name)
        return
    premises = list(dict.fromkeys(step.premises(claim)))
    factors = {factor for term in step.products for factor, _ in term}
    needed = sorted((each for each in premises if each.expr in factors and n.takes_words(each)), key=lambda g: g.strict)
    hard = list({premise.expr: premise for premise in needed}.values())  # the strict one, where there are two
    names = {premise.expr: n.name() for premise in hard}
    total = add(*[mul(*[names.get(factor, factor) ** power for factor, power in term]) for term in step.products])
    identity = step.weight * h, "=", total
    positive = f" The weight {n.say(step.weight)} is positive, up to a set with no interior."
    if not hard:
        why = "every term is nonnegative" if len(step.products) > 1 else "the signs of its factors show"
        yield f"We have {n.say(*identity, *sign(claim.strict))}, as {why}." + positive * bool(step.weight.variables)
    else:
        meanings = listed(n.define(names[premise.expr], premise) for premise in hard)
        enough = listed(n.say(names[premise.expr], *sign(premise.strict)) for premise in hard)
        yield f"We have {n.say(*identity)}, where {meanings}. So it is enough that {enough}."
    for premise in hard:
        name = names[premise.expr]
        lines = n.lines(premise, name)
        yield from lines if len(hard) == 1 else [Part(f"To see that {n.say(name, *sign(premise.strict))}", lines)]
    yield from n.side_facts(claim, [premise for premise in premises if premise not in needed])


@tells(rules.Compare)
def _compare(n: Narrator, step: rules.Compare, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, rest = step.premises(claim)
    name, sides = n.name(), (step.larger, step.smaller)
    if isinstance(step.through, str):
        larger, smaller = (call(step.through, side) for side in sides)
        how = "Taking logarithms" if step.through == "log" else "Exponentiating"
    else:
        larger, smaller = (side**step.through for side in sides)
        power = "squaring" if step.through == 2 else f"raising to the power {step.through}"
        how = f"The left side is nonnegative, so on {power}"
    goal = n.say(step.larger, sign(claim.strict)[0], step.smaller)
    yield from [f"This says that {goal}."] if step.smaller is not ZERO else []
    yield f"{how}, it is enough that {n.say(name, '=', larger - smaller, *sign(rest.strict))}."
    yield from n.lines(rest, name)
    yield from n.side_facts(claim, needs)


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
    if order > 2 or named:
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
        yield f"{opening} Also {meaning}. {_enough(n, name, core, reason)}"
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
        yield f"{opening} derivative is {bend}. {_enough(n, name, core, 'convexity')}"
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
    rise = f"its change from {n.say(u)} to {n.say(v)} is {n.say(m * (v - u))}"
    mean = n.say(m, "in", Range(*step.slopes))
    yield f"Also {n.say(f)} {jumps}. So by the mean value theorem, {rise} for some {mean}."
    remainder = substitute(step.template, {step.fresh: m * (v - u)})
    yield f"Then {n.say(h, '=', remainder, *sign(claim.strict))}."


@tells(rules.Polynomial)
def _polynomial(n: Narrator, step: rules.Polynomial, claim: Goal, h: Expr) -> Iterator[Line]:
    shown = n.say(h) if n.formulas.get(h) is claim.expr else n.define(h, claim)
    atoms = listed(map(n.say, quotient(claim.expr, claim.box).generators))
    yield f"As a polynomial in {atoms}, {shown} is nonnegative, by a cylindrical decomposition in exact arithmetic."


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
        f"{n.say(h)} falls by {n.say(factor * name)}, where {n.define(name, core)}. {_enough(n, name, core)}"
    )
    yield from n.lines(core, name)
    yield from n.side_facts(claim, needs)


@tells(rules.Isolate)
def _isolate(n: Narrator, step: rules.Isolate, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, rest = step.premises(claim)
    name, bound = n.name(), n.say(step.part, sign(claim.strict, step.side)[0], step.bound)
    enough = n.define(name, rest, *sign(rest.strict))
    yield f"This says that {bound}. By the inverse function, it is enough that {enough}."
    yield from n.lines(rest, name)
    yield from n.side_facts(claim, needs)


@tells(rules.Invert)
@tells(rules.Instance)
def _new_variable(n: Narrator, step: rules.Invert | rules.Instance, claim: Goal, h: Expr) -> Iterator[Line]:
    rest, value = step.premises(claim)[-1], step.part if isinstance(step, rules.Invert) else step.value
    yield f"Put {n.say(step.fresh, '=', value)}. Then {n.say(step.fresh, 'in', step.span)} and {n.define(h, rest)}."
    yield from n.lines(rest, h)


def _claims(n: Narrator, premises: Iterable[Goal]) -> Iterator[Line]:
    """The proofs of goals that have just been stated, each under a name."""
    for premise in dict.fromkeys(premises):
        if n.takes_words(premise) and premise not in n.told:
            name = n.name()
            yield Part(f"To see that {n.define(name, premise, *sign(premise.strict))}", n.lines(premise, name))


def _term(n: Narrator, term: rules.Term, conditions: tuple[Expr, ...]) -> Expr:
    """A term as the reader sees it, with a name in place of a large sum of squares."""
    squares = n.script.name("SQ") if len(term.basis) > 1 else ONE
    if len(term.basis) == 1:
        squares = term.gram[0][0] * term.basis[0] ** 2
    return mul(*term.factors, *[gap_of(conditions[k]) for k in term.conditions], squares)


@tells(rules.Multipliers)
def _multipliers(n: Narrator, step: rules.Multipliers, claim: Goal, h: Expr) -> Iterator[Line]:
    conditions, body = unguard(claim.expr)
    premises, first = step.premises(claim), step.terms[0]
    if step.terms == (rules.Term(first.factors[:1]),) and first.factors and step.weight is ONE:
        yield from [f"Collecting terms, {n.define(h, premises[-1])}."] if first.factors[0] is not body else []
        yield from n.lines(premises[-1], h)
        return
    total = add(*[_term(n, term, conditions) for term in step.terms])
    yield f"We have {n.say(ZERO if step.weight is ZERO else step.weight * h, '=', total)}."
    if sizes := [str(len(term.basis)) for term in step.terms if len(term.basis) > 1]:
        yield f"The named factors are sums of {listed(sizes)} squares, whose matrices are in the certificate."
    why = "By the hypotheses, each" if any(term.conditions for term in step.terms) else "Each"
    if step.weight is ZERO:
        yield f"{why} term is nonnegative and the first is positive, so this case cannot occur."
    else:
        strictly = " and the first is positive" * claim.strict
        yield f"{why} term is nonnegative{strictly}, so {n.say(h, *sign(claim.strict))}."
    yield from _claims(n, reversed(premises))


@tells(rules.Powers)
def _powers(n: Narrator, step: rules.Powers, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, rest = step.premises(claim)
    name, power = n.name(), "squaring" if step.exponent == 2 else f"raising to the power {step.exponent}"
    yield (
        f"This says that {n.say(step.larger, sign(claim.strict)[0], step.smaller)}. The left side is nonnegative, so "
        f"on {power}, it is enough that {n.define(name, rest, *sign(rest.strict))}."
    )
    yield from n.lines(rest, name)
    yield from _claims(n, needs)


@tells(rules.Either)
def _either(n: Narrator, step: rules.Either, claim: Goal, h: Expr) -> Iterator[Line]:
    cases = [f"Where {n.say(case.args[0], case.op, case.args[1])}" for case, _ in step.cases()]
    for where, premise in zip(cases, step.premises(claim)[-len(cases) :], strict=True):
        if premise.expr is not ONE and not n.is_outside(premise):
            yield Part(where, [f"Here {n.define(h, premise)}.", *n.lines(premise, h)])


@tells(rules.Solve)
def _solve(n: Narrator, step: rules.Solve, claim: Goal, h: Expr) -> Iterator[Line]:
    rest = step.premises(claim)[-1]
    yield f"By hypothesis, {n.say(step.variable, '=', step.value)}. Then {n.define(h, rest)}."
    yield from n.lines(rest, h)


@tells(rules.Name)
def _name(n: Narrator, step: rules.Name, claim: Goal, h: Expr) -> Iterator[Line]:
    *needs, rest = step.premises(claim)
    within = n.say(step.fresh, "in", step.span)
    if step.part is var(step.fresh):
        yield f"By hypothesis, {within}."
    else:
        yield f"Put {n.say(step.fresh, '=', step.part)}. Then {within} and {n.define(h, rest)}."
        yield from _claims(n, needs)
    yield from n.lines(rest, h)


@tells(rules.Defined)
@tells(rules.Enclose)
def _enclose(n: Narrator, step: rules.Defined | rules.Enclose, claim: Goal, h: Expr) -> Iterator[Line]:
    yield f"Bounding each term gives {n.say(h, *sign(claim.strict))}."


@tells(rules.Period)
def _period(n: Narrator, step: rules.Period, claim: Goal, h: Expr) -> Iterator[Line]:
    window = n.say(step.variable, "in", Span(Fraction(0), step.length))
    yield f"In {n.say(step.variable)}, {n.say(h)} has the period {n.say(step.period)}. So take {window}."
    yield from n.lines(step.premises(claim)[-1], h)


@tells(rules.Symmetry)
def _symmetry(n: Narrator, step: rules.Symmetry, claim: Goal, h: Expr) -> Iterator[Line]:
    least, *others = step.cycle
    moves = listed(f"{n.say(var(least) + var(x))} for {n.say(x)}" for x in others)
    yield (
        f"By symmetry, let {n.say(least)} be the least of {listed(map(n.say, step.cycle))}. "
        f"Write {moves}, now with {listed(n.say(x, '>=', 0) for x in others)}."
    )
    yield from n.lines(step.premises(claim)[-1], h)


@tells(rules.Minimum)
def _minimum(n: Narrator, step: rules.Minimum, claim: Goal, h: Expr) -> Iterator[Line]:
    where = f"each of {len(step.cuts) + 1:,} boxes" if step.cuts else "the box"
    yield (
        f"On {where}, interval arithmetic gives {n.say(h, *sign(claim.strict))} or shows by its derivatives that "
        f"the minimum is not there."
    )
