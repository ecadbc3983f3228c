"""The cells of one half-line as arrays, and the sums over them. Every term that is added here is positive."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from verify.activation.numeric.cells import Cell
from verify.analysis.reals import Real
from verify.approximate import Array
from verify.kernel.arithmetic.rigorous import precision

Indices = NDArray[np.intp]
MAX_CELLS = 4000
_NEWTON_STEPS = 40


class Arc(NamedTuple):
    """A part of the graph, with the areas into which it divides its bounding box."""

    width: Array
    rise: Array
    below: Array
    above: Array

    def then(self, other: Arc) -> Arc:
        return Arc(
            self.width + other.width,
            self.rise + other.rise,
            self.below + other.below + self.rise * other.width,
            self.above + other.above + other.rise * self.width,
        )


class Place(NamedTuple):
    """Points of the graph: a cell, the share x of its width, and the rise from the cell's start."""

    cell: Indices
    x: Array
    rise: Array


def _double(x: arb) -> tuple[float, float]:
    """Two floats whose sum is the number. One that may equal a float is taken to."""
    high = float(x.mid())
    rest = x - high
    return high, 0.0 if rest.contains(0) or not math.isfinite(high) else float(rest.mid())


def doubled(side: int, x: Real) -> tuple[float, float]:
    with precision(256):
        return _double(side * x.ball())


def _row(cell: Cell) -> tuple[float, ...]:
    with precision(128):
        doubles = (*_double(cell.start), *_double(cell.level), *_double(cell.top))
        return *doubles, *map(float, (cell.width, cell.potential, cell.conjugate, (cell.start + cell.width).mid()))


class Table:
    """The cells that have been needed so far."""

    def __init__(self, cells: list[Cell], rows: list[tuple[float, ...]]) -> None:
        columns: Array = np.array(rows).T.copy()
        self.start, self.start_low, self.level, self.level_low, self.top, self.top_low = columns[:6]
        self.width, self.potential, self.conjugate, self.stop = columns[6:]
        self.reach = np.where(self.top_low < 0, np.nextafter(self.top, -np.inf), self.top)
        """The largest float that each cell attains."""
        self.coefficients = np.zeros((max(1, *[len(cell.rise) for cell in cells]), len(cells)))
        for i, cell in enumerate(cells):
            self.coefficients[: len(cell.rise), i] = cell.rise
        self.integrals = self.coefficients / np.arange(2, len(self.coefficients) + 2)[:, None]
        self.rise, every = self.coefficients.sum(axis=0), np.arange(len(cells))
        self.whole = self.inside(every, np.zeros(len(cells)), np.ones(len(cells)), self.rise)

    def at_score(self, t: Array) -> Place:
        cell = np.maximum(np.searchsorted(self.start, t, side="right") - 1, 0)
        x = ((t - self.start[cell]) - self.start_low[cell]) / self.width[cell]
        return Place(cell, x, x * _horner(self.coefficients, cell, x))

    def at_level(self, r: Array) -> Place:
        """The first points at which the graph reaches these levels."""
        cell = np.minimum(np.searchsorted(self.reach, r), len(self.reach) - 1)
        rise = np.clip(self.above_level(cell, r), 0, self.rise[cell])
        is_inside = (rise > 0) & ((r - self.top[cell]) - self.top_low[cell] < 0)
        x = np.where(is_inside, rise / self.rise[cell], rise > 0)
        if len(self.coefficients) > 1:
            rows = self.coefficients[:, cell]
            for _ in range(_NEWTON_STEPS):
                secant, bend = rows[-1].copy(), np.zeros_like(x)
                for row in rows[-2::-1]:
                    bend *= x
                    bend += secant
                    secant *= x
                    secant += row
                step = np.where(is_inside, (x * secant - rise) / (secant + x * bend), 0)
                x = np.clip(x - step, 0, 1)
                if not (np.abs(step) > 1e-9 * x).any():
                    break
        return Place(cell, x, rise)

    def above_level(self, cell: Indices, r: Array) -> Array:
        return np.asarray((r - self.level[cell]) - self.level_low[cell])

    def score(self, place: Place) -> Array:
        return np.asarray(self.start[place.cell] + (self.start_low[place.cell] + self.width[place.cell] * place.x))

    def area(self, place: Place) -> Array:
        """∫(a − level) from the cell's start."""
        return np.asarray(self.width[place.cell] * place.x * (place.x * _horner(self.integrals, place.cell, place.x)))

    def inside(self, cell: Indices, x: Array, z: Array, rise: Array) -> Arc:
        """The arc from x to z in one cell. Its rise is known exactly, which its width, z − x, is not.

        The two areas are second divided differences of the integral, found by synthetic division.
        """
        value, first, twice_x, twice_z = (np.zeros_like(x) for _ in range(4))
        for row in (*self.integrals[::-1], None, None):
            twice_x = twice_x * x + first
            twice_z = twice_z * z + first
            first = first * z + value
            value = value * x + (0 if row is None else row[cell])
        slope = twice_x + twice_z
        share = np.where(np.abs(slope) > 1e-300, rise / slope, z - x)
        width = self.width[cell] * share
        return Arc(width, rise, width * (share * twice_x), width * (share * twice_z))

    def arc(self, near: Place, far: Place, low: Array, high: Array) -> Arc:
        """The arc between two places, which are at the levels `low` and `high`."""
        same = near.cell == far.cell
        to_top = np.maximum((self.top[near.cell] - low) + self.top_low[near.cell], 0)
        head = self.inside(near.cell, near.x, np.where(same, far.x, 1), np.where(same, high - low, to_top))
        tail = self.inside(far.cell, np.zeros_like(low), np.where(same, 0, far.x), np.where(same, 0, far.rise))
        return head.then(self._cells_between(near.cell, far.cell)).then(tail)

    def from_origin(self, far: Place) -> Arc:
        tail = self.inside(far.cell, np.zeros_like(far.x), far.x, far.rise)
        return self._cells_between(np.full(len(far.x), -1), far.cell).then(tail)

    def _cells_between(self, near: Indices, far: Indices) -> Arc:
        counts, sums = np.maximum(far - near - 1, 0), np.zeros((4, len(near)))
        for first in np.unique(near[counts > 0]):
            chosen = np.flatnonzero((near == first) & (counts > 0))
            width, rise, below, above = (part[first + 1 : far[chosen].max()] for part in self.whole)
            widths, rises = np.cumsum(width), np.cumsum(rise)
            below = np.cumsum(below + np.append(0, rises[:-1]) * width)
            above = np.cumsum(above + np.append(0, widths[:-1]) * rise)
            sums[:, chosen] = np.array([widths, rises, below, above])[:, counts[chosen] - 1]
        return Arc(*sums)


def _horner(coefficients: Array, cell: Indices, x: Array) -> Array:
    total: Array = coefficients[-1][cell]
    for row in coefficients[-2::-1]:
        total *= x
        total += row[cell]
    return total


class GrowingTable:
    """A table that is extended as far as the numbers that are asked of it."""

    _lock = threading.Lock()  # Arb's precision is one setting for all threads.

    def __init__(self, march: Callable[[], Iterator[Cell]]) -> None:
        self._march, self._source = march, march()
        self._cells: list[Cell] = []
        self._rows: list[tuple[float, ...]] = []
        self._table: Table | None = None

    @property
    def is_full(self) -> bool:
        return len(self._cells) >= MAX_CELLS

    def until(self, enough: Callable[[float, float, float], bool]) -> Table:
        """The table, grown until `enough(outer score, outer level as two floats)` holds or it can grow no more."""
        with self._lock:
            try:
                while not (self._rows and enough(self._rows[-1][-1], *self._rows[-1][4:6])) and not self.is_full:
                    if (cell := next(self._source, None)) is None:
                        break
                    self._rows.append(_row(cell))
                    self._cells.append(cell)
                    self._table = None
            except BaseException:  # An interrupt ends a generator, which would look like the end of the line.
                del self._rows[len(self._cells) :]
                self._source, self._table = islice(self._march(), len(self._cells), None), None
                raise
            self._table = self._table or Table(self._cells, self._rows)
            return self._table
