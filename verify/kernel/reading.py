"""Trees as text in SymPy's syntax, which the parser reads back."""

from __future__ import annotations

from decimal import Decimal
from fractions import Fraction

from verify.kernel.definitions import DEFINITIONS
from verify.kernel.notation import WRITTEN
from verify.kernel.terms import HALF, ONE, TRUE, UNDEFINED, Expr, deep_recursion, factors_of, num, power

LOGIC, SUM, PRODUCT, POWER, ATOM = range(5)
_SQUARE_BRACKETS = {"expectation": "E", "probability": "P", "variance": "Var", "covariance": "Cov"}
_SPELLINGS = {
    "sum_over": "sum",
    "total": "sum",
    "prod_over": "prod",
    "product": "prod",
    "integral_over": "integral",
    "largest": "max",
    "smallest": "min",
}


def rational_text(number: Fraction) -> str:
    """`p/q`, without Python's limit on the digits of an integer."""
    numerator = str(Decimal(number.numerator))
    return numerator if number.denominator == 1 else f"{numerator}/{Decimal(number.denominator)}"


def text(expr: Expr) -> str:
    with deep_recursion(expr.size):
        return Printer().show(expr)


def claim_text(claim: Expr) -> str:
    with deep_recursion(claim.size):
        return Printer().claim(claim)


class Printer:
    times = "*"
    infinity, all_integers, dots, braces = "oo", "Z", "...", ("{", "}")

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
        if op in WRITTEN:
            return self.notation(expr), LOGIC if expr.is_condition else ATOM
        if expr.is_condition:
            return self.condition(expr), LOGIC
        if op in DEFINITIONS:
            defaults = list(DEFINITIONS[op].parameters.values())
            while args[-1].op == "num" and args[-1].value == defaults[len(args) - 1]:
                args = args[:-1]
            return self.function(op, args), ATOM
        return self.name("pi" if op == "pi" else expr.value), ATOM

    def claim(self, expr: Expr) -> str:
        """A condition, with words for its connectives."""
        match expr.op, expr.args:
            case "or" | "and", sides:
                is_loose = [side.op == "for_all" or (side.op == "or" != expr.op) for side in sides]
                shown = [self.claim(side) for side in sides]
                return f" {expr.op} ".join(f"({s})" if loose else s for s, loose in zip(shown, is_loose, strict=True))
            case "==", sides:
                return " == ".join(map(self.show, sides))
            case "not", (inner,):
                return " != ".join(map(self.show, inner.args)) if inner.op == "==" else f"not ({self.claim(inner)})"
        return self.show(expr)

    def range(self, membership: Expr) -> str:
        """The set in a term of kind `within` or `among`."""
        _, *ends = membership.args
        shown = [self.show(end) for end in ends]
        if membership.op == "within" and membership.value != "{}":
            return f"{membership.value[0]}{shown[0]},{shown[1]}{membership.value[1]}"
        if membership.op == "within":
            match [end.op in ("oo", "-oo") for end in ends]:
                case [True, True]:
                    return self.all_integers
                case [True, False]:
                    shown = [self.dots, shown[1]]
                case [False, True]:
                    shown = [shown[0], self.show(ends[0] + 1), self.dots]
                case _:
                    shown.insert(1, self.dots)
        return self.braces[0] + ",".join(shown) + self.braces[1]

    def notation(self, expr: Expr) -> str:
        """What a statement may write beyond a pointwise formula."""
        op, args = expr.op, expr.args
        shown = [self.show(arg) for arg in args]
        match op:
            case "oo" | "-oo":
                return op.replace("oo", self.infinity)
            case ">" | ">=":
                return f" {op} ".join(shown)
            case "for_all":
                return f"{self.claim(args[0])} for all {shown[1]}"
            case "within" | "among":
                return f"{shown[0]} in {self.range(expr)}"
            case "probability" | "indicator":  # a bar would read as "given"
                shown = [self.claim(args[0])]
            case "expectation" if len(args) > 1:
                return f"E[{shown[0]} | {', '.join(shown[1:])}]"
            case "subscript":
                return f"{self.show(args[0], ATOM)}[{shown[1]}]"
            case "call":
                return f"{expr.value}({', '.join(shown)})"
            case "diff" if args[2] is ONE:
                shown.pop()
            case "norm" if args[1] is num(2):
                shown.pop()
        if op in _SQUARE_BRACKETS:
            return f"{_SQUARE_BRACKETS[op]}[{', '.join(shown)}]"
        return f"{_SPELLINGS.get(op, op)}({', '.join(shown)})"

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
