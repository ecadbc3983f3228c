"""What a name in a formula stands for: a constant, a variable, or a function on the allow-list."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from verify.kernel.schema1.definitions import ALIASES, DEFINITIONS, Definition
from verify.kernel.terms import FALSE, PI, TRUE, Expr, call, num, power

E = call("exp", 1)
CONSTANTS = {"e": E, "E": E, "pi": PI, "Pi": PI, "PI": PI, "π": PI, "True": TRUE, "true": TRUE, "False": FALSE}
INFINITIES = ("oo", "inf", "infty", "infinity", "∞")
LETTER_FUNCTIONS = {"σ": "sigmoid", "Φ": "normal_cdf"}
_SPECIAL_FORMS = ("piecewise", "where", "and", "or", "not", "eq", "ne", "rational")
_LETTER = re.compile(
    r"(?:[^\W\d_]|alpha|beta|gamma|delta|eps|epsilon|zeta|eta|theta|kappa|lam|lambda|mu|nu|xi|rho|sigma|tau|phi|chi"
    r"|psi|omega|opt)(?:\d*|_\w+)"
)


class Misuse(Exception):
    """A name or a call that cannot be read. The parser adds the position."""


def is_letter(name: str) -> bool:
    """Whether the name reads as one mathematical letter, so that a bracket after it is a factor."""
    return _LETTER.fullmatch(name) is not None


def raised(base: Expr, exponent: Expr) -> Expr:
    if base is E:
        return call("exp", exponent)
    result = power(base, exponent)
    if result.op == "ipow" and base.op == "num" and base.value:
        raise Misuse("a number is past the limit of 10,000 digits")
    return result


class Vocabulary(NamedTuple):
    """The functions that a formula may call, and their other spellings."""

    functions: Mapping[str, Definition]
    aliases: Mapping[str, str]

    def function_named(self, name: str) -> str | None:
        lowered = self.aliases.get(name.lower(), name.lower())
        return lowered if lowered in _SPECIAL_FORMS or lowered in self.functions else None

    def suggestion(self, name: str) -> str:
        for cut in (1, 2):
            if self.function_named(name[cut:]) and is_letter(name[:cut]):
                return f"; did you mean {name[:cut]}*{name[cut:]}?"
        close = difflib.get_close_matches(name.lower(), [*self.functions, *self.aliases], n=1, cutoff=0.7)
        return f"; did you mean {close[0]}?" if close else ""

    def check_variable(self, name: str, others: Collection[str]) -> None:
        """Refuse a name that may be letters run together, such as `xy` beside x and y, or `logx`."""
        if name.lower() in INFINITIES or name.lower() == "nan":
            raise Misuse(f"{name} is not a real number")
        if is_letter(name) or not name.isalpha():
            return
        if len(name) <= 3 and any(letter in others or letter == "e" for letter in name) and not name.isupper():
            raise Misuse(
                f"{name} is ambiguous: write {'*'.join(name)} for a product, or give {name} a range of its own"
            )
        if self.function_named(name[:-1]):
            raise Misuse(f"{name} is ambiguous: write {name[:-1]}({name[-1]})")

    def applied(self, name: str, args: Sequence[Expr], keywords: Mapping[str, Expr]) -> Expr:
        """The call of a function other than Piecewise."""
        conditions = {"where": 1, "and": len(args), "or": len(args), "not": 1}.get(name, 0)
        if any(arg.is_condition != (place < conditions) for place, arg in enumerate([*args, *keywords.values()])):
            raise Misuse(f"{name} got a condition for a number, or a number for a condition")
        if not keywords:
            if name in ("min", "max", "and", "or") and len(args) >= 2:
                return reduce(lambda left, right: call(name, left, right), args)
            match name, args:
                case "log", [x, base]:
                    return call("log", x) / call("log", base)
                case "pow", [base, exponent]:
                    return raised(base, exponent)
                case "rational", [numerator, denominator]:
                    return numerator / denominator
                case "where", [_, _, _]:
                    return call("if", *args)
                case "not", [_]:
                    return call("not", *args)
                case "eq" | "ne", [_, _]:
                    return call("==", *args) if name == "eq" else call("not", call("==", *args))
        if name in _SPECIAL_FORMS:
            raise Misuse(f"{name} cannot take these arguments")
        return call(name, *self._bound(name, args, keywords))

    def _bound(self, name: str, args: Sequence[Expr], keywords: Mapping[str, Expr]) -> list[Expr]:
        parameters: dict[str, Fraction | None] = self.functions[name].parameters
        given = {key: num(default) for key, default in parameters.items() if default is not None}
        given |= dict(zip(parameters, args, strict=False)) | dict(keywords)
        if (
            len(args) > len(parameters)
            or given.keys() != parameters.keys()
            or keywords.keys() & [*parameters][: len(args)]
        ):
            comma = len(args) > 1 and any(arg.op == "num" for arg in args)
            hint = "; a decimal needs a point, not a comma" if comma and len(args) > len(parameters) else ""
            raise Misuse(f"the call does not match {name}({self.functions[name].signature}){hint}")
        return [given[key] for key in parameters]


VOCABULARY = Vocabulary(DEFINITIONS, ALIASES)
