"""Terms as LaTeX."""

from __future__ import annotations

import re

from verify.kernel.ranges import Range
from verify.kernel.reading import ATOM, LOGIC, SUM, Printer
from verify.kernel.terms import COMPARISONS, ONE, TRUE, Expr, deep_recursion

_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
_LATEX_OPERATORS = ("log", "exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "min", "max")
LATEX_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "="}


def latex(expr: Expr) -> str:
    with deep_recursion():
        return LatexPrinter().show(expr)


def range_latex(found: Range) -> str:
    return found.shown(latex, r"\infty", (r"\{", r"\}"))


class LatexPrinter(Printer):
    times = r"\,"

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
