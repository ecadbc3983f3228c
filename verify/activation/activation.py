"""An activation given by a formula. Each answer is worked out, in the worker, when it is first asked for."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

from verify import timebox
from verify.activation import admissibility, brackets
from verify.activation.answers import SECONDS, Pointwise, in_worker, truth
from verify.activation.catalogue import CATALOGUE
from verify.activation.constants import Constants, constants_of, mended
from verify.activation.distortion import SIDES, distortion, unmet
from verify.activation.forms import Forms, Member, Problem, closed_forms, primitive
from verify.activation.pair import Pair
from verify.activation.proving import undecided
from verify.activation.reading import read, read_scores
from verify.activation.shape import Shape, shape_of, unmapped
from verify.activation.slopes import Bound, Slopes, slopes_of
from verify.evidence import Verdict
from verify.kernel.reading import text

if TYPE_CHECKING:
    from verify.activation.families.family import Family
    from verify.syntax.ranges import Ranges


class Activation(Pointwise):
    """A function a = g′ of one real variable, given as a formula, a name from the catalogue or a SymPy expression.

    With `on`, such as "[-3,3]", the constants and the distortion bounds are those of that range of scores. All else
    concerns the whole line. Raises InputError if the formula cannot be read or is undefined somewhere.
    """

    catalogue = CATALOGUE

    def __init__(self, formula: Any, on: str | None = None) -> None:
        self._formula = read(formula)
        self._scores = None if on is None else read_scores(on)
        try:
            self._shape = timebox.run(shape_of, self._formula, seconds=SECONDS)
        except timebox.Stopped as stopped:
            self._shape = unmapped(self._formula, undecided(str(stopped)))
        self._pair = Pair(self._formula, self._shape.pieces, primitive)

    @staticmethod
    def from_link(link: Any, on: str | None = None) -> Pointwise:
        """The activation whose link f′ is this formula in r, or this name: logit, probit, cloglog, loglog, cauchit."""
        from verify.activation.links.given import activation_of

        return activation_of(link, on)

    @staticmethod
    def family(formula: Any, parameters: Ranges, on: str | None = None, *, link: bool = False) -> Family:
        """Every activation that a formula gives as its parameters range, as in `family("elu(t, a)", "a in (0,1]")`."""
        from verify.activation.families.family import Family

        return Family(formula, parameters, on, link)

    @property
    def reading(self) -> str:
        return text(self._formula)

    def __repr__(self) -> str:
        return f"Activation({self.reading!r}{f', on={self.on!r}' if self.on else ''})"

    def on_the_whole_line(self) -> Activation:
        return Activation(self._formula) if self.on else self

    # Admissibility

    @cached_property
    def _continuity(self) -> Verdict:
        return in_worker(admissibility.continuity, self._shape)

    @cached_property
    def _monotonicity(self) -> Verdict:
        return in_worker(admissibility.monotonicity, self._shape)

    @cached_property
    def conditions(self) -> Mapping[str, Verdict]:
        return {
            "continuous": self._continuity,
            "monotone": self._monotonicity,
            "lipschitz": in_worker(admissibility.unit_lipschitz, self._shape, bool(self.monotone)),
            "range": in_worker(admissibility.coverage, self._shape, bool(self.monotone)),
        }

    @property
    def continuous(self) -> bool | None:
        return truth(self._continuity)

    @property
    def monotone(self) -> bool | None:
        return truth(self._monotonicity)

    @cached_property
    def rescaled(self) -> str | None:
        if self.admissible is not False or not (self.continuous and self.monotone):
            return None
        return mended(self._formula, self.on_the_whole_line().constants)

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

    @cached_property
    def distortion(self) -> Mapping[str, Verdict]:
        if (failure := unmet({"continuous": self._continuity, "monotone": self._monotonicity})) is not None:
            return dict.fromkeys(SIDES, failure)
        facts = self._part, self._slopes, self.constants, self._monotonicity
        return {name: in_worker(distortion, *facts, side) for name, side in SIDES.items()}

    @cached_property
    def forms(self) -> Forms:
        return self._derived(with_bregman=True)

    @cached_property
    def _forms_but_bregman(self) -> Forms:
        return self.forms if "forms" in vars(self) else self._derived(with_bregman=False)

    def _derived(self, with_bregman: bool) -> Forms:
        pieces, members = self._shape.pieces, [Member({}, self._pair)]
        levels = [(piece.first, piece.last) for piece in pieces]
        return closed_forms(Problem(self._formula, pieces, levels, members, bool(self.monotone), {}, with_bregman))
