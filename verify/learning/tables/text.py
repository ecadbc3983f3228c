"""A table's file as text, with "\\n" between its lines."""

from __future__ import annotations

import math
import re
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes

from verify.errors import InputError

MAX_BYTES = 2**30
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
"""A table has too few letters for a wider choice: with one, "größe" in Windows-1252 is taken for Chinese."""


def read_text(path: Path) -> str:
    # The library ranks the encodings that fit by how much the result looks like prose, which a table does not.
    def rank(match: CharsetMatch) -> tuple[int, bool, int]:
        start = str(match)[:4096]
        return -min(len(start.splitlines()), 2), "\0" in start, min(map(ENCODINGS.index, match.could_be_from_charset))

    text = str(min(from_bytes(_contents(path), cp_isolation=ENCODINGS, threshold=math.inf), key=rank))
    if re.search("[\x01-\x08]", text[:1024]):
        raise InputError("it is not a text file; save a spreadsheet as CSV, and unpack an archive first")
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # Fixed-width exports pad with NUL, and DOS ends a file with Ctrl-Z.
    return text.replace("\0", "").removesuffix("\x1a")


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
