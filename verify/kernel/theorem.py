"""The one judgement behind every `proved` and `refuted`: `check` takes evidence to a `Theorem`, or rejects it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn, final, get_args

from verify.errors import CertificateRejected
from verify.kernel.check import Lemma, are_among, established, violates
from verify.kernel.goals import Goal, Unknown
from verify.kernel.irrational import Irrational, violates_at
from verify.kernel.logic import Fact, LogicRule, conclude
from verify.kernel.logic.base import Cited, Context, inference_of
from verify.kernel.models import Model, Valuation
from verify.kernel.points import NotDefined, Point
from verify.kernel.rules.base import require
from verify.kernel.setting import Setting
from verify.kernel.statement import Statement
from verify.kernel.terms import Expr, call, conjuncts, deep_recursion, negation, var


class Step(NamedTuple):
    """One use of a rule of the logic. Its premises are earlier steps, counted from 0."""

    claim: Expr
    rule: LogicRule
    premises: tuple[int, ...]


class Evidence(NamedTuple):
    """What the search offers. Nothing in it is believed."""

    statement: Statement
    is_true: bool
    point: Point | None = None
    """With `model`: the counterexample, or for a proof, an instance that meets the hypotheses."""
    model: Model = Model()
    lemmas: Sequence[Lemma] = ()
    steps: Sequence[Step] = ()
    cited: Sequence[Evidence] = ()
    irrational: Irrational | None = None
    """For a pointwise claim: the point that is meant, where `point` is only near it."""


_SEAL = object()


@final
class Theorem:
    """A statement that is true, or one that is false, with the evidence that `check` accepted."""

    __slots__ = ("cited", "evidence", "setting", "used")
    evidence: Evidence
    setting: Setting
    used: tuple[Expr, ...]
    """The hypotheses on which a proof rests."""
    cited: tuple[Theorem, ...]

    def __init__(
        self, seal: object, evidence: Evidence, setting: Setting, used: Sequence[Expr], cited: Sequence[Theorem]
    ) -> None:
        if seal is not _SEAL:
            raise TypeError("only the kernel makes a Theorem: see `check`")
        for name, value in (("evidence", evidence), ("setting", setting), ("used", (*used,)), ("cited", (*cited,))):
            object.__setattr__(self, name, value)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("a Theorem cannot be changed")

    def __delattr__(self, name: str) -> NoReturn:
        raise AttributeError("a Theorem cannot be changed")

    def __reduce__(self) -> tuple[Any, ...]:
        return check, (self.evidence,)  # a copy is checked again

    def __repr__(self) -> str:
        return f"<Theorem: {'' if self.is_true else 'not '}{self.setting.reading}>"

    @property
    def is_true(self) -> bool:
        return self.evidence.is_true


def check(evidence: Evidence) -> Theorem:
    """Raises CertificateRejected, or InputError if the statement means nothing."""
    with deep_recursion():
        setting = Setting(evidence.statement)
        cited = [check(lemma) for lemma in evidence.cited]
        known = established(evidence.lemmas)
        try:
            require(all(lemma.is_true for lemma in cited), "a lemma that is cited is false")
            require(evidence.is_true or evidence.point is not None, "a refutation needs a counterexample")
            if evidence.point is not None:
                _check_instance(setting, evidence, evidence.point, known)
            used = _check_proof(setting, evidence.steps, cited, known) if evidence.is_true else []
            if evidence.steps and not evidence.is_true:
                _check_disproof(setting, evidence, cited, known)
        except (Unknown, NotDefined) as failure:
            raise CertificateRejected(str(failure)) from None
        return Theorem(_SEAL, evidence, setting, used, cited)


def _check_instance(setting: Setting, evidence: Evidence, point: Point, known: set[Goal]) -> None:
    if setting.pointwise is None:
        require(evidence.irrational is None, "only a pointwise claim takes an irrational point")
        valuation = Valuation(setting, point, evidence.model)
        require(are_among(valuation.require_instance(), known), "a `for all` is not shown to hold in the instance")
        if not evidence.is_true and not evidence.steps:
            require(valuation.breaks_claim(), "the counterexample does not break the statement")
        return
    domain, links = setting.pointwise
    if evidence.irrational is not None:
        evidence.irrational.require_inside(domain.box, point)
    is_in_box = evidence.irrational is not None or (point.keys() == domain.box.keys() and domain.box.holds(point))
    if evidence.is_true:
        require(is_in_box and breaks(evidence, domain.emptiness), "the point that should meet the conditions does not")
    else:
        require(is_in_box, "the witness is not a point of the domain")
        require(any(breaks(evidence, goal) for goal in domain.goals(links)), "the witness does not break the statement")


def breaks(evidence: Evidence, claim: Goal) -> bool:
    """Whether the evidence's point, which is in the domain's box, violates the goal."""
    point = evidence.point or {}
    return violates(claim, point) if evidence.irrational is None else violates_at(claim, point, evidence.irrational)


def _check_proof(setting: Setting, steps: Sequence[Step], cited: Sequence[Theorem], known: set[Goal]) -> list[Expr]:
    """The hypotheses that the proof uses."""
    if setting.pointwise is not None and not steps:
        domain, links = setting.pointwise
        require(are_among(domain.goals(links), known), "the steps do not prove the statement")
        return setting.stated
    facts, used = _derived(setting, steps, cited, known)
    require(Fact(setting.conclusion) in facts, "the steps do not prove the statement")
    require({Fact(claim) for claim in setting.obligations} <= set(facts), "the statement is not shown to be defined")
    return used


def _check_disproof(setting: Setting, evidence: Evidence, cited: Sequence[Theorem], known: set[Goal]) -> None:
    """Where the claim has no exact value, the steps show its opposite, assuming only the point's coordinates."""
    facts, used = _derived(setting, evidence.steps, cited, known)
    at_point = {call("==", var(name), x) for name, x in (evidence.point or {}).items()}
    shown = {fact.claim for fact in facts if fact.assumptions <= at_point}
    opposites = {negation(link) for link in conjuncts(setting.conclusion)}
    require(opposites & shown, "the steps do not show that the statement fails")
    require(set(setting.obligations) <= shown, "the statement is not shown to be defined")
    if not setting.finite_laws:  # the check of the instance cannot see that a named law's means are finite
        finiteness = set(setting.finiteness)
        require(finiteness <= shown and finiteness.isdisjoint(used), "an expectation is not shown to be finite")


def _derived(
    setting: Setting, steps: Sequence[Step], cited: Sequence[Theorem], known: set[Goal]
) -> tuple[list[Fact], list[Expr]]:
    """What the steps show, and the hypotheses that they use."""
    context = Context(setting, [Cited(lemma.setting, lemma.used) for lemma in cited])
    facts: list[Fact] = []
    used: list[Expr] = []
    for number, (claim, rule, premises) in enumerate(steps):
        try:
            require(type(rule) in get_args(LogicRule), "this is no rule of the kernel")
            inference = inference_of(rule, context)
            require(all(0 <= premise < number for premise in premises), "a premise is no earlier step")
            require(are_among(inference.goals, known), "a pointwise premise is not proved")
            require(inference.claim is claim, "the rule does not give this claim")
            facts.append(conclude(inference, [facts[premise] for premise in premises], context))
        except Unknown as failure:
            raise Unknown(f"logical step {number} ({type(rule).__name__.lower()}): {failure}") from None
        used += inference.hypotheses
    return facts, list(dict.fromkeys(used))
