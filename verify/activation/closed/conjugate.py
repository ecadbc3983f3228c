"""The link, the conjugate and the divergence by cases, with the levels at which the cases meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy
from flint import arb
from sympy import log, oo

from verify.activation.closed.balls import Term, agree, ball_of
from verify.activation.closed.cases import Row, Rows, Where
from verify.activation.closed.identities import Judge
from verify.activation.closed.symbols import ArctangentIntegral, Dilogarithm, P, R, T, Y
from verify.activation.closed.tidy import shorter
from verify.analysis.reals import inner_box
from verify.errors import InputError
from verify.kernel.definitions import expand
from verify.kernel.limits import limit
from verify.kernel.terms import Expr
from verify.syntax.symbolic import from_sympy, to_sympy

_MAX_ROWS = 16


class Branch(NamedTuple):
    """Between two levels, which the activation passes between two scores."""

    low: Term
    high: Term
    start: Term
    stop: Term
    link: Term
    conjugate: Term
    potential: Term


def _joined(
    branches: Sequence[Branch], formula: Callable[[Branch], Term], at_level: Callable[[int], Term | None], judge: Judge
) -> list[Row]:
    """A row for each branch. Level i, below branch i, goes to a neighbour whose formula holds there, or gets a row."""
    wheres, points = [Where(R, branch.low, branch.high) for branch in branches], []
    for i, level in enumerate([branches[0].low, *[branch.high for branch in branches]]):
        if level.is_infinite or (value := at_level(i)) is None:
            continue
        for j, end in ((i - 1, "hi_closed"), (i, "lo_closed")):
            if 0 <= j < len(branches) and not value.is_infinite:
                there = ball_of(formula(branches[j]).xreplace({R: level}), judge.parameters)
                if agree(ball_of(value, judge.parameters), there):
                    wheres[j] = wheres[j]._replace(**{end: True})
                    break
        else:
            points.append(Row(value, (Where.point(R, level),)))
    return [Row(formula(branch), (where,)) for branch, where in zip(branches, wheres, strict=True)] + points


def _scores(branches: Sequence[Branch], i: int) -> tuple[Term, Term]:
    """The ends of the link at level i."""
    return branches[i - 1].stop if i else -oo, branches[i].start if i < len(branches) else oo


def link_rows(branches: Sequence[Branch], judge: Judge) -> Rows:
    def nearest_to_zero(i: int) -> Term | None:
        lo, hi = _scores(branches, i)
        score = lo if ball_of(lo, judge.parameters) > 0 else hi if ball_of(hi, judge.parameters) < 0 else sympy.S.Zero
        return None if score.is_infinite else score

    return _joined(branches, lambda branch: branch.link, nearest_to_zero, judge)


def conjugate_rows(branches: Sequence[Branch], judge: Judge) -> Rows:
    def at_level(i: int) -> Term | None:
        branch = branches[max(0, i - 1)]
        level, score = (branch.high, branch.stop) if i else (branch.low, branch.start)
        gain = level * T - branch.potential
        value = _limit(gain, 1 if i else -1, judge) if score.is_infinite else value_at(gain, score, -1 if i else 1)
        return value if value is None or value.is_infinite else shorter(value, [judge.parameters], (R,))

    rows = _joined(branches, lambda branch: branch.conjugate, at_level, judge)
    for outside in (Where(R, -oo, branches[0].low), Where(R, branches[-1].high, oo)):
        if outside.lo != outside.hi:
            level = outside.hi if outside.lo == -oo else outside.lo
            if closed := (edge := Row(oo, (Where.point(R, level),))) in rows:
                rows.remove(edge)
            rows.append(Row(oo, (outside._replace(lo_closed=closed, hi_closed=closed),)))
    return rows


def value_at(term: Term, t: Term, side: int = 1) -> Term:
    """The value of a continuous formula, by its limit from one side where it reads 0·log 0 or the like."""
    found = term.xreplace({T: t})
    return sympy.limit(term, T, t, "+" if side > 0 else "-") if found.has(sympy.nan, sympy.zoo, oo, -oo) else found


def _limit(gain: Term, side: int, judge: Judge) -> Term | None:
    """The limit of rt − g(t) at a range's end, if it is ∞ provably or is finite and borne out far along the tail."""

    def is_large(term: Term) -> bool:
        return bool(abs(ball_of(term, judge.at({T: arb(side * 2**30)}))) > 1)

    def leading(part: Term) -> Term:
        """The elementary terms that such a function has at 0 or at ∞."""
        x = part.args[0]
        if part.func is ArctangentIntegral:
            return sympy.pi * log(x) / 2 if is_large(x) else sympy.S.Zero
        if part.func is sympy.Ei:
            return sympy.S.Zero if is_large(x) else sympy.EulerGamma + log(-x)
        return -(sympy.pi**2) / 6 - log(-x) ** 2 / 2 if is_large(x) else sympy.S.Zero

    simple = gain.xreplace({part: leading(part) for part in gain.atoms(Dilogarithm, sympy.Ei) if part.has(T)})
    found = _elementary_limit(simple, side, judge)
    if found is None or found == oo:
        return found
    value = ball_of(found, judge.parameters)
    far = (ball_of(gain, judge.at({T: arb(side * 2**k)})) for k in (6, 12, 100))
    return found if any(abs(there - value) < 1e-12 for there in far) else None


def _elementary_limit(term: Term, side: int, judge: Judge) -> Term | None:
    """By the prover's leading terms: SymPy's `limit` takes half a minute over a rate such as 4001/1000."""
    constant, moving = sympy.expand_mul(term).as_independent(T, as_Add=True)
    piece = judge.pair.outermost(side)
    box = judge.box.put("t", inner_box(piece.lo, piece.hi)["t"])
    try:
        found = limit(expand(from_sympy(moving)), box, "t", side)
    except InputError:  # A special function is left.
        return None
    return constant + to_sympy(found, judge.symbols) if isinstance(found, Expr) else oo if found == 1 else None


def bregman_rows(f: Rows, link: Rows, judge: Judge) -> Rows:
    """D(y,p) = f(y) − f(p) − (y − p)f′(p), for each case of y and each case of p."""

    def renamed(rows: Rows, x: Term) -> list[Row]:
        return [Row(row.value.xreplace({R: x}), (row.where[0]._replace(variable=x),)) for row in rows]

    finite, infinite = ([row for row in renamed(f, Y) if (row.value == oo) == wanted] for wanted in (False, True))
    levels = [point.r for points in judge.points for point in points]
    rows = []
    for slope, (where_p,) in renamed(link, P):
        height = _conjugate_on(renamed(f, P), where_p, judge)
        for top, (where_y,) in finite:
            y, p = (w.lo if w.lo == w.hi else w.variable for w in (where_y, where_p))
            gap = top - height - (y - p) * slope
            if len(finite) * len(link) <= _MAX_ROWS:
                ys, ps = ([r for r in levels if w.holds(judge.at({w.variable: r}))] for w in (where_y, where_p))
                places = [judge.at({Y: a, P: b}) for a in ys[:2] or [arb(0)] for b in ps[2:4] or ps[:1] or [arb(0)]]
                gap = shorter(gap, places, (Y, P))
            rows.append(Row(gap, (where_y, where_p)))
    return rows + infinite


def _conjugate_on(f: Rows, where: Where, judge: Judge) -> Term:
    """f on one case of the link."""
    if where.lo != where.hi:
        return next(row.value for row in f if row.where[0][:3] == where[:3])
    there = judge.at({P: ball_of(where.lo, judge.parameters)})
    return next(row.value for row in f if row.where[0].holds(there)).xreplace({P: where.lo})
