"""Lines of text as rows of cells. A stray quotation mark never swallows the rows after it."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from verify.errors import InputError
from verify.learning.arrays import Array
from verify.learning.tables.cells import is_number, is_word, shown

BATCH_CELLS = 2**18


class Body(NamedTuple):
    """The rows below a header."""

    columns: list[pa.ChunkedArray]
    lines: Array
    """The line on which each row starts."""
    remarks: list[int]
    """The lines that hold a comment or a footnote, and not a row."""
    stray_quotes: list[int]
    long_rows: list[int]
    """The lines that start a row of several lines."""


def reader(lines: Iterable[str], separator: str, *, strict: bool = False) -> Iterator[list[str]]:
    lines = (f"{line.strip()}\n" for line in lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def read_body(text: str, separator: str, names: Sequence[str], lines_before: int) -> Body:
    if separator == " " and '"' not in text:
        while "  " in text:
            text = text.replace("  ", " ")
        text = text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")
    return _regular(text, separator, len(names), lines_before) or _irregular(text, separator, names, lines_before)


def _regular(text: str, separator: str, width: int, lines_before: int) -> Body | None:
    """Arrow's reader, which is several times faster, where each line is one whole row."""
    # Arrow takes the spaces before a cell for part of it, or for empty cells.
    padding = ("  ", " \n", "\n ") if separator == " " else (f'{separator} "', '  "', '\n "')
    if '"' in text and (text.startswith(" ") or any(sign in text for sign in padding)):
        return None
    names = [str(column) for column in range(width)]
    data, lines = text.encode(), text.count("\n")
    # Arrow's parser aborts the process if memory runs out, so see first that there is room. NumPy raises MemoryError.
    np.empty(2 * len(data) + 4 * min(width * lines, len(data)) + 2**25, dtype=np.uint8)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**23),
            pyarrow.csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != lines + (not text.endswith("\n")):
        return None
    if len(table) and "\n" in table.columns[-1][-1].as_py():  # A quotation that the last line opened.
        return None
    return Body(table.columns, np.arange(len(table)) + lines_before + 1, [], [], [])


def _irregular(text: str, separator: str, names: Sequence[str], lines_before: int) -> Body:
    width, named = len(names), max(column + 1 for column, name in enumerate(names) if name)
    starts: list[int] = []
    remarks: list[int] = []
    strays: list[int] = []
    long_rows: list[int] = []

    def rows() -> Iterator[list[str]]:
        ragged: list[tuple[int, list[str]]] = []
        for at, row, span, has_stray in _records([f"{line}\n" for line in text.split("\n")], separator, width):
            line = lines_before + at + 1
            if not any(map(str.strip, row)):
                continue
            if has_stray:
                strays.append(line)
            elif span > 1:
                long_rows.append(line)
            is_whole = len(row) == width or (len(row) >= named and not any(map(str.strip, row[width:])))
            if row[0].startswith(("#", "```")) and not is_whole:
                remarks.append(line)
            elif not is_whole:
                ragged.append((line, row))
            elif ragged:
                raise _ragged(*ragged[0], width, strays)
            else:
                starts.append(line)
                yield row if len(row) == width else (row + [""] * width)[:width]
        # Below the last row, a line that opens with a phrase is a footnote.
        for line, row in ragged:
            if line in strays or not is_word(row[0]) or (separator != " " and " " not in row[0]):
                raise _ragged(line, row, width, strays)
            remarks.append(line)

    chunks: list[list[pa.Array]] = [[] for _ in names]
    remaining = rows()
    while batch := list(islice(remaining, max(BATCH_CELLS // width, 256))):
        for own, cells in zip(chunks, zip(*batch, strict=True), strict=True):
            own.append(pa.array(cells, pa.string()))
    columns = [pa.chunked_array(own, pa.string()) for own in chunks]
    return Body(columns, np.array(starts, dtype=np.int64), sorted(remarks), strays, long_rows)


def _ragged(line: int, row: list[str], width: int, strays: list[int]) -> InputError:
    cause = "; it also has a quotation mark that is never closed" if line in strays else ""
    return InputError(f"line {line} has {len(row)} of the header's {width} columns: {shown(row[0])}, …{cause}")


def _records(lines: list[str], separator: str, width: int) -> Iterator[tuple[int, list[str], int, bool]]:
    """Each record's first line, its cells, how many lines it spans, and whether it had a stray quotation mark."""
    start = 0
    while start < len(lines):
        first, records = start, reader(map(lines.__getitem__, range(start, len(lines))), separator)
        try:
            for row in records:
                end = first + records.line_num  # type: ignore[attr-defined]
                if end > start + 1 and _swallows_rows(lines[start:end], row, separator, width):
                    break
                yield start, row, end - start, False
                start = end
            else:
                return
        except csv.Error:  # A quotation ran on past the longest cell that the reader allows.
            pass
        yield start, _unquoted(lines[start], separator), 1, True
        start += 1


def _unquoted(line: str, separator: str) -> list[str]:
    """The cells of a line whose last quotation mark is plain text."""
    before, mark, after = line.rpartition('"')
    try:
        # No NUL is left in the text, so one can stand in for the mark.
        return [cell.replace("\0", mark) for cell in next(reader([before + "\0" * len(mark) + after], separator))]
    except csv.Error:
        return line.rstrip("\n").split(separator)


def _swallows_rows(lines: list[str], row: list[str], separator: str, width: int) -> bool:
    """Whether a quotation over several lines is a mistake: it is not closed properly, or its lines are rows."""
    try:
        next(reader((line.replace(f'" {separator}', f'"{separator}') for line in lines), separator, strict=True))
    except csv.Error:
        return True
    numeric = [column for column, cell in enumerate(row[:width]) if is_number(cell)]

    def is_row(line: str) -> bool:
        cells = line.split(None if separator == " " else separator)
        return len(cells) == width and 4 * sum(is_number(cells[column]) for column in numeric) >= 3 * len(numeric)

    return sum(map(is_row, lines)) > 1
