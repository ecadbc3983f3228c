"""Which facts are in force at a place, and which of them a new hypothesis sets aside."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from verify.drafts.facts import Bound, Condition, Declaration, Directive, Fact, Meaning, bound_of, rational
from verify.syntax.latex.chains import Definition
from verify.syntax.latex.scope import Scope
from verify.syntax.latex.tree import free_names
from verify.syntax.latex.typed import note_names


@dataclass
class Context:
    facts: list[Fact] = field(default_factory=list)
    shadowed: list[Fact] = field(default_factory=list)
    """Standing hypotheses that a later "for all" set aside, which the author may still have meant to hold."""

    def copy(self) -> Context:
        return replace(self, facts=list(self.facts), shadowed=list(self.shadowed))

    def drop(self, facts: Iterable[Fact]) -> None:
        dropped = set(facts)
        self.facts = [fact for fact in self.facts if fact not in dropped]

    def add(self, new: list[Fact], *, is_further: bool = False) -> None:
        """Hypotheses made together. `is_further` is for "if, moreover, …"."""
        gone = [old for old in self.facts if any(_displaces(fact, old, new, is_further) for fact in new)]
        self.shadowed += [old for old in gone if old.mode == "let" or old.level != new[0].level]
        self.drop(gone)
        self.facts += new

    def scope(self, base: Scope) -> Scope:
        """For reading a formula here."""
        scope = replace(base, variables=set(), vectors=set(), functions=set(), doubts=[], measured=set(base.measured))
        scope.families, scope.meanings, scope.values, scope.lengths = {}, dict(base.meanings), {}, {}
        for fact in self.facts:
            declare(scope, fact)
        return scope


def declare(scope: Scope, fact: Fact) -> None:
    match fact.content:
        case Declaration(name, "function"):
            scope.functions.add(name)
        case Declaration(name, _, length) if length is not None:
            scope.vectors.add(name)
            scope.variables |= free_names(length)
            scope.lengths[name] = str(length)
        case Declaration(name, sort) if sort not in ("foreign", "unknown"):
            scope.variables.add(name)
        case Condition(node) if (found := bound_of(node)) and found.name not in ("e", "pi"):
            scope.variables.add(found.name)
        case Definition(name, parameters, _, is_also_value):
            (scope.functions if parameters else scope.variables).add(name)
            stem, _, index = name.partition("_")
            if parameters and parameters[0] == index:
                scope.families[stem] = name, len(parameters) > 1
                scope.functions.remove(name)
            if is_also_value:
                scope.values[name] = parameters
        case Meaning(name, function):
            scope.meanings[name] = function
        case Directive(key, text):
            note_names(scope, key, text)


def _displaces(new: Fact, old: Fact, together: list[Fact], is_further: bool) -> bool:
    is_local = old.level == new.level
    is_next_case = new.mode in ("if", "case") and old.mode in ("if", new.mode) and is_local and not is_further
    if (is_next_case and isinstance(old.content, Condition)) or (is_local and _are_opposite(old, new)):
        return True
    if new.subjects.isdisjoint(old.subjects) or (isinstance(new.content, Condition) and new.bound is None):
        return False
    if isinstance(old.content, Directive):
        return isinstance(new.content, Directive) and bool(new.content.declared & old.content.declared)
    if old.is_definition or old.sort == "foreign":
        is_declared = new.sort is not None and new.mode == "let"
        is_mended = isinstance(new.content, Directive) and bool(new.content.declared)
        is_anew = (new.mode == "all" and old.is_definition) or (not is_local and (is_declared or old.level == "draft"))
        return new.is_definition or is_mended or is_anew
    if new.is_definition:
        return old.sort in ("function", "number")
    if old.bound is None:  # "for |x| ≤ 1" is over at the next "for x ≥ 0"
        is_anew = {old.mode, new.mode} <= {"for", "all"} and is_local and not is_further and new.bound is not None
        return is_anew and isinstance(old.content, Condition) and old.subjects == new.subjects
    if new.mode == "all" or (new.mode == "for" and old.mode in ("for", "all") and is_local and not is_further):
        is_over = _requantifies(old.bound, [fact for fact in together if fact.mode == new.mode])
        return is_over or (
            new.bound is not None and new.bound.name == old.bound.name and conflict(old.bound, new.bound)
        )
    if new.mode == "for" and new.bound and _is_wider(new.bound, old.bound):
        return True
    if not is_local or new.bound is None:
        return False
    return conflict(old.bound, new.bound) or (old.bound.side == new.bound.side and old.mode != "let" and not is_further)


def _requantifies(old: Bound, quantifier: list[Fact]) -> bool:
    """A bare "for all x", or "for all x ≤ b" after x > 0, goes on speaking of the x that was introduced."""
    own = [fact for fact in quantifier if old.name in fact.subjects]
    sides = {fact.bound.side for fact in own if fact.bound}
    return old.side in sides or (bool(sides) and old.side >= 0) or any(fact.sort == "real" for fact in own)


def _are_opposite(first: Fact, second: Fact) -> bool:
    """As x ≤ y and y ≤ x are."""
    nodes = [fact.content.node for fact in (first, second) if isinstance(fact.content, Condition)]
    sides = [node.args if node.op[0] == "<" else node.args[::-1] for node in nodes if node.op[0] in "<>"]
    return len(sides) == 2 and sides[0] == sides[1][::-1]


def _is_wider(new: Bound, old: Bound) -> bool:
    """After x ≥ 1, "for x > 0" would be idle if it spoke of the same x."""
    ends = rational(new.end), rational(old.end)
    return new[:2] == old[:2] and ends[0] is not None and ends[1] is not None and new.side * (ends[0] - ends[1]) > 0


def conflict(first: Bound, second: Bound) -> bool:
    if first.side * second.side == 0:
        return True
    lower, upper = sorted((first, second), key=lambda bound: bound.side)
    lo, hi = rational(lower.end), rational(upper.end)
    return lower.side != upper.side and (lower.end == upper.end or (lo is not None and hi is not None and lo >= hi))
