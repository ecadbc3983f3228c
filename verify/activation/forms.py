"""Closed forms as plain data, and the calls that fetch them from the worker. Importing this does not import SymPy."""

from __future__ import annotations

import pickle
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from importlib import import_module
from typing import Any, NamedTuple

from msgspec import Struct

from verify import timebox
from verify.activation.pair import Pair
from verify.activation.pieces import Piece
from verify.activation.reals import Function, Real
from verify.formula.domain import Range
from verify.formula.tree import Expr

QUICK_SECONDS = 20.0
PATIENT_SECONDS = 4.0
"""For SymPy's `integrate` and `solve`, which are tried only where the tables fail, and which may never return."""


class Case(Struct, frozen=True):
    value: str
    when: str


class ClosedForm(NamedTuple):
    text: str
    latex: str
    cases: tuple[Case, ...]
    pickled: bytes

    def as_sympy(self) -> Any:
        from verify.activation.closed.cases import as_sympy

        return as_sympy(pickle.loads(self.pickled))


class Forms(NamedTuple):
    """Each is None without a closed form."""

    potential: ClosedForm | None = None
    loss: ClosedForm | None = None
    link: ClosedForm | None = None
    conjugate: ClosedForm | None = None
    bregman: ClosedForm | None = None
    checks: int = 0
    """How many instances of the identities they passed."""
    identities: tuple[tuple[Expr, Expr, int], ...] = ()
    """For a family: pairs of formulas whose equality on the numbered piece is left to the prover."""


class Member(NamedTuple):
    """An activation against which closed forms are checked, with the values of the parameters that give it."""

    values: Mapping[str, Fraction]
    pair: Pair


class Problem(NamedTuple):
    pieces: Sequence[Piece]
    """Their formulas, ends and limits may involve the parameters."""
    levels: Sequence[tuple[Real | None, Real | None]]
    members: Sequence[Member]
    """The first has the same pieces."""
    monotone: bool
    parameters: Mapping[str, Range] = {}


def in_worker(module: str, function: str, *args: Any) -> Any:
    """Names stand for the function, so that only the worker imports it."""
    return getattr(import_module(f"verify.activation.closed.{module}"), function)(*args)


def closed_forms(problem: Problem) -> Forms:
    forms = Forms()
    with suppress(timebox.Stopped):
        forms = timebox.run(in_worker, "derive", "derive", problem, False, seconds=QUICK_SECONDS)
        if forms.potential is None or (problem.monotone and forms.link is None):
            forms = timebox.run(in_worker, "derive", "derive", problem, True, seconds=PATIENT_SECONDS)
    return forms


def primitive(piece: Piece) -> Function | None:
    """An antiderivative of the piece whose derivative has been shown, exactly, to be the piece."""
    with suppress(timebox.Stopped):
        found: Function | None = timebox.run(in_worker, "derive", "proved_primitive", piece, seconds=QUICK_SECONDS)
        return found
    return None
