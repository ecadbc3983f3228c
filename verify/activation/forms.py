"""Closed forms as plain data, and the calls that fetch them from the worker. Importing this does not import SymPy."""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from importlib import import_module
from typing import Any, NamedTuple

from msgspec import Struct

from verify import timebox
from verify.activation.pair import Pair
from verify.activation.pieces import Piece
from verify.activation.reals import Function, Real
from verify.formula.domain import Range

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


class Case(Struct, frozen=True):
    value: str
    when: str


class ClosedForm(NamedTuple):
    text: str
    latex: str
    cases: tuple[Case, ...]
    pickled: bytes


class Forms(NamedTuple):
    """Each is None without a closed form."""

    potential: ClosedForm | None = None
    loss: ClosedForm | None = None
    link: ClosedForm | None = None
    conjugate: ClosedForm | None = None
    bregman: ClosedForm | None = None
    checks: int = 0
    """How many instances of the identities they passed."""

    @property
    def found(self) -> dict[str, ClosedForm]:
        return {name: form for name in HEADS if (form := getattr(self, name, None))}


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


@lru_cache(maxsize=256)
def primitive(piece: Piece) -> Function | None:
    """An antiderivative of the piece whose derivative has been shown, exactly, to be the piece."""
    with suppress(timebox.Stopped):
        found: Function | None = timebox.run(in_worker, "derive", "proved_primitive", piece, seconds=QUICK_SECONDS)
        return found
    return None


class HasForms(ABC):
    """The closed forms as SymPy expressions, which render in a notebook. Each is None where none was found."""

    @property
    @abstractmethod
    def _forms(self) -> Forms: ...

    @abstractmethod
    def _activation_latex(self) -> str: ...

    @property
    def potential(self) -> Any:
        """g(t), the integral of the activation from 0."""
        return _as_sympy(self._forms.potential)

    @property
    def loss(self) -> Any:
        """The matching loss ℓ(y,t) = g(t) − yt."""
        return _as_sympy(self._forms.loss)

    @property
    def link(self) -> Any:
        """f′(r). Where the activation is flat, it is the score nearest 0."""
        return _as_sympy(self._forms.link)

    @property
    def conjugate(self) -> Any:
        """f(r), the convex conjugate of g."""
        return _as_sympy(self._forms.conjugate)

    @property
    def bregman(self) -> Any:
        """D(y,p) = f(y) − f(p) − (y − p)f′(p)"""
        return _as_sympy(self._forms.bregman)

    @property
    def latex(self) -> dict[str, str]:
        """The activation and each closed form, ready to paste into a paper."""
        return {"activation": self._activation_latex()} | {name: form.latex for name, form in self._forms.found.items()}

    def _repr_latex_(self) -> str:
        lines = r" \\ ".join(f"{HEADS[name]} &= {formula}" for name, formula in self.latex.items())
        return rf"$$\begin{{aligned}} {lines} \end{{aligned}}$$"


def _as_sympy(form: ClosedForm | None) -> Any:
    from verify.activation.closed.cases import as_sympy

    return form and as_sympy(pickle.loads(form.pickled))
