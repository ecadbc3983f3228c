"""Why a leaf of a proof in the logic holds: in a phrase if that is enough, and otherwise by a pointwise argument."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel import logic
from verify.kernel.definitions import DEFINITIONS, expand
from verify.kernel.goals import Goal
from verify.kernel.ranges import Range
from verify.kernel.terms import ONE, ZERO, Expr, parts, replace
from verify.prover.explain.leaves import Leaf
from verify.prover.explain.narrator import Narrator, sign, unguarded
from verify.prover.explain.script import Line, Part
from verify.prover.explain.tidy import for_print
from verify.prover.explain.written import readable, written
from verify.syntax.typeset import listed


class Reasons:
    def __init__(self, narrator: Narrator, names: Mapping[Expr, Expr], ranges: Mapping[str, Range]) -> None:
        self.narrator, self.script, self.names = narrator, narrator.script, names
        self.integers = {x for x, found in ranges.items() if found.integer}
        self.letters: dict[Expr, Expr] = {}
        """An average keeps its letter throughout the proof."""

    def weights(self, rule: logic.Pointwise, is_argued: bool = False) -> str:
        """Numbers go without saying, unless an argument follows that the reader needs them for."""
        multipliers = [multiplier for multiplier, _ in rule.multiples]
        if not any(multiplier.size > 1 or (is_argued and multiplier is not ONE) for multiplier in multipliers):
            return ""
        shown = listed(self.script.say(readable(multiplier, self.names)) for multiplier in multipliers)
        return f"with the multiplier{'s' * (len(multipliers) > 1)} {shown}"

    def evident(self, rule: logic.Pointwise, found: Leaf, hard: Sequence[Goal]) -> str:
        if not found.goals:
            return "" if found.premises else "on expanding both sides"
        weights, rest = self.weights(rule), [goal for goal in hard if not rule.multiples or goal == found.goals[0]]
        if len(rest) != 1:
            return weights
        gap = for_print(self.narrator.factored(unguarded(rest[0].expr), rest[0].box.interior()))
        has_branches = any(part.op in ("if", "abs", "min", "max") for part in parts(gap))
        if gap.op in ("num", "add") or has_branches or ZERO in readable(rule.claim, self.names).args:
            return weights
        self.narrator.shown = {x: written(part, self.names) for part, x in found.names.items()}
        if rule.multiples:
            return ", ".join(filter(None, (weights, f"on dropping {self.narrator.say(gap)}")))
        return f"since the two sides differ by {self.narrator.say(gap)}"

    def argument(self, rule: logic.Pointwise, found: Leaf, hard: Sequence[Goal]) -> Part:
        """The pointwise proof, with a letter for each average and the like."""
        n, used = self.narrator, {name for goal in hard for name in goal.box}
        n.shown, meanings, said = {}, {}, len(self.script.formulas)
        for part, x in found.names.items():
            if x.value in used and (shown := written(part, self.names)).op != "var":
                self.letters[part] = self.letters.get(part) or self.script.letter()
                meanings[self.letters[part]] = shown
            n.shown[x] = self.letters.get(part) or written(part, self.names)
        functions = [part for part in parts(replace(rule.claim, found.names)) if part.op in DEFINITIONS]
        n.own = {meant: written(part) for part in functions if (meant := expand(part)).size > part.size + 2}
        counts = sorted(used & self.integers)
        lines: list[Line] = [f"We let {listed(map(n.say, counts))} take real values."] if counts else []
        for goal in hard:
            h = n.name()
            aim = f"We need {n.define(h, goal, *sign(goal.strict))}."
            if len(found.goals) == 1 and not rule.multiples and rule.claim.op in ("<", "<=") and _has_cases(goal):
                aim = f"Let {n.say(h)} be the larger side less the smaller."
            lines += [aim, *n.lines(goal, h)]
        spoken = self.script.variables_since(said)
        new = [self.script.say(letter, "=", shown) for letter, shown in meanings.items() if letter.value in spoken]
        return Part(f"To see this, write {listed(new)}" if new else "To see this", lines)


def _has_cases(goal: Goal) -> bool:
    """Such as those that define a binomial coefficient."""
    return any(part.op == "if" and part.args[1:] != (ONE, ZERO) for part in parts(unguarded(goal.expr)))
