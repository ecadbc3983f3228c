"""Exact solutions of  target = Σ weightᵢ·bᵢᵀQᵢbᵢ + Σ cⱼ·freeⱼ  with each Qᵢ positive definite.

Clarabel maximises the least eigenvalue. If that is 0, the solution's null spaces are rounded and taken out of the
bases, which is facial reduction. Once it is positive, the solution is rounded and corrected in exact arithmetic.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import clarabel
import numpy as np
import scipy.linalg
import scipy.sparse
from flint import fmpq, fmpq_mat, fmpq_mpoly

from verify.approximate import Array
from verify.kernel.algebra.ring import to_fmpq, to_fraction
from verify.kernel.budget import spend
from verify.kernel.rules.conditions import Triangle, is_positive_definite

_MOST_ROWS, _MOST_COLUMNS, _MOST_OPERATIONS = 700, 5000, 6e8
_MOST_REDUCTIONS = 4
_MARGIN = 1e-7
Monomial = tuple[int, ...]


class Block(NamedTuple):
    label: int
    weight: fmpq_mpoly
    basis: list[fmpq_mpoly]


class Solution(NamedTuple):
    blocks: list[tuple[Block, Triangle]]
    free: list[Fraction]


def vanishing(basis: list[fmpq_mpoly], rows: Sequence[Sequence[fmpq]]) -> list[fmpq_mpoly]:
    """A basis of the combinations whose coefficients are orthogonal to each row."""
    if not rows or not basis:
        return basis
    echelon, rank = fmpq_mat([list(row) for row in rows]).rref()
    pivots = [next(j for j in range(len(basis)) if echelon[i, j]) for i in range(rank)]
    others = (j for j in range(len(basis)) if j not in pivots)
    return [sum((-echelon[i, j] * basis[p] for i, p in enumerate(pivots)), basis[j]) for j in others]


def _entries(blocks: list[Block]) -> Iterator[tuple[int, int, int]]:
    return ((k, i, j) for k, block in enumerate(blocks) for i in range(len(block.basis)) for j in range(i + 1))


class _System:
    """One column for each entry on or below a diagonal, then one for each free multiple; one row for each monomial."""

    def __init__(
        self,
        target: fmpq_mpoly,
        blocks: list[Block],
        free: list[fmpq_mpoly],
        reduce: Callable[[fmpq_mpoly], fmpq_mpoly],
    ) -> None:
        self.target, self.blocks, self.free = target, blocks, free
        self.entries = list(_entries(blocks))
        products = (
            blocks[k].weight * blocks[k].basis[i] * blocks[k].basis[j] * (1 + (i != j)) for k, i, j in self.entries
        )
        self.columns = [reduce(poly) for poly in (*products, *free)]
        spend(1 + sum(2 + len(column) for column in self.columns) / 25)
        self.rows: dict[Monomial, list[tuple[int, fmpq]]] = defaultdict(list)
        for place, column in enumerate(self.columns):
            for monomial, coefficient in column.terms():
                self.rows[monomial].append((place, coefficient))
        self.wanted = dict(target.terms())

    def pruned(self) -> list[Block]:
        """Without the squares that must be 0: those that alone, and with one sign, give a monomial the target lacks."""
        idle: set[tuple[int, int]] = set()
        while True:
            before = len(idle)
            for monomial, row in self.rows.items():
                if monomial in self.wanted or row[-1][0] >= len(self.entries):
                    continue
                live = [(self.entries[place], c > 0) for place, c in row]
                live = [((k, i, j), up) for (k, i, j), up in live if (k, i) not in idle and (k, j) not in idle]
                if all(i == j and up == live[0][1] for (_, i, j), up in live):
                    idle |= {(k, i) for (k, i, _), _ in live}
            if len(idle) == before:
                break
        bases = ([b for i, b in enumerate(block.basis) if (k, i) not in idle] for k, block in enumerate(self.blocks))
        return [block._replace(basis=basis) for block, basis in zip(self.blocks, bases, strict=True) if basis]

    def solve(self) -> tuple[float, Array] | None:
        """The least eigenvalue and the unknowns, for the target over its largest coefficient."""
        sizes, count = [len(block.basis) for block in self.blocks], len(self.entries)
        operations = sum((n * (n + 1) / 2) ** 3 for n in sizes) + len(self.rows) ** 3
        if (
            not 0 < len(self.rows) <= _MOST_ROWS
            or operations > _MOST_OPERATIONS
            or not self.wanted.keys() <= self.rows.keys()
        ):
            return None
        spend(20 + len(self.columns) / 4 + operations / 1e5)
        self.scale = max(map(abs, self.wanted.values()), default=fmpq(1))
        self.matrix = np.zeros((len(self.rows), len(self.columns)))
        for r, row in enumerate(self.rows.values()):
            self.matrix[r, [place for place, _ in row]] = [float(c) for _, c in row]
        wanted = np.array([float(self.wanted.get(monomial, 0) / self.scale) for monomial in self.rows])
        rows = _independent_columns(self.matrix.T)  # Clarabel fails on an equation that the others imply
        diagonal = np.array([[float(i == j)] for _, i, j in self.entries])
        stretch = np.where(diagonal[:, 0], 1, math.sqrt(2))
        unknowns = len(self.columns) + 1
        cones = -scipy.sparse.diags(stretch, shape=(count, unknowns - 1))
        constraints = scipy.sparse.bmat(
            [[self.matrix[rows], None], [None, np.ones((1, 1))], [cones, diagonal]], format="csc"
        )
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
        settings.static_regularization_constant = 1e-7
        settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = 1e-11
        kinds = [clarabel.ZeroConeT(len(rows)), clarabel.NonnegativeConeT(1)]
        kinds += [clarabel.PSDTriangleConeT(n) if n > 1 else clarabel.NonnegativeConeT(1) for n in sizes]
        cost = np.append(np.zeros(unknowns - 1), -1)
        right = np.concatenate([wanted[rows], [1], np.zeros(count)])
        found = clarabel.DefaultSolver(
            scipy.sparse.csc_matrix((unknowns, unknowns)), cost, constraints, right, kinds, settings
        ).solve()
        x = np.array(found.x)
        if not np.isfinite(x).all() or (np.abs(self.matrix @ x[:-1] - wanted) > 1e-6).any() or x[-1] < -10 * _MARGIN:
            return None
        return float(x[-1]), x[:-1]

    def reduced_faces(self, x: Array) -> list[Block] | None:
        grams = [np.zeros((len(block.basis),) * 2) for block in self.blocks]
        for (k, i, j), value in zip(self.entries, x, strict=False):
            grams[k][i, j] = grams[k][j, i] = value
        spectra = [np.linalg.eigh(gram) for gram in grams]
        # The widest gap in the spectrum, at a level that could be the solver's noise, parts the null space off.
        levels = np.sort(np.clip(np.concatenate([values for values, _ in spectra] + [np.ones(1)]), 1e-9, None))
        cut = levels[np.argmax(np.where(levels[:-1] < 1e-4, levels[1:] / levels[:-1], 0))]
        blocks = []
        for block, (values, vectors) in zip(self.blocks, spectra, strict=True):
            if (rows := _rational_span(vectors[:, values <= cut].T)) is None:
                return None
            blocks.append(block._replace(basis=vanishing(block.basis, rows)))
        return [block for block in blocks if block.basis]

    def rounded(self, x: Array, least: float) -> Solution | None:
        """Round on ever finer grids, and let a well-conditioned set of unknowns take up what is then missing."""
        pivots = _independent_columns(self.matrix)
        first = max(0, -math.floor(math.log2(least)))
        for grid in (2 ** (first + extra) for extra in (1, 5, 10, 18)):
            spend(5 + len(self.rows) * len(pivots) / 150 + len(x) / 20)
            values = [fmpq(round(value * grid), grid) * self.scale for value in x.tolist()]
            missing = self.target - sum((c * v for c, v in zip(self.columns, values, strict=True)), 0 * self.target)
            table = fmpq_mat(len(self.rows), len(pivots) + 1)
            numbers = {monomial: r for r, monomial in enumerate(self.rows)}
            for j, column in enumerate([*(self.columns[place] for place in pivots), missing]):
                for monomial, coefficient in column.terms():
                    table[numbers[monomial], j] = coefficient
            echelon, rank = table.rref()
            if rank != len(pivots) or not echelon[rank - 1, rank - 1]:
                return None
            for i, place in enumerate(pivots):
                values[place] += echelon[i, rank]
            exact = iter(map(to_fraction, values))
            grams = [tuple(tuple(next(exact) for _ in range(i + 1)) for i in range(len(b.basis))) for b in self.blocks]
            if all(map(is_positive_definite, grams)):
                return Solution(list(zip(self.blocks, grams, strict=True)), list(exact))
        return None


def _independent_columns(matrix: Array) -> list[int]:
    triangle, order = scipy.linalg.qr(matrix, mode="r", pivoting=True)
    return [int(j) for j in order[: np.sum(np.abs(np.diag(triangle)) > 1e-9 * abs(triangle[0, 0]))]]


def _rational_span(vectors: Array) -> list[list[fmpq]] | None:
    """Rows of simple fractions that span about the same space, if there are such."""
    if not len(vectors):
        return []
    pivots = _independent_columns(vectors)
    echelon = np.linalg.solve(vectors[:, pivots], vectors)
    for largest, tolerance in ((12, 2e-3), (100, 5e-5), (2000, 1e-7)):
        rows = [[Fraction(value).limit_denominator(largest) for value in row] for row in echelon.tolist()]
        if np.abs(np.array(rows, dtype=float) - echelon).max() < tolerance:
            return [list(map(to_fmpq, row)) for row in rows]
    return None


def decompose(
    target: fmpq_mpoly, blocks: list[Block], free: list[fmpq_mpoly], reduce: Callable[[fmpq_mpoly], fmpq_mpoly]
) -> Solution | None:
    """`reduce` takes a polynomial to its remainder by the relations among the generators."""
    for _ in range(_MOST_REDUCTIONS + 1):
        if not blocks or sum(len(b.basis) * (len(b.basis) + 1) // 2 for b in blocks) + len(free) > _MOST_COLUMNS:
            return None
        system = _System(target, blocks, free, reduce)
        if (fewer := system.pruned()) != blocks:
            system = _System(target, fewer, free, reduce)
        if not fewer or (found := system.solve()) is None:
            return None
        least, x = found
        if least > _MARGIN and (solution := system.rounded(x, least)):
            return solution
        if (blocks := system.reduced_faces(x) or []) == fewer:
            return None
    return None
