"""An activation, and what can be said about it. Each answer is worked out, in the worker, when it is first asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify import timebox
from verify.activation import admissibility, brackets
from verify.activation.constants import Constants, constants_of, mended
from verify.activation.distortion import distortion, inapplicable
from verify.activation.enclosures import Enclosures
from verify.activation.forms import Forms, HasForms, Member, Problem, closed_forms, primitive
from verify.activation.pair import Pair
from verify.activation.reading import read, read_scores
from verify.activation.shape import Shape, shape_of, unmapped
from verify.activation.slopes import Bound, Slopes, slopes_of
from verify.errors import InputError
from verify.evidence import Bracket, Verdict
from verify.formula.printing import latex, text
from verify.formula.tree import Expr

if TYPE_CHECKING:
    from verify.activation.floats import Floats

SECONDS = 180.0
"""For one stage. The prover's budget of steps ends it long before, so this stops only a call that does not return."""
_TRUTH = {"proved": True, "refuted": False}


def _verdict(work: Callable[..., Verdict], *args: Any) -> Verdict:
    try:
        return timebox.run(work, *args, seconds=SECONDS)
    except timebox.Stopped as stopped:
        return admissibility.undecided(str(stopped))


class Activation(HasForms):
    """A function a = g′ of one real variable, given as a formula, a name from the catalogue or a SymPy expression.

    With `on`, such as "[-3,3]", the constants and the distortion bounds are those of that range of scores. All else
    concerns the whole line. Raises InputError if the formula cannot be read or is undefined somewhere.
    """

    def __init__(self, formula: Any, on: str | None = None) -> None:
        self._formula = formula if isinstance(formula, Expr) else read(formula)
        self._scores = None if on is None else read_scores(on)
        try:
            self._shape = timebox.run(shape_of, self._formula, seconds=SECONDS)
        except timebox.Stopped as stopped:
            self._shape = unmapped(self._formula, admissibility.undecided(str(stopped)))
        self._pair = Pair(self._formula, self._shape.pieces, primitive)

    @property
    def reading(self) -> str:
        """The formula in t, as it was read."""
        return text(self._formula)

    @property
    def on(self) -> str | None:
        return str(self._scores[0]) if self._scores else None

    def __repr__(self) -> str:
        return f"Activation({self.reading!r}{f', on={self.on!r}' if self.on else ''})"

    def _activation_latex(self) -> str:
        return latex(self._formula)

    # Admissibility

    @cached_property
    def _continuity(self) -> Verdict:
        return _verdict(admissibility.continuity, self._shape)

    @cached_property
    def _monotonicity(self) -> Verdict:
        return _verdict(admissibility.monotonicity, self._shape)

    @cached_property
    def conditions(self) -> Mapping[str, Verdict]:
        """The evidence on each condition: "continuous", "monotone", "lipschitz" (with constant 1) and "range"."""
        return {
            "continuous": self._continuity,
            "monotone": self._monotonicity,
            "lipschitz": _verdict(admissibility.unit_lipschitz, self._shape, bool(self.monotone)),
            "range": _verdict(admissibility.coverage, self._shape, bool(self.monotone)),
        }

    @property
    def continuous(self) -> bool | None:
        return _TRUTH.get(self._continuity.status)

    @property
    def monotone(self) -> bool | None:
        """Whether it is non-decreasing. None, here as elsewhere, is not known."""
        return _TRUTH.get(self._monotonicity.status)

    @property
    def admissible(self) -> bool | None:
        """Whether it is continuous, non-decreasing and 1-Lipschitz, with a range that covers (0,1)."""
        truths = [_TRUTH.get(verdict.status) for verdict in self.conditions.values()]
        return False if False in truths else None if None in truths else True

    @cached_property
    def rescaled(self) -> str | None:
        """For one that is too steep or whose range falls short: an admissible formula of the same shape."""
        if self.admissible is not False or not (self.continuous and self.monotone):
            return None
        return mended(self._formula, Activation(self._formula).constants if self.on else self.constants)

    def _require_monotone(self) -> None:
        if not self.monotone:
            raise InputError(
                f"{self.reading[:80]} has no link unless it is non-decreasing. {self._monotonicity.summary}"
            )

    # Constants

    @cached_property
    def _part(self) -> Shape:
        return self._shape.within(*self._scores[1:]) if self._scores else self._shape

    @cached_property
    def _slopes(self) -> Slopes:
        try:
            return timebox.run(slopes_of, self._part, seconds=SECONDS)
        except timebox.Stopped:
            return Slopes(*[Bound(brackets.UNKNOWN)] * 3)

    @cached_property
    def constants(self) -> Constants:
        try:
            pair = self._pair if self.monotone else None
            return timebox.run(constants_of, self._part, self._slopes, pair, seconds=SECONDS)
        except timebox.Stopped:
            return constants_of(self._part, self._slopes, None)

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
        self._require_monotone()
        return self.constants.link_bound or Bracket("0", "inf")

    @cached_property
    def distortion(self) -> Mapping[str, Verdict]:
        """The verdicts on c(y − p)² ≤ D(y,p), "lower", and on D(y,p) ≤ C(y − p)², "upper", with the best constants."""
        sides = {"lower": -1, "upper": 1}
        for name, verdict in (("continuous", self._continuity), ("non-decreasing", self._monotonicity)):
            if verdict.status != "proved":
                failure = inapplicable(f"The activation is not {name}. {verdict.summary}", verdict)
                return dict.fromkeys(sides, failure if verdict.status == "refuted" else verdict)
        facts = self._part, self._slopes, self.constants, self._monotonicity
        return {name: _verdict(distortion, *facts, side) for name, side in sides.items()}

    # The pair

    @cached_property
    def _forms(self) -> Forms:
        pieces = self._shape.pieces
        levels = [(piece.first, piece.last) for piece in pieces]
        return closed_forms(Problem(pieces, levels, [Member({}, self._pair)], bool(self.monotone)))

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
