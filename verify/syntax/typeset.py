"""Terms for a reader: as LaTeX, and as plain text."""

from __future__ import annotations

import re
from collections.abc import Collection
from decimal import Decimal
from fractions import Fraction

from verify.kernel.ranges import Range
from verify.kernel.reading import ATOM, LOGIC, PRODUCT, SUM, Printer
from verify.kernel.terms import COMPARISONS, ONE, TRUE, Expr, deep_recursion, factors_of, node, var

_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
_LATEX_OPERATORS = ("log", "exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "min", "max")
_ROW_WIDTH = 62
_LETTER_FUNCTIONS = {
    "Gamma": r"\Gamma",
    "lgamma": r"\log\Gamma",
    "digamma": r"\psi",
    "lambertw": "W",
    "Phi": r"\Phi",
    "normal_cdf": r"\Phi",
    "Phi_inv": r"\Phi^{-1}",
}
LATEX_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "="}


def latex(expr: Expr) -> str:
    with deep_recursion(expr.size):
        return LatexPrinter().show(expr)


def range_latex(found: Range) -> str:
    return LatexPrinter().range(found.term)


def printed_width(formula: str) -> int:
    """Roughly, in characters. A fraction is as wide as its wider half."""
    text = re.sub(r"\\(?:left|right|mathrm|operatorname|text|,)| ", "", formula)
    text = re.sub(r"\\(?!frac)(log|exp|min|max|sin|cos|tanh)?[a-zA-Z]*", lambda match: match[1] or "x", text)
    while (shorter := re.sub(r"\\frac\{([^{}]*)\}\{([^{}]*)\}|(?<!frac)(?<!\})\{([^{}]*)\}", _wider, text)) != text:
        text = shorter
    return len(re.sub(r"\\frac|[{}^_]", "", text)) + len(re.findall("[-+=<>]", text))


def _wider(match: re.Match[str]) -> str:
    return max(match.groups(""), key=len)


def rows(formula: str) -> list[str]:
    """The formula, broken before signs outside all groups so that each row fits on a page."""
    terms, depth = [""], 0
    for token in re.findall(r"\\[a-zA-Z]+|\\.| [-+=<>] |.", formula):
        if depth == 0 and token in (" + ", " - ", " = ", " < ", " > ", r"\le", r"\ge"):
            terms.append("")
        depth += (token in ("{", r"\left", r"\begin")) - (token in ("}", r"\right", r"\end"))
        terms[-1] += token
    broken = terms[:1]
    for term in terms[1:]:
        if printed_width(broken[-1] + term) > _ROW_WIDTH:
            broken.append("")
        broken[-1] += term
    return [row.strip() for row in broken]


class DecimalPrinter(Printer):
    """Shows as a decimal each number that the author wrote as one."""

    def __init__(self, decimals: Collection[Fraction] = ()) -> None:
        self.decimals = decimals

    def is_decimal(self, number: Fraction) -> bool:
        """Beside the author's decimals, so is a number that is shorter that way."""
        if number.denominator == 1 or not self.decimals or 10**30 % number.denominator or number > 10**20:
            return False
        return number in self.decimals or (number.numerator > 1 and len(_decimal(number)) < len(str(number)))

    def levelled(self, expr: Expr) -> tuple[str, int]:
        return (expr.value, ATOM) if expr.op == "var" and expr.value[0].isdigit() else super().levelled(expr)

    def product(self, expr: Expr) -> tuple[str, int]:
        first, *others = factors_of(expr)
        size = abs(first.value) if first.op == "num" else Fraction(1)
        if size and others and size not in self.decimals and 1 / size in self.decimals and size.numerator > 1:
            others.append(node("ipow", (_digits(1 / size),), -1))
        elif self.is_decimal(size):
            others.insert(0, _digits(size))
        else:
            return super().product(expr)
        shown, _ = super().product(node("mul", tuple(others)))
        return ("-" + shown, SUM) if first.value < 0 else (shown, PRODUCT if expr.op == "mul" else ATOM)


def _decimal(number: Fraction) -> str:
    return format(Decimal(f"{number * 10**30}e-30"), "f").rstrip("0")


def _digits(number: Fraction) -> Expr:
    """A stand-in that prints as the decimal, and that no constructor folds into other numbers."""
    return var(_decimal(number))


class PlainPrinter(DecimalPrinter):
    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.show(base, ATOM)}^{self.show(exponent, ATOM)}"

    def function(self, name: str, args: tuple[Expr, ...]) -> str:
        if name == "exp" and args[0] is ONE:
            return "e"
        return f"{'Φ' if name == 'normal_cdf' else name}({', '.join(map(self.show, args))})"


class LatexPrinter(DecimalPrinter):
    times = r"\,"
    infinity, all_integers, dots, braces = r"\infty", r"\mathbb{Z}", r"\dots", (r"\{", r"\}")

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
        if name in ("floor", "ceil"):
            return rf"\left\l{name} {shown[0]}\right\r{name} "
        if name == "binomial":
            return rf"\binom{{{shown[0]}}}{{{shown[1]}}}"
        if name == "factorial":
            return self.show(args[0], ATOM) + "!"
        if name in _LETTER_FUNCTIONS:
            return _LETTER_FUNCTIONS[name] + self.bracketed(shown[0])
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
