"""A checked proof in the logic, in words: one numbered line for each step that a reader would want to see."""

from __future__ import annotations

from verify.kernel import logic
from verify.kernel.theorem import Step, Theorem
from verify.prover.explain.script import Line, Script, listed
from verify.prover.explain.written import abbreviations, written

_SILENT = (logic.Hypothesis, logic.Assume, logic.Project, logic.Conjoin, logic.Whole, logic.Generalise)
_REASONS = {
    logic.Cases: "in either case",
    logic.Instance: "as an instance",
    logic.Congruence: "by substitution",
    logic.Antisymmetry: "since each side bounds the other",
    logic.Pointwise: "pointwise",
    logic.Limit: "by continuity",
    logic.Cite: "by the lemma cited",
    logic.Discrete: "since both are integers",
    logic.Rounding: "by definition",
    logic.Induct: "by induction",
    logic.Monotone: "on averaging",
    logic.CauchySchwarz: "by the Cauchy-Schwarz inequality",
    logic.Vanishing: "since its terms are not negative and average to 0",
    logic.Tower: "by the tower property",
    logic.Factorise: "by independence",
    logic.Exchange: "by linearity",
    logic.Tail: "on integrating the tail",
    logic.Termwise: "on comparing term by term",
    logic.Cut: "on cutting the range",
    logic.Reindex: "by a change of variable",
    logic.Telescope: "since the sum telescopes",
    logic.Logarithm: "since each factor is positive",
    logic.Antiderivative: "by the fundamental theorem of calculus",
    logic.Table: "a classical formula",
    logic.Density: "by the variable's law",
    logic.Enclose: "by interval arithmetic",
}


def explain_steps(script: Script, theorem: Theorem) -> list[Line]:
    steps, names = theorem.evidence.steps, abbreviations(theorem.setting)
    numbers: dict[int, list[int]] = {}
    lines: list[Line] = []
    for place, step in enumerate(steps):
        sources = sorted({number for premise in step.premises for number in numbers[premise]})
        if _goes_without_saying(step):
            numbers[place] = sources if isinstance(step.rule, _SILENT) else []
            continue
        numbers[place] = [len(lines) + 1]
        using = f", from {listed(f'({number})' for number in sources)}" if sources else ""
        reason = _REASONS.get(type(step.rule), "by definition")
        lines.append(f"({len(lines) + 1}) We have {script.say(written(step.claim, names))}, {reason}{using}.")
    return lines or ["This is one of the hypotheses."]


def _goes_without_saying(step: Step) -> bool:
    return isinstance(step.rule, _SILENT) or step.claim.op in ("defined", "finite", "integer", "true")
