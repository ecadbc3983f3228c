"""The author's outline, and the use of lemmas. Each line is proved like any other claim, and never assumed."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import product

from verify.errors import InputError
from verify.kernel import logic
from verify.kernel.binders import binder, opaque_parts
from verify.kernel.logic import Fact
from verify.kernel.ranges import Range
from verify.kernel.setting import Setting
from verify.kernel.statement import Let
from verify.kernel.terms import TRUE, Expr, add, conjuncts, node, var, walk
from verify.prover.reduce import leaf
from verify.prover.reduce.forms import slope
from verify.prover.reduce.matching import match
from verify.prover.reduce.scope import Scope, Stuck, first
from verify.syntax.statement import Line

_MOST_MATCHES = 6


def follow(scope: Scope, line: Line, lemmas: Mapping[str, int]) -> Fact:
    """The fact that one line states."""
    if line.lemma is not None and line.lemma not in lemmas:
        raise Stuck("the lemma is not proved")
    return _quantified(scope, line, lemmas, line.quantifiers, {})


def _quantified(
    scope: Scope, line: Line, lemmas: Mapping[str, int], memberships: Sequence[Expr], local: dict[str, Expr]
) -> Fact:
    meaning = scope.setting.meaning
    if memberships:
        name, written = memberships[0].args[0].value, Range.of_term(memberships[0])
        k = meaning.declare(scope.proof.fresh(name), written.integer)
        guard = written.mapped(lambda end: meaning.number(end, local)).contains(k)
        fact = _quantified(scope.assuming(guard), line, lemmas, memberships[1:], {**local, name: k})
        return scope.apply(logic.Generalise(binder("forall", k, fact.claim, guard), k), fact)
    claim = line.claim and meaning.condition(line.claim, local)
    if line.lemma is None:
        return scope.show(claim or TRUE)
    place = lemmas[line.lemma]
    lemma = scope.proof.context.lemmas[place].setting
    given = [each for let in line.replacements for each in _replacements(scope, lemma, let, local)]
    given = list({each.name: each for each in given}.values())  # a derivative that is spelt out wins
    if claim is None:
        return scope.apply(logic.Cite(place, tuple(given)), tactic=Scope.show)
    return first(partial(_by_citation, scope, claim, rule) for rule in citations(scope, place, claim, given))


def _by_citation(scope: Scope, claim: Expr, rule: logic.Cite) -> Fact:
    cited = scope.apply(rule, tactic=Scope.show)
    scope.proof.outlined.update(conjuncts(cited.claim))
    return scope.knowing(cited).show(claim)


def _replacements(scope: Scope, lemma: Setting, let: Let, local: Mapping[str, Expr]) -> Iterator[logic.Replacement]:
    meaning, statement, z = scope.setting.meaning, lemma.statement, scope.proof.fresh("z")
    if let.name.rstrip("'") in statement.functions:
        if len(let.parameters) != 1:
            raise InputError(f"{let.name} is a function in the lemma, so write {let.name}(z) = …")
        value = meaning.number(let.formula, {**local, let.parameters[0]: z})
        yield logic.Replacement(let.name, value, z.value)
        if let.name in statement.functions:
            yield logic.Replacement(f"{let.name}'", _slope(value, z), z.value)
    elif let.name in lemma.lengths:
        entry, length = meaning.entries(let.formula, z, local)
        yield logic.Replacement(let.name, entry, z.value)
        if (own := lemma.lengths[let.name]).op == "var":
            yield logic.Replacement(own.value, length)
    elif let.name in lemma.variables or let.name in statement.random:
        yield logic.Replacement(let.name, meaning.number(let.formula, local))
    else:
        raise InputError(f"the lemma that is cited has no variable {let.name}")


def _slope(value: Expr, z: Expr) -> Expr:
    """The derivative of a formula that may call functions of a class at z."""
    calls = [part for part in opaque_parts(value) if part.op == "apply" and part.args == (z,) and "'" not in part.value]
    return add(slope(value, z), *[slope(value, part) * node("apply", (z,), f"{part.value}'") for part in calls])


def citations(scope: Scope, place: int, claim: Expr, given: Sequence[logic.Replacement] = ()) -> Iterator[logic.Cite]:
    """Uses of a lemma in which one of its terms becomes one of the claim's. Other names stand for themselves."""
    lemma = scope.proof.context.lemmas[place].setting
    fixed = {each.name: each for each in given}
    unknowns = [var(name) for name in sorted(lemma.variables)]
    unknowns += [node("random", (), name) for name in lemma.statement.random if name not in lemma.lengths]
    unknowns = [each for each in unknowns if each.value not in fixed]
    patterns, terms = (
        sorted(filter(_is_distinctive, walk(side)), key=lambda part: -part.size) for side in (lemma.conclusion, claim)
    )
    matches = (match(pattern, term, unknowns) for pattern, term in product(patterns, terms) if pattern.op == term.op)
    found = [tuple(logic.Replacement(name.value, term) for name, term in each.items()) for each in matches if each]
    found.sort(key=len, reverse=True)
    for replacements in dict.fromkeys([*found[:_MOST_MATCHES], ()]):
        yield logic.Cite(place, (*fixed.values(), *replacements))


def _is_distinctive(part: Expr) -> bool:
    return bool(part.args) and part.op not in ("mul", "and")


def by_lemmas(scope: Scope, claim: Expr) -> Fact:
    """A strategy: use the lemmas that the claim rests on, wherever their terms match."""
    if not scope.proof.cites_freely or scope.proof.underway.count(claim) > 1 or len(scope.proof.underway) > 3:
        raise Stuck("there is no lemma to use")
    cited: list[Fact] = []
    for place in range(len(scope.proof.context.lemmas)):
        for rule in citations(scope, place, claim):
            with suppress(Stuck):
                cited.append(scope.apply(rule))
    new = [fact for fact in cited if fact.claim not in scope.facts and leaf.unknowns(fact.claim) & leaf.unknowns(claim)]
    choices = [(fact,) for fact in new] + ([tuple(new)] if len(new) > 1 else [])
    return first(partial(scope.knowing(*facts).show, claim) for facts in choices)
