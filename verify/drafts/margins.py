"""What authors leave unsaid: that a formula is meant where it is defined, that n is whole, that ε is positive."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from verify.drafts.assembly import Assembly
from verify.drafts.doubts import DEPENDENT, FUNCTION, RANDOM, VECTOR
from verify.drafts.facts import Bound, Condition, Content, Declaration, bound_of, rational
from verify.drafts.randomness import is_dependent, may_be_independent
from verify.syntax.latex.chains import Definition
from verify.syntax.latex.tree import MOMENTS, ONE, ZERO, Node, free_names, infix, name, rewritten, walk, without_moments

_COUNTS = re.compile(r"[dijkmnKMNT](?:_.*|prime)?")
_MAY_COUNT = re.compile(r"(?:[hlpqrstBDHLRS]|ell|tau)(?:_.*|prime)?")
"""Letters that may be meant as counts where they start from an integer, as in t ≥ 0 or 1 ≤ r < s."""
_UNSIGNED = re.compile(r"[uvwxyz](?:_.*|prime)?")
"""Letters that "for all" leaves free to be negative."""
_USUAL_LETTERS = {"e", "pi", "Gamma", "Phi"}


class Unsaid(NamedTuple):
    name: str
    is_integer: bool
    """Or else it is positive."""

    @property
    def content(self) -> Content:
        return Declaration(self.name, "integer") if self.is_integer else Condition(infix(name(self.name), ">", ZERO))


def unsaid(assembly: Assembly) -> Iterator[Unsaid]:
    bounds = [bound for each in assembly.conditions if (bound := bound_of(each.node))]
    mirrored = [
        bound for each in assembly.conditions if (bound := bound_of(each.node._replace(args=each.node.args[::-1])))
    ]
    for x in assembly.numbers:
        declarations = assembly.declarations.get(x, [])
        is_real = any(each.sort == "real" for each in declarations)
        own = [bound for bound in bounds if bound.name == x]
        is_round = _MAY_COUNT.fullmatch(x) and any(_starts_a_count(bound) for bound in own)
        is_round = is_round and all(bound.end.op in ("name", "number", "-") for bound in own)
        is_fraction = any(bound.side > 0 and bound.end == ONE for bound in own)
        if (_COUNTS.fullmatch(x) or is_round) and not (is_real or is_fraction) and x not in assembly.integers():
            yield Unsaid(x, is_integer=True)
        is_signed = any(bound.side <= 0 or (rational(bound.end) or 0) < 0 or bound.end == ZERO for bound in own)
        is_signed = is_signed or any(bound.name == x and bound.side > 0 for bound in mirrored if bound not in bounds)
        is_free = is_real or (not own and _UNSIGNED.fullmatch(x))
        if any(each.may_lack_zero for each in declarations) or not (is_signed or is_free):
            yield Unsaid(x, is_integer=False)


def _starts_a_count(bound: Bound) -> bool:
    return bound.side < 0 and bound.is_closed and bound.end.value.isdecimal()


def conventions(assembly: Assembly) -> Iterator[str]:
    """The ways in which this reading may differ from the author's, although every word was read."""
    if unknown := assembly.unknown():
        yield f"nothing was read about {', '.join(unknown)}"
    for x in assembly.numbers:
        is_entry = re.search(r"_\D", x) or assembly.sorts(assembly.base(x)) & {"vector", "random"}
        if is_entry and x in assembly.scope.subscripted and x not in unknown:
            yield f"{x} was read as a number of its own"
    for x, declarations in sorted(assembly.declarations.items()):
        is_used = x in assembly.names and ("random" not in assembly.sorts(x) or x in assembly.random)
        parameters = {y for each in declarations for y in each.mentioned}.intersection(assembly.numbers)
        if parameters and not is_used:
            yield f"what is said of {x} may restrict {', '.join(sorted(parameters))}"
    if may_be_independent(assembly):
        yield f"no more independence of {', '.join(sorted(assembly.random))} was assumed than is stated"
    for claim in assembly.claims:
        if claim.op == "==" and any(part.op == "number" and "." in part.value for part in walk(claim)):
            yield "a decimal was taken to be exact"
    is_weak = all(claim.op in ("<=", ">=") for claim in assembly.claims) and not assembly.has_moments
    for x in sorted(assembly.names):
        has_premise = any(x in free_names(each.node) for each in assembly.conditions)
        if any("creasing" in each.detail for each in assembly.declarations.get(x, ())) and (has_premise or not is_weak):
            yield f"{x} was not taken to be strictly monotone"


def kinds(assembly: Assembly) -> set[str]:
    """The kinds of object in the claim, and the letters that were given their usual meanings."""
    letters = {part.value for formula in assembly.formulas for part in walk(formula)} & _USUAL_LETTERS
    has_function = any("function" in assembly.sorts(x) for x in assembly.names)
    found = {
        RANDOM: assembly.random,
        DEPENDENT: is_dependent(assembly),
        VECTOR: assembly.vectors,
        FUNCTION: has_function,
    }
    return letters | {kind for kind, is_there in found.items() if is_there}


def domain(assembly: Assembly) -> list[Content]:
    """The conditions under which each operation of the claim has a value."""
    definitions = {x: fact.content for x, fact in assembly.definitions.items() if isinstance(fact.content, Definition)}
    found = [need for claim in assembly.claims for need in _needs(claim, definitions)]
    known = set(assembly.numbers) | {x for x, each in definitions.items() if not each.parameters}
    return [
        Condition(need)
        for need in dict.fromkeys(found)
        if free_names(need) and free_names(without_moments(need)) - definitions.keys() <= known
    ]


def _needs(node: Node, definitions: Mapping[str, Definition]) -> Iterator[Node]:
    if node.op in MOMENTS or node.value == "Piecewise":
        return
    bound = {node.args[1].value} if node.op == "bind" else set()
    yield from (need for arg in node.args for need in _needs(arg, definitions) if not free_names(need) & bound)
    first = node.args[0] if node.args else node
    if node.op in ("name", "apply") and (defined := definitions.get(node.value.rstrip("'"))):
        values = dict(zip(map(name, defined.parameters), node.args, strict=False))
        for need in _needs(defined.body, definitions):
            need = need._replace(op=">") if node.value.endswith("'") and need.op == ">=" else need
            yield rewritten(need, values.get)
    elif node.op == "/":
        yield from _nonzero(node.args[1])
    elif node.op == "^" and first.value != "e":
        exponent = rational(node.args[1])
        if exponent is None or exponent.denominator > 1:
            yield infix(first, ">=" if exponent and exponent > 0 else ">", ZERO)
        elif exponent < 0:
            yield from _nonzero(first)
    elif node.op == "call" and node.value in ("log", "log2", "log10", "Gamma", "digamma", "sqrt"):
        yield infix(first, ">=" if node.value == "sqrt" else ">", ZERO)
    elif node.op == "call" and node.value == "kl":
        p, q = node.args
        yield from (infix(p, ">=", ZERO), infix(p, "<=", ONE), infix(q, ">", ZERO), infix(q, "<", ONE))


def _nonzero(divisor: Node) -> Iterator[Node]:
    if divisor.op == "*":
        yield from (need for factor in divisor.args for need in _nonzero(factor))
    elif divisor.op == "^":
        yield from _nonzero(divisor.args[0])
    elif divisor.op == "call" and divisor.value == "sqrt":
        yield infix(divisor.args[0], ">", ZERO)
    elif divisor.value not in ("exp", "Gamma", "factorial"):
        yield infix(divisor, "!=", ZERO)
