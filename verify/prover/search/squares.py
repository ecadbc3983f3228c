"""Sums of squares, with products of the side conditions and of the distances to the box's ends as multipliers."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq_mpoly

from verify.kernel.algebra.formal import formal_quotient
from verify.kernel.algebra.ring import to_fmpq
from verify.kernel.budget import spend
from verify.kernel.check import Lemma
from verify.kernel.functions import KINKS
from verify.kernel.goals import Goal, Unknown
from verify.kernel.rules import Combine, Multipliers, Term, switch
from verify.kernel.rules.conditions import Triangle
from verify.kernel.rules.guards import unguard
from verify.kernel.smoothness import operations
from verify.kernel.terms import ONE, ZERO, Expr, add, call, num, var, walk
from verify.prover.search.collecting import is_polynomial, restored, written
from verify.prover.search.conditions import comparisons
from verify.prover.search.feasible import members, side_of, tightest
from verify.prover.search.forms import Plan

if TYPE_CHECKING:
    from verify.prover.search.semidefinite import Block

_MOST_PRODUCTS, _MOST_MONOMIALS, _MOST_GENERATORS = 400, 1500, 16
_SPELT_OUT = 6
"""Up to this size, a matrix is written as separate squares for the reader."""


class _Known(NamedTuple):
    """A polynomial that is ≥ 0 (or 0, for an equation), and the term that it equals."""

    poly: fmpq_mpoly
    term: Term
    is_strict: bool

    def times(self, other: _Known) -> _Known:
        term = Term(self.term.factors + other.term.factors, self.term.conditions + other.term.conditions)
        return _Known(self.poly * other.poly, term, self.is_strict and other.is_strict)


class _Problem:
    """The body and the conditions as polynomials in the same generators."""

    def __init__(self, claim: Goal, refutes: bool) -> None:
        self.claim, self.refutes = claim, refutes
        self.conditions, body = unguard(claim.expr)
        gaps = comparisons(self.conditions)
        formulas = [*([] if refutes else [body]), *gaps.values()]
        outermost = walk(*formulas, into=lambda e: e.args if e.op in ("add", "mul", "ipow", *KINKS) else ())
        switches = [switch(part) for part in outermost if part.op in KINKS]
        self.source = add(*[0 * each for each in (*formulas, *switches)])
        self.ring = formal_quotient(self.source)
        self.symbols = self.ring.context.gens()
        if not 0 < len(self.ring.generators) <= _MOST_GENERATORS:
            raise Unknown("there are too many atoms")
        self.one = _Known(self.symbols[0] ** 0, Term(), True)
        self.target, self.weight = (0 * self.one.poly, ZERO) if refutes else self._cleared(body)
        self.signs, self.equations = list(self._ranges()), list[_Known]()
        for slack in (call("abs", u) + side * u for u in switches for side in (1, -1)):
            poly, factor = self._cleared(slack)
            self.signs.append(_Known(poly, Term((slack, factor)), False))
        for k, gap in gaps.items():
            poly, factor = self._cleared(gap)
            known = _Known(poly, Term((factor,) * (factor is not ONE), (k,)), self.conditions[k].op == "<")
            (self.equations if self.conditions[k].op == "==" else self.signs).append(known)
        polys = [self.target, *(known.poly for known in self.signs + self.equations), *self.ring.relations]
        self.is_homogeneous = all(len(set(map(sum, poly.monoms()))) <= 1 for poly in polys)
        self.degrees = [max(int(poly.degrees()[i]) for poly in polys) for i in range(len(self.symbols))]

    def _cleared(self, expr: Expr) -> tuple[fmpq_mpoly, Expr]:
        """The formula times a positive denominator, and that denominator."""
        form = formal_quotient(expr + self.source)
        denominator = written(form, form.denominator, self.source)
        if not (side := side_of(self.conditions, denominator, self.claim.box)):
            raise Unknown("a denominator changes sign")
        return side * form.numerator, side * denominator

    def _ranges(self) -> Iterator[_Known]:
        for generator, symbol in zip(self.ring.generators, self.symbols, strict=True):
            atom = restored(generator, self.source)
            if generator.op == "var":
                lo, hi, lo_closed, hi_closed = self.claim.box[generator.value]
                if lo is not None:
                    yield _Known(symbol - to_fmpq(lo), Term((atom - lo,)), not lo_closed)
                if hi is not None:
                    yield _Known(to_fmpq(hi) - symbol, Term((hi - atom,)), not hi_closed)
            elif atom.op in ("pow", "exp"):
                yield _Known(symbol, Term((atom,)), generator.op == "exp")

    def _reduced(self, poly: fmpq_mpoly) -> fmpq_mpoly:
        for relation in self.ring.relations:
            poly %= relation
        return poly

    def _monomials(self, degree: int, room: list[int]) -> list[fmpq_mpoly]:
        """Those of at most this degree (just this degree in a homogeneous problem) that no relation reduces."""
        places = [i for i, most in enumerate(room) if most > 0]
        if math.comb(len(places) + degree, degree) > 20 * _MOST_MONOMIALS:
            raise Unknown("there are too many monomials")
        degrees = [degree] if self.is_homogeneous else range(degree + 1)
        choices = [c for d in degrees for c in itertools.combinations_with_replacement(places, d)]
        spend(len(choices) / 30)
        fitting = (choice for choice in choices if all(choice.count(i) <= room[i] for i in choice))
        monomials = (math.prod((self.symbols[i] for i in choice), start=self.one.poly) for choice in fitting)
        return [monomial for monomial in monomials if self._reduced(monomial) == monomial]

    def _products(self, degree: int, caps: list[int]) -> list[_Known]:
        found, level = [self.one], [(self.one, 0)]
        while level:
            spend(len(level) * len(self.signs) / 20)
            longer = (
                (known.times(sign), k + 1) for known, first in level for k, sign in enumerate(self.signs) if k >= first
            )
            level = [(p, k) for p, k in longer if p.poly.total_degree() <= degree and min(_room(caps, p.poly)) >= 0]
            if len(found) + len(level) > _MOST_PRODUCTS:
                break
            found += [known for known, _ in level]
        return found

    def plan(self, extra: int) -> Plan:
        """With multipliers that go `extra` degrees beyond the formulas themselves."""
        from verify.prover.search.semidefinite import Block, decompose, vanishing

        polys = [self.target, *(known.poly for known in self.signs + self.equations)]
        degree = int(max(poly.total_degree() for poly in polys)) + extra
        if self.is_homogeneous and not self.target.is_zero():
            degree = int(self.target.total_degree())
        caps = [most + extra + (most % 2 if extra else 0) for most in self.degrees]
        products, zeros, blocks = self._products(degree, caps), self._zeros(), []
        needs_strictness = self.claim.strict or self.refutes
        for label, known in enumerate(products):
            half, odd = divmod(degree - int(known.poly.total_degree()), 2)
            if not (odd and self.is_homogeneous):
                basis = self._monomials(half, [most // 2 for most in _room(caps, known.poly)])
                rows = [[b(*zero) for b in basis] for zero in zeros if known.poly(*zero)]
                blocks += [Block(label, known.poly, basis)] if (basis := vanishing(basis, rows)) else []
            if needs_strictness and known.is_strict:
                blocks.append(Block(label, known.poly, [self.one.poly]))
        free = [
            (known, monomial)
            for known in self.equations
            if (left := degree - int(known.poly.total_degree())) >= 0
            for monomial in self._monomials(left, [left] * len(caps))
        ]
        solution = decompose(self.target, blocks, [known.poly * monomial for known, monomial in free], self._reduced)
        if solution is None:
            return []
        terms = [
            (products[block.label].is_strict and not term.basis, term)
            for block, gram in solution.blocks
            for term in self._terms(products[block.label].term, block, gram)
        ]
        ordered = [term for _, term in sorted(terms, key=lambda row: not row[0])]
        for known in self.equations:
            multiples = (to_fmpq(c) * m for (owner, m), c in zip(free, solution.free, strict=True) if owner is known)
            multiplier = self._written(sum(multiples, 0 * self.one.poly))
            ordered.append(Term((multiplier, *known.term.factors), known.term.conditions))
        is_total = operations(self.source) <= {*KINKS, "num", "var", "add", "mul"} or is_polynomial(self.source)
        kept = () if is_total else tuple(range(len(self.conditions)))
        return [Lemma(self.claim, Multipliers(tuple(ordered), kept, self.weight))]

    def _zeros(self) -> list[list[object]]:
        """Every square must vanish where the body does, unless its multiplier does."""
        if self.refutes or any(g.op != "var" for g in self.ring.generators) or self.target.total_degree() <= 2:
            return []
        points = [point for value, point in tightest(self.claim) if value == 0]
        return [[to_fmpq(point[g.value]) for g in self.ring.generators] for point in points]

    def _written(self, poly: fmpq_mpoly) -> Expr:
        return written(self.ring, poly, self.source)

    def _terms(self, term: Term, block: Block, gram: Triangle) -> Iterator[Term]:
        if len(gram) > _SPELT_OUT:
            yield Term(term.factors, term.conditions, tuple(map(self._written, block.basis)), gram)
            return
        for scale, root in _separate_squares(block.basis, gram):
            if root.is_one():
                yield Term((num(scale), *term.factors), term.conditions)
            else:
                yield Term(term.factors, term.conditions, (self._written(root),), ((scale,),))


def _room(caps: list[int], poly: fmpq_mpoly) -> list[int]:
    return [cap - int(degree) for cap, degree in zip(caps, poly.degrees(), strict=True)]


def _separate_squares(basis: list[fmpq_mpoly], gram: Triangle) -> Iterator[tuple[Fraction, fmpq_mpoly]]:
    """Cholesky's method, from the last row up."""
    while gram:
        *column, pivot = gram[-1]
        yield pivot, sum((to_fmpq(c / pivot) * b for c, b in zip(column, basis, strict=False)), basis[len(column)])
        gram = tuple(tuple(q - c * column[j] / pivot for j, q in enumerate(gram[i])) for i, c in enumerate(column))


def sum_of_squares(claim: Goal) -> Iterator[Plan]:
    """At ever higher degrees. An empty plan is a degree that failed."""
    problem = _Problem(claim, refutes=False)
    yield problem.plan(0)
    if not problem.is_homogeneous:
        yield from (problem.plan(extra) for extra in (1, 2))
    elif not problem.conditions and claim.box.is_open:  # as in the theorems of Pólya and Reznick
        is_orthant = all(span.lo == 0 for span in claim.box.values())
        weight = add(*[var(name) ** (1 if is_orthant else 2) for name in claim.box])
        step = Combine((((weight * claim.expr, 1),),), weight)
        plan = _Problem(step.premises(claim)[-1], refutes=False).plan(0)
        yield plan and [Lemma(claim, step), *plan]


def contradiction(claim: Goal) -> Iterator[Plan]:
    """Show that no point meets the conditions."""
    if not members(unguard(claim.expr).conditions, claim.box):
        problem = _Problem(claim, refutes=True)
        yield from (problem.plan(extra) for extra in (0, 1))
