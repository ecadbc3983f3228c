"""The four conditions on an activation: continuous, non-decreasing, 1-Lipschitz, and with a range that covers (0,1).

The middle two are theorems of the kernel about two points. The others join certified facts about the pieces.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from functools import partial

from flint import arb
from msgspec.structs import replace

from verify.activation.graph import Graph
from verify.analysis.proving import derived, joined, undecided
from verify.analysis.reals import ORIGIN, PRECISIONS, Real, between, on_balls
from verify.analysis.shape import Shape
from verify.evidence import Verdict
from verify.kernel.arithmetic.rigorous import precision
from verify.kernel.certificate import read_rational
from verify.kernel.definitions import expand
from verify.kernel.ranges import Range
from verify.kernel.reading import rational_text, text
from verify.kernel.smoothness import is_continuous
from verify.kernel.terms import ONE, ZERO, Expr, num, substitute

_FAR_SCORES = [0, *[way * 4**k for k in range(12) for way in (-1, 1)]]


def decimal_text(x: Fraction) -> str:
    """A terminating decimal as such, and any other rational as p/q."""
    places = next((k for k in range(x.denominator.bit_length() + 1) if 10**k % x.denominator == 0), None)
    return rational_text(x) if places is None else format(Decimal(f"{rational_text(x * 10**places)}e-{places}"), "f")


def monotonicity(graph: Graph) -> Verdict:
    falls = "Its link falls from r = {} to {}." if graph.is_link else "It falls: a({}) > a({})."
    return _worded(
        graph, graph.chords(-1, ZERO), "Its link never falls." if graph.is_link else "It never falls.", falls
    )


def unit_lipschitz(graph: Graph) -> Verdict:
    if graph.is_link:
        fails = "From r = {} to {} its link changes by less than r does."
        return _worded(graph, graph.chords(-1, ONE), "Its link's slope is at least 1.", fails)
    holds = "No chord has a slope of more than 1 in size."
    return _worded(graph, graph.chords(0, ONE), holds, "From t = {} to {} it changes by more than t does.")


def _worded(graph: Graph, verdict: Verdict, holds: str, fails: str) -> Verdict:
    """The prover's verdict, in an activation's words. One about a link is a step away from the activation."""
    verdict = replace(verdict, basis="derived") if graph.is_link and verdict.basis else verdict
    if verdict.witness is None:
        return replace(verdict, summary=holds) if verdict.status == "proved" else verdict
    point = {name: read_rational(x) for name, x in verdict.witness.items()}
    member = {name: point.pop(name) for name in graph.parameters}
    scores = {name: decimal_text(x) for name, x in point.items()}
    return _of_member(replace(verdict, summary=fails.format(*scores.values()), witness=scores), member)


def _of_member(verdict: Verdict, values: Mapping[str, Fraction]) -> Verdict:
    shown = {name: rational_text(value) for name, value in values.items()}
    member = f"It fails for {', '.join(map(' = '.join, shown.items()))}. " if shown else ""
    return replace(verdict, summary=member + verdict.summary, witness=shown | (verdict.witness or {}))


def _for_every_member(graph: Graph, condition: Callable[[Shape], Verdict], holds: str) -> Verdict:
    """Proved on each face, or refuted for one member."""
    found = [condition(face.shape) for face in graph.faces]
    if all(verdict.status == "proved" for verdict in found):
        proofs = [proof for face in graph.faces for proof in face.shape.proofs]
        defined = replace(graph.defined, reading="The formula is defined at every real t.")
        steps = [defined, *proofs, *[verdict for verdict in found if verdict.certificates]]
        return derived(f"Every member {holds}." if graph.parameters else found[0].summary, steps)
    if not graph.parameters:
        return found[0]
    for values, shape in graph.members:
        if (verdict := condition(shape)).status == "refuted":
            return _of_member(verdict, values)
    return undecided("it was neither proved for all members nor refuted for one", found)


def continuity(graph: Graph) -> Verdict:
    if graph.defined.status != "proved":
        return undecided("the formula was not shown to be defined everywhere", [graph.defined])
    if not graph.is_link:
        return _for_every_member(graph, _continuity, "is continuous")
    for piece in graph.shape.pieces:
        if piece.is_flat:
            return _refuted(f"It jumps at t = {piece.first}, where the link is flat.", t=str(piece.first))
    if not all(piece.is_never_flat for piece in graph.shape.pieces):
        return undecided("it is not known whether the link is flat somewhere")
    return joined("Its link rises on every piece.", [monotonicity(graph)])


def _refuted(summary: str, evidence: Verdict | None = None, **witness: str) -> Verdict:
    certificates = evidence.certificates if evidence is not None else ()
    return Verdict(status="refuted", basis="derived", summary=summary, witness=witness, certificates=certificates)


def _continuity(shape: Shape) -> Verdict:
    if is_continuous(expand(shape.formula)):
        return derived("It is defined everywhere, and is made of continuous functions.", [])
    meetings, places = [], []
    for before, joint, after in zip(shape.pieces, shape.joints[1:], shape.pieces[1:], strict=False):
        assert joint is not None
        if joint.steps - {None} and joint.value:
            sides = {"from the left": before.last, "at the point": joint.value, "from the right": after.first}
            unequal = _meeting(joint.value, before.last if joint.before else after.first)
            jump = _refuted(f"It jumps at t = {joint.at}.", unequal, t=str(joint.at))
            return replace(jump, values={name: level.bracket() for name, level in sides.items() if level})
        meetings.append(_meeting(before.last, after.first))
        places.append(str(joint.at))
    if shape.steps:
        return undecided("it is not known whether the formula jumps where it changes branch")
    summary = f"Its pieces meet exactly, at t = {', '.join(places)}." if places else "It is one smooth piece."
    return derived(summary, [step for step in meetings if step is not None and step.status == "proved"])


def _meeting(first: Real | None, second: Real | None) -> Verdict | None:
    if first is None or second is None or first == second or first.exact is None or second.exact is None:
        return None
    return (first.scope or second.scope).attempt(first.expr, "==", second.expr)


def coverage(graph: Graph, monotone: bool) -> Verdict:
    """Whether every level in (0,1) is a value."""
    if not graph.is_link:
        return _for_every_member(graph, partial(_coverage, monotone=monotone), "takes every value in (0,1)")
    lo, hi, _, _ = graph.scores.extent
    flats = [(piece.lo, piece.hi) for piece in graph.shape.pieces if not piece.is_never_flat]
    if (missed := _level_in([(ORIGIN, lo), (hi, Real(ONE))])) is None and not flats:
        return derived(f"Its range is the link's domain, from {lo} to {hi}.", [graph.defined])
    missed = missed or _level_in([(piece.lo, piece.hi) for piece in graph.shape.pieces if piece.is_flat])
    if missed is None and _level_in(flats) is None:
        return derived("Its link is flat only outside (0,1).", [graph.defined])
    return _never_takes(missed) if missed else undecided("it is not known whether the link is flat somewhere")


def _never_takes(level: Fraction, evidence: Verdict | None = None) -> Verdict:
    return _refuted(f"It never takes the value {decimal_text(level)}.", evidence, r=decimal_text(level))


def _coverage(shape: Shape, monotone: bool) -> Verdict:
    is_single = not shape.scope
    if monotone and is_single and (level := _missed_level(shape)) is not None:
        missed = shape.scope.attempt((shape.formula - level) ** 2, ">", ZERO, Range())
        return _never_takes(level, missed if missed.status == "proved" else None)
    if shape.steps and not (monotone and is_single and None not in shape.steps):
        return undecided("the range is not worked out for a formula that may jump and fall")
    low, high = _reaches(shape, -1), _reaches(shape, 1)
    if low is not None and high is not None:
        summary = f"It takes every value in between: {low.summary}, and {high.summary}."
        return derived(summary, [step for step in (low, high) if step.certificates])
    for side in [side for side, how in ((-1, low), (1, high)) if how is None and is_single]:
        for margin in (Fraction(1, 10), Fraction(1, 1000), Fraction(1, 10**9)):
            level = margin if side < 0 else 1 - margin
            if (bounded := _stays_short(shape, num(level), side)).status == "proved":
                shown = decimal_text(level)
                return _refuted(f"It stays {'below' if side > 0 else 'above'} {shown}.", bounded, r=shown)
    return undecided("the ends of the range were not found")


def _stays_short(shape: Shape, level: Expr, side: int) -> Verdict:
    return shape.scope.attempt(shape.formula, "<" if side > 0 else ">", level, Range())


def _reaches(shape: Shape, side: int) -> Verdict | None:
    """That the activation gets down to 0 or up to 1, at a score or in the limit."""
    target, relation = num(int(side > 0)), ">=" if side > 0 else "<="

    def at(t: Expr) -> Verdict | None:
        claim = shape.scope.attempt(substitute(shape.formula, {"t": t}), relation, target)
        summary = f"a({text(t)}) {'≥' if side > 0 else '≤'} {text(target)}"
        return replace(claim, summary=summary) if claim.status == "proved" else None

    for t in () if shape.scope else _FAR_SCORES:
        with precision(PRECISIONS[0]):
            is_past = side * on_balls(shape.formula - target)(arb(t)) >= 0
        if is_past and (found := at(num(t))) is not None:
            return found
    for piece, way in ((piece, way) for piece in shape.pieces[::-side] for way in (side, -side)):
        if (level := piece.level(way)) is not None and level.root is None:
            steps = [] if level.infinite else [shape.scope.attempt(level.expr, relation, target)]
            if level.infinite != -side and all(step.status == "proved" for step in steps):
                return derived(f"a(t) → {level} as t → {piece.end(way)}".replace("oo", "∞"), steps)
    witness = _stays_short(shape, target, side).witness
    return at(num(read_rational(witness["t"]))) if witness else None


def _missed_level(shape: Shape) -> Fraction | None:
    """For a non-decreasing activation: a level in (0,1) beyond an end of the range, or inside a jump."""
    gaps = [(ORIGIN, shape.level(-1)), (shape.level(1), Real(ONE))]
    for before, joint, after in zip(shape.pieces, shape.joints[1:], shape.pieces[1:], strict=False):
        if joint and joint.steps:
            gaps += [(before.last, joint.value), (joint.value, after.first)]
    return _level_in(gaps)


def _level_in(gaps: Iterable[tuple[Real | None, Real | None]]) -> Fraction | None:
    """A level in (0,1) that lies inside one of the gaps."""
    for lo, hi in gaps:
        if lo is not None and hi is not None:
            lo, hi = lo if lo.compare(0) > 0 else ORIGIN, hi if hi.compare(1) < 0 else Real(ONE)
            if lo.compare(hi) < 0:
                return between(lo, hi)
    return None
