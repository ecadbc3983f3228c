"""Best-first search over goals, each of which needs all the premises of any one of its plans."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field

from verify.kernel.budget import Overdrawn, allowance, spend, spent
from verify.kernel.check import Lemma
from verify.kernel.goals import Goal, Unknown, is_definedness
from verify.kernel.rules import Branches, Case, Closure, Faces, Split
from verify.kernel.smoothness import has_branches, is_evident, shows_its_sign
from verify.prover.search.forms import Plan, factoring
from verify.prover.search.numeric import at_once
from verify.prover.search.regions import singularity_step
from verify.prover.search.sampling import plausible, size
from verify.prover.search.strategy import Offer, offers

_HEAVIEST_GOAL = 30_000
_LEAST_PRICE = 0.04
"""For each level of depth, so that no endless descent comes free."""
_REWARD = 0.2
"""What each premise that is proved takes off the price of the next."""
_STEPS_PER_TURN = 12_000


@dataclass(eq=False)
class _Node:
    goal: Goal
    original: bool
    depth: int
    waiting: list[_Attempt] = field(default_factory=list)
    """The attempts that need this goal next."""
    attempts: list[_Attempt] = field(default_factory=list)
    parked: list[tuple[float, Offer]] = field(default_factory=list)
    """Offers that came up while nothing needed this goal."""
    delay: float = 0
    """What is added to the price of its offers, since a simpler goal has taken its place."""


@dataclass(eq=False)
class _Attempt:
    owner: _Node
    lemmas: list[tuple[Lemma, list[Goal]]]
    left: list[Goal]
    price: float
    original: bool


class Search:
    def __init__(self, accepts: Callable[[Lemma], bool] = lambda lemma: True) -> None:
        self._accepts = accepts
        self._nodes: dict[Goal, _Node] = {}
        self._proved: dict[Goal, tuple[Lemma, list[Goal]]] = {}
        self._queue: list[tuple[float, int, _Node, Offer, float]] = []
        self._ticket = itertools.count()
        self._target: Goal | None = None

    def has_proved(self, claim: Goal) -> bool:
        return claim in self._proved or is_evident(claim)

    def prove(self, claim: Goal, steps: float | None = None) -> bool:
        """Work on the goal for up to `steps` more. A later call goes on from there. Raises Exhausted."""
        if self.has_proved(claim):
            return True
        self._target, stop = claim, math.inf if steps is None else spent() + steps
        self._wake(self._node(claim, 0, original=True, depth=0), set())
        while self._queue and claim not in self._proved and spent() < stop:
            price, _, node, offer, delay = heapq.heappop(self._queue)
            if delay < node.delay:
                self._push(price + node.delay - delay, node, offer)
            elif self._is_needed(node, set()):
                self._take(price, node, offer)
            else:
                node.parked.append((price, offer))
        return claim in self._proved

    def lemmas(self, goals: Iterable[Goal]) -> list[Lemma]:
        """The proof of proved goals, each lemma after those that it rests on."""
        needed, stack = set(), list(goals)
        while stack:
            if (claim := stack.pop()) in self._proved and claim not in needed:
                needed.add(claim)
                stack += self._proved[claim][1]
        return [lemma for claim, (lemma, _) in self._proved.items() if claim in needed]

    def open_goal(self, claim: Goal) -> Goal:
        """The part of an unproved goal that stayed open, after the steps that only divide its domain."""
        seen = set()
        while claim not in seen and (node := self._nodes.get(claim)) and node.attempts:
            seen.add(claim)
            dividing = (Case, Closure, Faces, *((Split, Branches) if has_branches(claim.expr) else ()))
            attempt = next((each for each in node.attempts if isinstance(each.lemmas[0][0].step, dividing)), None)
            if attempt and attempt.left:
                claim = attempt.left[-1]
        return claim

    def _push(self, price: float, node: _Node, offer: Offer) -> None:
        heapq.heappush(self._queue, (price, next(self._ticket), node, offer, node.delay))

    def _node(self, claim: Goal, price: float, original: bool, depth: int) -> _Node:
        if claim not in self._nodes:
            node = self._nodes[claim] = _Node(claim, original, depth)
            spend(5)
            with suppress(Unknown, Overdrawn), allowance(_STEPS_PER_TURN):
                for offer in offers(claim, original):
                    self._push(max(depth * _LEAST_PRICE, price + offer.price), node, offer)
        return self._nodes[claim]

    def _wake(self, node: _Node, seen: set[_Node]) -> None:
        if node not in seen and node.goal not in self._proved:
            seen.add(node)
            while node.parked:
                price, offer = node.parked.pop()
                self._push(price, node, offer)
            for attempt in node.attempts:
                if attempt.left and attempt.left[-1] in self._nodes:
                    self._wake(self._nodes[attempt.left[-1]], seen)

    def _is_needed(self, node: _Node, seen: set[_Node]) -> bool:
        if node in seen or node.goal in self._proved:
            return False
        seen.add(node)
        return node.goal == self._target or any(self._is_needed(attempt.owner, seen) for attempt in node.waiting)

    def _take(self, price: float, node: _Node, offer: Offer) -> None:
        plan, attempt, start = None, None, spent()
        spend(1 + size(node.goal.expr) / 50)
        with suppress(Unknown, Overdrawn), allowance(_STEPS_PER_TURN):
            if (plan := next(offer.plans, None)) and all(map(self._accepts, plan)):
                attempt = self._attempt(node, plan, price, offer)
        if plan is not None:  # a tactic that proves costly waits longer for its next turn
            self._push(price + offer.rise + (spent() - start) / offer.patience, node, offer)
        if attempt:
            node.attempts.append(attempt)
            node.delay = max(node.delay, offer.supersedes)
            self._advance(attempt)

    def _attempt(self, node: _Node, plan: Plan, price: float, offer: Offer) -> _Attempt | None:
        """The plan with its premises worked out, unless the kernel declines a step or a premise looks false."""
        pending, lemmas, left = list(plan), [], []
        covered = {lemma.goal for lemma in plan}
        for lemma in pending:
            premises = lemma.step.premises(lemma.goal)
            if node.goal in premises or max((size(p.expr) for p in premises), default=0) > _HEAVIEST_GOAL:
                return None
            new = [p for p in dict.fromkeys(premises) if p not in covered and p not in self._proved]
            covered.update(new)
            settled = {p: step for p in new if (has_branches(p.expr) or not p.box.is_open) and (step := at_once(p))}
            pending += [Lemma(*each) for each in settled.items()]
            new = [p for p in new if p not in settled]
            if not all(map(plausible, reversed(new))):
                return None
            lemmas.append((lemma, premises))
            for premise in itertools.filterfalse(is_evident, new):
                if not offer.keeps_form and _is_smooth_part(premise) and (factored := factoring(premise)):
                    pending.append(Lemma(premise, factored))
                else:
                    left.append(premise)
        return _Attempt(node, lemmas, left, price, node.original and offer.divides)

    def _advance(self, attempt: _Attempt) -> None:
        ready = [attempt]
        while ready:
            attempt = ready.pop()
            while attempt.left and attempt.left[-1] in self._proved:
                attempt.left.pop()
                attempt.price -= _REWARD
            if attempt.owner.goal in self._proved:
                continue
            if attempt.left:
                premise = attempt.left[-1]
                growth = math.log2((size(premise.expr) + 30) / (size(attempt.owner.goal.expr) + 30))
                price = attempt.price + max(growth / 2, -0.4)
                fewer_variables = len(premise.box) < len(attempt.owner.goal.box)
                node = self._node(premise, max(0, price - fewer_variables), attempt.original, attempt.owner.depth + 1)
                node.waiting.append(attempt)
                self._wake(node, set())
            else:
                for claim in self._record(attempt):
                    ready += self._nodes[claim].waiting if claim in self._nodes else []

    def _record(self, attempt: _Attempt) -> list[Goal]:
        """Enter the attempt's lemmas, each once its premises are in."""
        recorded = []
        for _ in attempt.lemmas:
            for lemma, premises in reversed(attempt.lemmas):
                if lemma.goal not in self._proved and all(map(self.has_proved, premises)):
                    self._proved[lemma.goal] = lemma, premises
                    recorded.append(lemma.goal)
        return recorded


def _is_smooth_part(claim: Goal) -> bool:
    if has_branches(claim.expr) or not claim.box.is_open or is_definedness(claim):
        return False
    return singularity_step(claim) is None and not shows_its_sign(claim)
