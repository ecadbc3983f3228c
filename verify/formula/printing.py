"""Trees as text in SymPy's syntax, which the parser reads back, and as LaTeX."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction

from verify.formula.primitives import FUNCTIONS
from verify.formula.tree import COMPARISONS, HALF, ONE, TRUE, UNDEFINED, Expr, deep_recursion, factors_of, num, power

_LOGIC, _SUM, _PRODUCT, _POWER, _ATOM = range(5)
_GREEK = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi rho sigma tau phi chi psi omega"
_LATEX_OPERATORS = ("log", "exp", "sin", "cos", "tan", "cot", "sinh", "cosh", "tanh", "coth", "min", "max")
LATEX_RELATIONS = {"<": "<", "<=": r"\le", ">": ">", ">=": r"\ge", "==": "="}


def rational_text(number: Fraction) -> str:
    """`p/q`, without Python's limit on the digits of an integer."""
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


def text(expr: Expr) -> str:
    with deep_recursion():
        return _Text().show(expr)


def latex(expr: Expr) -> str:
    with deep_recursion():
        return _Latex().show(expr)


class _Text:
    times = "*"

    def show(self, expr: Expr, at_least: int = _LOGIC) -> str:
        shown, level = self.levelled(expr)
        return shown if level >= at_least else self.bracketed(shown)

    def levelled(self, expr: Expr) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op == "add":
            first, *others = (self.show(term, _SUM) for term in args)
            return first + "".join(f" - {t[1:]}" if t.startswith("-") else f" + {t}" for t in others), _SUM
        if op == "num" and expr.value.denominator == 1 and expr.value >= 0:
            digits = rational_text(expr.value)
            if len(digits) > 9 and digits.rstrip("0") == "1":
                return self.power(num(10), num(len(digits) - 1)), _POWER
            return digits, _ATOM
        if op in ("mul", "num") or (op == "ipow" and expr.value < 0):
            return self.product(expr)
        if op == "pow" and args[1] is HALF:
            return self.function("sqrt", args[:1]), _ATOM
        if op in ("ipow", "pow"):
            return self.power(args[0], args[1] if op == "pow" else num(expr.value)), _POWER
        if op == "xlog":
            return self.show(args[0], _PRODUCT) + self.times + self.function("log", args[1:2]), _PRODUCT
        if op == "if":
            pieces = []
            while expr.op == "if":
                pieces.append((expr.args[1], expr.args[0]))
                expr = expr.args[2]
            return self.piecewise(pieces if expr is UNDEFINED else [*pieces, (expr, TRUE)]), _ATOM
        if expr.is_condition:
            return self.condition(expr), _LOGIC
        if op in FUNCTIONS:
            defaults = list(FUNCTIONS[op].parameters.values())
            while args[-1].op == "num" and args[-1].value == defaults[len(args) - 1]:
                args = args[:-1]
            return self.function(op, args), _ATOM
        return self.name("pi" if op == "pi" else expr.value), _ATOM

    def product(self, expr: Expr) -> tuple[str, int]:
        above, below, negative = [], [], False
        for factor in factors_of(expr):
            if factor.op == "num":
                negative = factor.value < 0
                above += [num(abs(factor.value.numerator))] * (abs(factor.value.numerator) != 1)
                below += [num(factor.value.denominator)] * (factor.value.denominator != 1)
            elif factor.op == "ipow" and factor.value < 0:
                below.append(power(factor.args[0], -factor.value))
            else:
                above.append(factor)
        shown = self.quotient(above or [ONE], below) if below else self.joined(above or [ONE])
        return ("-" + shown, _SUM) if negative else (shown, _PRODUCT)

    def joined(self, factors: list[Expr]) -> str:
        return self.times.join(self.show(factor, _PRODUCT) for factor in factors)

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        divisor = self.show(below[0], _POWER) if len(below) == 1 else f"({self.joined(below)})"
        return f"{self.joined(above)}/{divisor}"

    def bracketed(self, shown: str) -> str:
        return f"({shown})"

    def name(self, name: str) -> str:
        return name

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.show(base, _ATOM)}**{self.show(exponent, _ATOM)}"

    def function(self, name: str, args: tuple[Expr, ...]) -> str:
        return f"{name.title() if name in ('abs', 'min', 'max') else name}({', '.join(map(self.show, args))})"

    def piecewise(self, pieces: list[tuple[Expr, Expr]]) -> str:
        return f"Piecewise({', '.join(f'({self.show(value)}, {self.show(when)})' for value, when in pieces)})"

    def condition(self, expr: Expr) -> str:
        if expr.op in ("<", "<="):
            return f" {expr.op} ".join(map(self.show, expr.args))
        if expr.op in ("and", "or"):
            return (" & " if expr.op == "and" else " | ").join(self.show(arg, _SUM) for arg in expr.args)
        name = "Eq" if expr.op == "==" else expr.op.title()
        return self.function(name, expr.args) if expr.args else name


class _Latex(_Text):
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
        shown = self.bracketed(self.show(base)) if base.op == "exp" else self.show(base, _ATOM)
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
            shown = (self.show(arg, _LOGIC if arg.op in (*COMPARISONS, expr.op) else _SUM) for arg in expr.args)
            return rf"\ \text{{{expr.op}}}\ ".join(shown)
        return r"\text{otherwise}" if expr is TRUE else r"\text{never}"
