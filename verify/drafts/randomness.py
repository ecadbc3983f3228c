"""Which symbols of a claim are random, and which of those are independent."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.drafts.facts import Directive, Independence
from verify.syntax.latex.tokens import Unread
from verify.syntax.latex.tree import MOMENTS, Node, free_names, walk, without_moments

if TYPE_CHECKING:
    from verify.drafts.assembly import Assembly


def random_names(assembly: Assembly) -> set[str]:
    """Whatever stands under E or P is random, unless it is known to be fixed. A number is a random variable too."""
    if not assembly.has_moments:
        if any("random" in assembly.sorts(x) for x in assembly.own):
            assembly.doubts.append("a random variable was read as any number in its range")
        return set()
    random = {x for x in assembly.names if "random" in assembly.sorts(x)}
    typed = {x for each in assembly.directives for x in each.declared if each.key == "random"}
    nodes = [*map(assembly.with_entries, assembly.claims), *(each.node for each in assembly.conditions)]
    outside = {x for claim in nodes[: len(assembly.claims)] for x in _outside(assembly, claim)}
    fixed = {
        x
        for fact in assembly.used
        for x in fact.subjects
        if (fact.mode == "all" and x[0].islower()) or isinstance(fact.content, Directive)
    }
    fixed |= outside | {x for each in assembly.declarations.values() for d in each for x in d.mentioned}
    fixed |= {
        x
        for node in nodes[len(assembly.claims) :]
        for x in _outside(assembly, node)
        if any(p.op in MOMENTS for p in walk(node))
    }
    fixed |= assembly.counts
    for moment in (part for node in (*assembly.formulas, *nodes) for part in walk(node) if part.op in MOMENTS):
        inside = assembly.expanded(free_names(assembly.with_entries(moment))) & (assembly.names | assembly.vectors)
        inside = {x for x in inside - assembly.definitions.keys() if "function" not in assembly.sorts(x)}
        inside = {assembly.base(x) if assembly.base(x) in assembly.vectors else x for x in inside}
        likely = {
            x for x in inside - fixed if x in random or x[0].isupper() or (x[0] in "gwxyz" and not assembly.sorts(x))
        }
        for x in sorted((likely or inside - fixed) - random):
            random.add(x)
            assembly.doubts.append(f"{x} was taken to be random, with any law")
        if inside.isdisjoint(random | typed):
            raise Unread(f"nothing in {moment} is known to be random")
    if loose := outside & random:
        raise Unread(f"the random variable {min(loose)} also stands outside every expectation")
    return random


def independent_groups(assembly: Assembly) -> list[tuple[str, ...]]:
    groups = []
    for said in (fact.content for fact in assembly.facts if isinstance(fact.content, Independence)):
        members = tuple(x for x in said.names if x in assembly.random)
        if said.is_of_the_rest:  # with two others, it would not say that those are independent of each other
            groups += [tuple(sorted(assembly.random))] if members and len(assembly.random) == 2 else []
        elif len(members) > 1 or (len(said.names) == 1 and assembly.vectors.intersection(members)):
            groups.append(members)
    return groups


def is_dependent(assembly: Assembly) -> bool:
    """Whether the reading lets some random variables depend on others."""
    groups = list(map(set, independent_groups(assembly)))
    is_split = len(assembly.random) < 2 or assembly.random in groups
    return not is_split or any({x} not in groups for x in assembly.random & assembly.vectors)


def may_be_independent(assembly: Assembly) -> bool:
    """Authors who name a law, or say "independent" once, often mean it of everything."""
    has_law = any(each.detail for x in assembly.random for each in assembly.declarations.get(x, ()))
    return is_dependent(assembly) and (has_law or any(isinstance(f.content, Independence) for f in assembly.facts))


def _outside(assembly: Assembly, node: Node) -> set[str]:
    """The names that are used outside all expectations."""
    found = free_names(without_moments(node))
    inner = [_outside(assembly, d.body) - set(d.parameters) for d in assembly.defined(found)]
    return found.union(*inner)
