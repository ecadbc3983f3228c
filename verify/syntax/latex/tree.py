"""A formula as it was read, and its plain text in the statement language."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

_LOGIC, _RELATION, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_INFIX = {"or": _LOGIC, "and": _LOGIC, "+": _SUM, "-": _SUM, "*": _PRODUCT, "/": _PRODUCT}
_INFIX |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), _RELATION)
MOMENTS = ("E", "P", "Var", "Cov")


class Node(NamedTuple):
    op: str
    """One of number, constant, name, entry, call, apply (of the author's function), bind, neg, ^, |, and tuple; an
    infix sign; or one of MOMENTS."""
    args: tuple[Node, ...] = ()
    """Of a "bind": the body, the bound variable, and the limits."""
    value: str = ""

    def __str__(self) -> str:
        return _shown(self, _LOGIC)


def number(digits: object) -> Node:
    return Node("number", (), str(digits))


def name(value: str) -> Node:
    return Node("name", (), value)


def call(function: str, *args: Node) -> Node:
    return Node("call", args, function)


def infix(left: Node, sign: str, right: Node) -> Node:
    return Node(sign, (left, right))


ZERO, ONE, INFINITY = number(0), number(1), Node("constant", (), "oo")


class Offset(NamedTuple):
    """An index such as t − 1. The name is empty for a number."""

    name: str
    shift: int

    def moved(self, by: int) -> Offset:
        return Offset(self.name, self.shift + by)

    @property
    def node(self) -> Node:
        size = number(abs(self.shift))
        if not self.name:
            return size if self.shift >= 0 else Node("neg", (size,))
        return infix(name(self.name), "+" if self.shift > 0 else "-", size) if self.shift else name(self.name)


def offset(index: Node) -> Offset | None:
    if index.op == "name":
        return Offset(index.value, 0)
    if index.op == "number" and index.value.isdecimal() and len(index.value) < 10:
        return Offset("", int(index.value))
    if index.op in ("+", "-") and (base := offset(index.args[0])) and (by := offset(index.args[1])) and not by.name:
        return base.moved(by.shift if index.op == "+" else -by.shift)
    return None


def walk(node: Node) -> Iterator[Node]:
    yield node
    for arg in node.args:
        yield from walk(arg)


def free_names(node: Node) -> set[str]:
    """The variables, vectors and functions of the author's on which the formula depends."""
    if node.op == "bind":
        body, variable, *limits = node.args
        return (free_names(body) - {variable.value}).union(*map(free_names, limits))
    own = {node.value.rstrip("'")} if node.op in ("name", "entry", "apply") else set()
    return own.union(*map(free_names, node.args))


def rewritten(node: Node, rule: Callable[[Node], Node | None]) -> Node:
    """From the top down: where the rule gives a node, that takes the place of the whole part."""
    return rule(node) or node._replace(args=tuple(rewritten(arg, rule) for arg in node.args))


def without_moments(node: Node) -> Node:
    """What is left outside all expectations."""
    return rewritten(node, lambda part: ONE if part.op in MOMENTS else None)


def _shown(node: Node, at_least: int) -> str:
    text, level = _levelled(node)
    return text if level >= at_least else f"({text})"


def _levelled(node: Node) -> tuple[str, int]:
    op, args = node.op, node.args
    if op in _INFIX:
        level = _INFIX[op]
        sign = op if level == _PRODUCT else f" {op} "
        left = _shown(args[0], level + (level == _RELATION or (level == _LOGIC and args[0].op != op)))
        return left + sign + _shown(args[1], level + 1), level
    if op == "neg":
        return "-" + _shown(args[0], _PRODUCT), _SUM
    if op == "^":
        return f"{_shown(args[0], _ATOM)}^{_shown(args[1], _ATOM)}", _POWER
    if op == "|":
        return f"{args[0]} | {', '.join(map(str, args[1:]))}", _LOGIC
    if op in ("number", "constant", "name"):
        return node.value, _ATOM
    inside = ", ".join(map(str, args))
    head = node.value or ("Pr" if op == "P" else op)  # P may be a variable too
    return (f"{head}[{inside}]" if op in ("entry", *MOMENTS) else f"{node.value}({inside})"), _ATOM
