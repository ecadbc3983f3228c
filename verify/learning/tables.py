"""A CSV file as features and labels. What is not a number is never dropped or zeroed in silence."""

from __future__ import annotations

import codecs
import csv
import io
import unicodedata
import warnings
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import islice
from pathlib import Path

import numpy as np

from verify.errors import InputError
from verify.learning.arrays import Array
from verify.learning.cells import MISSING, Mark, bare, number

MAX_BYTES = 2**30
MAX_COLUMNS = 10_000
HEADER_WITHIN = 100
"""How many non-empty rows are searched for the header."""
SEPARATORS = ",;\t| "


@dataclass(frozen=True)
class Table:
    x: Array
    y: Array
    features: tuple[str, ...]
    label: str
    notes: tuple[str, ...]
    """Whatever was skipped or interpreted, in sentences."""


def read_table(
    path: str | Path,
    label: str,
    *,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
    features: Sequence[str] | None = None,
) -> Table:
    """Read the column `label` as labels in [0,1], and every other column that is not in `ignore` as a feature.

    The separator, encoding and decimal mark are found from the file. With `features`, just those are read, in
    that order.
    """
    try:
        if decimal not in (None, ".", ","):
            raise InputError(f"the decimal mark is '.' or ',', not {decimal!r}")
        sheet = _Sheet(_contents(Path(path)), label)
        wanted = sheet.choose_columns(label, ignore, features)
        mark: Mark | None = None if decimal is None else "." if decimal == "." else ","
        if mark is None and sheet.separator == ";":  # There, 1.234 may well be over a thousand.
            mark = sheet.decimal_mark(wanted)
        values = sheet.read_plain(wanted) if mark != "," else None
        if values is None:
            values = sheet.read_carefully(wanted, mark or sheet.decimal_mark(wanted))
    except csv.Error as error:
        raise InputError(f"{path}: it is not valid CSV ({error}); look for an unclosed quotation mark") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    names = [sheet.names[column] for column in wanted]
    return Table(values[:, :-1], values[:, -1], tuple(names[:-1]), names[-1], tuple(sheet.notes))


def _contents(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            # A pipe has no size until it has been read.
            data = b"" if (size := path.stat().st_size) > MAX_BYTES else file.read(size + 1 if size else MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    if max(size, len(data)) > MAX_BYTES:
        raise InputError(f"it is over the limit of {MAX_BYTES >> 20} MiB; pass arrays to verify.Omnipredictor instead")
    return data


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    head = data[:4096]
    for encoding, high, low in (("utf-16-le", head[1::2], head[::2]), ("utf-16-be", head[::2], head[1::2])):
        if high.count(0) > 0.8 * len(high) and 0 not in low:
            return encoding
    if 0 in head:
        raise InputError("it is not a text file; save a spreadsheet as CSV, and unpack an archive first")
    try:
        codecs.getincrementaldecoder("utf-8")().decode(data[: 2**20])
    except UnicodeDecodeError:
        return "cp1252"
    return "utf-8-sig"


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).replace("\ufeff", "").replace("_", " ").casefold().split())


def _shown(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}…")


class _Sheet:
    """The rows of a file, once its separator and header have been found."""

    def __init__(self, data: bytes, label: str) -> None:
        self.data, self.encoding = data, _encoding(data)
        self.notes: list[str] = []
        # The header has the label and the most names. A title above it has fewer, and a row below it has numbers.
        head = self._text().readlines(2**20)
        candidates = [
            (len(row) > 1 and _key(label) in map(_key, row), separator != " ", words, -line, separator, row)
            for separator in SEPARATORS
            for line, row in _leading_rows(head, separator)
            for words in [sum(bool(cell.strip()) and number(cell, ".") is number(cell, ",") is None for cell in row)]
            if len(row) > 1 or separator == ","
        ]
        if not candidates:
            raise InputError("it is empty")
        _, _, words, line, self.separator, header = max(candidates, key=lambda candidate: candidate[:4])
        if len(header) > MAX_COLUMNS:
            raise InputError(f"it has {len(header):,} columns, over the limit of {MAX_COLUMNS:,}")
        if not words and _key(label) not in map(_key, header):
            raise InputError(f"it has no header row that names the columns, so there is no column {label!r}")
        self.header_line, self.header = -line, header
        self.names = [cell.replace("\ufeff", "").strip() for cell in header]
        if above := [row for line, row in _leading_rows(head, self.separator) if line < self.header_line]:
            if any(len(row) == len(header) and all(number(cell, ".") is not None for cell in row) for row in above):
                raise InputError(f"line {self.header_line} looks like the header, but there are rows of data above it")
            self.notes.append(f"The header is on line {self.header_line}; the text above it was skipped.")

    def _text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace")

    def _body(self) -> Iterator[str]:
        return islice(self._text(), self.header_line, None)

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        return _rows(self._body(), self.separator, self.header_line)

    def _find(self, name: str) -> int:
        exact = [column for column, own in enumerate(self.names) if own == name]
        found = exact or [column for column, own in enumerate(self.names) if _key(own) == _key(name)]
        if len(found) > 1:
            raise InputError(f"columns {found[0] + 1} and {found[1] + 1} are both named {_shown(name)}")
        if not found:
            close = get_close_matches(name, self.names, n=1)
            listed = ", ".join(map(_shown, self.names[:12])) + ", …" * (len(self.names) > 12)
            hint = f"did you mean {_shown(close[0])}?" if close else f"the columns are {listed}"
            raise InputError(f"there is no column {_shown(name)}; {hint}")
        return found[0]

    def choose_columns(self, label: str, ignore: Sequence[str], features: Sequence[str] | None) -> list[int]:
        """The feature columns, then the label's."""
        target = self._find(label)
        left_out = {target, *(self._find(name) for name in ignore if features is None)}
        left_out |= {column for column, name in enumerate(self.names) if not name and self._is_filler(column)}
        chosen = [column for column in range(len(self.names)) if column not in left_out]
        if features is not None and [self.names[column] for column in chosen] != list(features):
            others, chosen = chosen, [self._find(name) for name in features]
            ignored = set(map(_key, ignore))
            if extra := [self.names[c] for c in others if c not in chosen and _key(self.names[c]) not in ignored]:
                self.notes.append(f"Left out, as the training table lacks them: {', '.join(map(_shown, extra))}.")
        if not chosen:
            raise InputError(f"it has no feature column beside the label {_shown(label)}")
        return [*chosen, target]

    def _is_filler(self, column: int) -> bool:
        """An unnamed column may be empty, or number the rows as pandas and R do."""
        cells = Counter(row[column].strip() for _, row in self.rows() if column < len(row))
        if set(cells) <= {""}:
            return True
        if column == 0 and max(cells.values()) == 1:
            self.notes.append("The first column has no name and a different value in each row: left out as an index.")
            return True
        raise InputError(f"column {column + 1} has values but no name")

    def read_plain(self, wanted: list[int]) -> Array | None:
        """NumPy's reader, which is several times faster, where every cell is a plain number and all is well."""
        try:
            with warnings.catch_warnings(action="error"):
                values = np.loadtxt(self._body(), delimiter=self.separator, comments=None, quotechar='"', ndmin=2)
        except (ValueError, UserWarning):
            return None
        if values.shape[1] != len(self.names):
            return None
        values = values if wanted == list(range(len(self.names))) else values[:, wanted]
        return values if np.isfinite(values).all() and values[:, -1].min() >= 0 and values[:, -1].max() <= 1 else None

    def decimal_mark(self, wanted: list[int]) -> Mark:
        """The mark under which the first cell that settles the matter can be read."""
        doubtful = None
        for line, row in self.rows():
            for column in wanted:
                if column < len(row) and ("," in row[column] or "." in row[column]):
                    point, comma = number(row[column], "."), number(row[column], ",")
                    if (point is None) != (comma is None):
                        return "." if comma is None else ","
                    if point != comma and ("," in row[column] or self.separator == ";"):
                        doubtful = doubtful or f"{self._place(line, column)}: {_shown(row[column])}"
        if doubtful:
            raise InputError(f"{doubtful} may hold a decimal mark or a thousands mark; say --decimal . or --decimal ,")
        return "."

    def read_carefully(self, wanted: list[int], mark: Mark) -> Array:
        values, width = array("d"), len(self.names)
        for line, row in self.rows():
            if row == self.header:
                self.notes.append(f"Line {line} repeats the header, and was skipped.")
                continue
            if len(row) <= max(wanted) or any(cell.strip() for cell in row[width:]) or any(self.names[len(row) :]):
                raise InputError(f"line {line} has {len(row)} of the header's {width} columns: {_shown(row[0])}, …")
            for column in wanted:
                if (value := number(row[column], mark)) is None:
                    raise InputError(f"{self._place(line, column)}: {_fault(row[column], mark, column == wanted[-1])}")
                values.append(value)
            if not 0 <= values[-1] <= 1:
                raise InputError(
                    f"{self._place(line, wanted[-1])}: the label {_shown(row[wanted[-1]])} is outside [0,1]"
                )
        if not values:
            raise InputError("it has a header but no rows")
        if mark == ",":
            self.notes.append("Commas were read as decimal marks.")
        return np.frombuffer(values).reshape(-1, len(wanted))

    def _place(self, line: int, column: int) -> str:
        return f"line {line}, column {_shown(self.names[column])}"


def _rows(lines: Iterator[str], separator: str, lines_before: int = 0) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line on which it ends."""
    reader = csv.reader(
        map(str.strip, lines) if separator == " " else lines, delimiter=separator, skipinitialspace=True
    )
    return ((lines_before + reader.line_num, row) for row in reader if any(map(str.strip, row)))


def _leading_rows(lines: list[str], separator: str) -> list[tuple[int, list[str]]]:
    rows: list[tuple[int, list[str]]] = []
    try:
        rows.extend(islice(_rows(iter(lines), separator), HEADER_WITHIN))
    except csv.Error:  # Under the wrong separator, a wide row is one overlong cell.
        return rows
    return rows


def _fault(cell: str, mark: Mark, is_label: bool) -> str:
    if bare(cell) in MISSING:
        what = f"the value is missing ({_shown(cell)})" if cell.strip() else "the cell is empty"
        return f"{what}; fill it in or delete the row" + ("" if is_label else ", or leave the column out with --ignore")
    if number(cell, "," if mark == "." else ".") is not None:
        return f"{_shown(cell)} does not have the decimal mark {mark!r} that the rest of the file has"
    if is_label:
        return f"the label {_shown(cell)} is not a number in [0,1], true/false or yes/no"
    return f"{_shown(cell)} is not a finite number; mend it, or leave the column out with --ignore"
