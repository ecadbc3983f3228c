"""What the text in a certificate of schema 1 says."""

from __future__ import annotations

import msgspec

from verify.kernel.schema1.parser import Parser
from verify.kernel.schema1.ranges import RangeReader
from verify.kernel.statement import Statement
from verify.kernel.terms import conjunction, node


class _Typed(msgspec.Struct, forbid_unknown_fields=True):
    claim: str
    on: list[str]
    given: list[str]


def released_statement(written: object) -> Statement:
    typed = msgspec.convert(written, _Typed)
    ranges = RangeReader().ranges(typed.on)
    links = Parser(typed.claim, ranges).as_comparisons()
    claim = conjunction([node(sign, (left, right)) for left, sign, right in links])
    return Statement(claim, ranges, tuple(Parser(condition, ranges).as_condition() for condition in typed.given))
