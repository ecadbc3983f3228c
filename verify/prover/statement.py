"""A claim with its declarations: the one object that the falsifier, the prover and the reports read."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from verify.errors import InputError
from verify.kernel.domain import Domain
from verify.kernel.goals import Goal
from verify.kernel.ranges import Range
from verify.kernel.reading import text
from verify.kernel.setting import Setting
from verify.kernel.statement import Statement
from verify.kernel.terms import Comparison, Expr, deep_recursion
from verify.results import Texts, Typed
from verify.syntax.latex.typed import in_plain_text
from verify.syntax.ranges import Ranges
from verify.syntax.statement import Line, parse_statement
from verify.syntax.typeset import decimals_in
from verify.syntax.typeset_statement import StatementPrinter


class Inequality:
    """A claim, and all that it is about. `docs/statements.md` has the language.

    A variable that is declared nowhere is any real number. Any text may be LaTeX, with the definitions in `macros`.
    """

    def __init__(
        self,
        claim: str,
        on: Ranges = (),
        given: Texts = (),
        *,
        let: Texts = (),
        random: Texts = (),
        independent: Texts = (),
        vectors: Texts = (),
        functions: Texts = (),
        outline: Texts = (),
        macros: Texts = (),
    ) -> None:
        more = {"let": let, "random": random, "independent": independent, "vectors": vectors, "functions": functions}
        self._read(in_plain_text(Typed.of(claim, on, given=given, outline=outline, **more), macros))

    def _read(self, typed: Typed, activations: bool = False) -> None:
        self.__setstate__((typed, *parse_statement(typed, activations)))
        statement, ranges = self._setting.statement, self._setting.ranges
        unranged = [name for name, found in ranges.items() if name not in statement.on and not found.integer]
        require_no_misspelt_range(statement.on, statement.formulas(), unranged)

    def __getstate__(self) -> tuple[Typed, Statement, tuple[Line, ...]]:
        return self._typed, self._setting.statement, self._outline

    def __setstate__(self, state: tuple[Typed, Statement, tuple[Line, ...]]) -> None:
        self._typed, statement, self._outline = state
        with deep_recursion(len(repr(self._typed)) // 4):
            self._setting = Setting(statement)

    @classmethod
    def of(
        cls, left: Expr, relation: str, right: Expr, ranges: Mapping[str, Range] = {}, given: Sequence[Expr] = ()
    ) -> Inequality:
        """From trees. They pass through their text, so that a certificate's label says what its terms do."""
        return cls.of_links([(left, relation, right)], ranges, given)

    @classmethod
    def of_links(cls, links: Sequence[Comparison], ranges: Mapping[str, Range], given: Sequence[Expr]) -> Inequality:
        sides = [side for left, _, right in links for side in (left, right)]
        used = sorted({name for expr in (*sides, *given) for name in expr.variables} - ranges.keys())
        on = [f"{name} in {found}" for name, found in {**ranges, **dict.fromkeys(used, Range())}.items()]
        claim = " and ".join(f"{text(left)} {relation} {text(right)}" for left, relation, right in links)
        inequality = cls.__new__(cls)
        inequality._read(Typed.of(claim, on, given=map(text, given)), activations=True)
        return inequality

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the numbers."""
        return tuple(self._setting.ranges)

    @property
    def reading(self) -> str:
        """The claim as it was read."""
        return self._setting.reading

    @property
    def latex(self) -> str:
        return printer_of(self).formula()

    def __repr__(self) -> str:
        return f"<Inequality {self.reading}>"

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


def read(typed: Typed) -> Inequality:
    return Inequality(**msgspec.structs.asdict(typed))


def require_no_misspelt_range(ranges: Mapping[str, Range], formulas: Iterable[Expr], unranged: Collection[str]) -> None:
    cuts = [cut for name, found in ranges.items() for cut in found.hull(name)[1]]
    unused = ranges.keys() - {name for term in (*formulas, *cuts) for name in term.variables}
    if unused and unranged:
        raise InputError(f"{min(unused)} has a range but is not in the formula, while {min(unranged)} has none")


def setting_of(inequality: Inequality) -> Setting:
    return inequality._setting


def printer_of(inequality: Inequality) -> StatementPrinter:
    return StatementPrinter(inequality._setting, decimals_in(str(inequality._typed)))


def outline_of(inequality: Inequality) -> tuple[Line, ...]:
    return inequality._outline


def label_of(inequality: Inequality) -> dict[str, Any]:
    """The statement as it was typed, for its certificate."""
    fields = {key: list(value) for key, value in msgspec.structs.asdict(inequality._typed).items() if value}
    fields.pop("outline", None)
    ranges = [f"{name} in {found}" for name, found in inequality._setting.statement.on.items()]
    return fields | {"claim": inequality._typed.claim, "on": ranges, "given": fields.get("given", [])}


def is_pointwise(inequality: Inequality) -> bool:
    return inequality._setting.pointwise is not None


def domain_of(inequality: Inequality) -> Domain:
    """For a pointwise claim."""
    assert inequality._setting.pointwise is not None
    return inequality._setting.pointwise[0]


def goals_of(inequality: Inequality) -> dict[Goal, Comparison]:
    """The goals that together are a pointwise claim, each with the link of the chain that it comes from."""
    assert inequality._setting.pointwise is not None
    domain, links = inequality._setting.pointwise
    return domain.goals(links)
