"""Text to terms, in today's grammar. It extends the first release's, so a formula keeps the reading that it had."""

from __future__ import annotations

import re
from collections.abc import Collection

from verify.kernel import definitions
from verify.kernel.definitions import ALIASES, DEFINITIONS
from verify.kernel.schema1 import names
from verify.kernel.schema1.tokens import check_text, fault
from verify.kernel.terms import Comparison, Expr

VOCABULARY = names.Vocabulary(DEFINITIONS, ALIASES)
_HEADER = re.compile(
    r"\s*(?:lambda\s+(?P<a>\w+)\s*:|\w+['′]?\s*\(\s*(?P<b>\w+)\s*\)\s*:?=(?!=)|(?P<c>\w+)\s*(?:↦|->)|\w+\s*:?=(?!=))"
)


class Parser(definitions.Parser):
    vocabulary = VOCABULARY


def parse_expression(text: str, declared: Collection[str] = ()) -> Expr:
    """A real-valued formula. `declared` names are variables whatever they look like."""
    return Parser(text, declared).as_expression()


def parse_condition(text: str, declared: Collection[str] = ()) -> Expr:
    return Parser(text, declared).as_condition()


def parse_comparisons(text: str, declared: Collection[str] = ()) -> list[Comparison]:
    return Parser(text, declared).as_comparisons()


def parse_function(text: str, declared: Collection[str] = (), default: str = "t") -> tuple[Expr, str | None]:
    """A formula, `f(x) = …`, `lambda x: …` or a function's bare name; and its argument where the text names one."""
    check_text(text)
    bare = re.sub(r"[\s-]+", "_", text.strip()).rpartition(".")[2].removesuffix("()")
    if (
        re.fullmatch(r"[A-Za-z][\w.\s-]*(\(\))?", text.strip())
        and (name := VOCABULARY.function_named(bare)) in DEFINITIONS
    ):
        return parse_expression(f"{name}({default})"), default
    if (header := _HEADER.match(text)) is None:
        if len(bare) > 3 and bare.isidentifier() and text.strip() == bare and not names.is_letter(bare):
            raise fault(text, 0, f"unknown name {bare}{VOCABULARY.suggestion(bare)}")
        return parse_expression(text, declared), None
    argument = header["a"] or header["b"] or header["c"]
    body = " " * header.end() + text[header.end() :]  # positions in messages stay those of the text
    return parse_expression(body, [*declared, argument] if argument else declared), argument
