"""Blocks as GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from verify.report import blocks as b
from verify.report import maths, wording

# Whatever could start markup, a link or a formula; then whatever does so only at the start of a line.
_SPECIAL = re.compile(r"[\\`*_\[\]<>|$&~#@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)")


def render(page: b.Page) -> str:
    paragraphs = [f"# {_inline(b.Prose(page.title))}", *_blocks(page.blocks)]
    if page.footer:
        paragraphs += ["---", _inline(page.footer)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _blocks(blocks: Sequence[b.Block]) -> Iterator[str]:
    for block in blocks:
        match block:
            case b.Heading(text):
                yield f"## {_inline(b.Prose(text))}"
            case b.Text(content):
                yield _inline(content).strip()
            case b.Banner(headline, lines):
                yield f"**{_inline(headline).strip()}**"
                yield from (_inline(line).strip() for line in lines)
            case b.Facts(rows):
                yield "\n".join(f"* **{_inline(label).strip()}**: {_inline(value)}" for label, value in rows)
            case b.Table(header, rows):
                yield "\n".join([_row(header), "|" + "---|" * len(header), *map(_row, rows)])
            case b.Items(items, label):
                yield label and f"{_inline(label)}:"
                yield "\n".join(f"{'  ' * wording.depth(item)}- {_inline(item).strip()}" for item in items)
            case b.Proof(lines):
                yield from _blocks([lines])
            case b.Listing(text, label):
                yield label and f"{_inline(label)}:"
                yield f"{_fence(text, 3)}\n{wording.printable(text)}\n{_fence(text, 3)}"
            case b.Counts(counts):
                yield " · ".join(f"{_inline(b.Badge(word))}: {number}" for word, number in counts.items())
            case b.Details():
                yield from _blocks(block.blocks)
            case b.Card():
                yield f"### {_inline(block.title)}"
                labels = [f"**{_inline(b.Badge(word))}**" for word in block.badges]
                yield " · ".join(filter(None, [*labels, _code(block.id)]))
                yield from _blocks(block.blocks)


def _row(cells: Sequence[b.Inline]) -> str:
    return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", _inline(cell)) for cell in cells) + " |"


def _inline(item: b.Inline) -> str:
    match item:
        case tuple():
            return "".join(map(_inline, item))
        case b.Prose(prose):
            return "".join(_escaped(text) if kind == "text" else _formula(text) for kind, text in maths.pieces(prose))
        case b.Maths(latex):
            return _formula(latex)
        case b.Code(text):
            return _code(text)
        case b.Link(id, label):
            return _inline(b.Prose(label)) or _code(id)
        case b.File(path, label):
            return f"[{_escaped(label)}](./{quote(path)})"
        case b.Badge(word):
            return _escaped(wording.badge(word))
        case str():
            return _escaped(item)
    return _escaped(wording.value(item))


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", wording.one_line(text))


def _formula(latex: str) -> str:
    """GitHub's $`…`$ form, which any other renderer shows as code. A bar would end a table's cell."""
    return "$" + _code(latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip()) + "$"


def _code(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return text and f"{fence}{padding}{wording.one_line(text)}{padding}{fence}"


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])
