import pytest
from msgspec import Struct, structs

from verify import Inequality
from verify.kernel import logic
from verify.kernel.binders import is_random, opaque_parts
from verify.kernel.logic.base import Cited, Context, inference_of
from verify.kernel.meaning import Meaning
from verify.kernel.terms import FALSE, ONE, ZERO, conjunction, conjuncts, node, var
from verify.kernel.theorem import Evidence, Step, check
from verify.prover.search.engine import Search
from verify.prover.statement import setting_of
from verify.syntax.grammar import Declared, Parser
from verify.syntax.ranges import RangeReader

DEFAULT_CLAIM = node("<=", (ZERO, ONE))


class LogicParser(Parser):
    """The statement language, and the three conditions that only a proof may write."""

    def named(self, token):
        if token.text in ("defined", "finite", "integer"):
            return node(token.text, tuple(self.listed(self.take("("), ")")))
        return super().named(token)


class Draft:
    """A proof written by hand, with text for the terms of its rules. Nothing is checked before `theorem`."""

    def __init__(self, claim="0 <= 1", cited=(), **declarations):
        self.setting = setting_of(Inequality(claim, **declarations))
        self.cited, self.steps, self.goals = list(cited), [], []
        self.context = Context(self.setting, [Cited(each.setting, each.used) for each in cited])

    def term(self, text):
        """The letters h, i, m and n may stand where a statement needs an integer. A proof is told nothing of that."""
        statement = self.setting.statement
        families = frozenset([*statement.random, *statement.vectors])
        known = Declared(families, frozenset(statement.functions), frozenset(statement.random), families)
        body, *clauses = text.split(" for all ")
        written = LogicParser(body, known).whole()
        for clause in clauses:
            ((name, found),) = RangeReader(known).ranges(clause).items()
            written = node("for_all", (written, found.as_term(var(name))))
        meaning = Meaning(statement)
        for letter in "himn":
            meaning.declare(var(letter), True)
        return conjunction(conjuncts(meaning.condition(written))) if written.is_condition else meaning.number(written)

    def read(self, value):
        if isinstance(value, logic.Replacement):
            return structs.replace(value, term=self.read(value.term))
        if isinstance(value, Struct):
            fields = {key: each for key, each in structs.asdict(value).items() if key not in ("name", "relation")}
            return structs.replace(value, **{key: self.read(each) for key, each in fields.items()})
        if isinstance(value, tuple):
            return tuple(map(self.read, value))
        return self.term(value) if isinstance(value, str) else value

    def inference(self, rule):
        return inference_of(self.read(rule), self.context)

    def by(self, rule, *premises, claim=None):
        """Add a step, and return its number. With a `claim`, the kernel is not asked what the rule gives."""
        if claim is None:
            inference = self.inference(rule)
            claim = inference.claim
            self.goals += inference.goals
        self.steps.append(Step(self.read(claim), self.read(rule), premises))
        return len(self.steps) - 1

    def assuming(self, rule):
        """Add a step whose premises are each assumed."""
        return self.by(rule, *[self.by(logic.Assume(need.claim)) for need in self.inference(rule).premises])

    def granting(self, rule, without=None):
        """The same, but a random premise is derived from an absurdity, so that it holds on all outcomes."""
        premises = []
        for need, _ in self.inference(rule).premises:
            if need is without:
                continue
            if is_random(need) and not any(part.is_condition for part in opaque_parts(need)):
                premises.append(self.assuming(logic.Pointwise(need, (FALSE,))))
            else:
                premises.append(self.by(logic.Assume(need)))
        return self.by(rule, *premises)

    def evidence(self, **fields):
        search = Search()
        lemmas = search.lemmas([goal for goal in self.goals if search.prove(goal, 60)])
        # The last step proves the default claim, which leaves the steps before it free to show anything.
        steps = [*self.steps, Step(DEFAULT_CLAIM, logic.Pointwise(DEFAULT_CLAIM), ())]
        cited = [each.evidence for each in self.cited]
        return Evidence(self.setting.statement, True, lemmas=lemmas, steps=steps, cited=cited)._replace(**fields)

    def theorem(self, **fields):
        return check(self.evidence(**fields))


@pytest.fixture(scope="session")
def draft():
    return Draft
