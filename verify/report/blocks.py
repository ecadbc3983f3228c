"""The pieces that a view is made of. A plain `str` is always shown as it is, whatever characters it holds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

from verify.evidence import Bracket, Plot

Tone = Literal["plain", "statement", "quiet", "good", "warning", "bad"]


class Prose(Struct, frozen=True):
    """Text with LaTeX between $ signs, or between $$ signs for a line of its own."""

    text: str


class Maths(Struct, frozen=True):
    """One formula: typeset from `latex` on a page, and `plain` in the terminal."""

    latex: str
    plain: str


class Number(Struct, frozen=True):
    """A number that is already formatted, and is kept on one line in a table."""

    text: str


class Code(Struct, frozen=True):
    text: str


class Badge(Struct, frozen=True):
    """A verdict or a flag. Each word of `MARKS` has its own sign and colour."""

    word: str


class Link(Struct, frozen=True):
    """A link to the card with this id."""

    id: str
    label: str = ""


class File(Struct, frozen=True):
    """A link to a file beside the report."""

    path: str
    label: str


Inline: TypeAlias = (
    "str | float | Bracket | Number | Prose | Maths | Code | Badge | Link | File | tuple[Inline, ...] | None"
)
"""A tuple runs its parts together. None is "not known", and a bool is "yes" or "no"."""

MARKS = {
    "proved": "✓",
    "derived": "◇",
    "refuted": "✗",
    "tested": "≈",
    "undecided": "?",
    "inapplicable": "∅",
    "failed": "!",
    "unexpected": "!",
    "vacuous": "○",
}


class Heading(Struct, frozen=True):
    text: str


class Text(Struct, frozen=True):
    content: Inline
    tone: Tone = "plain"


class Banner(Struct, frozen=True):
    """The answer, at the top of a page."""

    headline: Inline
    lines: Sequence[Inline] = ()
    tone: Tone = "plain"


class Facts(Struct, frozen=True):
    """Labelled values, one a line."""

    rows: Sequence[tuple[Inline, Inline]]


class Table(Struct, frozen=True):
    header: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]


class Items(Struct, frozen=True):
    """A list under an optional label. Leading spaces in an item that is a string show its depth."""

    items: Sequence[Inline]
    label: str = ""


class Proof(Struct, frozen=True):
    """A proof in words: typeset from its LaTeX on the HTML page, and as lines elsewhere."""

    lines: Items
    latex: str


class Listing(Struct, frozen=True):
    """Text to copy, such as a command."""

    text: str
    label: str = ""


class Counts(Struct, frozen=True):
    """How many cards carry each badge. On the HTML page, these are the filter."""

    counts: dict[str, int]


class Details(Struct, frozen=True):
    """Blocks that the HTML page folds away until they are asked for."""

    label: str
    blocks: Sequence[Block]
    open: bool = False


class Card(Struct, frozen=True, kw_only=True):
    """One statement under its badges, of which the first is its verdict."""

    title: Inline
    badges: Sequence[str]
    blocks: Sequence[Block]
    id: str = ""


Block: TypeAlias = Heading | Text | Banner | Facts | Table | Items | Proof | Listing | Counts | Details | Card | Plot
"""Only the HTML page draws a plot."""


class Page(Struct, frozen=True):
    title: str
    blocks: Sequence[Block]
    footer: Inline = ""
    """The seed and versions, say. The terminal leaves it out."""
