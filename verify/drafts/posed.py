"""Sentences whose words are all known, and which may still not claim their formulas for all values."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from verify.drafts.clauses import Clause, Sentence, is_bound
from verify.drafts.facts import Fact

_POSED = re.compile(
    r"\bequations? (?:, )?#\d+|#\d+ (?:, )?(?:has|is satisfied by|is solved)\b|\bfind (?:\w+ )?@\d+[^#]*#\d+"
    r"|#\d+ (?:on|to) the (?:left|right)\b(?!-| hand| side)"
    r"|#\d+ (?:[a-z]+ ){0,3}(?:with|rewritten as|written as|same as|becomes|reduces to|reads) #\d+"
    r"|^#\d+(?= , (?:here|then|we)\b)"
)
_SUBSTITUTION = re.compile(r"@\d+ (?:to be|equal to|for|as|by|with) (?:@\d+|\d+)")
_GROUNDS = re.compile(r"\b(?:since|because|as) #\d+|#\d+ (?:, )?shows\b")
_CONSTANT = re.compile(r"[cCK](?:_.*|prime)?|\w+_0")


def posed(sentence: Sentence) -> str:
    """The words that treat a formula as a condition: one to solve, to rewrite, or to argue from."""
    claimed = [word for clause in sentence.clauses if clause.asserts for word in clause.formulas]
    for found in (*_POSED.finditer(sentence.text), *(() if sentence.in_proof else _GROUNDS.finditer(sentence.text))):
        if set(re.findall(r"#\d+", found[0])) <= set(claimed):
            return found[0]
    for pair in pairwise(claimed if not sentence.in_proof else ()):  # "x² ≤ x, x ≤ 1"
        is_range = [is_bound(sentence.prose.chain(word)) for word in pair] == [False, True]
        if is_range and (words := " , ".join(pair)) in sentence.text:
            return words
    return ""


def substitution(sentence: Sentence) -> str:
    """Such as "taking y to be x", or y ← x."""
    for word in (found[0] for found in re.finditer(r"@\d+", sentence.text)):
        if any(token.text in (r"\leftarrow", r"\gets") for token in sentence.prose.chain(word).tokens):
            return word
    found = _SUBSTITUTION.search(sentence.text)
    return found[0] if found else ""


def chosen_values(facts: Sequence[Fact], known: Collection[str], is_equation: bool) -> list[str]:
    """In "f(x) = f(0) + x f'(ξ), where 0 < ξ < x", the claim is for some ξ. `known` are the names from before."""
    bounded = [fact for fact in facts if fact.bound and fact.bound.name not in known]
    return sorted(
        {
            x
            for fact in bounded
            for x in fact.subjects
            if (fact.mode == "where" and (is_equation or fact.level == "proof"))
            or (fact.mode == "for" and is_equation and len(fact.names) > 1)
        }
    )


def chosen_constants(facts: Sequence[Fact], clauses: Sequence[Clause]) -> list[str]:
    """In "…, where C > 0 is a constant", the author chooses C, and not the reader."""
    is_said = any(re.search(r"\ban? (?:\S+ )?constant|are (?:\S+ )?constants", clause.text) for clause in clauses)
    modes = ("where", "for") if is_said or any(clause.is_restriction for clause in clauses) else ("where",)
    named = {x for fact in facts if not fact.is_definition and fact.mode in modes for x in fact.subjects}
    return sorted(x for x in named if is_said or _CONSTANT.fullmatch(x))
