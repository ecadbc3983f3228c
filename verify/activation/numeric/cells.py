"""Polynomials that follow an activation outwards from t = 0, each accurate relative to its own rise.

They are fitted to values from Arb, at whatever precision the formula needs. So neither overflow nor cancellation in
the way a formula was typed reaches the floats. The side t < 0 is held mirrored, as −a(−t).
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat

from verify.analysis.reals import Function, Real
from verify.approximate import Array
from verify.kernel.arithmetic.rigorous import precision

TERMS = 22
LARGEST = 1.7976931348623157e308
_BITS = 72
_TOLERANCE = 2.0**-52
_SLOPE_RATIO = 8
"""The slope varies by at most this factor in a cell, so that inverting the polynomial loses no digits."""
_NEGLIGIBLE = arb(2) ** -1100
_PRECISIONS = (160, 320, 640, 1280, 2560, 5120)
_SUMS = 1280  # Enough to keep the distance from a level such as 1, down to where floats end.
_PROBES = (1.0, 0.37, 2.0**-12)
_GRID = np.linspace(0, 1, 17)


class Stretch(NamedTuple):
    """One smooth part of a half-line, by its outer end."""

    end: Real
    value: Function
    """a(side·t)·side"""
    first: Real | None
    last: Real | None
    is_flat: bool


class Cell(NamedTuple):
    """a(start + width·x) = level + Σ rise[k]·x^(k+1) for x in [0,1]. A jump is a cell of no width."""

    start: arb
    width: arb
    level: arb
    rise: Sequence[float]
    potential: arb
    conjugate: arb
    """g(start) and f(level)."""
    top: arb
    """The level at the outer end."""


def march(stretches: Sequence[Stretch], side: int, level: Real) -> Iterator[Cell]:
    """The cells from t = 0, where the activation has this level, out to where floats end."""
    with precision(_SUMS):
        height = side * level.ball()
    start = conjugate = potential = arb(0)
    for stretch in stretches:
        for width, top, rise in _steps(stretch, side, start, height):
            yield Cell(start, width, height, [float(c) for c in rise], potential, conjugate, top)
            with precision(_SUMS):
                below = width * sum((c / (k + 2) for k, c in enumerate(rise)), arb(0))
                potential = (potential + height * width + below).mid()
                conjugate = (conjugate + (start + width) * (top - height) - below).mid()
                start, height = (start + width).mid(), top
            if not (abs(height) < LARGEST and start < LARGEST):
                return


def _steps(stretch: Stretch, side: int, start: arb, height: arb) -> Iterator[tuple[arb, arb, list[arb]]]:
    """The width, top and rise of each cell of one stretch."""
    with precision(_SUMS):
        end = side * stretch.end.ball().mid() if not stretch.end.infinite else arb(LARGEST)
        first, last = (None if x is None or x.infinite else side * x.ball() for x in (stretch.first, stretch.last))
        jump = arb(0) if first is None else first - height
    if first is not None and not jump.contains(0):
        yield arb(0), first, [jump.mid()]
        height = first
    trial = arb(1)
    while start < end:
        with precision(_SUMS):
            left = (end - start).mid()
            shrink, growth = 2.0, 1.5 if trial * 2 > start else 2.0
            while True:
                width = left if stretch.is_flat or left < trial * 1.125 else trial
                is_last = width is left and last is not None and not stretch.end.infinite
                rise = [] if stretch.is_flat else _fitted(stretch.value, start, width, height)
                if rise is not None:
                    break
                trial, growth = (width / shrink).mid(), 1.0
                shrink = shrink**2 if start.is_zero() and shrink < 2**64 else shrink
            if stretch.is_flat:
                top = height
            elif is_last and last is not None:
                top = last
            else:
                top = stretch.value((start + width).mid())
            trial = arb(float((width * growth).min(arb(LARGEST))))
            start = end if width is left else (start + width).mid()
        yield width, top, rise
        height = top


@cache
def _interpolation() -> tuple[list[float], arb_mat]:
    """Chebyshev's nodes in (0,1), and the matrix that takes values there to coefficients."""
    nodes = [math.sin(math.pi * (k + 0.5) / (2 * TERMS)) ** 2 for k in range(TERMS)]
    with precision(512):
        return nodes, arb_mat([[arb(x) ** (k + 1) for k in range(TERMS)] for x in nodes]).inv().mid()


def _fitted(value: Function, start: arb, width: arb, level: arb) -> list[arb] | None:
    """The coefficients of the rise over a cell, or None if the cell must be narrower."""
    scale = float(start / width) if not start.is_zero() else 0.0
    extra = max(0, int(math.log2(scale))) if 1 < scale < math.inf else 0

    def rises(points: Sequence[float]) -> list[arb]:
        for bits in _PRECISIONS:
            with precision(bits + extra):
                found = [value((start + width * x).mid()) - level for x in points]
            error = max((y.rad() for y in found), key=lambda radius: radius if radius.is_finite() else arb.pos_inf())
            if error < _NEGLIGIBLE or error < max(abs(y.mid()) for y in found) * 2.0 ** -(_BITS + 40):
                break
        return [y.mid() for y in found]

    probes = rises(_PROBES)
    whole = probes[0]
    if width < start * 2.0**-56 or width < 2.0**-1070:
        return [whole]
    if not all(y.is_finite() for y in probes):
        return None
    size = max(abs(y) for y in probes)
    if size < _NEGLIGIBLE:
        return []
    # Where no float lies between the two ends' levels, nothing will be inverted.
    is_level = size < abs(level) * 2.0**-56
    if not (is_level or abs(probes[-1]) * _SLOPE_RATIO > size * _PROBES[-1] > abs(probes[-1]) / _SLOPE_RATIO):
        return None
    nodes, matrix = _interpolation()
    with precision(256):
        rise = [c.mid() for c in (matrix * arb_mat([[y] for y in rises(nodes)])).entries()]
        while len(rise) > 1 and abs(rise[-1]) < size * 2.0**-64:
            rise.pop()
        for x, y in zip(_PROBES, probes, strict=True):
            if not abs(sum((c * arb(x) ** (k + 1) for k, c in enumerate(rise)), -y)) < size * x * _TOLERANCE:
                return None
        shape = np.array([float(c / size) for c in rise])
    return rise if _is_tame(shape, is_level) else None


def _is_tame(shape: Array, is_level: bool) -> bool:
    slopes = np.abs(np.polynomial.polynomial.polyval(_GRID, shape * np.arange(1, len(shape) + 1)))
    return bool(np.abs(shape).sum() < 32 and (is_level or slopes.max() <= _SLOPE_RATIO * slopes.min()))
