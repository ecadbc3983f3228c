"""The domain of a link, and its inverse as a formula. Trees are in t, which here stands for the link's argument."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from verify.activation.conditions import monotonicity
from verify.activation.graph import Graph, Scores, Values, graph_of, members
from verify.activation.link_pair import LinkPair
from verify.analysis.pieces import Piece, branch_at, guard_of, split, with_branches_shown
from verify.analysis.proving import Parameters, attempt
from verify.analysis.reals import ABOVE_ALL, BELOW_ALL, Real, T, accurately, between, proof_range
from verify.analysis.shape import Extent
from verify.analysis.zeros import zeros
from verify.errors import InputError
from verify.evidence import Verdict
from verify.kernel.definitions import expand
from verify.kernel.functions import FUNCTIONS
from verify.kernel.goals import Unknown
from verify.kernel.points import NotDefined, value_at
from verify.kernel.ranges import Range
from verify.kernel.smoothness import has_branches, operations
from verify.kernel.terms import COMPARISONS, ZERO, Expr, call, substitute, walk

_ANCHORS = [Fraction(1, 2), *[Fraction(k, 1009) for k in (523, 1531, 101, 977, -499)]]
_REACHES = (None, 16, 1)
"""How far from the anchor the ends are sought. A formula such as cos(r) has too many zeros to list them all."""


def _anchors(link: Expr) -> Iterator[Real]:
    """Levels at which the link is defined: ½ first, if it is one."""
    for level in _ANCHORS:
        with suppress(NotDefined, Unknown):
            value_at(link, {"t": level})
            yield Real.of(level)
    raise InputError("the link is undefined at r = 1/2, and wherever else it was tried")


def _inverse(link: Expr, level: Real, scores: Range, parameters: Parameters, values: Values) -> Expr | None:
    """The branch that passes through this level, once link(inverse(t)) = t is proved for these scores."""
    from verify.activation.closed.inverse import candidate_inverses  # Only the worker imports SymPy.

    score = value_at(link, {**values, "t": level.expr})
    for inverse in candidate_inverses(link, parameters):
        if "lambertw" in operations(inverse) and not parameters:  # The link itself is far easier to work with.
            continue
        with suppress(NotDefined, Unknown):
            miss = Real(value_at(inverse, {**values, "t": score}) - level.expr)
            if abs(accurately(miss.ball, precisions=(192,))) < 1e-30:
                claim = attempt(substitute(link, {"t": inverse}), "==", T, {**parameters, "t": scores})
                if claim.status == "proved":
                    return inverse
    return None


def whole_inverse(link: Expr, parameters: Parameters) -> Expr | None:
    """One formula that inverts the link on the whole line."""
    values = members(parameters)[0]
    if has_branches(expand(link)) or "t" not in link.variables:
        return None
    return _inverse(link, next(_anchors(substitute(link, values))), Range(), parameters, values)


def _needs(formula: Expr) -> Iterator[tuple[Expr, bool, bool]]:
    """Formulas that bound the domain, each with whether it must not be 0, and whether it must not be negative."""
    for part in walk(formula):
        if part.op == "ipow" and part.value < 0:
            yield part.args[0], True, False
        elif part.op in ("pow", "xlog"):
            yield part.args[1 if part.op == "xlog" else 0], False, True
        elif (function := FUNCTIONS.get(part.op)) and function.domain:
            yield from ((gap, function.edge_value is None, True) for gap in function.domain.gaps(part.args[0]))


def _is_end(link: Expr, at: Real, side: int) -> bool:
    """True only if the link is undefined at this level, or at all those just beyond it."""
    with suppress(Unknown):
        try:
            if any(not at.put_into(gap).compare(0) for gap, nonzero, _ in _needs(branch_at(link, at)) if nonzero):
                return True
        except NotDefined:
            return True
    with suppress(Unknown, NotDefined):
        beyond = Real.of(Fraction(at.bracket().lo) + Fraction(side, 10**6))
        lo, hi = [at, beyond][::side]
        piece = list(split(with_branches_shown(link), lo, hi))[0 if side > 0 else -1]
        for gap, nonzero, signed in _needs(piece.core) if piece.smooth else ():
            sign = piece.inner_point().put_into(gap).compare(0)
            if ((signed and sign < 0) or (nonzero and gap is ZERO)) and not zeros(gap, piece.lo, piece.hi):
                return True
    return False


def _end(link: Expr, anchor: Real, side: int) -> Real:
    """The nearest level on this side at which the domain certainly ends. The caller proves that it is no nearer."""
    core, end = expand(link), ABOVE_ALL if side > 0 else BELOW_ALL
    guards = [gap for gap, _, _ in _needs(core)] + [guard_of(part) for part in walk(core) if part.op in COMPARISONS]
    if _is_end(link, anchor, side):
        return anchor
    for guard in dict.fromkeys(guards):
        for reach in _REACHES:
            with suppress(Unknown, NotDefined):
                stop = end if reach is None else Real.of(anchor.expr + side * reach)
                lo, hi = [anchor, stop if stop.compare(end) != side else end][::side]
                end = next((at for at in zeros(guard, lo, hi)[::side] if _is_end(link, at, side)), end)
                break
    return end


def link_graph(link: Expr) -> Graph:
    """On the widest interval about ½ on which the link is defined. Raises InputError if it is not a link there."""
    anchor = next(_anchors(link))
    whole = Piece(_end(link, anchor, -1), _end(link, anchor, 1), link)
    if whole.lo == whole.hi or (defined := whole.holds(0 * link)).status != "proved":
        raise InputError("the interval on which the link is defined could not be found")
    graph = _on_levels(link, whole.lo, whole.hi, defined)
    if (verdict := monotonicity(graph)).witness:
        raise InputError("a link must not fall, but this one does from r = {r1} to r = {r2}".format(**verdict.witness))
    if verdict.status != "proved" or not all(each.smooth and each.first and each.last for each in graph.shape.pieces):
        raise InputError("the link was not shown to be non-decreasing, or its limits were not found")
    for side, end in ((-1, whole.lo), (1, whole.hi)):
        if end.infinite and (score := graph.shape.level(side)) and not score.infinite:
            raise InputError(f"the link never passes {score}, so its activation is not defined at every real t")
    return graph


def _on_levels(link: Expr, lo: Real, hi: Real, defined: Verdict) -> Graph:
    return replace(graph_of(link, {}, Scores(proof_range(lo, hi), Extent(lo, hi)), defined), is_link=True)


def part_of_link(graph: Graph, pair: LinkPair, scores: Scores) -> Graph:
    """The link over the levels that these scores reach."""
    (start, stop, start_closed, _), (lo, hi, _, _) = scores.extent, graph.scores.extent
    lo = lo if start.infinite else pair.mirror.link_end(start, -1 if start_closed else 1).narrow()
    hi = hi if stop.infinite else pair.value(stop).narrow()
    if lo.compare(hi):
        return _on_levels(graph.formula, lo, hi, graph.defined)
    if lo.exact is None:
        raise Unknown("the activation is constant, at a level with no closed form")
    return graph_of(lo.exact, {}, scores)


def inverse_by_pieces(graph: Graph) -> Expr | None:
    """The activation, if each piece of the link inverts. Beyond a bounded link, the activation is constant."""
    steps: list[tuple[Real, Expr]] = []  # Up to each score, the activation is this formula.
    for piece in graph.shape.pieces:
        first, last = piece.first, piece.last
        if first is None or last is None or any(x.root for x in (piece.lo, piece.hi, first, last)):
            return None
        level, scores = Real.of(between(piece.lo, piece.hi)), proof_range(first, last)
        if (inverse := piece.lo.expr if piece.is_flat else _inverse(piece.formula, level, scores, {}, {})) is None:
            return None
        if not steps or first.compare(steps[-1][0]):
            steps.append((first, piece.lo.expr))
        steps.append((last, inverse))
    activation = graph.scores.extent.hi.expr
    for score, formula in reversed(steps):
        if score.infinite >= 0:
            activation = formula if score.infinite else call("if", call("<=", T, score.expr), formula, activation)
    return activation
