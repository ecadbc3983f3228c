"""A draft as a list of blocks: theorems with their numbers, proofs, and the text between them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal, NamedTuple

from verify.syntax.latex.tokens import Stream, Token, Unread, source

_USUAL = "theorem thm, lemma lem, proposition prop, corollary cor coro, claim, fact, observation, definition defn def"
_USUAL += ", assumption, remark rem, example"
_DEFINES = re.compile(r"def|notation|convention|setting", re.IGNORECASE)
_ASSUMES = re.compile(r"assum|hypoth|condition", re.IGNORECASE)
_ASIDES = re.compile(r"rem|note|exam|exer|problem|question|conj|algo|solution|open|case|step|model", re.IGNORECASE)
_PROOF = re.compile(r"proof(?:of|sketch)?\*?|pf|IEEEproof|(?:my|sub|claim)proof", re.IGNORECASE)
_LEVELS = ("chapter", "section", "subsection")
_REFERENCE = re.compile(r"\\(?:[cC]|auto|name|eq|th)?ref\*?\{([^{}]*)\}")

Role = Literal["claim", "proof", "definition", "assumption", "aside", "text"]


class Kind(NamedTuple):
    title: str
    counter: str
    """Empty if it is not numbered."""


@dataclass(eq=False)
class Block:
    role: Role
    token: Token
    section: int
    """Changes with each new section."""
    heading: str = ""
    environment: str = ""
    number: str = ""
    place: str = ""
    title: Sequence[Token] = ()
    label: str = ""
    tokens: list[Token] = field(default_factory=list)
    proves: Block | None = None
    names: Sequence[str] = ()
    """The labels in a proof's title."""
    sequel: Sequence[Token] = ()
    """The running text just after it."""
    is_in_a_proof: bool = False


class _Outliner:
    def __init__(self) -> None:
        spellings = [group.split() for group in _USUAL.split(", ")]
        self.kinds = {name: Kind(names[0].title(), names[0]) for names in spellings for name in names}
        self.kinds |= {f"{name}*": Kind(kind.title, "") for name, kind in self.kinds.items()}
        self.counts: Counter[str] = Counter()
        self.within: dict[str, str] = {}
        self.in_appendix = False
        self.section, self.heading, self.title = 0, "", ""
        self.blocks: list[Block] = []
        self.open: list[Block] = []
        self.nested: list[str] = []

    def read(self, tokens: Sequence[Token]) -> None:
        stream = Stream(tokens)
        for token in stream:
            if token.text == r"\end{document}":
                break
            with suppress(Unread):  # an argument that is not closed is left as text
                if token.text[0] == "\\" and self._command(token, stream):
                    continue
            self._current(token).tokens.append(token)

    def _current(self, token: Token) -> Block:
        if not self.open and not (self.blocks and not self.blocks[-1].environment):
            self.blocks.append(Block("text", token, self.section))
        return self.open[-1] if self.open else self.blocks[-1]

    def _command(self, token: Token, stream: Stream) -> bool:
        name = token.text[1:]
        edge, _, environment = name.removesuffix("}").partition("{")
        if edge == "begin" and (environment in (*self.kinds, "restatable") or _PROOF.fullmatch(environment)):
            self._begin(token, environment, stream)
        elif edge == "end" and environment in [block.environment for block in self.open]:
            while self.open.pop().environment != environment:
                pass
        elif name in _LEVELS or (name in ("subsubsection", "paragraph") and not self.open):
            self._heading(token, stream)
        elif name in ("newtheorem", "spnewtheorem", "newmdtheoremenv", "declaretheorem"):
            self._declare(token, stream)
        elif name in ("setcounter", "numberwithin"):
            counter, value = stream.word(token), stream.word(token)
            if name == "numberwithin":
                self.within[counter] = value
            elif value.isdecimal() and len(value) < 9:
                self.counts[counter] = int(value)
        elif name == "appendix":
            self.in_appendix, self.counts["chapter" if self.counts["chapter"] else "section"] = True, 0
        elif name == "title":
            stream.optional(token)
            self.title = stream.word(token)
        elif name == "label" and self.open and not self.open[-1].label and not self.nested:
            self.open[-1].label = stream.word(token)
        else:
            if self.open and edge in ("begin", "end"):
                self.nested = [*self.nested, environment] if edge == "begin" else self.nested[:-1]
            return False
        return True

    def _declare(self, token: Token, stream: Stream) -> None:
        is_starred = stream.take("*")
        options = source(stream.optional(token) or [])
        name = stream.word(token)
        later = source(stream.optional(token) or [])
        if token.text == r"\declaretheorem":
            keys = dict(re.findall(r"(\w+)\s*=\s*\{?([^,{}]*)", f"{options},{later}"))
            title = keys.get("name") or keys.get("title") or name.title()
            shared = keys.get("sibling") or keys.get("numberlike") or keys.get("sharenumber") or ""
            within = keys.get("numberwithin") or keys.get("parent") or keys.get("within") or ""
            is_starred = keys.get("numbered") == "no"
        else:
            shared, title = later, stream.word(token)
            within = source(stream.optional(token) or [])
        counter = self.kinds[shared].counter if shared in self.kinds else shared or name
        self.kinds[name] = Kind(
            re.sub(r"\\protect|\\[a-z]+(?=\{)|[{}\\]|name$", "", title).strip() or name, "" if is_starred else counter
        )
        self.within |= {name: within} if within else {}

    def _step(self, counter: str) -> str:
        self.counts[counter] += 1
        for inner, outer in [*self.within.items(), *zip(_LEVELS[1:], _LEVELS, strict=False)]:
            if outer == counter or (counter, outer) in (("chapter", "section"), ("section", "subsection")):
                self.counts[inner] = 0
        return self._number(counter)

    def _number(self, counter: str, depth: int = 0) -> str:
        above = {"subsection": "section", "section": "chapter" if self.counts["chapter"] else ""}
        outer, count = self.within.get(counter) or above.get(counter), self.counts[counter]
        if not outer and self.in_appendix and counter in _LEVELS and 0 < count <= 26:
            return chr(ord("A") + count - 1)
        return f"{self._number(outer, depth + 1)}.{count}" if outer and depth < len(_LEVELS) else str(count)

    def _heading(self, token: Token, stream: Stream) -> None:
        level, is_starred = token.text[1:], stream.take("*")
        stream.optional(token)
        words = stream.argument(token)
        title = source(words)
        self.open.clear()
        if level in _LEVELS and not is_starred:
            self._step(level)
        if level in _LEVELS[:2]:
            self.section, self.heading = self.section + 1, title
        names = _REFERENCE.findall(title) if re.match(r"\W*Proof of", title) else []
        self.blocks.append(Block("proof" if names else "text", token, self.section, self.heading, names=names))
        self.blocks[-1].tokens += [] if names else [*words, token.spelt(".")]  # "The case x ≤ 1" sets the scene

    def _begin(self, token: Token, environment: str, stream: Stream) -> None:
        title = stream.optional(token) or []
        block = Block("proof", token, self.section, self.heading, environment, title=title)
        block.tokens = self._directives_above()
        block.is_in_a_proof = any(each.role == "proof" for each in self.open)
        if _PROOF.fullmatch(environment):
            named = title or (stream.argument(token) if environment == "proofof" else [])
            block.names = (
                _REFERENCE.findall(source(named)) if re.match(r"(?:Proof|of)|\\", source(named)) or not title else []
            )
            block.proves = None if block.names else self._last_claim(named)
        else:
            name = environment
            if environment == "restatable":
                name, _ = stream.word(token), stream.word(token)
            kind = self.kinds.get(name, Kind(name.title(), name))
            block.number = self._step(kind.counter) if kind.counter else ""
            block.place = f"{kind.title[:1].upper()}{kind.title[1:]} {block.number}".strip()
            roles: dict[Role, re.Pattern[str]] = {"definition": _DEFINES, "assumption": _ASSUMES, "aside": _ASIDES}
            block.role = next((role for role, words in roles.items() if words.match(kind.title)), "claim")
        if self.blocks and self.blocks[-1].role == "proof" and not self.blocks[-1].environment:
            # Under a heading "Proof of …", the proof is the environment, and the text before it only leads up to it.
            lead = self.blocks[-1]
            if block.role == "proof" and not block.names:
                block.names, block.proves = lead.names, None
            lead.role = "text"
        self.blocks.append(block)
        self.open.append(block)
        self.nested = []

    def _last_claim(self, title: Sequence[Token]) -> Block | None:
        claims = [block for block in self.blocks if block.role == "claim"]
        if named := [
            block
            for block in claims
            if block.number and re.search(rf"{re.escape(block.place)}\b", source(title).replace("~", " "))
        ]:
            return named[-1]
        proved = [block.proves for block in self.blocks if block.proves]
        return next((block for block in claims[-1:] if block not in proved), None)

    def _directives_above(self) -> list[Token]:
        before = self.open[-1] if self.open else self.blocks[-1] if self.blocks else None
        found: list[Token] = []
        while before and (before in self.open or not before.environment) and before.tokens:
            if before.tokens[-1].text[0] not in "% " and before.tokens[-1].text != r"\par":
                break
            found.insert(0, before.tokens.pop())
        return [token for token in found if token.text[0] == "%"]


def outline(tokens: Sequence[Token]) -> tuple[str, list[Block]]:
    """The draft's title, as LaTeX, and its blocks in the order in which they begin."""
    outliner = _Outliner()
    outliner.read(tokens)
    for block, following in pairwise(outliner.blocks):
        block.sequel = following.tokens if following.role == "text" and following.section == block.section else ()
    labelled = {block.label: block for block in outliner.blocks if block.role == "claim" and block.label}
    for block in outliner.blocks:
        block.proves = block.proves or next((labelled[name] for name in block.names if name in labelled), None)
    return outliner.title, outliner.blocks
