"""From a link to its activation: by a formula where an inverse is found and proved, and otherwise implicitly."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verify import timebox
from verify.activation.activation import Activation
from verify.activation.answers import SECONDS
from verify.activation.catalogue import NAMED_LINKS
from verify.activation.forms import by_name
from verify.activation.links.implicit import Implicit
from verify.activation.reading import read
from verify.kernel.ranges import Range
from verify.kernel.terms import Expr

_USUAL_LETTERS = ("r", "p", "mu", "y", "x", "t")


def activation_of(link: Any, on: str | None) -> Activation | Implicit:
    if isinstance(link, str):
        name, _, argument = link.lower().replace(" ", "").removesuffix(")").partition("(")
        if name in NAMED_LINKS and argument in ("", *_USUAL_LETTERS):
            return Activation(NAMED_LINKS[name], on)
    formula = read(link)
    if (found := _explicit(inverted(formula, {}), on)) is not None:
        return found
    shape, inverse = timebox.run(by_name, "links.inversion", "piece_by_piece", formula, seconds=SECONDS)
    return _explicit(inverse, on) or Implicit(shape, on)


def _explicit(inverse: Expr | None, on: str | None) -> Activation | None:
    """An inverse such as Cardano's can be harder for the prover than the link itself, and is then set aside."""
    found = None if inverse is None else Activation(inverse, on)
    return found if found and found.admissible is not None else None


def inverted(link: Expr, parameters: Mapping[str, Range]) -> Expr | None:
    """One formula that inverts the link on the whole line."""
    found: Expr | None = timebox.run(by_name, "links.inversion", "at_once", link, parameters, seconds=SECONDS)
    return found
