"""Tactics in interval arithmetic."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import arb

from verify.kernel.arithmetic.enclosures import Cell, halves, is_positive_on
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.interval import Interval, ball
from verify.kernel.arithmetic.rigorous import precision, taylor_coefficients
from verify.kernel.budget import remembered, spend
from verify.kernel.check import Lemma
from verify.kernel.goals import Box, Goal, Unknown, goal, is_definedness
from verify.kernel.limits import limit
from verify.kernel.ranges import Span
from verify.kernel.rules import MAX_ORDER, Bisect, Defined, Enclose, Side, Split, Taylor
from verify.kernel.smoothness import has_branches, is_evident
from verify.kernel.terms import ZERO, bits, num, walk
from verify.prover.search.forms import Plan
from verify.prover.search.sampling import ball_at, landmarks, place, size

_SIDES: tuple[Side, ...] = (-1, 1)
_CELLS_PER_TURN = 40
_TAIL_DEPTHS = (2, 5, 8, 13, 24, 60, 200)


def _bits(claim: Goal) -> int:
    """Enough precision for the claim's own numbers, which set the scale of its slack."""
    numbers = [part.value for part in walk(claim.expr) if part.op == "num"]
    numbers += [end for span in claim.box.values() for end in span[:2] if end is not None]
    return min(4096, 192 + 2 * max(map(bits, numbers), default=0))


def one_cell(claim: Goal) -> Iterator[Plan]:
    with precision(128):
        positive = is_positive_on(claim.expr, claim.box, claim.strict)
    if positive:  # a generator must not pause while it holds the precision
        yield [Lemma(claim, Bisect(".", 128))]


@remembered
def at_once(claim: Goal) -> Defined | Enclose | None:
    """A step that leaves nothing to prove, for a goal on a closed box or with branches."""
    spend(0.5 + size(claim.expr) / 40)
    for step in (Defined(), Enclose()) if is_definedness(claim) else (Enclose(),):
        with suppress(Unknown):
            if all(map(is_evident, step.premises(claim))):
                return step
    return None


def _fades(claim: Goal) -> bool:
    """Whether the formula tends to 0 at a hard end, where no enclosure can be positive."""
    (variable,) = claim.box
    return any(limit(claim.expr, claim.box, variable, side) is ZERO for side in hard_ends(claim))


def bisect(claim: Goal) -> Iterator[Plan]:
    """Halve until every cell is positive. It yields an empty plan now and then, to give other tactics a turn."""
    expr, box, strict = claim
    if any(ball_at(expr, point).contains(0) and ball_at(expr, point).is_finite() for point in landmarks(box, True)):
        return
    if len(box) == 1 and not has_branches(expr) and _fades(claim):
        return
    names, precise, cuts = list(box), _bits(claim), []
    cells: list[tuple[Cell, int]] = [(box, 0)]
    allowance = _CELLS_PER_TURN
    while cells:
        cell, depth = cells.pop()
        spend(1 + size(expr) * len(box) / 6)
        with precision(precise):
            positive = is_positive_on(expr, cell, strict)
        if positive:
            cuts.append(".")
        else:
            unbounded = any(None in span[:2] for span in cell.values())
            too_deep = depth > len(box) * (24 if unbounded else precise // 3)
            if too_deep or not box or not ball_at(expr, {x: cell[x].middle for x in cell}, precise) > 0:
                return
            cuts.append(str(depth % len(box)))
            cells += [(half, depth + 1) for half in reversed(halves(cell, names[depth % len(box)]))]
        if len(cuts) > allowance:
            allowance += _CELLS_PER_TURN
            yield []
    yield [Lemma(claim, Bisect("".join(cuts), precise))]


def _series_at(claim: Goal, x: arb, side: int, terms: int) -> list[arb] | None:
    (variable,) = claim.box
    spend(1 + size(claim.expr) / 15)
    try:
        return taylor_coefficients(claim.expr, {variable: x}, {variable: arb(-side)}, terms)
    except NoValue:
        return None


@remembered
def _order_at(claim: Goal, side: Side) -> int | None:
    """The order of the zero at this end (0 if it is none), or None if the end is infinite or singular."""
    (span,) = claim.box.values()
    end = span.hi if side > 0 else span.lo
    with precision(_bits(claim)):
        series = None if end is None else _series_at(claim, ball(end), side, MAX_ORDER + 1)
    return next((m for m, coefficient in enumerate(series or ()) if not coefficient.contains(0)), None)


def _end_piece(claim: Goal, side: Side, depth: int) -> tuple[Split, Goal]:
    """The split that cuts off a piece at this end, shorter by half at each depth, and the goal on that piece."""
    ((variable, span),) = claim.box.items()
    u = Fraction(1, 2**depth)
    at = place(span, 1 - u if side > 0 else u)
    if None in span[:2] and abs(at) > 2:
        at = Fraction(round(at)) if span.holds(Fraction(round(at))) else at
    piece = Span(at, span.hi) if side > 0 else Span(span.lo, at)
    return Split(variable, num(at)), goal(claim.expr, Box({variable: piece}), claim.strict)


def taylor_at_end(claim: Goal) -> Iterator[Plan]:
    """Settle a piece beside an exact zero at a smooth end, and leave the rest."""
    for side in _SIDES:
        if not (order := _order_at(claim, side)):
            continue
        for depth in (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 40, 80):
            split, piece = _end_piece(claim, side, depth) if depth else (None, claim)
            ((lo, hi, _, _),) = piece.box.values()
            with precision(_bits(claim)):
                series = _series_at(piece, Interval.between(lo, hi).as_ball(), side, order + 1)
            if series and series[-1] > 0:
                yield [*([Lemma(claim, split)] if split else []), Lemma(piece, Taylor(side, order, _bits(claim)))]
                return


def hard_ends(claim: Goal) -> list[Side]:
    """The ends that are infinite or singular."""
    return [side for side in _SIDES if _order_at(claim, side) is None]


def cut_off_tail(claim: Goal) -> Iterator[Plan]:
    """Part an infinite or singular end from the rest, which intervals can then settle."""
    hard = hard_ends(claim)
    if len(hard) == 2:
        ((variable, span),) = claim.box.items()
        yield [Lemma(claim, Split(variable, num(span.middle)))]
    elif hard:
        yield from ([Lemma(claim, _end_piece(claim, hard[0], depth)[0])] for depth in _TAIL_DEPTHS)
