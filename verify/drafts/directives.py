"""The `% verify:` comments, with which an author mends a reading."""

from __future__ import annotations

import re
from difflib import get_close_matches

from verify.drafts.facts import Directive, Fact, Level
from verify.errors import InputError
from verify.syntax.latex.scope import Scope
from verify.syntax.latex.tokens import Token
from verify.syntax.latex.typed import KEYS, Translator, note_names

SKIP, COMPLETE = "skip", "complete"
SKIPPED = "a comment says to skip it"
_NOT_NAMES = frozenset(("in", "and", "or", "for", "all", "oo", "e", "pi", "R", "Z", "N"))


class Directives:
    def __init__(self, translator: Translator) -> None:
        self.translator = translator

    def read(self, comment: Token, level: Level, scope: Scope) -> list[Fact] | str:
        """Its facts; or SKIP, or COMPLETE. A comment that makes no sense is an error, as it is meant for us."""
        key, text = (*comment.text[1:].split(maxsplit=1), "", "")[:2]
        key = key.rstrip(":,.")
        if key in (SKIP, COMPLETE):
            return key
        try:
            if key not in KEYS or not text:
                close = get_close_matches(key, [*KEYS, SKIP, COMPLETE], n=1) if key not in KEYS else []
                advice = f"did you mean {close[0]}?" if close else 'write, say, "on x > 0", "let C = 2" or "skip"'
                raise InputError(f"the comment “verify: {comment.text[1:60]}” is not understood; {advice}")
            self.translator.scope = scope
            texts = self.translator.statement("", {key: [text]})[1][key]
        except InputError as error:
            raise InputError(f"{comment.file}:{comment.line}: {error}") from None
        return [Fact(_directive(key, each), comment, "let", level, f"% verify: {key} {each}") for each in texts]


def _directive(key: str, text: str) -> Directive:
    found = Scope()
    note_names(found, key, text)
    mentioned = frozenset(re.findall(r"(?<![\w.])[^\W\d]\w*", text)) - _NOT_NAMES
    if key == "on":  # those that get a range, and not those in its ends
        heads = re.findall(r"([\w\s,]+?)\s*(?:\bin\b|∈)", text)
        declared = frozenset(re.findall(r"[^\W\d]\w*", " ".join(heads))) or mentioned & found.variables
        return Directive(key, text, declared - _NOT_NAMES if not heads else declared - {"and"}, mentioned | declared)
    own = found.vectors | found.functions or found.variables
    parameters = re.findall(r"\w+", text.partition("=")[0])[1:] if key == "let" else []
    return Directive(key, text, frozenset(own), mentioned.difference(parameters) | own)
