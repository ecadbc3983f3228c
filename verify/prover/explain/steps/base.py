"""The table of the words for each rule, and the phrases that they share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from verify.kernel.goals import Goal
from verify.kernel.terms import Expr
from verify.prover.explain.narrator import Narrator, Teller, sign
from verify.prover.explain.script import Line, Part

TELLERS: dict[type, Teller] = {}


def tells(rule: type) -> Callable[[Teller], Teller]:
    return lambda teller: TELLERS.setdefault(rule, teller)


def it_is_enough(n: Narrator, h: Expr, claim: Goal, reason: str = "") -> str:
    return f"{f'By {reason},' if reason else 'So'} it is enough that {n.say(h, *sign(claim.strict))}."


def arguments(n: Narrator, premises: Iterable[Goal]) -> Iterator[Line]:
    """The proofs of goals that have just been stated, each under a name."""
    for premise in dict.fromkeys(premises):
        if n.takes_words(premise) and premise not in n.told:
            name = n.name()
            yield Part(f"To see that {n.define(name, premise, *sign(premise.strict))}", n.lines(premise, name))
