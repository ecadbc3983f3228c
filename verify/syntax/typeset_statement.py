"""A whole statement as LaTeX: as one formula, or in words as a paper would state it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from fractions import Fraction
from itertools import groupby

from verify.kernel.ranges import Range
from verify.kernel.reading import ATOM
from verify.kernel.setting import Setting
from verify.kernel.statement import Family, Let, Named
from verify.kernel.terms import Expr, conjuncts, deep_recursion, parts
from verify.syntax.line_breaks import displayed
from verify.syntax.typeset import LATEX_RELATIONS, LatexPrinter

_CLASSES = {"increasing": "nondecreasing", "decreasing": "nonincreasing", "lipschitz": "Lipschitz"}
_CLASSES |= {"strongly_convex": "strongly convex", "bilipschitz": "bi-Lipschitz"}
_RUNS = "a run in braces holds only the integers between its ends"


def vectors_of(setting: Setting) -> set[str]:
    """Those declared, and those defined entry by entry from them."""
    vectors = set(setting.lengths)
    for let in setting.statement.let:
        printer = LatexPrinter(vectors=vectors)
        if not let.parameters and printer.at(let.formula, let.formula) is not let.formula:
            vectors.add(let.name)
    return vectors


class StatementPrinter(LatexPrinter):
    def __init__(self, setting: Setting, decimals: Collection[Fraction] = ()) -> None:
        super().__init__(decimals, vectors_of(setting))
        self.setting, self.statement = setting, setting.statement

    def formula(self) -> str:
        with deep_recursion():
            notes = [*self.ranges(self.setting.ranges), *self.families(self.statement.vectors)]
            notes += [rf"\text{{random }} {each}" for each in self.families(self.statement.random)]
            notes += [rf"{self.names(group)} \text{{ independent}}" for group in self.statement.independent]
            for name, classes in self.statement.functions.items():
                notes += [rf"{self.name(name)}\ " + r",\ ".join(map(self.named, classes))] if classes else []
            notes += [*map(self.show, self.statement.given), *map(self.definition, self.statement.let)]
            notes += [rf"\text{{{_RUNS}}}"] * self.setting.meaning.has_loose_run
            return self.chain(self.statement.claim) + (r",\qquad " + r",\ ".join(notes) if notes else "")

    def in_words(self) -> str:
        with deep_recursion():
            objects = [
                f"${each}$" for each in (*self.ranges(self.setting.ranges), *self.families(self.statement.vectors))
            ]
            sentences = [f"Let {_listed(objects)}."] if objects else []
            for each, (family, members) in zip(
                self.families(self.statement.random), groupby(self.statement.random.values()), strict=True
            ):
                noun = "random vector" if family.length else "random variable"
                sentences.append(f"Let ${each}$ be {f'{noun}s' if len(list(members)) > 1 else f'a {noun}'}.")
            for group in self.statement.independent:
                whose = "the entries of " * (len(group) == 1)
                sentences.append(f"Assume that {whose}${self.names(group)}$ are independent.")
            for name, classes in self.statement.functions.items():
                kind = _listed([self.adjective(each) for each in classes]) if classes else "any function"
                sentences.append(rf"Let ${self.name(name)}\colon \mathbf{{R}} \to \mathbf{{R}}$ be {kind}.")
            sentences += (
                [f"Define {_listed([f'${self.definition(let)}$' for let in self.statement.let])}."]
                if self.statement.let
                else []
            )
            given = [
                f"${self.show(each)}$".replace(r" \text{ for all } ", "$ for all $") for each in self.statement.given
            ]
            sentences += [f"Suppose that {', and that '.join(given)}."] if given else []
            has_means = any(
                part.op in ("expectation", "variance", "covariance")
                for term in self.statement.formulas()
                for part in parts(term)
            )
            sentences += ["Each expectation is taken to be finite."] * has_means
            sentences += [f"Here {_RUNS}."] * self.setting.meaning.has_loose_run
            return "\n".join(
                [*sentences, "Then" if sentences else "We have", displayed(self.chain(self.statement.claim) + ".")]
            )

    def chain(self, claim: Expr) -> str:
        """Links that share a side are shown as one chain."""
        shown, last = "", None
        for link in conjuncts(claim):
            separator = r",\quad " if shown else ""
            if link.op not in LATEX_RELATIONS:
                shown, last = (
                    shown + separator + (self.show(link) if link is claim else self.bracketed(self.show(link))),
                    None,
                )
                continue
            left, right = link.args
            shown += "" if left is last else separator + self.show(left)
            shown, last = f"{shown} {LATEX_RELATIONS[link.op]} {self.show(right)}", right
        return shown

    def names(self, names: Collection[str]) -> str:
        return ", ".join(map(self.name, names))

    def ranges(self, ranges: Mapping[str, Range]) -> list[str]:
        runs = groupby(ranges, ranges.__getitem__)
        return [rf"{self.names(list(names))} \in {self.range(found.term)}" for found, names in runs]

    def families(self, families: Mapping[str, Family]) -> list[str]:
        shown = []
        for family, names in groupby(families, families.__getitem__):
            entries = rf"\sim {self.named(family.law)}" if family.law else rf"\in {self.range(family.range.term)}"
            shown.append(
                f"{self.names(list(names))} {entries}" + (f"^{self.script(family.length)}" if family.length else "")
            )
        return shown

    def definition(self, let: Let) -> str:
        parameters = f"({self.names(let.parameters)})" if let.parameters else ""
        return f"{self.name(let.name)}{parameters} = {self.show(let.formula)}"

    def named(self, named: Named) -> str:
        word = r"\mathcal{N}" if named.name == "Normal" else rf"\mathrm{{{named.name}}}".replace("_", r"\ ")
        return word + (self.bracketed(self.listed(named.parameters)) if named.parameters else "")

    def adjective(self, named: Named) -> str:
        word = _CLASSES.get(named.name, named.name)
        if len(named.parameters) > 1:
            return f"$({self.listed(named.parameters)})$-{word}"
        return f"${self.show(named.parameters[0], ATOM)}$-{word}" if named.parameters else word


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
