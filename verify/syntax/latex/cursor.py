"""A place in a cleaned formula, and the symbols that can be read there."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from verify.syntax.latex.clean import ACCENTS, FONTS, TEXT
from verify.syntax.latex.scope import GREEK, VARIANTS
from verify.syntax.latex.tokens import Token, Unread, source

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", "{": "}", r"\langle": r"\rangle", r"\lvert": r"\rvert"}
BRACKETS |= {r"\lVert": r"\rVert", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil", r"\begin{cases}": r"\end{cases}"}
BRACKETS |= {r"\begin{dcases}": r"\end{dcases}"}
GROUPS = ("(", "[", r"\{")
RELATIONS = {"<": "<", r"\le": "<=", ">": ">", r"\ge": ">=", "=": "==", r"\ne": "!="}
_CLOSERS = frozenset(BRACKETS.values())
_IN_A_SUBSCRIPT = {"+": "_plus_", "-": "_minus_", ",": "_", "*": "star", "'": "prime", r"\infty": "inf"}
_IN_A_SUBSCRIPT |= dict.fromkeys(("{", "}", "_", " ", TEXT, r"\mathrm"), "")


def outermost(tokens: Sequence[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens outside all brackets. Any closer closes any opener, as in (0,1]."""
    depth = 0
    for place, token in enumerate(tokens):
        if token.text in BRACKETS or token.text.startswith(r"\begin{"):
            depth += 1
        elif token.text in _CLOSERS or token.text.startswith(r"\end{"):
            depth = max(depth - 1, 0)
        elif depth == 0:
            yield place, token


def split(tokens: Sequence[Token], separators: Collection[str]) -> tuple[list[Sequence[Token]], list[Token]]:
    """The parts between the separators that stand outside all brackets, and those separators."""
    cuts = [place for place, token in outermost(tokens) if token.text in separators]
    parts = [tokens[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(tokens)], strict=True)]
    return parts, [tokens[cut] for cut in cuts]


class Symbol(NamedTuple):
    stem: str
    """A letter or a word, then its marks: "x", "Xbar", "thetastar", "opt"."""
    below: Sequence[Token] | None
    token: Token
    primes: int = 0
    is_word: bool = False

    @property
    def base(self) -> str:
        return self.stem + "prime" * self.primes

    @property
    def name(self) -> str:
        if self.below is None:
            return self.base
        words = [_IN_A_SUBSCRIPT.get(t.text, ACCENTS.get(t.text) or FONTS.get(t.text) or t.text) for t in self.below]
        index = "".join(word.lstrip("\\") for word in words).strip("_")
        if not re.fullmatch(r"[A-Za-z0-9_]+", index):
            raise Unread(f"the subscript {source(self.below)} is not read", self.token)
        return f"{self.base}_{index}"


class Cursor:
    def __init__(self, tokens: Sequence[Token], after: Token, distinct: Collection[str] = ()) -> None:
        """`after` is where to point if there are no tokens."""
        self.tokens, self.index, self.distinct = list(tokens), 0, distinct
        self.end = (tokens[-1] if tokens else after).spelt("")

    @property
    def token(self) -> Token:
        return self.ahead(0)

    def ahead(self, distance: int) -> Token:
        place = self.index + distance
        return self.tokens[place] if 0 <= place < len(self.tokens) else self.end

    def advance(self) -> Token:
        self.index += 1
        return self.ahead(-1)

    def take(self, *texts: str) -> Token | None:
        return self.advance() if self.token.text in texts else None

    def unexpected(self) -> Unread:
        text = self.token.text
        if not text:
            return Unread("the formula ends too early", self.token)
        if text in _CLOSERS:
            return Unread(f"the bracket {text} closes nothing, or the wrong kind", self.token)
        return Unread(f"{text} is not read{' here' * (text[0] != chr(92))}", self.token)

    def enclosed(self) -> Sequence[Token]:
        """What stands between the bracket here and its partner."""
        opener, depth = self.token, 0
        if opener.text not in BRACKETS:
            raise self.unexpected()
        for place in range(self.index, len(self.tokens)):
            depth += (self.tokens[place].text in BRACKETS) - (self.tokens[place].text in _CLOSERS)
            if depth == 0:
                if self.tokens[place].text != BRACKETS[opener.text]:
                    raise Unread(f"the brackets do not match at {self.tokens[place].text}", self.tokens[place])
                inside, self.index = self.tokens[self.index + 1 : place], place + 1
                return inside
        raise Unread(f"the bracket {opener.text} is not closed", opener)

    def peek_enclosed(self) -> Sequence[Token]:
        start, inside = self.index, self.enclosed()
        self.index = start
        return inside

    def script(self, sign: str) -> Sequence[Token] | None:
        return self.enclosed() if self.take(sign) else None

    def scripts(self) -> tuple[Sequence[Token] | None, Sequence[Token] | None]:
        """The subscript and the superscript, in either order."""
        below, above = self.script("_"), self.script("^")
        return self.script("_") if below is None else below, above

    def starts_symbol(self) -> bool:
        text = self.token.text
        is_letter = (len(text) == 1 and text.isascii() and text.isalpha()) or text[1:] in GREEK or text[1:] in VARIANTS
        return is_letter or text in (*ACCENTS, *FONTS, r"\mathrm", TEXT)

    def symbol(self) -> Symbol:
        """A letter or a word with its accents, stars, primes and subscript. A power is left for the caller."""
        found = self._letter()
        while True:
            token = self.token
            if self.take("'"):
                found = found._replace(primes=found.primes + 1)
            elif token.text == "_" and found.below is None:
                found = found._replace(below=self.script("_"))
            elif token.text == "^":
                start, above = self.index, self.script("^") or []
                if source(above) == "*":
                    found = found._replace(stem=found.stem + "star")
                    continue
                if found.below is None and self.token.text == "_":  # x^2_i is x_i^2
                    power = self.tokens[start : self.index]
                    found = found._replace(below=self.script("_"))
                    start = self.index - len(power)
                    self.tokens[start : self.index] = power
                self.index = start
                return found
            else:
                return found

    def _letter(self) -> Symbol:
        if not self.starts_symbol():
            raise self.unexpected()
        token = self.advance()
        if token.text in (r"\mathrm", TEXT, *FONTS, *ACCENTS):
            inside = self.enclosed()
            mark = ACCENTS.get(token.text) or FONTS.get(token.text, "")
            word = re.sub(r"\\(?:mathrm|text|rm)(?![a-z])|[{} ]", "", source(inside)).replace("\\_", "_")
            if token.text not in ACCENTS and re.fullmatch(r"[A-Za-z][A-Za-z0-9_]+", word):
                return Symbol(word, None, token, is_word=True)
            if word == "1" and token.text in FONTS:
                return Symbol("indicator", None, token, is_word=True)
            inner = Cursor([each for each in inside if each.text != " "], token, self.distinct)
            found = inner.symbol()
            if inner.token.text:
                raise Unread(f"{token.text}{{{source(inside)}}} is not read", token)
            return found._replace(stem=found.stem + mark, token=token)
        stem = token.text.lstrip("\\")
        return Symbol(stem[3:] if stem in VARIANTS and stem not in self.distinct else stem, None, token)
