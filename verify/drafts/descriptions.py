"""Hypotheses in words: "a positive integer n", "X is a random variable in [0,1] with mean μ", "f is convex"."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verify.drafts.clauses import FORMULA
from verify.drafts.facts import Condition, Content, Declaration, Independence, Meaning, Sort
from verify.drafts.prose import Prose
from verify.syntax.latex import chains
from verify.syntax.latex.chains import Subject
from verify.syntax.latex.cursor import split
from verify.syntax.latex.grammar import Reader
from verify.syntax.latex.scope import Scope
from verify.syntax.latex.sets import read_law, read_set
from verify.syntax.latex.tokens import Token, Unread, source
from verify.syntax.latex.tree import ONE, ZERO, Node, call, infix, name, number

_SIGNS = {"positive": ">", "nonnegative": ">=", "negative": "<", "nonpositive": "<=", "nonzero": "!="}
_CLASSES = {"convex": "convex", "concave": "concave", "increasing": "increasing", "nondecreasing": "increasing"}
_CLASSES |= {"decreasing": "decreasing", "nonincreasing": "decreasing"}
_SCALED_CLASSES = {"lipschitz": "lipschitz", "smooth": "smooth", "strongly convex": "strongly_convex"}
_COMPARED = {"at least": ">=", "at most": "<=", "greater than": ">", "larger than": ">", "less than": "<"}
_COMPARED |= {"smaller than": "<"}
_COMPARATIVE = "|".join(_COMPARED)
_MEANINGS = {
    r"lambert": "lambertw",
    r"digamma": "digamma",
    r"(?<!di)(?<!incomplete )gamma function": "Gamma",
    r"(?:cdf|distribution function) of (?:the |a )?standard (?:normal|gaussian)": "Phi",
    r"standard (?:normal|gaussian) (?:cdf|cumul|distribution function)": "Phi",
    r"sigmoid|logistic function": "sigmoid",
}
_FOREIGN = (
    r"matri(?:x|ces)|operators?|(?:sub)?sets?|events?|complex numbers?|graphs?|tensors?|spaces?|class(?:es)?|measures?"
)

_ADJECTIVE = (
    r"(?:strictly|monotonically|mutually|twice|continuously|arbitrary|fixed|given|finite|real-valued|real|natural|whole"
    r"|integer|independent|iid|identically distributed|differentiable|continuous|standard|gaussian|normal|rademacher"
    r"|zero-mean|mean-zero|cent(?:er|r)ed|unit|probability|(?:square-)?integrable|sub-?gaussian|non-?(?:negative|positive"
    r"|zero|decreasing|increasing)|positive|negative|convex|concave|increasing|decreasing"
    r"|@\d+ -(?:lipschitz(?: continuous)?|smooth|strongly[ -]convex|sub-?gaussian)"
    r"|\d+-(?:lipschitz|smooth|sub-?gaussian))"
)
_ADJECTIVES = rf"{_ADJECTIVE}(?: (?:, |and |, and )?{_ADJECTIVE})*"
_NOUN = r"(?:(?:random variable|number|real|integer|constant|scalar|parameter|function|vector|sequence)s?)"
_PHRASE = rf"(?:(?:{_ADJECTIVES} )?{_NOUN}(?: of (?:{_ADJECTIVES} )?{_NOUN})?|{_ADJECTIVES})(?![\w-])"
_RUN = r"[#@]\d+(?: (?:,|and|, and) [#@]\d+(?! -))*"
_TAIL = (
    r"(?: (?:(?:(?:taking|with|(?:that )?takes?) (?:its )?values? |supported |bounded |lying )?"
    r"(?:in|on) (?:the interval )?@\d+"
    r"|(?:with|and) (?:finite )?(?:mean|expectation|variance prox(?:y|ies)|variance|parameter)(?: [@#]\d+| zero)?"
    rf"|(?:{_COMPARATIVE}) (?:@\d+|\d+)|between @\d+ and @\d+|almost surely|as(?! #)))*"
)
_PATTERNS = (
    re.compile(
        rf"(?P<run>{_RUN})(?P<early>{_TAIL}) (?:be|is|are) (?P<article>(?:an?|any|two|three|both) )?"
        rf"(?:(?P<named_law>@\d+) (?=random))?(?P<phrase>{_PHRASE})(?P<tail>{_TAIL})"
        r"(?: (?:following |with |drawn from )?(?:an? |the )?(?:law |distribution )?(?P<law>@\d+)(?: distribution)?)?"
    ),
    re.compile(rf"(?<![\w-])(?P<phrase>{_PHRASE}) (?P<run>{_RUN})(?! -)(?P<tail>{_TAIL})"),
    re.compile(
        rf"(?P<run>@\d+)(?: (?:be|is|are|lies?))?(?P<phrase>)"
        rf"(?= (?:takes? values? )?(?:in|between|{_COMPARATIVE}) @)(?P<tail>{_TAIL})"
    ),
)
_FOREIGN_PATTERNS = (
    re.compile(rf"(?P<run>{_RUN}) (?:be|is|are|denotes?) (?:(?!of |in |on )[\w@-]+ ){{0,4}}?(?P<noun>{_FOREIGN})\b"),
    re.compile(rf"\b(?:an?|the|any|all|two|\w+(?:ic|ite|ble)) (?P<noun>{_FOREIGN}) (?P<run>{_RUN})"),
)


@dataclass
class Description:
    text: str
    phrase: str
    tail: str
    formulas: list[str]
    """Those that name its subjects."""
    law: str = ""


def descriptions(text: str) -> tuple[list[Description], str]:
    """Those of a clause, and the clause without their words."""
    found = []

    def taken(match: re.Match[str]) -> str:
        parts, formulas = match.groupdict(""), FORMULA.findall(match["run"])
        is_plural = re.search(rf"{_NOUN}(?<=s)\b| are ", match[0]) is not None
        is_shared = is_plural or (
            not re.search(_NOUN, parts["phrase"])
            and not parts.get("article")
            and " is " not in match[0]
            and "#" not in match["run"]
        )
        own = formulas if is_shared else formulas[-1:] if "early" in parts else formulas[:1]
        tail = parts.get("early", "") + parts["tail"]
        found.append(Description(match[0], parts["phrase"], tail, own, parts.get("law") or parts.get("named_law", "")))
        return f"{match['run']} {' '.join(re.findall(r'#[0-9]+', tail))}"

    # "A random variable X with mean μ is sub-Gaussian" holds two descriptions of X.
    for pattern in _PATTERNS:
        text = pattern.sub(taken, text)
    return found, text


def subjects(word: str, prose: Prose, scope: Scope) -> list[Subject]:
    r"""The names that a formula is about: `x, y`, `0 < \delta < 1`, `f: R \to R`, `f(x)`, `(a_t)_{t=1}^T`."""
    chain = prose.chain(word)
    for member in chain.members[:2] if len(chain.members) > 2 or len(chain.members[0]) < 4 else chain.members[:1]:
        named = split(member, ":")[0][0]
        if found := named and chains.subjects(named, scope):
            if found[0].name not in ("e", "pi") or len(chain.members) < 3:
                return found
        elif sequence := re.fullmatch(r"(?:\(|\\\{)(\\?\w+)_\{(\w)\}(?:\)|\\\})_\{\2=1\}\^\{(\w)\}", source(named)):
            return [Subject(sequence[1].lstrip("\\"), name(sequence[3]))]
        elif defined := chains.head(
            [each for each in named if each.text != r"\cdot"][: -2 if source(named).endswith(r"(\cdot)") else None],
            scope,
        ):
            return [Subject(defined[0])]
    return []


def meanings(text: str, prose: Prose, scope: Scope) -> Iterator[tuple[Content, str]]:
    """Letters for special functions, and objects that are no numbers; each with the words that say so."""
    for words, function in _MEANINGS.items():
        named = rf"(?:the )?(?:[\w'-]+ ){{0,4}}?(?:{words})(?: @\d+)?[\w -]*?(?:function|$|(?= ,))"
        found = re.search(rf"([#@]\d+) (?:is|be|denotes?|for) {named}", text)
        found = found or re.search(rf"(?:{words})(?: function)? ([#@]\d+)", text)
        if found and source(prose.chain(found[1]).signs) in ("", r"\to"):
            yield from ((Meaning(each.name, function), found[0]) for each in subjects(found[1], prose, scope))
    for pattern in _FOREIGN_PATTERNS:
        for found in pattern.finditer(text):
            run = FORMULA.findall(found["run"])
            for word in (
                run if found["noun"].endswith("s") else run[-1:] if pattern is _FOREIGN_PATTERNS[0] else run[:1]
            ):
                for each in subjects(word, prose, scope):
                    yield Declaration(each.name, "foreign", detail=found["noun"]), ""


def deviation(variance: Node) -> Iterator[Condition]:
    """To call a variance σ² is to take σ positive."""
    if variance.op == "^" and variance.args[0].op == "name" and variance.args[1] == number(2):
        yield Condition(infix(variance.args[0], ">", ZERO))


class Describer:
    """Turns a description into facts. Raises Unread if some of it says more than they would."""

    def __init__(self, description: Description, prose: Prose, scope: Scope) -> None:
        self.description, self.prose, self.scope = description, prose, scope
        self.phrase = re.sub(r"\b(non|sub)-", r"\1", description.phrase).replace("strongly-", "strongly ")
        self.words = set(self.phrase.split())
        self.token = prose.chain(description.formulas[0]).token

    def facts(self) -> Iterator[Content]:
        named = [subjects(word, self.prose, self.scope) for word in self.description.formulas]
        if not all(named):
            raise Unread("the subject of these words is not a name", self.token)
        everyone = [subject for each in named for subject in each]
        for subject in everyone:
            yield from self._function(subject) if self._is_function(subject) else self._quantity(subject)
        if self.words & {"independent", "iid"} and (len(everyone) > 1 or everyone[0].length):
            yield Independence(tuple(subject.name for subject in everyone))
        if self.words & {"iid", "identically"} and not self._law():
            self.scope.assume("that the variables are identically distributed was not used")

    def _is_function(self, subject: Subject) -> bool:
        is_said = re.search(r"function|convex|concave|lipschitz|smooth|differentiable|continuous", self.phrase)
        is_monotone = not self.words.isdisjoint(_CLASSES) and "sequence" not in self.phrase and not subject.length
        return "random" not in self.words and bool(is_said or is_monotone or subject.name in self.scope.functions)

    def _value(self, word: str) -> Node:
        if word[0] not in "#@":
            return ZERO if word == "zero" else number(word)
        chain = self.prose.chain(word)
        return chains.expression(chain.members[0], self.scope, chain.token)

    def _function(self, subject: Subject) -> Iterator[Content]:
        classes = [_CLASSES[word] for word in sorted(self.words) if word in _CLASSES]
        for parameter, kind in re.findall(r"(@?\d+) ?-(lipschitz|smooth|strongly convex)", self.phrase):
            classes.append(f"{_SCALED_CLASSES[kind]}({self._value(parameter)})")
            if (constant := self._value(parameter)).op == "name":
                yield Condition(infix(constant, ">", ZERO))
        classes += ["nonnegative"] * bool(self.words & {"positive", "nonnegative"})
        if re.search(r"\b(?:in|on)\b", self.description.tail):
            yield Declaration(subject.name, "foreign", detail="function with a domain of its own")
        if self.description.tail or self.words & {"strictly", "positive", "continuous", "differentiable", "negative"}:
            self.scope.assume(f"not all that is said of the function {subject.name} was used")
        yield Declaration(subject.name, "function", detail=", ".join(classes))

    def _law(self) -> str:
        if self.description.law:
            chain = self.prose.chain(self.description.law)
            return str(read_law(chain.tokens, self.scope, chain.token))
        if self.words & {"gaussian", "normal"}:
            said = dict(re.findall(r"(mean|variance) ([@#]\d+|zero)", self.description.tail))
            said = {"mean": "0", "variance": "1"} if "standard" in self.words else said
            said |= {"mean": "0"} if re.search("mean|cent", self.phrase) else {}
            if len(said) == 2:
                return str(call("Normal", self._value(said["mean"]), self._value(said["variance"])))
            self.scope.assume("a Gaussian law without its parameters was not used")
        return "Rademacher" if "rademacher" in self.words else ""

    def _quantity(self, subject: Subject) -> Iterator[Content]:
        is_random = re.search(r"random|gaussian|normal|rademacher|independent|iid|mean|cent", self.phrase) is not None
        is_integer = re.search(r"integer|natural|whole", self.phrase) is not None
        length, law = subject.length, self._law()
        if length is None and re.search("vector|sequence", self.phrase) and subject.name not in self.scope.vectors:
            if "sequence" in self.phrase or is_random:
                raise Unread("a sequence is read only with its length, as a_1, …, a_n", self.token)
            self.scope.measured.add(subject.name)
        is_vector = length is not None or subject.name in self.scope.vectors | self.scope.measured
        x = Node("entry", (name("i"),), subject.name) if is_vector else name(subject.name)
        ranges = (("i", None),) if is_vector else ()
        sort: Sort = "random" if is_random else "vector" if is_vector else "integer" if is_integer else "number"
        sort = "real" if sort == "number" and "real" in self.phrase else sort
        yield Declaration(subject.name, sort, length, law, "natural" in self.words)
        if (is_integer and sort != "integer") or not self.words.isdisjoint(_CLASSES):
            self.scope.assume(f"not all that is said of {subject.name} was used")
        conditions = [infix(x, _SIGNS[word], ZERO) for word in sorted(self.words) if word in _SIGNS]
        conditions += [infix(x, ">=", ZERO)] * bool(self.words & {"natural", "probability"})
        conditions += [infix(Node("E", (x,)), "==", ZERO)] * bool(re.search("mean|cent", self.phrase) and not law)
        for node in [*conditions, *self._tail(x, bool(law))]:
            yield Condition(node, ranges)
        for word in re.findall(r"(?:variance|proxy) (@\d+)", self.description.tail) if not is_vector else ():
            yield from deviation(self._value(word))
        yield from (
            Condition(infix(name(x), ">", ZERO))
            for x in re.findall(r"^Normal\(.*, (\w+)\^2\)$", law)
            if not x.isdecimal()
        )
        if "probability" in self.words and is_vector:
            yield Condition(infix(call("sum", name(subject.name)), "==", ONE))
        if "unit" in self.words:
            yield Condition(infix(call("norm", name(subject.name)), "==", ONE))
        if "subgaussian" in self.phrase:
            yield from self._subgaussian(x, ranges)

    def _tail(self, x: Node, has_law: bool) -> Iterator[Node]:
        tail = self.description.tail
        for word in re.findall(r"(?:in|on|interval) (@\d+)", tail):
            within = read_set(self.prose.chain(word).tokens, self.scope, self.token)
            if within.is_integer or within.length:
                raise Unread("this set is read only after ∈", self.token)
            yield from within.conditions(x)
        for lo, hi in re.findall(r"between (@\d+) and (@\d+)", tail):
            self.scope.assume("“between” was taken to allow the ends")
            yield from (infix(x, ">=", self._value(lo)), infix(x, "<=", self._value(hi)))
        for words, word in re.findall(rf"({_COMPARATIVE}) (@?\d+)", tail):
            yield infix(x, _COMPARED[words], self._value(word))
        for kind, word in re.findall(r"(mean|expectation|variance) ([@#]\d+|zero)", tail) if not has_law else ():
            yield infix(self._value(word), "==", Node("Var" if kind == "variance" else "E", (x,)))

    def _subgaussian(self, x: Node, ranges: Sequence[tuple[str, None]]) -> Iterator[Condition]:
        """Authors differ on the parameter, so this is the usual reading, with a doubt."""
        if scale := re.search(r"(@?\d+) ?-subgaussian", self.phrase):
            proxy = self._value(scale[1])
            proxy = proxy if proxy.op == "^" else infix(proxy, "^", number(2))
        elif found := re.search(r"(prox\w+|parameter) (@\d+)", self.description.tail):
            proxy = self._proxy(self.prose.chain(found[2]).tokens, x)
            proxy = proxy if found[1] != "parameter" or proxy.op == "^" else infix(proxy, "^", number(2))
        else:
            raise Unread("sub-Gaussian is read only with its parameter", self.token)
        s = name("s_0")
        growth = Node("E", (call("exp", infix(s, "*", infix(x, "-", Node("E", (x,))))),))
        limit = call("exp", infix(infix(proxy, "*", infix(s, "^", number(2))), "/", number(2)))
        self.scope.assume(f"sub-Gaussian was taken to mean {growth} <= {limit}")
        yield Condition(infix(growth, "<=", limit), ((s.value, None), *ranges))
        yield from () if ranges else deviation(proxy)

    def _proxy(self, tokens: Sequence[Token], x: Node) -> Node:
        r"""A number; or the i-th of a list such as \sigma_1^2, \dots, \sigma_n^2."""
        first, *others = split(tokens, ",")[0]
        if others and x.op == "entry":
            first = [token.spelt("i") if token.text == "1" else token for token in first]
        reader = Reader(first, self.scope, self.token)
        reader.bound = ("i",) if x.op == "entry" else ()
        return reader.whole()
