"""The only place where a claim becomes `proved` or `refuted`, and only once the kernel agrees."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from verify.errors import CertificateRejected
from verify.evidence import Bracket, Verdict
from verify.kernel.arithmetic.evaluate import NoValue
from verify.kernel.arithmetic.rigorous import enclose
from verify.kernel.check import Lemma, check_proof, violates
from verify.kernel.definitions import expand
from verify.kernel.goals import Goal, Unknown
from verify.kernel.points import NotDefined, Point, value_at
from verify.kernel.reading import rational_text, text
from verify.kernel.rules import Case
from verify.kernel.terms import Expr, deep_recursion, parts, substitute
from verify.prover import certificate
from verify.prover.explain.pointwise import explain, goal_text
from verify.prover.explain.render import as_latex, as_text
from verify.prover.explain.script import Script
from verify.prover.statement import Inequality, as_typed, domain_of, goals_of


def proved(inequality: Inequality, lemmas: Sequence[Lemma], member: Point) -> Verdict:
    if not violates(domain_of(inequality).emptiness, member):
        raise CertificateRejected("the point that should meet the conditions does not")
    goals = goals_of(inequality)
    check_proof(goals, lemmas)
    vanishing = [step.part for _, step in lemmas if isinstance(step, Case) and step.part.op == "xlog"]
    steps = f"{len(lemmas)} step{'s' * (len(lemmas) != 1)}" if lemmas else "the normal form alone"
    script = Script([side for left, _, right in goals.values() for side in (left, right)], str(as_typed(inequality)))
    lines = explain(script, goals, lemmas)
    return Verdict(
        status="proved",
        summary=f"The kernel checked a proof ({steps}) in exact and interval arithmetic.",
        reading=inequality.reading,
        proof=as_text(script, lines),
        proof_latex=as_latex(script, lines),
        certificates=(certificate.of_proof(inequality, lemmas, member),),
        notes=_convention(bool(vanishing) or _meets_zero_log_zero(inequality)),
    )


def refuted(inequality: Inequality, point: Point) -> Verdict:
    box = domain_of(inequality).box
    if point.keys() != box.keys() or not box.holds(point):
        raise CertificateRejected("the witness is not a point of the domain")
    broken = next((link for claim, link in goals_of(inequality).items() if violates(claim, point)), None)
    if broken is None:
        raise CertificateRejected("the witness does not break the statement")
    left, relation, right = broken
    which = f"{text(left)} {relation} {text(right)}" if len(set(goals_of(inequality).values())) > 1 else "The claim"
    values = {"left": _value(left, point), "right": _value(right, point), "left - right": _value(left - right, point)}
    return Verdict(
        status="refuted",
        summary=f"{which} fails{' at an exact point' * bool(point)}, as exact and interval arithmetic confirm.",
        reading=inequality.reading,
        certificates=(certificate.of_refutation(inequality, point),),
        witness={name: rational_text(x) for name, x in point.items()},
        values={name: value for name, value in values.items() if value is not None},
        notes=_convention(any(_is_zero_at(u, point) for u in _factors_of_logarithms(left - right))),
    )


def undecided(inequality: Inequality, reason: str, open_goals: Sequence[Goal]) -> Verdict:
    return Verdict(
        status="undecided",
        summary=f"Neither proved nor refuted: {reason}.",
        reading=inequality.reading,
        open_goals=tuple(map(goal_text, open_goals)) or (inequality.reading,),
    )


def replayed(document: object) -> Verdict:
    """Check a certificate, with no search."""
    with deep_recursion():
        inequality, point, lemmas = certificate.read(document)
        return refuted(inequality, point) if lemmas is None else proved(inequality, lemmas, point)


def _value(expr: Expr, point: Point) -> Bracket | None:
    try:
        exact = value_at(expr, point)
        if exact.op == "num":
            return Bracket.between(exact.value, exact.value, exact=rational_text(exact.value))
        return enclose(exact, {}).bracket()
    except (NoValue, NotDefined, Unknown):
        return None


def _factors_of_logarithms(expr: Expr) -> list[Expr]:
    return [part.args[0] for part in parts(expand(expr)) if part.op == "xlog"]


def _is_zero_at(expr: Expr, point: Point) -> bool:
    value = substitute(expr, point)
    return value.op == "num" and not value.value


def _meets_zero_log_zero(inequality: Inequality) -> bool:
    """Whether a closed end makes some u of a u·log u vanish, which a bare enclosure may have covered."""
    ends: list[dict[str, Fraction]] = [
        {name: end}
        for name, span in domain_of(inequality).box.items()
        for end in span[:2]
        if end is not None and span.holds(end)
    ]
    return any(
        _is_zero_at(u, end)
        for claim in goals_of(inequality)
        for u in _factors_of_logarithms(claim.expr)
        for end in ends
    )


def _convention(used: bool) -> tuple[str, ...]:
    return ("0·log 0 was read as 0.",) * used
