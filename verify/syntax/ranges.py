"""Ranges, in today's grammar."""

from __future__ import annotations

from collections.abc import Sequence

from verify.kernel.ranges import Range
from verify.kernel.schema1 import ranges
from verify.kernel.schema1.ranges import Ranges
from verify.syntax.parse import Parser

__all__ = ["Ranges", "parse_range", "parse_ranges"]


class RangeReader(ranges.RangeReader):
    parser = Parser


def parse_range(typed: str, declared: Sequence[str] = ()) -> Range:
    return RangeReader().range(typed, declared)


def parse_ranges(on: Ranges | None) -> dict[str, Range]:
    return RangeReader().ranges(() if on is None else on)
