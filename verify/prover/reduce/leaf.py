"""The leaves of a proof: which facts to hand to the pointwise prover, and which subterms to hide from it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel import logic
from verify.kernel.binders import is_opaque, opaque_parts
from verify.kernel.logic import Fact
from verify.kernel.terms import COMPARISONS, TRUE, ZERO, Expr, add, call, gap_of, order, walk
from verify.prover.reduce.scope import Scope, Stuck, first
from verify.prover.reduce.space import Space, covering

Multiples = Sequence[tuple[Expr, Fact]]
_MOST_GUARDS = 5


def unknowns(*terms: Expr) -> set[Expr]:
    """The variables and the opaque terms that the pointwise prover would see."""
    return {part for part in walk(*terms, into=lambda e: () if is_opaque(e) else e.args) if _is_unknown(part)}


def _is_unknown(part: Expr) -> bool:
    return part.op == "var" or is_opaque(part)


def is_pointwise(condition: Expr) -> bool:
    return not any(part.is_condition for part in opaque_parts(condition))


def is_bound(condition: Expr) -> bool:
    """Whether it compares one unknown with a number, so that it only shapes the box."""
    sides = condition.args
    return condition.op in COMPARISONS and any(map(_is_unknown, sides)) and any(side.op == "num" for side in sides)


def connected(terms: Sequence[Expr], facts: Sequence[Fact]) -> list[Fact]:
    """The pointwise facts that share an unknown with the terms, or with another such fact."""
    left = {fact.claim: (fact, unknowns(fact.claim)) for fact in facts if is_pointwise(fact.claim)}
    reached, found = unknowns(*terms), []
    while near := [claim for claim, (_, names) in left.items() if names & reached or not names]:
        for claim in near:
            fact, names = left.pop(claim)
            found.append(fact)
            reached |= names
    return found


def pointwise(
    scope: Scope, claim: Expr, pool: Sequence[Fact], multiples: Multiples = (), named: Sequence[Expr] = ()
) -> Fact:
    """The claim, less the multiples, from as few facts of the pool as the samples call for. It tries `named` first."""
    multiples = [
        (multiplier, fact) for multiplier, fact in multiples if multiplier is not ZERO and fact.claim is not TRUE
    ]
    if claim.op == "<" and (strict := next((pair for pair in multiples if pair[1].claim.op == "<"), None)):
        reordered = [strict, *(pair for pair in multiples if pair is not strict)]
        return first(partial(_pointwise, scope, claim, pool, reordered, named, by_first) for by_first in (True, False))
    return _pointwise(scope, claim, pool, multiples, named, False)


def _pointwise(
    scope: Scope, claim: Expr, pool: Sequence[Fact], multiples: Multiples, hint: Sequence[Expr], strict_by_first: bool
) -> Fact:
    rest = _gap(claim) - add(*[multiplier * gap_of(fact.claim) for multiplier, fact in multiples])
    signs = [multiplier for multiplier, fact in multiples if fact.claim.op != "==" and multiplier.op != "num"]
    gaps = [rest, *([-rest] if claim.op == "==" else []), *signs]
    if claim.op == "<":
        gaps.append(call("if", call("<", 0, multiples[0][0] if strict_by_first else rest), 1, -1))
    near = {fact.claim: fact for fact in connected(gaps, pool)}

    def attempt(conditions: Sequence[Expr], named: Sequence[Expr]) -> Fact:
        pairs = tuple((multiplier, fact.claim) for multiplier, fact in multiples)
        rule = logic.Pointwise(claim, tuple(conditions), pairs, tuple(named), strict_by_first)
        return scope.apply(rule, *[near[each] for each in conditions], *[fact for _, fact in multiples])

    return first(
        partial(attempt, *choice) for choice in _choices(gaps, list(near), list(hint), may_name=claim.op != "defined")
    )


def _gap(claim: Expr) -> Expr:
    if claim.op in COMPARISONS:
        return gap_of(claim)
    if claim.op == "defined":
        (term,) = claim.args
        return 0 * (call("if", term, 1, 2) if term.is_condition else term)
    return call("if", claim, 1, -1)


def _choices(
    gaps: list[Expr], conditions: list[Expr], hint: list[Expr], may_name: bool
) -> Iterator[tuple[list[Expr], list[Expr]]]:
    """Pairs (conditions, named subterms) that look sufficient, the simplest first."""
    bounds, guards = (
        [each for each in conditions if is_bound(each)],
        [each for each in conditions if not is_bound(each)],
    )

    def within(chosen: list[Expr]) -> list[Expr]:
        seen = unknowns(*gaps, *chosen)
        return [*(bound for bound in bounds if unknowns(bound) <= seen), *chosen]

    def looks_true(space: Space) -> bool:
        return all(space.is_nonnegative(gap) for gap in gaps)

    hidden = nonpolynomial(gaps) if may_name else []
    if gaps[0].size < 2000 and all(gap.op == "num" or Space([gap], (), hidden).is_zero(gap) for gap in gaps):
        yield [], hidden
    chosen = needed(gaps, bounds, guards)
    # The more general goal is often the easier: it has fewer faces, or fewer functions.
    lean = _without_idle_bounds(gaps, within(chosen))
    for named in (hint, hidden, _repeated([*gaps, *chosen])) if may_name else ():
        if named and looks_true(Space(gaps, lean, named)):
            yield lean, named
    if lean != within(chosen):
        yield lean, []
    yield within(chosen), []
    # Samples can miss a thin region, such as the single point at which a divisor vanishes.
    others = [guard for guard in guards if guard not in chosen and unknowns(guard) <= unknowns(*gaps, *chosen)]
    if others and len(others) + len(chosen) <= _MOST_GUARDS:
        yield within([*chosen, *others]), []


def needed(gaps: list[Expr], bounds: list[Expr], guards: list[Expr]) -> list[Expr]:
    """Guards that rule out every violation that sampling finds. Raises Stuck if they cannot."""
    equations = [guard for guard in guards if guard.op == "=="]
    for assumed in ([], *([[each] for each in equations] if len(equations) > 1 else []), equations):
        chosen = list(assumed)
        while len(chosen) <= _MOST_GUARDS + len(assumed):
            space = Space([*gaps, *guards], [*bounds, *chosen])
            wrong = next((points for gap in gaps if (points := space.violations(gap)).shape[1]), None)
            if wrong is None:
                return _without_idle(gaps, bounds, chosen)
            more = covering(space, wrong, [guard for guard in guards if guard.op != "==" and guard not in chosen])
            if not more:
                break
            chosen += more[:1]
        if not equations:
            break
    raise Stuck("the facts at hand allow a violation")


def _without_idle(gaps: list[Expr], bounds: list[Expr], chosen: list[Expr]) -> list[Expr]:
    for guard in list(chosen) if len(chosen) > 1 else ():
        fewer = [each for each in chosen if each is not guard]
        space = Space(gaps, [*bounds, *fewer])
        if all(space.is_nonnegative(gap, rounds=6) for gap in gaps):
            chosen = fewer
    return chosen


def _without_idle_bounds(gaps: list[Expr], conditions: list[Expr]) -> list[Expr]:
    """Without the bounds of each unknown that may as well be any real number."""
    for unknown in sorted(unknowns(*filter(is_bound, conditions)), key=order):
        fewer = [each for each in conditions if not (is_bound(each) and unknown in each.args)]
        at_zero = Space(gaps, [*fewer, call("==", unknown, 0)])
        if all(space.is_nonnegative(gap) for space in (Space(gaps, fewer), at_zero) for gap in gaps):
            conditions = fewer
    return conditions


def _repeated(terms: Sequence[Expr]) -> list[Expr]:
    """Sums and products that hold the only occurrences of some unknown, so that naming them saves a variable."""
    inner = walk(*terms, into=lambda e: () if is_opaque(e) else e.args)
    found: list[Expr] = []
    for part in sorted(
        (each for each in inner if each.op in ("add", "mul") and len(unknowns(each)) > 1 and each not in terms),
        key=order,
        reverse=True,
    ):
        outside = walk(*terms, into=lambda e, named=(*found, part): () if is_opaque(e) or e in named else e.args)  # type: ignore[misc]
        if part in outside and sum(part in each.args for each in outside) > 1 and unknowns(part) - set(outside):
            found.append(part)
    return found


def nonpolynomial(gaps: Sequence[Expr]) -> list[Expr]:
    """The outermost calls of functions, and branches."""

    def is_call(part: Expr) -> bool:
        return part.op not in ("add", "mul", "ipow", "num", "pi") and not _is_unknown(part)

    outermost = walk(*gaps, into=lambda e: e.args if e.op in ("add", "mul", "ipow") else ())
    return [part for part in outermost if is_call(part) and unknowns(part) and part not in gaps]
