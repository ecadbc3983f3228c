"""A checked proof in words. It leaves out what a reader would take for granted; the certificate has everything."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from verify.kernel import rules
from verify.kernel.algebra.normal_form import factor_sign, factored, negated
from verify.kernel.arithmetic.enclosures import is_positive_on
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.check import Lemma
from verify.kernel.goals import Box, Goal, Unknown, is_definedness
from verify.kernel.limits import limit
from verify.kernel.ranges import Span
from verify.kernel.reading import rational_text, text
from verify.kernel.smoothness import smooth
from verify.kernel.terms import ONE, ZERO, Comparison, Expr, add, call, combine, mul, parts, split_coefficient, var

_LONGEST_FORMULA = 110
_MOST_LINES = 40
_ORDINALS = {1: "", 2: "second ", 3: "third ", 4: "fourth ", 5: "fifth ", 6: "sixth "}


def goal_text(claim: Goal) -> str:
    expr, box, strict = claim
    where = f" for {box}" * bool(box)
    if is_definedness(claim):
        return f"{_formula(mul(*expr.args[1:]), 400)} is defined{where}"
    return f"{_formula(expr, 400)} {'>' if strict else '>='} 0{where}"


def _formula(expr: Expr, longest: int = _LONGEST_FORMULA) -> str:
    shown = text(_polished(expr)) if expr.size < 20 * longest else ""
    return shown.replace("**", "^") if 0 < len(shown) <= longest else "(a long formula)"


def _sign(strict: bool, side: int = 1) -> str:
    return {(1, True): "> 0", (1, False): "≥ 0", (-1, True): "< 0", (-1, False): "≤ 0"}[side, strict]


def _end(span: Span, side: int) -> str:
    end = span.hi if side > 0 else span.lo
    return ("∞" if side > 0 else "−∞") if end is None else rational_text(end)


def explain(goals: Mapping[Goal, Comparison], lemmas: Sequence[Lemma]) -> list[str]:
    lines, narrator = [], _Narrator(lemmas)
    for claim, (left, relation, right) in goals.items():
        if relation == "==" and claim not in narrator.steps:
            lines.append(f"{_formula(left)} and {_formula(right)} have the same normal form.")
            continue
        gap = claim.expr.args[1] if claim.expr.op == "if" and claim.expr.args[2] is ONE else claim.expr
        typed = left - right if relation[0] == ">" else right - left
        lines.append(f"Let h = {_formula(gap if relation == '==' else typed, 300)}. We show h {_sign(claim.strict)}.")
        lines += narrator.lines(claim, "h", 0)
    lines = list(dict.fromkeys(lines)) if not lemmas else lines
    hidden = len(lines) - _MOST_LINES
    return (
        lines
        if hidden <= 1
        else [*lines[:_MOST_LINES], f"… and {hidden} more lines, whose steps are in the certificate."]
    )


class _Narrator:
    def __init__(self, lemmas: Sequence[Lemma]) -> None:
        self.steps = dict(lemmas)
        self.told: set[Goal] = set()
        self.names = 0

    def name(self) -> str:
        self.names += 1
        return "h" + str(self.names).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))

    def lines(self, claim: Goal, h: str, depth: int) -> list[str]:
        """Why the goal, whose formula the reader knows as `h`, holds."""
        if claim not in self.steps:
            return [self.said(depth, self.evident(claim, h))]
        if claim in self.told:
            return [self.said(depth, f"{h} {_sign(claim.strict)} was shown above.")]
        self.told.add(claim)
        return [line for line in self.told_step(claim, self.steps[claim], h, depth) if line.strip()]

    def said(self, depth: int, sentence: str) -> str:
        return "  " * depth + sentence

    def evident(self, claim: Goal, h: str) -> str:
        shown = tidy(claim.expr, claim.box)
        why = ", by the signs of its factors" * bool(shown.variables)
        return f"{h} = 0." if shown is ZERO else f"{h} = {_formula(shown)} {_sign(claim.strict)}{why}."

    def side_facts(self, claim: Goal, premises: list[Goal], depth: int) -> Iterator[str]:
        """The premises that took a proof of their own, other than those which make the formula smooth."""
        try:
            routine = smooth(claim.expr, claim.box)
        except Unknown:
            routine = ()
        for premise in dict.fromkeys(premises):
            if premise in self.steps and premise not in (*routine, *self.told) and not is_definedness(premise):
                if isinstance(self.steps[premise], rules.Signs) or not premise.box:
                    continue
                name = self.name()
                yield self.said(depth, f"This needs {name} = {_formula(premise.expr)} {_sign(premise.strict)}:")
                yield from self.lines(premise, name, depth + 1)

    def told_step(self, claim: Goal, step: rules.Step, h: str, depth: int) -> Iterator[str]:
        _, box, strict = claim
        if isinstance(step, rules.Bisect):
            cells = step.cuts.count(".")
            how = "Interval arithmetic" if cells == 1 else f"Interval arithmetic on {cells:,} cells"
            yield self.said(depth, f"{how} gives {h} {_sign(strict)}.")
            return
        premises = step.premises(claim)
        match step:
            case rules.Faces() | rules.Split():
                yield from self.divided(claim, step, premises, h, depth)
            case rules.Closure():
                yield self.said(depth, f"{h} is continuous, so the interior of the domain is enough.")
                yield from self.lines(premises[0], h, depth)
            case rules.Case():
                yield from self.side_facts(claim, premises[:-1], depth)
                yield from self.lines(premises[-1], h, depth)
            case rules.Branches(part=part, multipliers=multipliers):
                helped = f", less a multiple of {_formula(rules.switch(part))}" * (multipliers != (ZERO, ZERO))
                yield self.said(depth, f"Each branch of {_formula(part)} holds on its own{helped}.")
                yield from self.side_facts(claim, premises, depth + 1)
            case rules.Substitute(variable=x, value=value, fresh=fresh, span=span):
                yield self.said(depth, f"Put {x} = {_formula(value)}, with {fresh} in {span}.")
                yield from self.lines(premises[-1], h, depth)
            case rules.Signs():
                yield self.said(depth, self.evident(claim, h))
            case rules.Combine():
                yield from self.combined(claim, step, premises, h, depth)
            case rules.Compare(larger=larger, smaller=smaller, through=through):
                how = {"log": "logarithms", "exp": "exponentials", 2: "squares"}.get(through, f"powers {through}")
                name = self.name()
                sides = f"{_formula(larger)} and {_formula(smaller)}"
                yield self.said(depth, f"{h} is the difference of {sides}. Let {name} be that of their {how}.")
                yield from self.side_facts(claim, premises[:-1], depth)
                yield from self.lines(premises[-1], name, depth)
            case rules.Rolle():
                yield from self.counted(claim, step, premises, h, depth)
            case rules.Rays(centre=centre):
                name, at = self.name(), ", ".join(f"{x} = {_formula(value)}" for x, value in centre)
                bend = f"Let {name} be its second derivative along the ray from there; it is enough that {name} ≥ 0."
                yield self.said(depth, f"{h} and its gradient vanish at {at}. {bend}")
                yield from self.lines(premises[-1], name, depth)
            case rules.Polynomial():
                yield self.said(depth, f"{h} ≥ 0 as a polynomial, by a cylindrical decomposition in exact arithmetic.")
            case rules.Taylor(side=side, order=order):
                ((x, span),) = box.items()
                zero = f"{h} has a zero of order {order} at {x} = {_end(span, side)}"
                yield self.said(depth, f"{zero}, and its derivative of that order keeps the right sign.")

    def divided(
        self, claim: Goal, step: rules.Faces | rules.Split, premises: list[Goal], h: str, depth: int
    ) -> Iterator[str]:
        x, span = step.variable, claim.box[step.variable]
        if isinstance(step, rules.Faces):
            ends = [f"At {x} = {rational_text(end)}" for end in span[:2] if end is not None and span.holds(end)]
            labels = [f"For {x} in {Span(*span[:2])}"] * (span.lo is None or span.lo != span.hi) + ends
        else:
            labels = [
                f"For {x} in {part}" if name == x else f"For {x} = {_formula(value)}, with {name} in {part}"
                for value, name, part in step.parts(claim)
            ] + [f"At {x} = {_formula(step.at)}"]
        cases = [
            (label, premise)
            for label, premise in zip(labels, premises[-len(labels) :], strict=True)
            if not is_definedness(premise) and not self.is_outside(premise)
        ]
        for label, premise in cases:
            first, *rest = self.lines(premise, h, depth + 1)
            yield self.said(depth, f"{label}:{'' if rest else ' ' + first.strip()}")
            yield from [first, *rest] if rest else []

    def is_outside(self, claim: Goal) -> bool:
        """Whether no point of this part meets the side conditions, so that its goal is the filler 1."""
        if claim.expr.op != "if" or claim.expr.args[2] is not ONE:
            return claim.expr is ONE
        match step := self.steps[claim]:
            case rules.Case():
                return self.is_outside(step.premises(claim)[-1])
            case rules.Split() | rules.Faces():
                return all(map(self.is_outside, step.premises(claim)[-3:]))
        with precision(128):
            return is_positive_on(call("if", claim.expr.args[0], -1, 1), claim.box, strict=True)

    def combined(self, claim: Goal, step: rules.Combine, premises: list[Goal], h: str, depth: int) -> Iterator[str]:
        factors = {factor for term in step.products for factor, _ in term}
        left = [p for p in dict.fromkeys(premises) if p in self.steps and p.expr in factors]
        if len(step.products) == len(left) == 1 and step.weight is ONE:
            rest = mul(*[factor**n for factor, n in step.products[0] if factor is not left[0].expr])
            if not rest.variables:
                yield from self.lines(left[0], h, depth)
                return
        names = {premise.expr: self.name() for premise in left}
        terms = [mul(*[(var(names[f]) if f in names else f) ** n for f, n in term]) for term in step.products]
        weighted = h if step.weight is ONE else f"{_formula(step.weight * var(h))}"
        where = " and ".join(f"{name} = {_formula(factor)}" for factor, name in names.items())
        ending = f", where {where}." if names else f" {_sign(claim.strict)}."
        yield self.said(depth, f"{weighted} = {_formula(add(*terms), 200)}{ending}")
        for premise in left:
            yield from self.lines(premise, names[premise.expr], depth + (len(left) > 1))

    def counted(self, claim: Goal, step: rules.Rolle, premises: list[Goal], h: str, depth: int) -> Iterator[str]:
        x, span, last = step.variable, claim.box[step.variable], premises[-1]
        facts = [
            f"{h} and its {'derivative' if m == 2 else f'first {m - 1} derivatives'} in {x} vanish at "
            + " and at ".join(f"{x} = {_formula(at)}" for at, order in step.zeros if order == m)
            for m in sorted({m for _, m in step.zeros})
        ]
        for side, value in step.ends:
            infinite = not isinstance(limit(claim.expr, claim.box, x, side), Expr)
            reached = "∞" if infinite else _formula(value) + f" {_sign(step.strict_ends)}" * (value is not ZERO)
            facts.append(f"{h} → {reached} as {x} → {_end(span, side)}")
        weights = ", ".join(_formula(weight) for weight, _ in step.chain[:-1])
        weighted = f" (weighted in turn by {weights})" * any(weight is not ONE for weight, _ in step.chain)
        order = _ORDINALS.get(len(step.chain), f"{len(step.chain)}th ")
        direction = -1 if any(side > 0 for side, _ in step.ends) else 1
        slope = f"its {order}derivative in {x}{weighted} is"
        form = step.chain[-1][1]
        if last not in self.steps:
            ending = "0" if form is ZERO else f"{_formula(tidy(form, claim.box))} {_sign(last.strict, direction)}"
            yield self.said(depth, f"{', '.join(facts)}, and {slope} {ending}.")
        else:
            name = self.name()
            enough = f"It is enough that {name} {_sign(last.strict)}."
            yield self.said(depth, f"{', '.join(facts)}. Say {slope} {'−' * (direction < 0)}{name}. {enough}")
            yield from self.lines(last, name, depth)
        yield from self.side_facts(claim, premises[:-1], depth)


def tidy(expr: Expr, box: Box) -> Expr:
    """The factored form as one would write it: each factor on its positive side, and its positive terms first."""
    constant, factors = factored(expr, box)
    turned = []
    for factor, n in factors:
        side = factor_sign(factor, box) or 1
        constant *= side ** abs(n)
        turned.append((factor if side > 0 else negated(factor)) ** n)
    return _polished(mul(constant, *turned))


def _polished(expr: Expr) -> Expr:
    """Undo the habits of the normal form, such as exp(x)^4, sqrt(pi)^2 and a sum that opens with a minus."""
    done: dict[Expr, Expr] = {}
    for part in parts(expr):
        args = tuple(done[arg] for arg in part.args)
        if part.op == "ipow" and args[0].op == "exp":
            done[part] = call("exp", part.value * args[0].args[0])
        elif part.op == "ipow" and args[0].op == "pow" and (total := abs(part.value) * args[0].args[1]).op == "num":
            done[part] = (args[0].args[0] ** total) ** (1 if part.value > 0 else -1)
        elif part.op == "add":
            first = next((term for term in args if split_coefficient(term)[0] > 0), args[0])
            done[part] = add(first, *args[: args.index(first)], *args[args.index(first) + 1 :])
        else:
            done[part] = combine(part.op, args, part.value)
    return done[expr]
