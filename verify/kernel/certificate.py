"""Evidence as JSON. `docs/certificates.md` describes the format. Reading checks only the form."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct

from verify.errors import CertificateRejected, InputError
from verify.evidence import Certificate
from verify.kernel import rules
from verify.kernel.check import Lemma
from verify.kernel.goals import Box, Goal, Unknown
from verify.kernel.irrational import Irrational
from verify.kernel.logic import LogicRule
from verify.kernel.models import Model
from verify.kernel.ranges import Span
from verify.kernel.reading import rational_text
from verify.kernel.schema1.statement import released_statement
from verify.kernel.sorts import are_core_formulas, value_type
from verify.kernel.statement import Statement
from verify.kernel.terms import Expr, flatten, node
from verify.kernel.theorem import Evidence, Step, Theorem

SCHEMA = 2
_RATIONAL = re.compile(r"(-?[0-9]{1,100000})(?:/([1-9][0-9]{0,100000}))?")
_IRRATIONAL: Any = Irrational | None
T = TypeVar("T")
Rows = list[list[str | int]]
"""Each term is its kind, then its value if it has one, then the rows of its arguments, which come before it."""
Typed = dict[str, Any]
"""The statement as it was typed. It is a label for people: only the terms count."""


class _Lemma(Struct, forbid_unknown_fields=True, omit_defaults=True):
    positive: Expr
    strict: bool
    on: dict[str, Span]
    by: rules.Step
    premises: tuple[int, ...] | None = None
    """The earlier lemmas that it uses. Its other premises are evident."""


class _Step(Struct, forbid_unknown_fields=True, omit_defaults=True):
    shows: Expr
    by: LogicRule
    premises: tuple[int, ...] = ()


class _Formal(Struct, forbid_unknown_fields=True):
    terms: Rows
    says: Any
    digest: str
    """Of the typed statement and these two fields. It shows a later edit to the label, and is no signature."""


class _Document(Struct, forbid_unknown_fields=True, omit_defaults=True):
    schema: int
    kind: Literal["proof", "refutation"]
    statement: Typed
    point: dict[str, str] | None
    theorem: _Formal | None = None
    irrational: Any = None
    model: Any = {}
    terms: Rows = []
    lemmas: list[Any] = []
    steps: list[Any] = []
    cited: list[Any] = []


def write(theorem: Theorem, typed: Typed, cited: Sequence[Certificate] = ()) -> Certificate:
    """`cited` are the certificates of the theorem's lemmas."""
    evidence = theorem.evidence
    rows, says = _encoded(evidence.statement)
    places = {claim: place for place, (claim, _) in reversed(list(enumerate(evidence.lemmas)))}
    lemmas = [
        _Lemma(claim.expr, claim.strict, dict(claim.box), step, _uses(Lemma(claim, step), places, before))
        for before, (claim, step) in enumerate(evidence.lemmas)
    ]
    terms, (lemma_rows, step_rows, model, irrational) = _encoded(
        [lemmas, [_Step(*step) for step in evidence.steps], evidence.model, evidence.irrational]
    )
    document = _Document(
        schema=SCHEMA,
        kind="proof" if theorem.is_true else "refutation",
        statement=typed,
        point=None if evidence.point is None else {name: rational_text(x) for name, x in evidence.point.items()},
        theorem=_Formal(rows, says, _digest(typed, rows, says)),
        irrational=irrational,
        model=model,
        terms=terms,
        lemmas=lemma_rows,
        steps=step_rows,
        cited=list(cited),
    )
    plain: Certificate = msgspec.json.decode(msgspec.json.encode(document))
    return plain


def read(certificate: object) -> Evidence:
    if not isinstance(certificate, dict) or "schema" not in certificate:
        raise InputError('not a certificate: it is not a JSON object with a "schema"')
    if certificate["schema"] not in (1, SCHEMA):
        raise InputError(f"this release reads certificates of schemas 1 and 2, not {certificate['schema']!r:.40}")
    try:
        document = msgspec.convert(certificate, _Document)
        terms = _terms(document.terms)
        point = None if document.point is None else {name: read_rational(x) for name, x in document.point.items()}
        return Evidence(
            statement=_statement(document),
            is_true=document.kind == "proof",
            point=point,
            model=_decoded(document.model, Model, terms),
            lemmas=_lemmas(_decoded(document.lemmas, list[_Lemma], terms), document.schema),
            steps=[Step(row.shows, row.by, row.premises) for row in _decoded(document.steps, list[_Step], terms)],
            cited=[read(lemma) for lemma in document.cited],
            irrational=_decoded(document.irrational, _IRRATIONAL, terms),
        )
    except InputError:
        raise
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"not a certificate: {str(error)[:200]!r}") from None
    except Unknown as failure:
        raise CertificateRejected(str(failure)) from None


def read_rational(written: object) -> Fraction:
    if not isinstance(written, str) or not (match := _RATIONAL.fullmatch(written)):
        raise ValueError("a number is not written as p/q")
    return Fraction(int(Decimal(match[1])), int(Decimal(match[2] or 1)))


def _statement(document: _Document) -> Statement:
    formal = document.theorem
    if document.schema == 1:
        later_fields = (formal, document.irrational, document.model, document.steps, document.cited)
        if any(later_fields) or document.point is None:
            raise ValueError("it has the fields of another schema")
        return released_statement(document.statement)
    if formal is None:
        raise ValueError("it has no `theorem`")
    statement = _decoded(formal.says, Statement, _terms(formal.terms))
    if formal.digest != _digest(document.statement, formal.terms, formal.says):
        raise CertificateRejected("its statement was changed after it was written")
    return statement


def _digest(typed: Typed, rows: Rows, says: object) -> str:
    return hashlib.sha256(msgspec.json.encode([typed, rows, says], order="sorted")).hexdigest()


def _lemmas(rows: list[_Lemma], schema: int) -> list[Lemma]:
    if any(row.positive.is_condition or row.positive.variables != row.on.keys() for row in rows):
        raise ValueError("a lemma is not a formula with a span for each variable")
    if not are_core_formulas(_mentioned(rows)):
        raise ValueError("a term is of an unknown kind, or has the wrong arguments")
    if any((row.premises is None) != (schema == 1) for row in rows):
        raise ValueError("schema 2 names each lemma's premises, and schema 1 does not")
    # `check` works out each lemma's premises for itself. The list is for a reader, or for another checker.
    if any(not 0 <= premise < place for place, row in enumerate(rows) for premise in row.premises or ()):
        raise CertificateRejected("a lemma's premise is no earlier lemma")
    return [Lemma(Goal(row.positive, Box(row.on), row.strict), row.by) for row in rows]


def _uses(lemma: Lemma, places: dict[Goal, int], before: int) -> tuple[int, ...]:
    return tuple(
        sorted({places[each] for each in lemma.step.premises(lemma.goal) if places.get(each, before) < before})
    )


def _mentioned(value: object) -> list[Expr]:
    found: list[Expr] = []
    msgspec.to_builtins(value, enc_hook=lambda x: found.append(x) if isinstance(x, Expr) else None)
    return found


def _encoded(value: object) -> tuple[Rows, Any]:
    """A table of the terms in a value, and the value with a row's number in place of each term."""
    table, index = flatten(_mentioned(value))
    rows: Rows = [[op, *([] if held is None else [_value(op, held)]), *args] for op, held, args in table]
    return rows, msgspec.to_builtins(value, enc_hook=lambda x: index[x] if isinstance(x, Expr) else rational_text(x))


def _value(op: str, value: Any) -> str | int:
    """Readers of JSON refuse very long integers, so a huge exponent is written as text, as numbers are."""
    is_text = op == "num" or (op == "ipow" and value.bit_length() > 63)
    return rational_text(value) if is_text else value


def _decoded(data: object, kind: type[T], terms: list[Expr]) -> T:
    return msgspec.convert(data, kind, dec_hook=lambda to, x: _term(terms, x) if to is Expr else read_rational(x))


def _term(terms: list[Expr], row: object) -> Expr:
    if type(row) is not int or not 0 <= row < len(terms):
        raise ValueError("a term refers to no earlier row")
    return terms[row]


def _terms(rows: Rows) -> list[Expr]:
    terms: list[Expr] = []
    for op, *rest in rows:
        value: Any = None
        if kind := value_type(str(op)):
            value, *rest = rest
            if kind is Fraction:
                value = read_rational(value)
            elif op == "ipow" and isinstance(value, str) and "/" not in value:
                value = int(read_rational(value))
            if type(value) is not kind:
                raise ValueError(f"a term of kind {op} has the wrong value")
        terms.append(node(str(op), tuple(_term(terms, row) for row in rest), value))
    return terms
