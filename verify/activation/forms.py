"""Closed forms as plain data, and the calls that fetch them from the worker. Importing this does not import SymPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from verify import timebox
from verify.activation.pair import Pair
from verify.activation.pieces import Piece
from verify.activation.reals import Function, Real
from verify.evidence import Verdict
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr

QUICK_SECONDS = 20.0
PATIENT_SECONDS = 4.0
"""For SymPy's `integrate` and `solve`, which are tried only where the tables fail, and which may never return."""
HEADS = {
    "activation": "g'(t)",
    "potential": "g(t)",
    "loss": r"\ell(y,t)",
    "link": "f'(r)",
    "conjugate": "f(r)",
    "bregman": "D(y,p)",
}


class ClosedForm(NamedTuple):
    text: str
    latex: str
    cases: tuple[tuple[str, str], ...]
    """Each value, with where it holds."""
    pickled: bytes


class Forms(NamedTuple):
    """Each is None without a closed form."""

    activation: ClosedForm | None = None
    potential: ClosedForm | None = None
    loss: ClosedForm | None = None
    link: ClosedForm | None = None
    conjugate: ClosedForm | None = None
    bregman: ClosedForm | None = None
    checked: Verdict | None = None
    """How they are known to be right."""

    @property
    def found(self) -> dict[str, ClosedForm]:
        return {name: form for name in HEADS if (form := getattr(self, name, None))}


class Member(NamedTuple):
    """An activation against which closed forms are checked, with the values of the parameters that give it."""

    values: Mapping[str, Fraction]
    pair: Pair


class Problem(NamedTuple):
    formula: Expr
    pieces: Sequence[Piece]
    """Their formulas, ends and limits may involve the parameters."""
    levels: Sequence[tuple[Real | None, Real | None]]
    members: Sequence[Member]
    """The first has the same pieces."""
    monotone: bool
    parameters: Mapping[str, Range] = {}
    with_bregman: bool = True
    """D has a case for each two cases of f, and costs as much as all the rest."""


def by_name(module: str, function: str, *args: Any) -> Any:
    """Names stand for the function, so that only the worker imports it."""
    return getattr(import_module(f"verify.activation.{module}"), function)(*args)


def by_sympy(module: str, function: str, *args: Any, seconds: float = QUICK_SECONDS) -> Any:
    """The result of a function of `closed`, or None if it had to be stopped."""
    try:
        return timebox.run(by_name, f"closed.{module}", function, *args, seconds=seconds)
    except timebox.Stopped:
        return None


def closed_forms(problem: Problem) -> Forms:
    forms: Forms = by_sympy("derive", "derive", problem, False) or Forms()
    if forms.potential is None or (problem.monotone and forms.link is None):
        return by_sympy("derive", "derive", problem, True, seconds=PATIENT_SECONDS) or forms
    return forms


@lru_cache(maxsize=256)
def primitive(piece: Piece) -> Function | None:
    """An antiderivative of the piece whose derivative has been shown, exactly, to be the piece."""
    found: Function | None = by_sympy("derive", "proved_primitive", piece)
    return found
