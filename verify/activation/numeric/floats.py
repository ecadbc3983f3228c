"""The pair as vectorised NumPy functions, accurate in the tails, at the range's ends and at y ≈ p."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike, NDArray

from verify.activation.enclosures import exactly
from verify.activation.numeric.cells import Stretch, march
from verify.activation.numeric.table import Arc, GrowingTable, Indices, Place, Table, doubled
from verify.activation.pair import Pair
from verify.analysis.reals import Function
from verify.approximate import Array
from verify.errors import InputError

Mask = NDArray[np.bool_]

_CHUNK = 1 << 14  # The arrays of one chunk stay in the processor's cache.
_SETTLED = 1e-19


def _stretches(pair: Pair, side: int) -> list[Stretch]:
    def mirrored(value: Function) -> Function:
        return value if side > 0 else lambda t: -value(t.neg(exact=True))

    stretches = []
    for piece in pair.pieces[::side]:
        if side * piece.end(side).compare(0) > 0:
            first = piece.level(-side) if side * piece.end(-side).compare(0) >= 0 else None
            value = mirrored(pair.on_balls(piece))
            stretches.append(Stretch(piece.end(side), value, first, piece.level(side), piece.is_flat))
    return stretches


class _Half:
    """One side of t = 0, mirrored if need be so that scores and levels grow outwards."""

    def __init__(self, pair: Pair, side: int) -> None:
        self.table = GrowingTable(partial(march, _stretches(pair, side), side, pair.at_origin))
        end = pair.range_end(side)
        self.end, self.end_low = (math.inf, 0.0) if end is None else doubled(side, end)
        self.diverges = cache(partial(pair.diverges, side))
        self.is_attained = pair.outermost(side).is_flat

    def is_beyond(self, r: Array) -> Array:
        """+1 outside the range, 0 at an end that is only a limit, and −1 where the activation takes the value."""
        gap = np.where(r == math.inf, 1, np.sign((r - self.end) - self.end_low))
        return np.where(gap > 0, 1, -1) if self.is_attained else gap

    def for_scores(self, t: Array) -> Table:
        farthest = t.max(initial=0)
        return self.table.until(lambda stop, *_: stop > farthest)

    def for_levels(self, r: Array) -> Table:
        highest = r.max(initial=-math.inf)
        return self.table.until(lambda _, top, low: (top - highest) + low >= 0)

    def to_the_end(self, p: Array) -> tuple[Table, bool]:
        """A table with all but a negligible part of the area under the range's end, and whether that is finite."""
        if self.diverges():
            return self.for_levels(np.empty(0)), False
        gaps = (self.end - p) + self.end_low
        negligible = _SETTLED * min(1, gaps[gaps > 0].min(initial=1))

        def rest(stop: float, top: float, low: float) -> float:
            return ((self.end - top) - low) * max(1, stop)

        table = self.table.until(lambda *outer: rest(*outer) <= negligible)
        return table, rest(table.stop[-1], table.top[-1], table.top_low[-1]) <= _SETTLED


class Floats:
    """Each function takes numbers or arrays, broadcasts them, and gives no warning.

    Outside the range, the conjugate and the divergence are +∞ and the link is ±∞. Where the activation is flat, the
    link is the point nearest 0.
    """

    def __init__(self, pair: Pair, require_monotone: Callable[[], None]) -> None:
        self._pair, self._require_monotone = pair, require_monotone
        self._halves = {side: _Half(pair, side) for side in (-1, 1)}
        self._origin = doubled(1, pair.at_origin)
        breaks = [piece.hi for piece in pair.pieces[:-1] if piece.hi.expr.op == "num"]
        self._at_breaks = {float(t): float(pair.value(t)) for t in breaks if float(t) == t.expr.value}

    def __reduce__(self) -> tuple[type[Floats], tuple[Pair, Callable[[], None]]]:
        return Floats, (self._pair, self._require_monotone)

    def activation(self, t: ArrayLike) -> Array:
        """a(t) = g′(t)"""
        return _vectorised(self._activation, t)

    def potential(self, t: ArrayLike) -> Array:
        """g(t) = ∫₀ᵗ a"""
        return self.loss(0.0, t)

    def loss(self, y: ArrayLike, t: ArrayLike) -> Array:
        """The matching loss, g(t) − yt."""
        return _vectorised(self._loss, y, t)

    def link(self, r: ArrayLike) -> Array:
        """f′(r), the inverse of the activation."""
        self._require_monotone()
        return _vectorised(self._link, r)

    def conjugate(self, r: ArrayLike) -> Array:
        """f(r) = sup over t of rt − g(t)"""
        self._require_monotone()
        return _vectorised(self._conjugate, r)

    def bregman(self, y: ArrayLike, p: ArrayLike) -> Array:
        """D(y,p) = f(y) − f(p) − (y − p)f′(p)"""
        self._require_monotone()
        return _vectorised(self._bregman, y, p)

    def _by_score(self, t: Array, value: Callable[[int, Table, Place, Mask], Array]) -> tuple[Array, Indices]:
        """The values, and the places of the scores that lie beyond the tables."""
        result, missed = np.full(len(t), np.nan), np.zeros(len(t), dtype=bool)
        for side, chosen in ((1, (t >= 0) & (t < np.inf)), (-1, (t < 0) & (t > -np.inf))):
            if len(scores := side * t[chosen]):
                table = self._halves[side].for_scores(scores)
                result[chosen] = value(side, table, table.at_score(scores), chosen)
                if scores.max() > table.stop[-1]:
                    missed[chosen] = scores > table.stop[-1]
        return result, np.flatnonzero(missed)

    def _activation(self, t: Array) -> Array:
        result, missed = self._by_score(
            t, lambda side, table, at, _: side * (table.level[at.cell] + (table.level_low[at.cell] + at.rise))
        )
        for i in missed:
            result[i] = float(self._pair.value(exactly(t[i])))
        for score, value in self._at_breaks.items():
            result[t == score] = value
        for side, half in self._halves.items():
            result[t == side * np.inf] = side * half.end
        return result

    def _loss(self, y: Array, t: Array) -> Array:
        def loss(side: int, table: Table, at: Place, chosen: Mask) -> Array:
            label, start = side * y[chosen], table.start[at.cell]
            gap, g, f = -table.above_level(at.cell, label), table.potential[at.cell], table.conjugate[at.cell]
            # The loss at the cell's start has two forms. The one with the smaller terms cancels less.
            first = np.abs(g) + np.abs(label * start) <= np.abs(f) + np.abs(gap * start)
            at_start = np.where(first | ~np.isfinite(f), g - label * start, gap * start - f)
            return np.asarray(at_start + gap * (table.width[at.cell] * at.x) + table.area(at))

        result, missed = self._by_score(t, loss)
        for i in missed[np.isfinite(y[missed])]:
            overflows = not self._halves[1 if t[i] > 0 else -1].table.is_full
            result[i] = np.inf if overflows else float(self._pair.loss(exactly(y[i]), exactly(t[i])))
        for side, half in self._halves.items():
            if (infinite := t == side * np.inf).any():
                gap = (side * y[infinite] - half.end) - half.end_low
                at_end = -self.conjugate(side * half.end) if (gap == 0).any() else np.nan
                result[infinite] = np.where(gap == 0, at_end, -np.inf * gap)
        return result

    def _side(self, r: Array) -> Array:
        return np.sign((r - self._origin[0]) - self._origin[1])

    def _link(self, r: Array) -> Array:
        sides = self._side(r)
        result = sides * np.where(sides == 0, 0, np.inf)
        for side, half in self._halves.items():
            if len(chosen := np.flatnonzero((sides == side) & (half.is_beyond(side * r) < 0))):
                table = half.for_levels(levels := side * r[chosen])
                result[chosen] = side * table.score(table.at_level(levels))
                for i in chosen[levels > table.reach[-1]]:
                    result[i] = float(self._pair.link(exactly(r[i]))) if half.table.is_full else side * np.inf
        return result

    def _conjugate(self, r: Array) -> Array:
        return self._from_origin(r, self._side(r)).above

    def _from_origin(self, r: Array, sides: Array) -> Arc:
        """The mirrored arcs from t = 0 to these levels. Their `above` is f(r), and their `below` is D(a(0), r)."""
        result = np.where(np.isnan(r), np.nan, np.zeros((4, 1)))
        for side in (-1, 1):
            if len(chosen := np.flatnonzero(sides == side)):
                result[:, chosen] = self._arc(side, None, side * r[chosen])
        return Arc(*result)

    def _arc(self, side: int, low: Array | None, high: Array) -> Arc:
        """The arcs between levels on one side, or from t = 0."""
        half = self._halves[side]
        beyond = half.is_beyond(high)
        table, is_finite = half.for_levels(high[beyond < 0]), True
        if low is not None:
            table = half.for_levels(low[half.is_beyond(low) < 0])
        if (beyond == 0).any():
            table, is_finite = half.to_the_end(np.empty(0) if low is None else low[beyond == 0])
        far = table.at_level(high)
        arc = table.from_origin(far) if low is None else table.arc(table.at_level(low), far, low, high)
        lost = (beyond > 0) | ((beyond < 0) & (high > table.reach[-1]))
        width, below = (np.where(lost | (beyond == 0), np.inf, part) for part in (arc.width, arc.below))
        above = np.where(lost | ((beyond == 0) & (not is_finite)), np.inf, arc.above)
        for i in np.flatnonzero(lost & (beyond < 0)) if half.table.is_full else ():
            far_level, near = exactly(side * high[i]), self._pair.at_origin if low is None else exactly(side * low[i])
            width[i] = side * (float(self._pair.link(far_level)) - float(self._pair.link(near)))
            above[i], below[i] = float(self._pair.bregman(far_level, near)), float(self._pair.bregman(near, far_level))
        return Arc(width, arc.rise, below, above)

    def _bregman(self, y: Array, p: Array) -> Array:
        result, y_sides, p_sides = np.empty(len(y)), self._side(y), self._side(p)
        if len(apart := np.flatnonzero(~(y_sides * p_sides > 0))):
            to_y, to_p = (self._from_origin(r[apart], sides[apart]) for r, sides in ((y, y_sides), (p, p_sides)))
            rise = np.abs((y[apart] - self._origin[0]) - self._origin[1])
            result[apart] = to_y.above + to_p.below + np.where(rise > 0, rise * to_p.width, 0)
        for side, half in self._halves.items():
            if len(chosen := np.flatnonzero((y_sides == side) & (p_sides == side))):
                label, prediction = side * y[chosen], side * p[chosen]
                arc = self._arc(side, np.minimum(label, prediction), np.maximum(label, prediction))
                equal = np.where(half.is_beyond(label) > 0, np.inf, 0)
                result[chosen] = np.where(
                    label == prediction, equal, np.where(label > prediction, arc.above, arc.below)
                )
        return result


def _vectorised(function: Callable[..., Array], *arguments: ArrayLike) -> Array:
    try:
        arrays = np.broadcast_arrays(*[np.asarray(argument, dtype=float) for argument in arguments])
    except (TypeError, ValueError) as error:
        raise InputError(f"expected real numbers, in arrays whose shapes broadcast: {error}") from None
    flat, result = [array.ravel() for array in arrays], np.empty(arrays[0].size)
    with np.errstate(all="ignore"):
        for start in range(0, len(result), _CHUNK):
            result[start : start + _CHUNK] = function(*[array[start : start + _CHUNK] for array in flat])
    return result.reshape(arrays[0].shape)[()]
