"""Which tactics a goal gets, and at what price. The search takes the cheapest first."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from verify.kernel.check import Lemma
from verify.kernel.goals import Goal, Unknown, is_definedness
from verify.kernel.rules import Signs
from verify.kernel.smoothness import has_branches, operations, shows_its_sign
from verify.kernel.terms import Expr, parts, terms_of, walk
from verify.prover.search import algebraic, derivatives, mean_value, numeric, regions, separation, special
from verify.prover.search.forms import Plan, atoms, factoring, is_algebraic
from verify.prover.search.sampling import size
from verify.prover.search.zeros import zeros

_AT_ONCE = -100.0
"""The price of a tactic that is all but sure to settle its goal, however dear the way to that goal was."""
_HEAD_START = 6.0
"""For the mean value theorem, which leaves one variable where the other tactics would face two."""


class Offer(NamedTuple):
    price: float
    plans: Iterator[Plan]
    rise: float = 0.25
    """What each further plan adds to the price."""
    keeps_form: bool = False
    """Whether the goals that it leaves are tried as they are written, and not only in factored form."""
    divides: bool = False
    """Whether it only divides the domain, so that the goals it leaves are as original as its own."""
    patience: float = 1500
    """The steps of work that add 1 to the price."""


def _dividing(price: float, plans: Iterator[Plan], rise: float = 0.25) -> Offer:
    return Offer(price, plans, rise, keeps_form=True, divides=True)


def _bisecting(claim: Goal, original: bool) -> Offer:
    """On a bounded part of the claim itself, bisection either gives up early or gets there in the end."""
    if original and all(None not in span[:2] for span in claim.box.values()):
        return Offer(1.6, numeric.bisect(claim), 0, patience=15_000)
    return Offer(2.5, numeric.bisect(claim), 0)


def offers(claim: Goal, original: bool) -> list[Offer]:
    """`original` says that the goal is the claim itself on part of its domain, and not one derived from it."""
    if original and (plan := mean_value.plan(claim)):
        others = [offer._replace(price=offer.price + _HEAD_START) for offer in _by_shape(claim, original)]
        return [_dividing(0, iter([plan])), *others]
    return _by_shape(claim, original)


def _by_shape(claim: Goal, original: bool) -> list[Offer]:
    expr, box, _ = claim
    if not box.is_open:
        return [_dividing(0, regions.boundary(claim), 2)]
    if has_branches(expr):
        return [
            Offer(0, numeric.one_cell(claim)),
            _dividing(0, regions.settle_branch(claim), 0.6),
            _dividing(0 if is_definedness(claim) or special.gamma_parts(expr) else 1.3, regions.both_branches(claim)),
            _dividing(1.7, regions.fence_root(claim)),
            _dividing(1.5, regions.multipliers(claim)),
            _bisecting(claim, original),
        ]
    if step := regions.singularity_step(claim):
        return [_dividing(0, iter([[Lemma(claim, step)]]))]
    if is_definedness(claim):
        return [_dividing(0, numeric.one_cell(claim))]
    with suppress(Unknown):
        if shows_its_sign(claim):
            return [_dividing(0, iter([[Lemma(claim, Signs())]]))]
    if plan := next(numeric.one_cell(claim), None):
        return [_dividing(0, iter([plan]))]
    if _compares_powers(expr):
        later = [offer._replace(price=max(offer.price, 0) + 1) for offer in _on_smooth_formula(claim, original)]
        return [Offer(0, algebraic.peel(claim), 1), *later]
    return _on_smooth_formula(claim, original)


def _compares_powers(expr: Expr) -> bool:
    """Whether it is a difference of two products with several factors like Γ(x) or x^y, which logarithms part."""
    factors = walk(expr, into=lambda part: part.args if part is expr or part.op in ("mul", "ipow") else ())
    powers = [part for part in factors if part.op == "pow" and all(arg.variables for arg in part.args)]
    gammas = [part for part in factors if part.op == "exp" and special.gamma_parts(part)]
    return len(terms_of(expr)) == 2 and len(powers) + len(gammas) > 1


def _on_smooth_formula(claim: Goal, original: bool) -> list[Offer]:
    if len(claim.box) != 1:
        rescaled = Offer(0.2, algebraic.absorb_parameters(claim), 1, keeps_form=True, divides=original)
        return [*_exact(claim), rescaled, Offer(1.5, derivatives.along_rays(claim)), _bisecting(claim, original)]
    return _in_one_variable(claim, original)


def _in_one_variable(claim: Goal, original: bool) -> list[Offer]:
    """Split at the zeros, cut off the tails, and leave the compact rest to Taylor forms.

    Exact tactics get a short turn first on the claim itself, because their proofs read better.
    """
    (variable,) = claim.box
    if not claim.strict and zeros(claim.expr, claim.box, variable):
        return [*_exact(claim), Offer(0.9, regions.along_zeros(claim), keeps_form=True, divides=original)]
    if not (hard := numeric.hard_ends(claim)):
        price = 0.75 if original else _AT_ONCE
        found = [
            Offer(price, numeric.taylor_at_end(claim), keeps_form=True),
            Offer(price, numeric.bisect(claim), 0, patience=8000),
        ]
        return found + [offer._replace(price=offer.price + 2 * (not original)) for offer in _exact(claim)]
    return [
        *_exact(claim),
        Offer(1 if original else 3, numeric.bisect(claim), 0.5),
        Offer(1.1 if original else 3, numeric.cut_off_tail(claim), 0.5, True, divides=original and len(hard) == 2),
    ]


def _exact(claim: Goal) -> list[Offer]:
    try:
        if factoring(claim) is None:
            return _on_factored_form(claim)
    except Unknown:
        return []
    found = [Offer(0.3, algebraic.factor(claim), 1)]
    if not is_algebraic(claim.expr):
        awkwardness = _awkwardness(claim)
        found.append(Offer(0.4, algebraic.peel(claim), keeps_form=True))
        for variable in sorted(claim.box, reverse=True):
            found += [
                Offer(0.2 + awkwardness, derivatives.through_zeros(claim, variable, as_given=True)),
                Offer(0.5 + awkwardness, derivatives.monotone(claim, variable, as_given=True)),
            ]
    return found


def _awkwardness(claim: Goal) -> float:
    """Derivatives remove logarithms, but they swell a large formula, or one with many or nested exponentials."""
    lasting = [part for part in parts(claim.expr) if part.op in ("exp", "pow") and part.variables]
    nested = sum(not operations(part.args[0]).isdisjoint(("exp", "log", "xlog", "pow")) for part in lasting)
    # A derivative never removes these, and they have tactics of their own.
    has_special = bool(special.gamma_parts(claim.expr) or special.invertible_parts(claim.expr))
    bulk = max(0, math.log2(size(claim.expr) / 100)) / 2
    return bulk + min(3, max(0, len(lasting) - 3) / 8 + nested / 2) + has_special / 2


def _on_factored_form(claim: Goal) -> list[Offer]:
    expr, box, _ = claim
    polynomial = not atoms(expr, box)
    calculus = (1.5 if is_algebraic(expr) else 0.5) + _awkwardness(claim)
    found = [
        Offer(0.1 if polynomial else 0.4, algebraic.decompose(claim)),
        Offer(0.3 if polynomial else 1.2, algebraic.complete_square(claim), 0.5),
        Offer(0.6, algebraic.by_coefficients(claim)),
        Offer(0.5, algebraic.undo_root(claim)),
        Offer(0.5, algebraic.take_logarithms(claim)),
        Offer(0.5 if is_algebraic(expr) else calculus + 0.1, algebraic.change_variable(claim), 0.5),
        Offer(1.3, algebraic.tangent_bounds(claim)),
        Offer(0.6 if len(box) == 1 else 2, algebraic.share_out(claim)),
    ]
    for variable in sorted(box, reverse=True):
        found += [
            Offer(calculus, derivatives.monotone(claim, variable), 0.1),
            Offer(calculus, derivatives.through_zeros(claim, variable), 0.1),
            Offer(calculus + 1, derivatives.through_zeros(claim, variable, sides=(-1, 1))),
            Offer(calculus + 1.5, derivatives.through_zeros(claim, variable, sides=(-1,))),
            Offer(calculus + 1.5, derivatives.through_zeros(claim, variable, sides=(1,))),
        ]
    if special.gamma_parts(expr):
        found.append(Offer(0.3, special.by_envelopes(claim), 0.08))
        found += [Offer(0.2, special.descend(claim, variable)) for variable in box]
    if special.invertible_parts(expr):
        found += [Offer(0.1, special.invert(claim)), Offer(0.2, special.isolate(claim))]
    if len(box) > 1:
        found += [
            Offer(0.1, separation.separate(claim)),
            Offer(calculus + 0.7, regions.along_zeros(claim), 0.4),
            Offer(calculus + 0.9, regions.along_valley(claim), 0.3),
            Offer(calculus + 2, regions.at_landmarks(claim), 0.5),
        ]
    return found
