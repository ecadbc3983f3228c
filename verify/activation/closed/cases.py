"""A formula by cases: its value in Arb, and its text, its LaTeX and its SymPy expression."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy
from flint import arb

from verify.activation.closed.balls import Term, Values, ball_of
from verify.activation.closed.forms import ClosedForm
from verify.activation.closed.symbols import Dilogarithm
from verify.syntax.typeset import LATEX_RELATIONS

Printer = Callable[[Term], str]
OTHERWISE = r"\text{otherwise}"


class Where(NamedTuple):
    """An interval of one variable. Its ends may be infinite, or equal."""

    variable: Term
    lo: Term
    hi: Term
    lo_closed: bool = False
    hi_closed: bool = False

    @classmethod
    def point(cls, variable: Term, value: Term) -> Where:
        return cls(variable, value, value, True, True)

    def holds(self, at: Values) -> bool:
        x, lo, hi = (ball_of(term, at) for term in self[:3])
        return bool((x > lo or (self.lo_closed and x.overlaps(lo))) and (x < hi or (self.hi_closed and x.overlaps(hi))))

    def relations(self) -> list[tuple[str, Term]]:
        """Pairs (sign, end), each to be read with the variable on its left."""
        if self.lo == self.hi:
            return [("==", self.lo)]
        ends = ((">" + "=" * self.lo_closed, self.lo), ("<" + "=" * self.hi_closed, self.hi))
        return [(sign, end) for sign, end in ends if not end.is_infinite]

    def shown(self, show: Printer, signs: dict[str, str]) -> str:
        name, relations = show(self.variable), self.relations()
        if len(relations) == 2:
            (above, lo), (below, hi) = relations
            return f"{show(lo)} {signs[above.replace('>', '<')]} {name} {signs[below]} {show(hi)}"
        return "".join(f"{name} {signs[sign]} {show(end)}" for sign, end in relations)


class Row(NamedTuple):
    value: Term
    where: tuple[Where, ...]


Rows = Sequence[Row]


def value_of(rows: Rows, at: Values) -> arb:
    return next((ball_of(row.value, at) for row in rows if all(w.holds(at) for w in row.where)), arb.nan())


def _latex(term: Term) -> str:
    return str(sympy.latex(term, ln_notation=False, inv_trig_style="full"))


def _relations(row: Row) -> list[tuple[Term, str, Term]]:
    return [(where.variable, sign, end) for where in row.where for sign, end in where.relations()]


def as_text(rows: Rows) -> str:
    def condition(row: Row) -> str:
        parts = [f"Eq({x}, {end})" if sign == "==" else f"{x} {sign} {end}" for x, sign, end in _relations(row)]
        return " & ".join(f"({part})" for part in parts) if len(parts) > 1 else "".join(parts) or "True"

    if len(rows) == 1 and not _relations(rows[0]):
        return str(rows[0].value)
    return f"Piecewise({', '.join(f'({row.value}, {condition(row)})' for row in rows)})"


def as_sympy(rows: Rows) -> Term:
    """In symbols with no assumptions, which are the ones that `sympy.symbols` gives a user."""
    conditions = [sympy.And(*[sympy.Rel(x, end, sign) for x, sign, end in _relations(row)]) for row in rows]
    whole = sympy.Piecewise(*[(row.value, when) for row, when in zip(rows, conditions, strict=True)])
    whole = whole.xreplace({symbol: sympy.Symbol(symbol.name) for symbol in whole.free_symbols})
    return whole.replace(lambda part: isinstance(part, Dilogarithm), lambda part: part.standard())


def finished(rows: Rows) -> ClosedForm:
    def when(row: Row, show: Printer, signs: dict[str, str], joint: str) -> str:
        return joint.join(filter(None, (where.shown(show, signs) for where in row.where)))

    plain = {"<": "<", "<=": "≤", ">": ">", ">=": "≥", "==": "="}
    cases = tuple((str(row.value), when(row, str, plain, ", ")) for row in rows)
    lines = [(_latex(row.value), when(row, _latex, LATEX_RELATIONS, r",\ ")) for row in rows]
    if len(lines) == 1 and not lines[0][1]:
        latex = lines[0][0]
    else:
        body = r" \\ ".join(f"{value} & {condition or OTHERWISE}" for value, condition in lines)
        latex = rf"\begin{{cases}} {body} \end{{cases}}"
    return ClosedForm(as_text(rows), latex, cases, pickle.dumps(list(rows)))
