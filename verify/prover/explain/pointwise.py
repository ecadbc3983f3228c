"""A checked pointwise proof in words. Only definedness and the signs that factors show are taken for granted."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel.check import Lemma
from verify.kernel.goals import Goal, is_definedness
from verify.kernel.terms import Comparison, deep_recursion, mul
from verify.prover.explain.narrator import Narrator, is_guarded, sign, unguarded
from verify.prover.explain.script import Line, Part, Script
from verify.prover.explain.steps import TELLERS
from verify.prover.explain.tidy import polished, tidy
from verify.syntax.typeset import PlainPrinter

__all__ = ["explain", "goal_text", "tidy"]

_LONGEST_GOAL = 400


def goal_text(claim: Goal) -> str:
    expr, box, strict = claim
    formula = mul(*expr.args[1:]) if is_definedness(claim) else expr
    with deep_recursion():
        shown = PlainPrinter().show(polished(formula)) if formula.size < 20 * _LONGEST_GOAL else "…"
    ending = "is defined" if is_definedness(claim) else f"{'>' if strict else '>='} 0"
    return f"{shown[:_LONGEST_GOAL]}{'…' * (len(shown) > _LONGEST_GOAL)} {ending}" + f" for {box}" * bool(box)


def explain(script: Script, goals: Mapping[Goal, Comparison], lemmas: Sequence[Lemma]) -> list[Line]:
    """Why each comparison holds, given the goals that it comes to."""
    narrator = Narrator(script, lemmas, TELLERS)
    told = {link: [claim for claim in goals if goals[claim] == link] for link in goals.values()}
    parts = [Part(f"To see that {script.say(*link)}", _link(narrator, link, claims)) for link, claims in told.items()]
    return list(parts[0].lines if len(parts) == 1 else parts)


def _link(n: Narrator, link: Comparison, claims: Sequence[Goal]) -> list[Line]:
    left, relation, right = link
    if relation == "==" and not any(claim in n.steps for claim in claims):
        return ["The two sides agree once they are expanded."]
    lines: list[Line] = []
    for claim in claims:
        gap = unguarded(claim.expr) if relation == "==" else left - right if relation[0] == ">" else right - left
        h = n.name()
        aim = n.say(h, *sign(claim.strict)) + " wherever the hypotheses hold" * is_guarded(claim.expr)
        lines += [f"Let {n.script.say(h, '=', gap)}. We show that {aim}.", *n.lines(claim, h)]
    return lines
