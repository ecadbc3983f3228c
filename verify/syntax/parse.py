"""Formulas from text."""

from __future__ import annotations

import re
from collections.abc import Collection

from verify.errors import NotPointwise
from verify.kernel.definitions import DEFINITIONS
from verify.kernel.meaning import Meaning
from verify.kernel.reading import text as printed
from verify.kernel.schema1 import names
from verify.kernel.schema1.tokens import check_text, fault
from verify.kernel.sorts import is_well_formed
from verify.kernel.statement import Statement
from verify.kernel.terms import TRUE, Expr
from verify.syntax.grammar import Declared, Parser
from verify.syntax.latex.typed import plain_condition, plain_formula

_HEADER = re.compile(
    r"\s*(?:lambda\s+(?P<a>\w+)\s*:|\w+['′]?\s*\(\s*(?P<b>\w+)\s*\)\s*:?=(?!=)|(?P<c>\w+)\s*(?:↦|->)|\w+\s*:?=(?!=))"
)


def parse_expression(text: str, declared: Collection[str] = ()) -> Expr:
    """A pointwise formula. `declared` names are variables whatever they look like."""
    return _pointwise(parse_written(text, declared))


def parse_written(text: str, declared: Collection[str] = ()) -> Expr:
    """The formula as it was typed, with each `diff` still in place."""
    return Parser(plain_formula(text, declared), declared).as_expression()


def parse_condition(text: str, declared: Collection[str] = ()) -> Expr:
    return _pointwise(Parser(plain_condition(text, declared), declared).as_condition())


def _pointwise(written: Expr) -> Expr:
    """The formula with its derivatives taken. It may hold nothing else but functions of real variables."""
    if is_well_formed(written, {}):
        return written
    meaning = Meaning(Statement(TRUE))
    formula = meaning.condition(written) if written.is_condition else meaning.number(written)
    if not is_well_formed(formula, {}):
        raise NotPointwise(
            f"{printed(written)[:80]} holds a sum, a product or an integral, which only a claim can have"
        )
    return formula


def parse_function(text: str, declared: Collection[str] = (), default: str = "t") -> tuple[Expr, str | None]:
    """A formula, `f(x) = …`, `lambda x: …` or a function's bare name; and its argument where the text names one."""
    check_text(text := plain_formula(text, declared))
    bare = re.sub(r"[\s-]+", "_", text.strip()).rpartition(".")[2].removesuffix("()")
    if (
        re.fullmatch(r"[A-Za-z][\w.\s-]*(\(\))?", text.strip())
        and (name := Parser.vocabulary.function_named(bare)) in DEFINITIONS
    ):
        return parse_expression(f"{name}({default})", Declared(activations=True)), default
    if (header := _HEADER.match(text)) is None:
        if len(bare) > 3 and bare.isidentifier() and text.strip() == bare and not names.is_letter(bare):
            raise fault(text, 0, f"unknown name {bare}{Parser.vocabulary.suggestion(bare)}")
        return parse_expression(text, Declared(frozenset(declared), activations=True)), None
    argument = header["a"] or header["b"] or header["c"]
    body = " " * header.end() + text[header.end() :]  # positions in messages stay those of the text
    variables = frozenset([*declared, argument] if argument else declared)
    return parse_expression(body, Declared(variables, activations=True)), argument
