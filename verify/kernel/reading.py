"""Trees as text in SymPy's syntax, which the parser reads back."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from verify.kernel.definitions import DEFINITIONS
from verify.kernel.terms import HALF, ONE, TRUE, UNDEFINED, Expr, deep_recursion, factors_of, num, power

LOGIC, SUM, PRODUCT, POWER, ATOM = range(5)


def rational_text(number: Fraction) -> str:
    """`p/q`, without Python's limit on the digits of an integer."""
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


def text(expr: Expr) -> str:
    with deep_recursion(expr.size):
        return Printer().show(expr)


class Printer:
    times = "*"

    def show(self, expr: Expr, at_least: int = LOGIC) -> str:
        shown, level = self.levelled(expr)
        return shown if level >= at_least else self.bracketed(shown)

    def levelled(self, expr: Expr) -> tuple[str, int]:
        op, args = expr.op, expr.args
        if op == "add":
            first, *others = (self.show(term, SUM) for term in args)
            return first + "".join(f" - {t[1:]}" if t.startswith("-") else f" + {t}" for t in others), SUM
        if op == "num" and expr.value.denominator == 1 and expr.value >= 0:
            digits = rational_text(expr.value)
            if len(digits) > 9 and digits.rstrip("0") == "1":
                return self.power(num(10), num(len(digits) - 1)), POWER
            return digits, ATOM
        if op in ("mul", "num") or (op == "ipow" and expr.value < 0):
            return self.product(expr)
        if op == "pow" and args[1] is HALF:
            return self.function("sqrt", args[:1]), ATOM
        if op in ("ipow", "pow"):
            return self.power(args[0], args[1] if op == "pow" else num(expr.value)), POWER
        if op == "xlog":
            return self.show(args[0], PRODUCT) + self.times + self.function("log", args[1:2]), PRODUCT
        if op == "if":
            pieces = []
            while expr.op == "if":
                pieces.append((expr.args[1], expr.args[0]))
                expr = expr.args[2]
            return self.piecewise(pieces if expr is UNDEFINED else [*pieces, (expr, TRUE)]), ATOM
        if expr.is_condition:
            return self.condition(expr), LOGIC
        if op in DEFINITIONS:
            defaults = list(DEFINITIONS[op].parameters.values())
            while args[-1].op == "num" and args[-1].value == defaults[len(args) - 1]:
                args = args[:-1]
            return self.function(op, args), ATOM
        return self.name("pi" if op == "pi" else expr.value), ATOM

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
        return ("-" + shown, SUM) if negative else (shown, PRODUCT)

    def joined(self, factors: list[Expr]) -> str:
        return self.times.join(self.show(factor, PRODUCT) for factor in factors)

    def quotient(self, above: list[Expr], below: list[Expr]) -> str:
        divisor = self.show(below[0], POWER) if len(below) == 1 else f"({self.joined(below)})"
        return f"{self.joined(above)}/{divisor}"

    def bracketed(self, shown: str) -> str:
        return f"({shown})"

    def name(self, name: str) -> str:
        return name

    def power(self, base: Expr, exponent: Expr) -> str:
        return f"{self.show(base, ATOM)}**{self.show(exponent, ATOM)}"

    def function(self, name: str, args: tuple[Expr, ...]) -> str:
        return f"{name.title() if name in ('abs', 'min', 'max') else name}({', '.join(map(self.show, args))})"

    def piecewise(self, pieces: list[tuple[Expr, Expr]]) -> str:
        return f"Piecewise({', '.join(f'({self.show(value)}, {self.show(when)})' for value, when in pieces)})"

    def condition(self, expr: Expr) -> str:
        if expr.op in ("<", "<="):
            return f" {expr.op} ".join(map(self.show, expr.args))
        if expr.op in ("and", "or"):
            return (" & " if expr.op == "and" else " | ").join(self.show(arg, SUM) for arg in expr.args)
        name = "Eq" if expr.op == "==" else expr.op.title()
        return self.function(name, expr.args) if expr.args else name
