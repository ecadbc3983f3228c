"""The numbers that make up an instance of one size, as a flat list: scalars, entries, masses and splines."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from verify.approximate import Array
from verify.kernel.goals import Unknown
from verify.kernel.models import Atom, Model, Spline, Valuation
from verify.kernel.ranges import Range, Span
from verify.kernel.setting import Setting
from verify.kernel.terms import ONE, ZERO, Expr, parts, walk
from verify.prover.instances.floats import Batch, Floats

_KNOTS = 3
_MOST_ATOMS = 36
_SUPPORTS = {"Bernoulli": Range(members=(ZERO, ONE)), "Rademacher": Range(members=(-ONE, ONE))}


class Slot(NamedTuple):
    """One number."""

    span: Span = Span()
    is_integer: bool = False
    members: tuple[Fraction, ...] = ()
    is_mass: bool = False
    is_under_root: bool = False

    @property
    def is_continuous(self) -> bool:
        return not (self.is_integer or self.members or self.span.lo == self.span.hi is not None)

    @property
    def plainest(self) -> Fraction:
        options = self.members or map(Fraction, ("1",) if self.is_mass else ("0", "1", "1/2", "-1", "2"))
        if (found := next(filter(self.span.holds, options), None)) is None:
            raise Unknown("no plain number is in the range")
        return found


class Layout:
    """Raises Unknown if there would be too many atoms."""

    def __init__(self, setting: Setting, atoms: int, length: int) -> None:
        self.setting, self.slots = setting, list[Slot]()
        statement = setting.statement
        self.lengths = {name: self._length(n, length) for name, n in setting.lengths.items()}
        fixed = {n.value: Fraction(self.lengths[name]) for name, n in setting.lengths.items() if n.op == "var"}
        self.scalars = {
            name: self._add(Slot(Span(fixed[name], fixed[name], True, True)) if name in fixed else self._slot(found))
            for name, found in setting.ranges.items()
        }
        for part in walk(setting.conclusion, *setting.stated):
            if part.op == "sqrt" and part.args[0].op == "var":
                row = self.scalars[part.args[0].value]
                self.slots[row] = self.slots[row]._replace(is_under_root=True)
        self.vectors = {
            name: [self._add(self._slot(family.range)) for _ in range(self.lengths[name])]
            for name, family in statement.vectors.items()
        }
        self.weights: list[list[int]] = []
        """For each independent factor of the law, the weights of its atoms."""
        self.atoms: list[tuple[tuple[int, ...], dict[str, list[int]]]] = []
        if statement.random:
            self._lay_out_law(atoms)
        self.splines = {name: [self._add(Slot()) for _ in range(2 * _KNOTS + 3)] for name in statement.functions}

    def _length(self, term: Expr, wanted: int) -> int:
        if term.op == "num":
            return int(term.value)
        if term.op != "var":
            raise Unknown("a length is neither a number nor a variable")
        span = self._slot(self.setting.ranges[term.value]).span
        return int(min(max(wanted, span.lo or 1), span.hi or wanted + (span.lo or 0)))

    def _add(self, slot: Slot) -> int:
        self.slots.append(slot)
        return len(self.slots) - 1

    def _slot(self, written: Range) -> Slot:
        members = tuple(each.value for each in written.members if each.op == "num")
        is_listed = len(members) == len(written.members)
        return Slot(self.setting.meaning.range(written).hull("x")[0], written.integer, members if is_listed else ())

    def _lay_out_law(self, atoms: int) -> None:
        """A product over the independent variables. Any others take a value of their own at each atom."""
        statement = self.setting.statement
        places = [(name, k) for name in statement.random for k in range(self.lengths.get(name, 1))]
        independent = [place for place in places if any(place[0] in group for group in statement.independent)]
        if atoms ** max(1, len(independent)) > _MOST_ATOMS:
            raise Unknown("the law would have too many atoms")

        def slot(name: str) -> Slot:
            family = statement.random[name]
            return self._slot(_SUPPORTS.get(family.law.name, Range()) if family.law else family.range)

        mass = Slot(Span(Fraction(0)), is_mass=True)
        self.weights = [[self._add(mass) for _ in range(atoms)] for _ in range(max(1, len(independent)))]
        shared = {(place, j): self._add(slot(place[0])) for place in independent for j in range(atoms)}
        # A conditional mean is the variable itself unless atoms agree on what is given, so let them agree in pairs.
        given = [arg for term in (self.setting.conclusion, *self.setting.stated) for arg in _conditioned_on(term)]
        tied = {part.value for term in given for part in parts(term) if part.op == "random"}
        for number, choice in enumerate(product(range(atoms), repeat=len(self.weights))):
            values: dict[str, list[int]] = {name: [] for name in statement.random}
            for place in places:
                own = (number // 2 if atoms > 3 else 0) if place[0] in tied else number
                key = (place, choice[independent.index(place)] if place in independent else own)
                if key not in shared:
                    shared[key] = self._add(slot(place[0]))
                values[place[0]].append(shared[key])
            self.atoms.append((choice, values))

    def batch(self, numbers: Array) -> Batch:
        """`numbers` has a row for each slot, and a column for each instance."""
        scalars = {name: numbers[slot][:, None] for name, slot in self.scalars.items()}
        entries = {name: numbers[slots][:, :, None] for name, slots in self.vectors.items()}
        for name in self.setting.statement.random:
            entries[name] = np.stack([numbers[values[name]] for _, values in self.atoms], axis=-1)
        shares = [numbers[slots] / numbers[slots].sum(axis=0) for slots in self.weights]
        masses = [math.prod(share[j] for share, j in zip(shares, choice, strict=True)) for choice, _ in self.atoms]
        functions: dict[str, Callable[[Array], Array]] = {}
        batch = Batch(scalars, entries, np.array(masses or [np.ones(numbers.shape[1])]).T, functions)
        for name, slots in self.splines.items():
            lower, upper = ([Floats(batch).value(end) for end in ends] for ends in self._slope_bounds(name))
            start, height, *rest = numbers[slots][:, :, None]
            slopes = np.array(rest[_KNOTS:])
            for end, clip in [*((end, np.maximum) for end in lower), *((end, np.minimum) for end in upper)]:
                slopes = clip(slopes, end)
            polyline = partial(_spline, np.sort(rest[:_KNOTS], axis=0), slopes, height)
            functions[f"{name}'"] = partial(polyline, None)
            functions[name] = partial(polyline, start if self._is_integrated(name) else None)
        return batch

    def _is_integrated(self, name: str) -> bool:
        known = self.setting.classes[name]
        return known.differentiable or any(known.curvature)

    def _slope_bounds(self, name: str) -> tuple[list[Expr], list[Expr]]:
        known = self.setting.classes[name]
        return known.curvature if self._is_integrated(name) else known.slopes

    def exact(self, numbers: Sequence[Fraction]) -> tuple[dict[str, Fraction], Model]:
        """The instance with these numbers. The weights need not sum to 1."""
        point = {name: numbers[slot] for name, slot in self.scalars.items()}
        vectors = {name: tuple(numbers[slot] for slot in slots) for name, slots in self.vectors.items()}
        totals = [sum(numbers[slot] for slot in slots) for slots in self.weights]
        if not all(totals):
            raise Unknown("the weights sum to 0")
        masses: dict[tuple[tuple[str, tuple[Fraction, ...]], ...], Fraction] = {}
        for choice, values in self.atoms:
            key = tuple((name, tuple(numbers[slot] for slot in slots)) for name, slots in values.items())
            shares = (numbers[slots[j]] / total for slots, j, total in zip(self.weights, choice, totals, strict=True))
            masses[key] = masses.get(key, Fraction(0)) + math.prod(shares)
        model = Model(vectors, tuple(Atom(mass, dict(key)) for key, mass in sorted(masses.items()) if mass))
        valuation = Valuation(self.setting, point, model)
        functions = {name: self._exact_spline(name, numbers, valuation) for name in self.splines}
        return point, Model(vectors, model.atoms, functions)

    def _exact_spline(self, name: str, numbers: Sequence[Fraction], valuation: Valuation) -> Spline:
        start, height, *rest = (numbers[slot] for slot in self.splines[name])
        xs, slopes = sorted(rest[:_KNOTS]), rest[_KNOTS:]
        for ends, clip in zip(self._slope_bounds(name), (max, min), strict=True):
            for end in map(valuation.value, ends):
                slopes = [clip(slope, end.value) for slope in slopes] if end.op == "num" else slopes
        knots = {xs[0]: height}
        for (x0, x1), slope in zip(pairwise(xs), slopes[1:], strict=False):
            knots[x1] = knots[x0] + slope * (x1 - x0)
        is_integrated = self._is_integrated(name)
        return Spline(tuple(knots.items()), slopes[0], slopes[-1], is_integrated, start * is_integrated)


def _conditioned_on(term: Expr) -> list[Expr]:
    return [given for part in parts(term) if part.op == "conditional" for given in part.args[1:]]


def _spline(knots: Array, slopes: Array, height: Array, start: Array | None, z: Array) -> Array:
    """A polyline, or its integral if `start` is given."""
    ramps = [(slopes[0], z - knots[0])]
    ramps += [
        (after - before, np.maximum(z - x, 0)) for x, (before, after) in zip(knots, pairwise(slopes), strict=True)
    ]
    if start is None:
        return np.asarray(height + sum(c * ramp for c, ramp in ramps))
    return np.asarray(start + height * (z - knots[0]) + sum(c * ramp**2 / 2 for c, ramp in ramps))
