"""The logic above the pointwise rules: facts about integers, sums, functions and distributions.

`docs/logic.md` gives the argument for each rule. Their fields are part of the certificate format.
"""

from verify.kernel.logic.base import Fact, Inference, Rule, Under, conclude
from verify.kernel.logic.citation import Cite, Replacement
from verify.kernel.logic.expectation import Dominated, Exchange, Factorise, Tail, Tower
from verify.kernel.logic.integers import Discrete, Induct, Rounding, Whole
from verify.kernel.logic.linear import CauchySchwarz, Monotone, Vanishing
from verify.kernel.logic.pointwise import Limit, Pointwise
from verify.kernel.logic.structural import (
    Antisymmetry,
    Assume,
    Cases,
    Congruence,
    Conjoin,
    Generalise,
    Hypothesis,
    Instance,
    Project,
)
from verify.kernel.logic.sums import Attained, Constant, Empty, Member, Unfold

LogicRule = (
    Hypothesis
    | Assume
    | Cases
    | Conjoin
    | Project
    | Generalise
    | Instance
    | Congruence
    | Antisymmetry
    | Pointwise
    | Limit
    | Cite
    | Whole
    | Discrete
    | Rounding
    | Induct
    | Monotone
    | CauchySchwarz
    | Vanishing
    | Unfold
    | Empty
    | Constant
    | Member
    | Attained
    | Tower
    | Factorise
    | Exchange
    | Dominated
    | Tail
)

__all__ = [
    "Antisymmetry",
    "Assume",
    "Attained",
    "Cases",
    "CauchySchwarz",
    "Cite",
    "Congruence",
    "Conjoin",
    "Constant",
    "Discrete",
    "Dominated",
    "Empty",
    "Exchange",
    "Fact",
    "Factorise",
    "Generalise",
    "Hypothesis",
    "Induct",
    "Inference",
    "Instance",
    "Limit",
    "LogicRule",
    "Member",
    "Monotone",
    "Pointwise",
    "Project",
    "Replacement",
    "Rounding",
    "Rule",
    "Tail",
    "Tower",
    "Under",
    "Unfold",
    "Vanishing",
    "Whole",
    "conclude",
]
