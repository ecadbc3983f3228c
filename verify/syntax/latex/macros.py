"""The author's macros, expanded as TeX would expand them. TeX itself is never run.

pylatexenc parses without expanding, and a macro may hold half an environment, so this works on tokens.
"""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from verify.syntax.latex.tokens import Stream, Token, Unread, source, tokenize

_MOST_TOKENS_A_USE = 100_000
_MOST_TOKENS = 3_000_000
_PRIMITIVE = "\0"
r"""Marks the target of a \let that was no macro at the time, so that a later definition does not capture it."""
_STRUCTURE = re.compile(
    r"\\(?:begin|end|label|(?:eq|c|C|auto)?ref|cite[pt]?|item|par|(?:sub)*(?:section|paragraph)|chapter|input|include"
    r"|(?:end)?(?:proof|equation|align|document)|newtheorem|footnote|left|right|[][(){}\\,;! ])"
)
_CONDITIONALS = {f"\\if{kind}" for kind in ("", "x", "num", "dim", "odd", "case", "cat", "mmode", "defined", "csname")}
_PROGRAMMING = re.compile(r"\\(?:.*@.*|futurelet|loop|[Ii]f(?!x$|f$|num$|mmode$).*)")
_ORDERS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_USUAL = r"""
\def\R{\mathbb{R}} \def\N{\mathbb{N}} \def\Z{\mathbb{Z}} \def\E{\mathbb{E}} \def\eps{\varepsilon}
\def\Var{\operatorname{Var}} \def\Cov{\operatorname{Cov}} \def\dd{\mathrm{d}} \def\dif{\mathrm{d}}
\DeclarePairedDelimiter\abs\lvert\rvert \DeclarePairedDelimiter\norm\lVert\rVert
\DeclarePairedDelimiter\del() \DeclarePairedDelimiter\sbr[] \DeclarePairedDelimiter\cbr\{\}
"""
"""What the physics and commath packages define, and the shorthands that mean the same to everyone."""


class Macro(NamedTuple):
    body: Sequence[Token]
    arguments: Sequence[str | Sequence[Token]] = ()
    """For each: "m" if it is mandatory, "s" for a star, or else the default of an optional one."""


class Expander:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self.own: set[str] = set()
        self.switches = {r"\iftrue": True, r"\iffalse": False}
        self.outer: list[dict[str, Macro]] = []
        """The macros as they stood when each open environment began."""
        self.produced = 0
        list(self.expand(tokenize(_USUAL)))
        self.own.clear()

    def expand(self, tokens: Sequence[Token]) -> Iterator[Token]:
        """Lazily, so that a caller can read another file when it meets an input."""
        stream, branches = Stream(tokens), []
        unread, spent, used = len(tokens), 0, Token("")
        for token in stream:
            if len(stream.waiting) < unread:  # a token of the text itself
                unread, spent, used = len(stream.waiting), 0, token
            text = token.text
            if text[0] != "\\":
                yield token.spelt(text[1:]) if text[0] == _PRIMITIVE and text[1:] else token
            elif text in self.macros:
                body = self._called(token, stream)
                unread = min(unread, len(stream.waiting))
                stream.push(body)
                spent += len(body) + 10
            elif text in _DEFINERS:
                _DEFINERS[text](self, token, stream)
            elif text in (r"\begin", r"\end"):
                yield from self._environment(token, stream)
                spent += 10
            elif text in self.switches or text in _CONDITIONALS:
                branches.append(holds := self._test(token, stream))
                if holds is None:
                    yield token
                elif not holds and self._skip_branch(stream) == r"\fi":
                    branches.pop()
            elif text in (r"\else", r"\fi") and branches:
                if branches[-1] is None:
                    yield token
                elif text == r"\else":
                    text = self._skip_branch(stream)
                branches = branches[: -1 if text == r"\fi" else None]
            elif (switch := re.fullmatch(r"\\(.+)(true|false)", text)) and f"\\if{switch[1]}" in self.switches:
                self.switches[f"\\if{switch[1]}"] = switch[2] == "true"
            elif text == r"\expandafter" and len(stream.waiting) > 1:
                first = stream.next(token)
                if stream.peek() == r"\csname":
                    stream.push([self._built_name(stream.next(token), stream)])
                elif stream.peek() == r"\fi" and branches and branches[-1] is not None:
                    stream.next(token)
                    branches.pop()
                stream.push([first])
            elif text == r"\csname":
                stream.push([self._built_name(token, stream)])
            elif text == r"\endinput":
                return
            else:
                yield token
            if spent > _MOST_TOKENS_A_USE or self.produced > _MOST_TOKENS:
                raise Unread(f"the macro {used.text} expands without end", used)

    def _called(self, call: Token, stream: Stream, name: str = "") -> list[Token]:
        macro = self.macros[name or call.text]
        arguments: list[Sequence[Token]] = []
        for kind in macro.arguments:
            if isinstance(kind, str):
                arguments.append(stream.argument(call) if kind == "m" else [call.spelt("*")] * stream.take("*"))
            else:
                given = stream.optional(call)
                arguments.append([call.spelt(token.text) for token in kind] if given is None else given)
        body: list[Token] = []
        for token in macro.body:
            if token.text.startswith("##"):
                body.append(call.spelt(token.text[1:]))
            elif token.text[0] == "#" and token.text[1:].isdecimal() and 0 < int(token.text[1:]) <= len(arguments):
                body += arguments[int(token.text[1:]) - 1]
            else:
                body.append(call.spelt(token.text))
        self.produced += len(body) + 10
        return body

    def _environment(self, token: Token, stream: Stream) -> Iterator[Token]:
        written = stream.argument(token)
        name = f"{token.text}{{{source(written)}}}"
        if name in self.macros:
            stream.push(self._called(token, stream, name))
            return
        if token.text == r"\begin":
            self.outer.append(self.macros)
        elif self.outer:
            self.macros = self.outer.pop()
        yield token.spelt(name)

    def _built_name(self, token: Token, stream: Stream) -> Token:
        return token.spelt("\\" + (source(stream.until(r"\endcsname", token)).replace(" ", "") or "relax"))

    def _test(self, token: Token, stream: Stream) -> bool | None:
        """None where only TeX could tell. Both branches then stay in the text, which no formula will accept."""
        if token.text == r"\ifx":
            first, second = (stream.next(token).text for _ in range(2))
            meanings = [source(self.macros[each].body) if each in self.macros else each for each in (first, second)]
            is_undefined = "undefined" in first + second and not self.own & {first, second}
            return is_undefined or meanings[0] == meanings[1]
        if token.text == r"\ifdefined":
            return stream.next(token).text in self.own
        if token.text == r"\ifnum":
            left = self._number(token, stream)
            if left is None or stream.peek() not in _ORDERS:
                return None
            order, right = _ORDERS[stream.next(token).text], self._number(token, stream)
            return None if right is None else bool(order(left, right))
        return True if token.text == r"\ifmmode" else self.switches.get(token.text)

    def _number(self, token: Token, stream: Stream) -> int | None:
        digits = source(self.macros[stream.next(token).text].body) if stream.peek() in self.macros else ""
        while stream.peek().isdecimal():
            digits += stream.next(token).text
        return int(digits) if digits.isdecimal() and len(digits) < 12 else None

    def _skip_branch(self, stream: Stream) -> str:
        depth = 0
        for token in stream:
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            depth += (token.text in self.switches or token.text in _CONDITIONALS) - (token.text == r"\fi")
        return r"\fi"

    def define(self, name: str, macro: Macro | None) -> None:
        """A macro that is a program is left as an unknown command."""
        if _STRUCTURE.fullmatch(name) or name in _DEFINERS or name[:1] != "\\":
            return
        if self.outer and self.macros is self.outer[-1]:
            self.macros = dict(self.macros)
        self.own.add(name)
        texts = [token.text for token in macro.body] if macro else []
        if macro is None or any(_PROGRAMMING.fullmatch(text) and text not in self.switches for text in texts):
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro

    def _newcommand(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        name = stream.word(token)
        arguments = _signature(token, stream)
        macro = Macro(stream.argument(token), arguments)
        if token.text != r"\providecommand" or name not in self.own:
            self.define(name, macro)

    def _newenvironment(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        name = stream.word(token)
        arguments = _signature(token, stream)
        opening, closing = stream.argument(token), stream.argument(token)
        # Only a wrapper of a known structure is expanded. A theorem or a proof made by hand keeps its name.
        if re.search(r"\\begin\{(?:proof|align|equation|eqnarray|gather|multline)|\\\[", source(opening)):
            self.define(f"\\begin{{{name}}}", Macro(opening, arguments))
            self.define(f"\\end{{{name}}}", Macro(closing))

    def _document_command(self, token: Token, stream: Stream) -> None:
        name, signature = stream.word(token), stream.word(token).replace(" ", "")
        kinds = re.findall(r"O\{[^{}]*\}|.", signature)
        arguments = [kind if kind in "ms" else tokenize(kind[2:-1]) for kind in kinds]
        body = stream.argument(token)
        self.define(name, Macro(body, arguments) if all(kind[0] in "msoO" for kind in kinds) else None)

    def _def(self, token: Token, stream: Stream) -> None:
        name, parameters = stream.next(token), []
        while stream and stream.peek() != "{":
            parameters.append(stream.next(token).text)
        body = stream.argument(token)
        if token.text in (r"\edef", r"\xdef"):
            body = [part for each in body for part in self._meaning(each)]
        is_delimited = any(text[0] != "#" for text in parameters)
        self.define(name.text, None if is_delimited else Macro(body, "m" * len(parameters)))

    def _meaning(self, token: Token) -> Sequence[Token]:
        macro = self.macros.get(token.text)
        return macro.body if macro and not macro.arguments else [token]

    def _let(self, token: Token, stream: Stream) -> None:
        name = stream.next(token).text
        stream.take("=")
        target = stream.next(token)
        if target.text in (r"\relax", r"\undefined"):
            self.define(name, None)
        else:
            self.define(name, self.macros.get(target.text, Macro([target.spelt(_PRIMITIVE + target.text)])))

    def _operator(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        name = stream.word(token)
        self.define(name, Macro([*tokenize(r"\operatorname{"), *stream.argument(token), Token("}")]))

    def _delimiter(self, token: Token, stream: Stream) -> None:
        name, count = stream.word(token), len(_signature(token, stream)) or 1
        left, right = stream.argument(token), stream.argument(token)
        inner = stream.argument(token) if token.text.endswith("X") else [Token("#1")]
        inner = [Token(f"#{int(t.text[1:]) + 2}") if re.fullmatch(r"#\d", t.text) else t for t in inner]
        body = [Token(r"\left"), *(left or [Token(".")]), *inner, Token(r"\right"), *(right or [Token(".")])]
        self.define(name, Macro(body, ["s", (), *"m" * count]))

    def _newif(self, token: Token, stream: Stream) -> None:
        self.switches[stream.next(token).text] = False


def _signature(token: Token, stream: Stream) -> list[str | Sequence[Token]]:
    count = source(stream.optional(token) or []) or "0"
    if not re.fullmatch("[0-9]", count):
        raise Unread(f"{token.text} takes a number of arguments from 0 to 9, not {count[:20]}", token)
    default = stream.optional(token)
    return [default if place == 0 and default is not None else "m" for place in range(int(count))]


_DEFINERS: dict[str, Callable[[Expander, Token, Stream], None]] = {
    f"\\{name}": definer
    for names, definer in (
        ("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd", Expander._newcommand),
        ("newenvironment renewenvironment", Expander._newenvironment),
        ("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand", Expander._document_command),
        ("def gdef edef xdef", Expander._def),
        ("let", Expander._let),
        ("DeclareMathOperator", Expander._operator),
        ("DeclarePairedDelimiter DeclarePairedDelimiterX", Expander._delimiter),
        ("newif", Expander._newif),
    )
    for name in names.split()
}
