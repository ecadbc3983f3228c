"""A sum that is written with dots, such as 1 + 1/2 + … + 1/n."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.syntax.latex.scope import Scope
from verify.syntax.latex.tokens import Token, Unread
from verify.syntax.latex.tree import ONE, ZERO, Node, infix, name, number, offset, rewritten, walk

_LARGEST_START = 20


def series(before: Sequence[Node], last: Node, scope: Scope, dots: Token) -> list[Node]:
    """The terms that stand before the series, then the series. Its terms must differ by one number that counts up."""
    unclear = Unread(r"the pattern of these dots is not clear: write the sum with \sum", dots)
    terms, last = [_with_entries(term, scope) for term in before], _with_entries(last, scope)
    if not terms:
        raise unclear
    shown = _like(terms[-1], last)
    changes = set(_changes(shown, last))
    start, end = map(offset, min(changes)) if len(changes) == 1 else (None, None)
    if not start or not end or start.name or not 0 <= start.shift <= _LARGEST_START:
        raise unclear
    used = {part.value for term in (*terms, last) for part in walk(term)}
    k = name(next(letter for letter in ("k", "j", "i", "k_0") if letter not in used))
    body, first = _generic(shown, last, k), start.shift
    instances = [_plain(rewritten(body, {k: number(value)}.get)) for value in range(first + 1)]
    while terms and first >= 0 and _plain(terms[-1]) == instances[first]:
        terms, first = terms[:-1], first - 1
    if len(terms) == len(before) or any(term.op != "name" or term in instances for term in terms):
        raise unclear
    return [*before[: len(terms)], Node("bind", (body, k, number(first + 1), end.node), "sum")]


def _like(term: Node, last: Node) -> Node:
    """With the exponent or the divisor 1 that the last term shows to be left out."""
    return infix(term, last.op, ONE) if last.op in ("^", "/") and term.op != last.op else term


def _with_entries(node: Node, scope: Scope) -> Node:
    entries = {name(x): Node("entry", (index,), base) for x, (base, index) in scope.subscripted.items()}
    return rewritten(node, entries.get)


def _changes(early: Node, late: Node) -> Iterator[tuple[Node, Node]]:
    """The parts in which two terms differ."""
    if (early.op, early.value, len(early.args)) == (late.op, late.value, len(late.args)):
        for pair in zip(early.args, late.args, strict=True):
            yield from _changes(*pair)
    else:
        yield early, late


def _generic(early: Node, late: Node, k: Node) -> Node:
    if (early.op, early.value, len(early.args)) != (late.op, late.value, len(late.args)):
        return k
    return late._replace(args=tuple(_generic(*pair, k) for pair in zip(early.args, late.args, strict=True)))


def _plain(node: Node) -> Node:
    """As it is written at the start of a series: x for x¹, and 1 for 1/1."""
    args = tuple(map(_plain, node.args))
    if node.op in ("^", "/", "*") and args[1] == ONE:
        return args[0]
    if node.op == "*" and args[0] == ONE:
        return args[1]
    if (node.op == "^" and (args[0] == ONE or args[1] == ZERO)) or (node.value == "sqrt" and args == (ONE,)):
        return ONE
    return ONE if node.value == "factorial" and args in ((ZERO,), (ONE,)) else node._replace(args=args)
