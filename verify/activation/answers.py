"""What one activation and a whole family have in common: the answers that they give, and how these are shown."""

from __future__ import annotations

import pickle
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify import timebox
from verify.activation.constants import Constants
from verify.activation.enclosures import Enclosures
from verify.activation.forms import HEADS, ClosedForm, Forms
from verify.activation.pair import Pair
from verify.activation.proving import undecided
from verify.activation.reals import Real
from verify.errors import InputError
from verify.evidence import Bracket, Verdict
from verify.kernel.ranges import Range

if TYPE_CHECKING:
    from verify.activation.floats import Floats

SECONDS = 180.0
"""For one stage. The prover's budget of steps ends it long before, so this stops only a call that does not return."""


def in_worker(work: Callable[..., Verdict], *args: Any) -> Verdict:
    try:
        return timebox.run(work, *args, seconds=SECONDS)
    except timebox.Stopped as stopped:
        return undecided(str(stopped))


def truth(verdict: Verdict) -> bool | None:
    return {"proved": True, "refuted": False}.get(verdict.status)


class Answers(ABC):
    """None is "not known" throughout. The closed forms are SymPy expressions, which render in a notebook."""

    _scores: tuple[Range, Real, Real] | None

    @property
    def on(self) -> str | None:
        """The range of scores to which the constants refer."""
        return str(self._scores[0]) if self._scores else None

    @property
    def parameters(self) -> dict[str, str]:
        """The range of each parameter of a family."""
        return {}

    @property
    def rescaled(self) -> str | None:
        """For one that is too steep or whose range falls short: an admissible formula of the same shape."""
        return None

    @property
    @abstractmethod
    def reading(self) -> str:
        """The formula, as it was read."""

    @property
    @abstractmethod
    def conditions(self) -> Mapping[str, Verdict]:
        """The evidence on each condition: "continuous", "monotone", "lipschitz" (with constant 1) and "range"."""

    @property
    @abstractmethod
    def constants(self) -> Constants: ...

    @property
    @abstractmethod
    def distortion(self) -> Mapping[str, Verdict]:
        """The verdicts on c(y − p)² ≤ D(y,p), "lower", and on D(y,p) ≤ C(y − p)², "upper", with the best constants."""

    @property
    @abstractmethod
    def forms(self) -> Forms:
        """The closed forms as text, and how they were checked."""

    @property
    def _forms_but_bregman(self) -> Forms:
        return self.forms

    @abstractmethod
    def on_the_whole_line(self) -> Answers:
        """The same, with no range of scores."""

    @property
    def continuous(self) -> bool | None:
        return truth(self.conditions["continuous"])

    @property
    def monotone(self) -> bool | None:
        """Whether it is non-decreasing."""
        return truth(self.conditions["monotone"])

    @property
    def admissible(self) -> bool | None:
        """Whether it is continuous, non-decreasing and 1-Lipschitz, with a range that covers (0,1)."""
        truths = [truth(verdict) for verdict in self.conditions.values()]
        return False if False in truths else None if None in truths else True

    @property
    def lipschitz(self) -> Bracket:
        """β, the largest slope."""
        return self.constants.lipschitz

    @property
    def alpha(self) -> Bracket:
        """α, the smallest slope."""
        return self.constants.alpha

    @property
    def link_bound(self) -> Bracket:
        """R, the largest size of the link over [0,1]."""
        return self.constants.link_bound or Bracket("0", "inf")

    @property
    def activation(self) -> Any:
        """a(t) = g′(t)"""
        return _as_sympy(self._forms_but_bregman.activation)

    @property
    def potential(self) -> Any:
        """g(t), the integral of the activation from 0."""
        return _as_sympy(self._forms_but_bregman.potential)

    @property
    def loss(self) -> Any:
        """The matching loss ℓ(y,t) = g(t) − yt."""
        return _as_sympy(self._forms_but_bregman.loss)

    @property
    def link(self) -> Any:
        """f′(r). Where the activation is flat, it is the score nearest 0."""
        return _as_sympy(self._forms_but_bregman.link)

    @property
    def conjugate(self) -> Any:
        """f(r), the convex conjugate of g."""
        return _as_sympy(self._forms_but_bregman.conjugate)

    @property
    def bregman(self) -> Any:
        """D(y,p) = f(y) − f(p) − (y − p)f′(p)"""
        return _as_sympy(self.forms.bregman)

    @property
    def latex(self) -> dict[str, str]:
        """Each closed form, ready to paste into a paper."""
        return {name: form.latex for name, form in self.forms.found.items()}

    def _repr_latex_(self) -> str | None:
        lines = r" \\ ".join(f"{HEADS[name]} &= {formula}" for name, formula in self.latex.items())
        return rf"$$\begin{{aligned}} {lines} \end{{aligned}}$$" if lines else None


class Pointwise(Answers):
    """One activation, which has values."""

    _pair: Pair

    def _require_monotone(self) -> None:
        if not self.monotone:
            why = self.conditions["monotone"].summary
            raise InputError(f"{self.reading[:80]} has no link unless it is non-decreasing. {why}")

    @cached_property
    def enclose(self) -> Enclosures:
        """Certified values: `a.enclose.bregman("3/4", "1/4")`."""
        return Enclosures(self._pair, self._require_monotone)

    @cached_property
    def numpy(self) -> Floats:
        """Vectorised floats: `a.numpy.bregman(y, p)`."""
        from verify.activation.floats import Floats

        return Floats(self._pair, self._require_monotone)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("numpy", "enclose")}


def _as_sympy(form: ClosedForm | None) -> Any:
    from verify.activation.closed.cases import as_sympy

    return form and as_sympy(pickle.loads(form.pickled))
