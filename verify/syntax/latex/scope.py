"""What the symbols of a formula stand for, and what had to be assumed in reading it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from verify.syntax.latex.clean import ACCENTS, FONTS, greek_letter
from verify.syntax.latex.tokens import Token, Unread
from verify.syntax.latex.tree import Node

_LETTERS = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi
psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"""
GREEK = frozenset(_LETTERS.split())
VARIANTS = frozenset(("varepsilon", "varphi", "vartheta", "varrho", "varsigma", "varkappa"))
_SHORT = {"eps": "epsilon", "lam": "lambda"}
_MARKS = "|".join([*ACCENTS.values(), *FONTS.values(), "prime", "star"])
_MARKED = re.compile(rf"([A-Za-z]|{'|'.join([*GREEK, *VARIANTS, *_SHORT])})((?:_?(?:{_MARKS}))+)(?:_?(\d.*)|_(.+))?")


@dataclass
class Scope:
    variables: set[str] = field(default_factory=set)
    """Numbers and random variables."""
    vectors: set[str] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)
    families: dict[str, tuple[str, bool]] = field(default_factory=dict)
    """For F_t(x) = …, "F" gives the function "F_t", whose first argument is the subscript, and that it has more."""
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The arguments that a function has where it is written without them."""
    applied: set[str] = field(default_factory=set)
    """The names that the text elsewhere writes as functions."""
    lengths: dict[str, str] = field(default_factory=dict)
    """Of the vectors whose length is a name."""
    meanings: dict[str, str] = field(default_factory=dict)
    """The author's letter for one of our functions, such as W for lambertw, or \\log for log2."""
    distinct: set[str] = field(default_factory=set)
    r"""The variants, such as \varepsilon, that are used beside their other form and so need a name of their own."""
    abstracted: dict[str, str] = field(default_factory=dict)
    """For each value of a function that is not defined, such as L(w), the name of a number that stands for it."""
    may_abstract: bool = True
    """Not where the arguments may vary: in a definition, or under a "for all", an expectation or an integral."""
    has_general_norm: bool = False
    may_guess: bool = False
    """Whether a likely reading is taken, with a doubt, where it would otherwise be refused."""
    subscripted: dict[str, tuple[str, Node]] = field(default_factory=dict)
    """For each name such as x_t that was read, the x and the t."""
    measured: set[str] = field(default_factory=set)
    """The names that were taken to be vectors, because they stand in a norm or an inner product."""
    doubts: list[str] = field(default_factory=list)

    def assume(self, convention: str) -> None:
        """The usual reading, which an author may yet not have meant."""
        self.doubts.append(convention)

    def guess(self, reading: str, refusal: str, token: Token) -> None:
        if not self.may_guess:
            raise Unread(refusal, token)
        self.doubts.append(reading)

    def declares(self, name: str) -> bool:
        return name in self.variables or name in self.vectors or name in self.functions

    def spelling(self, name: str) -> str:
        r"""The name under which a symbol was declared in plain text: `eps` or `ε` for \epsilon, and `x1` for x_1."""
        if self.declares(name):
            return name
        declared = sorted(self.variables | self.vectors | self.functions)
        found = next((each for each in declared if standard(each) == name), name)
        return name.removesuffix("bold") if found == name and name.removesuffix("bold") in self.vectors else found


def standard(name: str) -> str:
    """The name that the reader gives to the symbol which is printed for this one."""
    stem, marks, index = parts_of(name)
    return stem + "".join(marks) + f"_{index}" * bool(index)


def parts_of(name: str) -> tuple[str, list[str], str]:
    """A name's letter or word as LaTeX spells it, its marks such as "hat" and "star", and its subscript."""
    if greek := greek_letter(name[0]):
        name = greek + name[1:]
    marked = _MARKED.fullmatch(name)
    if marked:
        stem, marks, index = marked[1], marked[2], marked[3] or marked[4] or ""
    else:
        (stem, index), marks = re.findall(r"^(.[^\d_]*)_?(.*)$", name, re.DOTALL)[0], ""
    return _SHORT.get(stem, stem), re.findall(_MARKS, marks), index


def variants_needed(texts: Iterable[str]) -> set[str]:
    r"""The variants such as \varepsilon that are used beside their other form, given the tokens' texts."""
    used = {text[1:] for text in texts}
    return {variant for variant in VARIANTS if variant in used and variant[3:] in used}
