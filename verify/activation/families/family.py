"""The public face of a family."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any, NamedTuple

from verify import timebox
from verify.activation.activation import Activation
from verify.activation.answers import SECONDS, Answers
from verify.activation.constants import Constants
from verify.activation.enclosures import Number, exactly
from verify.activation.forms import Forms, Problem, by_name, closed_forms
from verify.activation.links.given import inverted
from verify.activation.reading import read, read_scores
from verify.activation.reals import Real
from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.definitions import expand
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.terms import substitute
from verify.syntax.ranges import Ranges, parse_ranges

_RESERVED = ("t", "r", "y", "p")


class Findings(NamedTuple):
    conditions: Mapping[str, Verdict]
    constants: Constants
    distortion: Mapping[str, Verdict]
    problem: Problem


class Family(Answers):
    """A verdict is on every member at once. A constant's `exact` is its formula, and its ends hold all its values."""

    def __init__(self, formula: Any, parameters: Ranges, on: str | None, is_link: bool) -> None:
        self._parameters = _read_parameters(parameters)
        self._formula = read(formula, self._parameters)
        self._scores = None if on is None else read_scores(on)
        if is_link:
            if (activation := inverted(self._formula, self._parameters)) is None:
                raise InputError("no inverse of this link was found for the whole family: give its activation instead")
            self._formula = activation
        scores = self._scores and self._scores[1:]
        self._findings: Findings = timebox.run(
            by_name, "families.work", "findings", self._formula, self._parameters, scores, seconds=SECONDS
        )

    @property
    def reading(self) -> str:
        return text(self._formula)

    @property
    def parameters(self) -> dict[str, str]:
        return {name: str(found) for name, found in self._parameters.items()}

    def __repr__(self) -> str:
        return f"Activation.family({self.reading!r}, {self.parameters!r}{f', on={self.on!r}' if self.on else ''})"

    @property
    def conditions(self) -> Mapping[str, Verdict]:
        return self._findings.conditions

    @property
    def constants(self) -> Constants:
        return self._findings.constants

    @property
    def distortion(self) -> Mapping[str, Verdict]:
        return self._findings.distortion

    @cached_property
    def forms(self) -> Forms:
        return closed_forms(self._findings.problem)

    def on_the_whole_line(self) -> Family:
        return Family(self._formula, self.parameters, None, False) if self.on else self

    def member(self, **values: Number) -> Activation:
        """The activation at these values of the parameters."""
        if values.keys() != self._parameters.keys():
            raise InputError(f"a member needs a value for exactly these parameters: {', '.join(self._parameters)}")
        exact = {name: exactly(value) for name, value in values.items()}
        for name, (lo, hi, lo_closed, hi_closed, _, _) in self._parameters.items():
            for end, side, closed in ((lo, 1, lo_closed), (hi, -1, hi_closed)):
                if end and side * exact[name].compare(Real(expand(end))) < (not closed):
                    raise InputError(f"{name} = {exact[name]} is outside its range {self._parameters[name]}")
        return Activation(substitute(self._formula, {name: x.expr for name, x in exact.items()}), self.on)


def _read_parameters(parameters: Ranges) -> dict[str, Range]:
    ranges = parse_ranges(parameters)
    if not ranges:
        raise InputError('a family needs a parameter, such as "a in (0,1]"')
    for name, found in ranges.items():
        if name in _RESERVED:
            raise InputError(f"{name} is a variable of the pair's formulas, so a parameter needs another name")
        if found.members or found.lo is found.hi is not None or any(end and end.variables for end in found[:2]):
            raise InputError(f"the range of {name} must be an interval with numbers for its ends, not {found}")
    return ranges
