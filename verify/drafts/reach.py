"""The words that say how far a hypothesis reaches: that it is added to, left behind, or done with."""

from __future__ import annotations

import re

from verify.drafts.clauses import Clause, Sentence
from verify.drafts.vocabulary import unread

_FURTHER = re.compile(r"\b(?:moreover|addition|additionally|further|furthermore|also)\b")
_LEAVES_CASE = re.compile(
    r"\b(?:otherwise|else|remaining|other case|regardless|cases|in general|conversely|altogether"
    r"|for (?:the rest|larger|smaller|other))\b"
)
_DISMISSES = re.compile(
    r"\b(?:is|are) (?:\w+ )?(?:trivial|clear|obvious|immediate|easy|done|true|known)\b|trivially|nothing to"
    r"|^[^#]*\b(?:claim|lemma|statement|result) (?:holds|follows) (?:for|if|when) #\d+$"
)


def goes_further(sentence: Sentence) -> bool:
    return _FURTHER.search(sentence.text) is not None


def leaves_the_case(sentence: Sentence) -> bool:
    return _LEAVES_CASE.search(sentence.text) is not None


def dismisses_a_case(sentence: Sentence) -> bool:
    return _DISMISSES.search(sentence.text) is not None


def may_widen(clause: Clause) -> bool:
    """Whether its words may free a claim from the "if" of the claim before it."""
    if clause.mode != "claim" and clause.formulas:
        return False
    return "always" in clause.cue + clause.text or bool(unread(clause.text, is_claimed=True, in_proof=False))


def claims_in_words(sentence: Sentence) -> bool:
    return any(may_widen(clause) for unit in sentence.units for clause in unit.claims)
