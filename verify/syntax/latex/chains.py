"""What a chain says: comparisons, a range for some names, a law, or a definition."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from verify.syntax.latex.cursor import RELATIONS, Cursor, split
from verify.syntax.latex.displays import LOOSE, Chain, is_name
from verify.syntax.latex.grammar import Reader
from verify.syntax.latex.names import note_subscript, uncalled
from verify.syntax.latex.scope import Scope
from verify.syntax.latex.sets import read_set
from verify.syntax.latex.tokens import Token, Unread, source
from verify.syntax.latex.tree import INFINITY, Node, free_names, infix


class Subject(NamedTuple):
    """A name; or X for the list X_1, …, X_n, with its length."""

    name: str
    length: Node | None = None
    is_sequence: bool = False
    """As in (x_t), with no length."""


class Definition(NamedTuple):
    name: str
    parameters: tuple[str, ...]
    body: Node
    is_also_value: bool = False
    """As in C = C(d) = …, where the bare letter stands for C(d)."""

    def __str__(self) -> str:
        parameters = f"({', '.join(self.parameters)})" if self.parameters else ""
        return f"{self.name}{parameters} = {self.body}"


def expression(tokens: Sequence[Token], scope: Scope, after: Token, among: Sequence[Token] = ()) -> Node:
    """`among` is the whole formula, in which a letter that stands alone is seen to be a number."""
    reader = Reader(tokens, scope, after)
    reader.letters |= uncalled(among, scope)
    node = reader.whole()
    if node in (INFINITY, Node("neg", (INFINITY,))):
        raise Unread("a comparison with ∞ is not read", after)
    return node


def comparisons(chain: Chain, scope: Scope, among: Sequence[Token] = (), is_assumed: bool = False) -> list[Node]:
    """One for each link; and for each member of a list, as in a, b ≤ c."""
    if not chain.signs:
        raise Unread(r"a claim needs a comparison, such as \le or =", chain.token)
    among, found = among or chain.tokens, []
    if joined := next((sign for each in chain.members[1:-1] for sign in split(each, (r"\vee", r"\wedge"))[1]), None):
        raise Unread(f"{joined.text} may join two comparisons here: write the word, or use brackets", joined)
    for (left, right), sign in zip(pairwise(chain.members), chain.signs, strict=True):
        if sign.text in LOOSE or sign.text in (r"\sim", ":=", "=:"):
            raise Unread(f"{sign.text} is not a comparison that can be checked", sign)
        lefts = [expression(part, scope, sign, among) for part in split(left, ",")[0]]
        if sign.text == r"\in":
            within = read_set(right, scope, sign)
            if within.is_integer or within.length or not within.conditions(lefts[0]):
                raise Unread(f"membership of {source(right)[:30]} is not checked", sign)
            found += [condition for x in lefts for condition in within.conditions(x)]
        else:
            rights = [expression(part, scope, sign, among) for part in split(right, ",")[0]]
            found += [infix(x, RELATIONS[sign.text], y) for x in lefts for y in rights]
    # To assume more than was meant cannot make a true claim false.
    if (
        len(chain.signs) > 1
        and not is_assumed
        and any(len(split(member, ",")[0]) > 1 for member in chain.members[1:-1])
    ):
        refusal = r"this may be one range or two: write x, y \in (0,1), or use \quad between two formulas"
        scope.guess("each name of a list was taken to lie between both bounds", refusal, chain.token)
    return found


def subjects(tokens: Sequence[Token], scope: Scope) -> list[Subject] | None:
    """The names of a list such as `x, y` or `X_1, \\dots, X_n`, if that is all that the tokens are."""
    parts = split(tokens, ",")[0]
    written = [source(part) for part in parts]
    if all(map(is_name, parts)):
        symbols = [Cursor(part, part[0], scope.distinct).symbol() for part in parts]
        for symbol in symbols:
            note_subscript(Reader([], scope, symbol.token), symbol)
        return [Subject(scope.spelling(symbol.name)) for symbol in symbols]
    named = [Cursor(part, part[0], scope.distinct).symbol() for part in parts if is_name(part)]
    if written[-2:-1] == [r"\dots"] and len(named) == len(parts) - 1 > 1 and len({each.base for each in named}) == 1:
        *first, last = [each.below or [] for each in named]
        if last and list(map(source, first)) == [str(place + 1) for place in range(len(first))]:
            return [Subject(named[0].base, expression(last, scope, last[0]))]
    return None


def head(tokens: Sequence[Token], scope: Scope) -> tuple[str, tuple[str, ...]] | None:
    r"""The name and the parameters in `c`, `f(x, y)` or `D(p \| q)`."""
    cursor = Cursor(tokens, Token(""), scope.distinct)
    try:
        defined = scope.spelling(cursor.symbol().name)
        parts = split(cursor.enclosed(), (",", ";", r"\|"))[0] if cursor.token.text == "(" else []
        parameters = tuple(Cursor(part, part[0], scope.distinct).symbol().name for part in parts if is_name(part))
    except Unread:
        return None
    return None if cursor.token.text or len(set(parameters)) < len(parts) else (defined, parameters)


def definition(chain: Chain, scope: Scope) -> Definition | None:
    r"""From `f(x) := …`, `… =: c`, `C = C(d) = …` or `f: x \mapsto …`. What follows the defining formula is left."""
    members, signs = list(chain.members), [sign.text for sign in chain.signs]
    if mapping := _mapping(chain):
        members, signs = mapping, ["="]
    elif signs[-1:] == ["=:"]:
        members, signs = members[:-3:-1], ["="]
    heads: list[tuple[str, tuple[str, ...]]] = []
    for member, sign in zip(members, signs, strict=False):
        found = head(member, scope) if sign in ("=", ":=") else None
        if found is None or (heads and found[0] != heads[0][0]):
            break
        heads.append(found)
    if not heads:
        return None
    defined, parameters = heads[-1]
    inner = replace(scope, variables=scope.variables | set(parameters), applied=scope.applied - set(parameters))
    inner.may_abstract = scope.may_abstract and not parameters
    inner.measured = scope.measured - set(parameters)
    inner.vectors, inner.functions = (names - set(parameters) for names in (scope.vectors, scope.functions))
    body = expression(members[len(heads)], inner, chain.token)
    scope.measured |= inner.measured - set(parameters)
    if defined in free_names(body) - set(parameters):
        raise Unread(f"{defined} is defined in terms of itself", chain.token)
    return Definition(defined, parameters, body, len(heads) > 1)


def _mapping(chain: Chain) -> list[Sequence[Token]] | None:
    parts, signs = split(chain.members[0], (":", r"\mapsto"))
    if not re.fullmatch(r":\\mapsto", source(signs)):
        return None
    return [[*parts[0], signs[0].spelt("("), *parts[1], signs[0].spelt(")")], parts[2]]
