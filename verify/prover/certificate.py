"""Certificates as JSON: a statement in words, with the steps that prove it or the point that refutes it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal

import msgspec
from msgspec import Struct

from verify.errors import CertificateRejected, InputError
from verify.evidence import Certificate
from verify.kernel.check import Lemma
from verify.kernel.functions import BUILT_IN, FUNCTIONS
from verify.kernel.goals import Box, Goal, Unknown
from verify.kernel.points import Point
from verify.kernel.ranges import Span
from verify.kernel.reading import rational_text
from verify.kernel.rules import Step
from verify.kernel.terms import COMPARISONS, Expr, flatten, node
from verify.prover.statement import Inequality, as_typed

SCHEMA = 1
_RATIONAL = re.compile(r"(-?[0-9]{1,100000})(?:/([1-9][0-9]{0,100000}))?")
_ARGUMENTS = {
    **dict.fromkeys(FUNCTIONS, "n"),
    **{name: "n" * arity for name, arity in BUILT_IN.items()},
    **dict.fromkeys(COMPARISONS, "nn"),
    **dict.fromkeys(("num", "var", "pi", "true", "false"), ""),
    "ipow": "n",
    "if": "cnn",
    "and": "cc",
    "or": "cc",
    "not": "c",
}
"""For each kind of term, its arguments: n for a number and c for a condition."""


class _Statement(Struct, forbid_unknown_fields=True):
    claim: str
    on: list[str]
    given: list[str]


class _Lemma(Struct, forbid_unknown_fields=True):
    positive: Expr
    strict: bool
    on: dict[str, Span]
    by: Step


class _Document(Struct, forbid_unknown_fields=True, omit_defaults=True):
    schema: int
    kind: Literal["proof", "refutation"]
    statement: _Statement
    point: dict[str, str]
    """The witness of a refutation; for a proof, a point which shows that the domain is not empty."""
    lemmas: list[Any] = []
    terms: list[list[str | int]] = []
    """Each is its kind, then its value if it has one, then the rows of its arguments, which come before it."""


def of_proof(inequality: Inequality, lemmas: Sequence[Lemma], member: Point) -> Certificate:
    rows = [_Lemma(claim.expr, claim.strict, dict(claim.box), step) for claim, step in lemmas]
    mentioned: list[Expr] = []
    msgspec.to_builtins(rows, enc_hook=lambda x: mentioned.append(x) if isinstance(x, Expr) else None)
    table, index = flatten(mentioned)
    terms = [[op, *([] if value is None else [_value(op, value)]), *args] for op, value, args in table]
    encoded = msgspec.to_builtins(rows, enc_hook=lambda x: index[x] if isinstance(x, Expr) else rational_text(x))
    return _plain(_Document(SCHEMA, "proof", _Statement(*as_typed(inequality)), _written(member), encoded, terms))


def _value(op: str, value: Any) -> str | int:
    """Readers of JSON refuse very long integers, so a huge exponent is written as text, as numbers are."""
    is_text = op == "num" or (op == "ipow" and value.bit_length() > 63)
    return rational_text(value) if is_text else value


def of_refutation(inequality: Inequality, point: Point) -> Certificate:
    return _plain(_Document(SCHEMA, "refutation", _Statement(*as_typed(inequality)), _written(point)))


def _written(point: Point) -> dict[str, str]:
    return {name: rational_text(x) for name, x in point.items()}


def _plain(document: _Document) -> Certificate:
    plain: Certificate = msgspec.json.decode(msgspec.json.encode(document))
    return plain


def read(certificate: object) -> tuple[Inequality, Point, list[Lemma] | None]:
    """The statement, the point, and the lemmas if it is a proof. Nothing is checked here but the form."""
    if not isinstance(certificate, dict) or "schema" not in certificate:
        raise InputError('not a certificate: it is not a JSON object with a "schema"')
    if certificate["schema"] != SCHEMA:
        raise InputError(f"this release reads certificates of schema {SCHEMA}, not {certificate['schema']!r:.40}")
    try:
        document = msgspec.convert(certificate, _Document)
        point = {name: read_rational(x) for name, x in document.point.items()}
        lemmas = _lemmas(document) if document.kind == "proof" else None
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"not a certificate: {str(error)[:200]!r}") from None
    except Unknown as failure:
        raise CertificateRejected(str(failure)) from None
    return Inequality(*msgspec.structs.astuple(document.statement)), point, lemmas


def read_rational(written: object) -> Fraction:
    if not isinstance(written, str) or not (match := _RATIONAL.fullmatch(written)):
        raise ValueError("a number is not written as p/q")
    return Fraction(int(Decimal(match[1])), int(Decimal(match[2] or 1)))


def _term(terms: list[Expr], row: object) -> Expr:
    if type(row) is not int or not 0 <= row < len(terms):
        raise ValueError("a term refers to no earlier row")
    return terms[row]


def _terms(rows: list[list[str | int]]) -> list[Expr]:
    terms: list[Expr] = []
    for op, *rest in rows:
        value: Any = None
        if op in ("num", "var", "ipow"):
            value, *rest = rest
            if op == "ipow" and isinstance(value, str) and "/" not in value:
                value = int(read_rational(value))
            if type(value) is not (int if op == "ipow" else str):
                raise ValueError(f"a term of kind {op} has the wrong value")
        args = tuple(_term(terms, row) for row in rest)
        expected = "n" * max(2, len(args)) if op in ("add", "mul") else _ARGUMENTS.get(str(op))
        if "".join("c" if arg.is_condition else "n" for arg in args) != expected:
            raise ValueError("a term is of an unknown kind, or has the wrong arguments")
        terms.append(node(str(op), args, read_rational(value) if op == "num" else value))
    return terms


def _lemmas(document: _Document) -> list[Lemma]:
    terms = _terms(document.terms)
    rows = msgspec.convert(
        document.lemmas, list[_Lemma], dec_hook=lambda kind, x: _term(terms, x) if kind is Expr else read_rational(x)
    )
    if any(row.positive.is_condition or row.positive.variables != row.on.keys() for row in rows):
        raise ValueError("a lemma is not a formula with a span for each variable")
    return [Lemma(Goal(row.positive, Box(row.on), row.strict), row.by) for row in rows]
