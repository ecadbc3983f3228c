"""An activation, and what can be said about it. Each answer is worked out when it is first asked for."""

from __future__ import annotations

from functools import cached_property

from verify.activation.floats import Floats
from verify.activation.pair import Pair
from verify.activation.pieces import cut
from verify.activation.reading import read
from verify.formula.printing import text


class Activation:
    def __init__(self, formula: object) -> None:
        self._formula = read(formula)
        self.reading = text(self._formula)
        self._pair = Pair(self._formula, cut(self._formula), lambda piece: None)

    @cached_property
    def numpy(self) -> Floats:
        return Floats(self._pair, lambda: None)
