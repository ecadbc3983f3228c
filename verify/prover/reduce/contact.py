"""Multipliers from contact: a sharp bound touches each term's function at the atoms of the extremal law."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from verify.kernel.logic import Fact
from verify.kernel.terms import COMPARISONS, FALSE, TRUE, ZERO, Expr, add
from verify.prover.reduce import leaf
from verify.prover.reduce.averaging import Averaging
from verify.prover.reduce.forms import at, isolated, slope, subterms, switches
from verify.prover.reduce.multipliers import Direction
from verify.prover.reduce.space import Space

_MOST_SYSTEMS = 60


class Contact(NamedTuple):
    """A place where the inequality may be an equality; or, with `along`, stationary in that variable."""

    values: dict[Expr, Expr]
    along: Expr | None = None
    branch: Expr | None = None
    """At a jump, the value of every condition on the variables."""

    def of(self, term: Expr) -> Expr:
        if self.branch is not None:
            jumps = [
                part for part in subterms(term) if part.op in COMPARISONS and leaf.unknowns(part) & self.values.keys()
            ]
            term = at(term, dict.fromkeys(jumps, self.branch))
        return at(term if self.along is None else slope(term, self.along), self.values)


def ends(averaging: Averaging, x: Expr, pool: Sequence[Fact]) -> list[Expr]:
    """The ends of a variable's range."""
    bounds = [fact.claim.args for fact in pool if fact.claim.op in ("<", "<=") and x in fact.claim.args]
    return list(dict.fromkeys(side for sides in bounds for side in sides if not averaging.varies(side)))


def points(averaging: Averaging, target: Expr, averages: Sequence[Expr], pool: Sequence[Fact]) -> list[Contact]:
    """The mean, the kinks and the ends."""
    variables = sorted(filter(averaging.varies, leaf.unknowns(target)), key=lambda x: x.digest)
    means = {x: averaging.of(x) / averaging.count for x in variables if averaging.of(x) in averages}
    branches = (TRUE, FALSE) if any(part.op in COMPARISONS for part in subterms(target)) else (None,)
    found = [Contact(means, x, branch) for x in (*means, None) for branch in branches if len(means) == len(variables)]
    if len(variables) == 1:
        (x,) = variables
        kinks = [value for switch in switches(target) if averaging.varies(switch) for value in isolated(switch, x)]
        found += [Contact({x: kink}, branch=branch) for kink in dict.fromkeys(kinks) for branch in (TRUE, FALSE)]
        found += [Contact({x: end}) for end in ends(averaging, x, pool)]
        found += [Contact({x: ZERO}, along, branch) for along in (None, x) for branch in branches]
    return found


def solutions(
    space: Space, target: Expr, directions: Sequence[Direction], contacts: Sequence[Contact]
) -> Iterator[list[Expr]]:
    """Multipliers that make target − Σ u·direction vanish at one or two contacts, and leave it ≥ 0 on the samples."""
    rows = [[each.of(term) for term in (target, *(direction.gap for direction in directions))] for each in contacts]
    systems = (
        (places, chosen)
        for size in (1, 2)
        for places in combinations(range(len(directions)), size)
        for chosen in combinations(rows, size)
    )
    seen = set()
    for places, chosen in islice(systems, _MOST_SYSTEMS):
        found = _cramer([[row[0], *(row[k + 1] for k in places)] for row in chosen])
        values = np.array([space.values(u, space.points[:, :40]) for u in found])
        key = (places, values.round(9).tobytes())
        if key in seen or np.isfinite(values).mean() < 0.9:
            continue
        seen.add(key)
        rest = target - add(*[u * directions[k].gap for u, k in zip(found, places, strict=True)])
        signs = [u for u, k in zip(found, places, strict=True) if not directions[k].is_free]
        if all(space.is_nonnegative(term) for term in (rest, *signs)):
            yield [dict(zip(places, found, strict=True)).get(k, ZERO) for k in range(len(directions))]


def _cramer(rows: list[list[Expr]]) -> list[Expr]:
    """Each row is a right-hand side, and then the coefficients."""
    if len(rows) == 1:
        return [rows[0][0] / rows[0][1]]
    (p, a, b), (q, c, d) = rows
    return [(p * d - b * q) / (a * d - b * c), (a * q - p * c) / (a * d - b * c)]
