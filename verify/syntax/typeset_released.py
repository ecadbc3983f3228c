"""A claim as the first release typeset it. Its reports show statements so, and `replay` compares them. Frozen."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.kernel.domain import Domain
from verify.kernel.reading import ATOM, LOGIC, SUM, Printer
from verify.kernel.terms import COMPARISONS, ONE, TRUE, Comparison, Expr, deep_recursion
from verify.syntax.typeset import LATEX_RELATIONS

_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
_LATEX_OPERATORS = ("log", "exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "min", "max")


def released_latex(domain: Domain, links: Sequence[Comparison]) -> str:
    printer, shown, last = _Printer(), "", None
    with deep_recursion():
        for left, relation, right in links:
            shown += "" if left is last else r",\quad " * bool(shown) + printer.show(left)
            shown, last = f"{shown} {LATEX_RELATIONS[relation]} {printer.show(right)}", right
        notes = [rf"{printer.name(name)} \in {printer.range(found.term)}" for name, found in domain.ranges.items()]
        return shown + (r",\qquad " + r",\ ".join([*notes, *map(printer.show, domain.given)]) if notes else "")


class _Printer(Printer):
    times, infinity, braces = r"\,", r"\infty", (r"\{", r"\}")

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        top, bottom = (self.show(part[0]) if len(part) == 1 else self.joined(part) for part in (above, below))
        return rf"\frac{{{top}}}{{{bottom}}}"

    def bracketed(self, shown: str) -> str:
        return rf"\left({shown}\right)"

    def name(self, name: str) -> str:
        stem, index = map(str, re.findall(r"^(.[^\d_]*)_?(.*)$", name)[0])
        stem = {"eps": "epsilon", "lam": "lambda"}.get(stem, stem)
        if len(stem) > 1:
            stem = f"\\{stem} " if stem in ("pi", *_GREEK.split()) else rf"\mathrm{{{stem}}}"
        return stem + ("_{" + index.replace("_", ",") + "}" if index else "")

    def power(self, base: Expr, exponent: Expr) -> str:
        shown = self.bracketed(self.show(base)) if base.op == "exp" else self.show(base, ATOM)
        return f"{{{shown}}}^{{{self.show(exponent)}}}"

    def function(self, name: str, args: tuple[Expr, ...]) -> str:
        shown = [self.show(arg) for arg in args]
        if name == "sqrt":
            return rf"\sqrt{{{shown[0]}}}"
        if name == "abs":
            return rf"\left|{shown[0]}\right|"
        if name == "exp" and r"\frac" not in shown[0] and len(shown[0]) < 24:
            return "e" if args[0] is ONE else f"e^{{{shown[0]}}}"
        if name == "kl":
            return r"\mathrm{KL}" + self.bracketed(r"\,\|\,".join(shown))
        operator = f"\\{name}" if name in _LATEX_OPERATORS else r"\mathrm{" + name.replace("_", r"\_") + "}"
        return operator + self.bracketed(", ".join(shown))

    def piecewise(self, pieces: list[tuple[Expr, Expr]]) -> str:
        rows = r" \\ ".join(f"{self.show(value)} & {self.show(when)}" for value, when in pieces)
        return rf"\begin{{cases}} {rows} \end{{cases}}"

    def condition(self, expr: Expr) -> str:
        if expr.op in COMPARISONS:
            return f" {LATEX_RELATIONS[expr.op]} ".join(map(self.show, expr.args))
        if expr.op == "not":
            return r"\neg" + self.bracketed(self.show(expr.args[0]))
        if expr.args:
            shown = (self.show(arg, LOGIC if arg.op in (*COMPARISONS, expr.op) else SUM) for arg in expr.args)
            return rf"\ \text{{{expr.op}}}\ ".join(shown)
        return r"\text{otherwise}" if expr is TRUE else r"\text{never}"
