"""What a statement lets its proof assume, and what the proof must show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property

from verify.errors import InputError
from verify.kernel import classes, laws
from verify.kernel.binders import MEANS, binder, fresh, has_means, in_scope, is_random, opaque_parts, opened
from verify.kernel.domain import Domain
from verify.kernel.meaning import Meaning, mean, writes_derivative
from verify.kernel.notation import WRITTEN
from verify.kernel.ranges import Range, integers
from verify.kernel.sorts import NAME, is_well_formed
from verify.kernel.statement import Family, Named, Statement, reading
from verify.kernel.terms import (
    COMPARISONS,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    TRUE,
    Comparison,
    Expr,
    call,
    conjuncts,
    negation,
    node,
    parts,
    var,
    walk,
)

_RELATIONS = (*COMPARISONS, ">", ">=")


class Setting:
    """Raises InputError if the statement means nothing."""

    def __init__(self, statement: Statement) -> None:
        _require_well_formed(statement)
        self.statement = statement
        self.meaning = meaning = Meaning(statement)
        self.conclusion = meaning.condition(statement.claim)
        self.lengths = {name: n for name in (*statement.vectors, *statement.random) if (n := meaning.length(name))}
        self.laws = {name: self._fixed(family.law) for name, family in statement.random.items() if family.law}
        self.classes = {
            name: classes.function_class(list(map(self._fixed, named)), writes_derivative(statement, name))
            for name, named in statement.functions.items()
        }
        ranges = [meaning.range(found).contains(var(name)) for name, found in statement.on.items()]
        if any(map(is_random, ranges)):
            raise InputError("the range of a variable under `on` cannot be random")
        ranges += [integers(ONE, None).contains(length) for length in self.lengths.values()]
        for op, families in (("entry", statement.vectors), ("random", statement.random)):
            ranges += [fact for name, family in families.items() for fact in self._declared(op, name, family)]
        self.stated = list(dict.fromkeys([*ranges, *map(meaning.condition, statement.given)]))
        """The declarations and the hypotheses. A random one holds almost surely."""
        self.of_classes = [fact for name, known in self.classes.items() for fact in classes.inequalities(name, known)]
        written = [self.conclusion, *self.stated, *self.of_classes]
        self.variables = frozenset(statement.on).union(
            *[term.variables for term in (*written, *self._links())],
            *[parameter.variables for law in self.laws.values() for parameter in law.parameters],
        )
        self.finiteness = list(dict.fromkeys(fact for term in written for fact in _finiteness(term)))
        """That each expectation written is finite."""
        self.hypotheses = frozenset([*self.stated, *self.of_classes, *self.finiteness])
        self.finite_laws = self._finite_laws_suffice(written)
        """Whether the proof may take the law to have finitely many atoms, so that every mean is finite."""

    def _links(self) -> list[Expr]:
        """The claim's comparisons. The conclusion has lost any that follow a plainly false one."""
        links = [link for link in conjuncts(self.statement.claim) if link.op in _RELATIONS]
        return [self.meaning.condition(link) for link in links]

    def _fixed(self, named: Named) -> Named:
        parameters = tuple(map(self.meaning.number, named.parameters))
        if any(map(is_random, parameters)):
            raise InputError(f"the parameters of {named} cannot be random")
        return Named(named.name, parameters)

    def _declared(self, op: str, name: str, family: Family) -> list[Expr]:
        i, length = var("%i"), self.lengths.get(name)
        x = node(op, (i,) if length else (), name)
        facts = [self.meaning.range(family.range).contains(x)]
        facts += laws.consequences(self.laws[name], x) if family.law else []
        if op == "entry" and any(map(is_random, facts)):
            raise InputError(f"{name} is not random, so its range cannot be")
        guard = integers(ONE, length).contains(i)
        return [
            binder("forall", i, fact, guard) if "%i" in fact.variables else fact for fact in facts if fact is not TRUE
        ]

    def _finite_laws_suffice(self, written: list[Expr]) -> bool:
        """By Richter's theorem, finitely many finite means are matched by a law with finitely many atoms.

        The argument can be repeated once: given one set of variables, or for each member of one independent group.
        """
        everything = [part for term in written for part in parts(term)]
        conditionings = {frozenset(part.args[1:]) for part in everything if part.op == "conditional"}
        return (
            len(conditionings) + len(self.statement.independent) <= 1
            and all(law.name in laws.TWO_POINT for law in self.laws.values())
            and all(_is_finite_binder(part) for part in everything if in_scope(part) and has_means(part))
        )

    @cached_property
    def pointwise(self) -> tuple[Domain, list[Comparison]] | None:
        """The domain and the comparisons of a statement that needs no logic, and None for any other."""
        statement, links = self.statement, conjuncts(self.statement.claim)
        if statement.random or statement.vectors or statement.functions or opaque_parts(*self._links(), *self.stated):
            return None
        if not all(link.op in _RELATIONS for link in links):
            return None
        number = self.meaning.number
        comparisons = [(number(link.args[0]), link.op, number(link.args[1])) for link in links]
        ranges = {name: self.meaning.range(found) for name, found in statement.on.items()}
        sides = [side for left, _, right in comparisons for side in (left, right)]
        sides += map(var, self.variables)  # even one that drops out of every formula
        return Domain(ranges, list(map(self.meaning.condition, statement.given)), sides), comparisons

    @cached_property
    def obligations(self) -> list[Expr]:
        """Together they say that the claim has a value. Inside a proof, what is undefined counts as 0."""
        return list(dict.fromkeys(self._definedness(self.conclusion)))

    def _definedness(self, expr: Expr) -> Iterator[Expr]:
        if expr.op in ("forall", "integer"):
            yield from self._of_opaque(expr)
        elif expr.op == "and" and any(part.is_condition for part in opaque_parts(expr)):
            yield from (fact for side in expr.args for fact in self._definedness(side))
        elif expr not in (INFINITY, MINUS_INFINITY):
            yield from self._of_evaluated(expr)
            if not all(map(_is_total, _pointwise_parts(expr))):
                yield node("defined", (expr,))

    def _of_evaluated(self, expr: Expr) -> Iterator[Expr]:
        """The obligations of the opaque parts, each only where its branch is taken."""
        if opaque_parts(expr) == [expr]:
            yield from self._of_opaque(expr)
        elif expr.op == "if":
            condition, then, otherwise = expr.args
            yield from self._of_evaluated(condition)
            for guard, branch in ((condition, then), (negation(condition), otherwise)):
                # A mean looks at every outcome, whichever branch this one takes.
                guard = TRUE if is_random(guard) and has_means(branch) else guard
                yield from (node("forall", (fact, guard)) for fact in self._of_evaluated(branch))
        elif opaque_parts(expr):
            yield from (fact for arg in expr.args for fact in self._of_evaluated(arg))

    def _of_opaque(self, part: Expr) -> Iterator[Expr]:
        for arg in part.args[in_scope(part) :]:
            yield from self._definedness(arg)
        yield from _in_body(part, self._definedness)
        if part.op in ("entry", "random") and part.args:
            yield integers(ONE, self.lengths[part.value]).contains(part.args[0])
        if part.op == "integral" or (part.op in ("sum", "prod") and part.args[2] is INFINITY):
            yield node("finite", (part,))

    @cached_property
    def ranges(self) -> dict[str, Range]:
        """Each variable's range as written. Without one, a length is a positive integer and anything else is real."""
        unranged = sorted(self.variables - self.statement.on.keys())
        lengths = [name for name in unranged if var(name) in self.lengths.values()]
        return {**self.statement.on, **dict.fromkeys(unranged, Range()), **dict.fromkeys(lengths, integers(ONE, None))}

    @cached_property
    def reading(self) -> str:
        return reading(self.statement, self.ranges, has_means=bool(self.finiteness))


def guard_of(part: Expr, k: Expr) -> Expr:
    """The condition that k is among the values over which a binder runs."""
    if part.op == "forall":
        return opened(part.args[1], k)
    lo, hi = part.args[1:]
    if part.op != "integral":
        return integers(lo, hi).contains(k)
    ends = [end for end in (lo, hi) if end not in (INFINITY, MINUS_INFINITY)]
    if len(ends) == 2:
        return Range(call("min", lo, hi), call("max", lo, hi)).contains(k)
    if not ends:
        return TRUE
    return call("<", ends[0], k) if INFINITY in (lo, hi) else call("<", k, ends[0])


def _in_body(part: Expr, facts_of: Callable[[Expr], Iterator[Expr]]) -> Iterator[Expr]:
    """The facts of a binder's body, each for all the values of its variable."""
    if in_scope(part):
        k = fresh("%", part.variables)
        guard = guard_of(part, k)
        for fact in facts_of(opened(part.args[0], k)):
            yield binder("forall", k, fact, guard)


def _finiteness(expr: Expr) -> Iterator[Expr]:
    if has_means(expr):
        if expr.op in MEANS:
            yield node("finite", (mean(expr.args[0]),))
        yield from _in_body(expr, _finiteness)
        for arg in expr.args[in_scope(expr) :]:
            yield from _finiteness(arg)


def _is_finite_binder(part: Expr) -> bool:
    """Whether it runs over finitely many values, the same for every outcome, and only its body holds a mean."""
    k = fresh("%", part.variables)
    guard = guard_of(part, k)
    conditions = conjuncts(guard)
    below = any(c.op == "<=" and c.args[1] is k and k.value not in c.args[0].variables for c in conditions)
    above = any(c.op == "<=" and c.args[0] is k and k.value not in c.args[1].variables for c in conditions)
    return node("integer", (k,)) in conditions and below and above and not is_random(guard) and not has_means(guard)


def _pointwise_parts(expr: Expr) -> list[Expr]:
    opaque = set(opaque_parts(expr))
    return [part for part in walk(expr, into=lambda e: () if e in opaque else e.args) if part not in opaque]


def _is_total(part: Expr) -> bool:
    total = ("num", "var", "pi", "add", "mul", "abs", "min", "max", "exp", "sin", "cos", "if")
    return part.op in total or part.is_condition or (part.op == "ipow" and part.value >= 0)


def _require_well_formed(statement: Statement) -> None:
    conditions = (statement.claim, *statement.given)
    for term in statement.formulas():
        is_sorted = term.is_condition == (term in conditions) and term not in (INFINITY, MINUS_INFINITY)
        if not (is_sorted and is_well_formed(term, WRITTEN)):
            raise InputError("the statement holds a term that is not well formed")
    written = [part.value for term in statement.formulas() for part in parts(term) if part.op == "var"]
    for name in (*statement.names(), *written, *(name for each in statement.let for name in each.parameters)):
        if not NAME.fullmatch(name):
            raise InputError(f"{name!r} is not a name")
    for name, times in Counter(statement.names()).items():
        if times > 1:
            raise InputError(f"{name} is declared twice")
    for found in (
        *statement.on.values(),
        *(each.range for each in (*statement.random.values(), *statement.vectors.values())),
    ):
        if found != Range.of_term(found.term):
            raise InputError(f"the range {found} is not well formed")
    if any(family.length is None or family.law for family in statement.vectors.values()):
        raise InputError("a vector needs a length, as in u in R^n")
    for group in statement.independent:
        for name in group:
            if name not in statement.random or group.count(name) > 1:
                raise InputError(f"{name} is listed as independent, so it must be declared under `random`, once")
        if not group or (len(group) == 1 and statement.random[group[0]].length is None):
            raise InputError("an independent group needs two random variables, or a random vector")
