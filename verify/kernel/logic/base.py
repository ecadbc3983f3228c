"""Facts, and the one function that takes a rule from its premises to its conclusion."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from verify.kernel.binders import is_random, missing_binders
from verify.kernel.goals import Goal
from verify.kernel.notation import LOGICAL
from verify.kernel.obligations import is_total
from verify.kernel.rules.base import require
from verify.kernel.setting import Setting
from verify.kernel.sorts import is_well_formed, terms_in
from verify.kernel.terms import Expr, node, parts


class Fact(NamedTuple):
    """Under the statement's hypotheses, for all values of the variables: almost surely, assumptions imply claim."""

    claim: Expr
    assumptions: frozenset[Expr] = frozenset()


class Under(NamedTuple):
    """A premise whose proof may assume these conditions."""

    claim: Expr
    assuming: tuple[Expr, ...] = ()


class Inference(NamedTuple):
    claim: Expr
    needs: Sequence[Expr | Under] = ()
    goals: Sequence[Goal] = ()
    """Premises for the pointwise rules."""
    fresh: Expr | None = None
    """A variable about which nothing may be assumed, beyond what the premises are `Under`."""
    on_all_outcomes: bool = False
    """Whether the premises must hold almost surely, and not only on an event that an assumption picks out."""
    assumes: tuple[Expr, ...] = ()
    hypotheses: tuple[Expr, ...] = ()
    """Those of the statement that the step uses."""

    @property
    def premises(self) -> list[Under]:
        return [need if isinstance(need, Under) else Under(need) for need in self.needs]


class Context(NamedTuple):
    """What a rule may look at."""

    setting: Setting
    lemmas: Sequence[Cited] = ()

    def integrable(self, *means: Expr) -> list[Expr]:
        """The premises that these means are finite. A law with finitely many atoms needs none."""
        return [] if self.setting.finite_laws else [node("finite", (each,)) for each in dict.fromkeys(means)]


class Cited(NamedTuple):
    """A proved statement, with the hypotheses that its proof used."""

    setting: Setting
    used: tuple[Expr, ...]


class Rule(Struct, frozen=True, tag_field="rule", tag=str.lower, forbid_unknown_fields=True, omit_defaults=True):
    def infer(self, context: Context) -> Inference:
        raise NotImplementedError


def inference_of(rule: Rule, context: Context) -> Inference:
    """Raises Unknown unless the rule applies, and all that it brings and concludes are whole, well-formed terms."""
    require(all(map(_stands_alone, terms_in(rule))), "the step brings a term that is not well formed")
    inference = rule.infer(context)
    claims = [inference.claim, *(premise.claim for premise in inference.premises)]
    require(all(claim.is_condition and _stands_alone(claim) for claim in claims), "a claim is not well formed")
    return inference


def conclude(inference: Inference, premises: Sequence[Fact], context: Context) -> Fact:
    """The conclusion, once the inference's pointwise goals are established too. Raises Unknown."""
    needs = inference.premises
    require([fact.claim for fact in premises] == [need.claim for need in needs], "the premises are not those needed")
    assumptions = frozenset(inference.assumes).union(
        *[fact.assumptions.difference(need.assuming) for fact, need in zip(premises, needs, strict=True)]
    )
    if inference.on_all_outcomes:
        require(not any(map(is_random, assumptions)), "a premise holds only on an event")
    if inference.fresh is not None:
        in_use = context.setting.variables.union(*[claim.variables for claim in (inference.claim, *assumptions)])
        require(inference.fresh.op == "var" and inference.fresh.value not in in_use, "the variable is not arbitrary")
    return Fact(inference.claim, assumptions)


def _stands_alone(term: Expr) -> bool:
    is_closed = term.op not in ("oo", "-oo") and not missing_binders(term)
    return is_closed and is_well_formed(term, LOGICAL) and all(map(_keeps_form_apart, parts(term)))


def _keeps_form_apart(part: Expr) -> bool:
    """`defined` and `finite` speak of a term's form, so no number may depend on them: equals must stay equals."""
    if part.op == "finite":
        return part.args[0].op in ("mean", "sum", "prod", "integral")
    return part.op != "if" or not any(each.op in ("defined", "finite") for each in parts(part.args[0]))


def may_stand_in(term: Expr, condition: Expr) -> list[Expr]:
    """The premises for putting a term in place of a variable. A variable is always defined, and a term need not be."""
    speaks_of_form = any(part.op == "defined" for part in parts(condition))
    return [node("defined", (term,))] if speaks_of_form and not is_total(term) else []
