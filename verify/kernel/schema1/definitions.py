"""The functions that the first release knew, and the formulas that define them. Even the order of terms is fixed."""

from __future__ import annotations

from fractions import Fraction
from typing import NamedTuple


class Definition(NamedTuple):
    signature: str
    """The parameters, with their defaults."""
    formula: str | None = None
    """None for a core function."""

    @property
    def parameters(self) -> dict[str, Fraction | None]:
        pairs = (parameter.strip().partition("=") for parameter in self.signature.split(","))
        return {name: Fraction(default) if default else None for name, _, default in pairs}


DEFINITIONS = {
    "exp": Definition("x"),
    "log": Definition("x"),
    "sin": Definition("x"),
    "cos": Definition("x"),
    "atan": Definition("x"),
    "erfc": Definition("x"),
    "pow": Definition("x, y"),
    "abs": Definition("x"),
    "min": Definition("x, y"),
    "max": Definition("x, y"),
    "sqrt": Definition("x", "x^(1/2)"),
    "cbrt": Definition("x", "x^(1/3) if x >= 0 else -(-x)^(1/3)"),
    "log1p": Definition("x", "log(1 + x)"),
    "expm1": Definition("x", "exp(x) - 1"),
    "log2": Definition("x", "log(x)/log(2)"),
    "log10": Definition("x", "log(x)/log(10)"),
    "logaddexp": Definition("x, y", "log(exp(x) + exp(y))"),
    "square": Definition("x", "x^2"),
    "tan": Definition("x", "sin(x)/cos(x)"),
    "cot": Definition("x", "cos(x)/sin(x)"),
    "asin": Definition("x", "2*atan(x/(1 + sqrt(1 - x^2)))"),
    "acos": Definition("x", "pi/2 - asin(x)"),
    "sinh": Definition("x", "(exp(x) - exp(-x))/2"),
    "cosh": Definition("x", "(exp(x) + exp(-x))/2"),
    "tanh": Definition("x", "1 - 2/(exp(2*x) + 1)"),
    "coth": Definition("x", "1/tanh(x)"),
    "sech": Definition("x", "1/cosh(x)"),
    "asinh": Definition("x", "log(x + sqrt(x^2 + 1))"),
    "acosh": Definition("x", "log(x + sqrt(x^2 - 1))"),
    "atanh": Definition("x", "(log(1 + x) - log(1 - x))/2"),
    "erf": Definition("x", "1 - erfc(x)"),
    "sign": Definition("x", "1 if x > 0 else (-1 if x < 0 else 0)"),
    "clip": Definition("x, low, high", "min(high, max(low, x))"),
    "sigmoid": Definition("x", "1/(1 + exp(-x))"),
    "logit": Definition("x", "log(x/(1 - x))"),
    "softplus": Definition("x, beta=1", "logaddexp(0, beta*x)/beta"),
    "normal_cdf": Definition("x", "erfc(-x/sqrt(2))/2"),
    "kl": Definition("y, p", "y*log(y/p) + (1 - y)*log((1 - y)/(1 - p))"),
    "entropy": Definition("p", "-p*log(p) - (1 - p)*log(1 - p)"),
    "identity": Definition("x", "x"),
    "relu": Definition("x", "max(0, x)"),
    "relu6": Definition("x", "min(6, max(0, x))"),
    "leaky_relu": Definition("x, negative_slope=1/100", "x if x > 0 else negative_slope*x"),
    "elu": Definition("x, alpha=1", "x if x > 0 else alpha*expm1(x)"),
    "celu": Definition("x, alpha=1", "x if x > 0 else alpha*expm1(x/alpha)"),
    "selu": Definition("x", "1.0507009873554805*elu(x, 1.6732632423543772)"),
    "hard_sigmoid": Definition("x", "max(0, min(1, x/6 + 1/2))"),
    "hardtanh": Definition("x", "max(-1, min(1, x))"),
    "ramp": Definition("x", "max(0, min(1, x))"),
    "softsign": Definition("x", "x/(1 + abs(x))"),
    "softshrink": Definition("x, lambd=1/2", "x - lambd if x > lambd else (x + lambd if x < -lambd else 0)"),
    "tanhshrink": Definition("x", "x - tanh(x)"),
    "logsigmoid": Definition("x", "-softplus(-x)"),
    "squareplus": Definition("x, b=4", "(x + sqrt(x^2 + b))/2"),
    "isru": Definition("x, alpha=1", "x/sqrt(1 + alpha*x^2)"),
    "cloglog": Definition("x", "-expm1(-exp(x))"),
    "cauchit": Definition("x", "1/2 + atan(x)/pi"),
    "loglog": Definition("x", "exp(-exp(-x))"),
    "isrlu": Definition("x, alpha=1", "x if x >= 0 else isru(x, alpha)"),
    "bent_identity": Definition("x", "(sqrt(x^2 + 1) - 1)/2 + x"),
    "smoothstep": Definition("x", "0 if x < 0 else (3*x^2 - 2*x^3 if x < 1 else 1)"),
    "hardshrink": Definition("x, lambd=1/2", "x if abs(x) > lambd else 0"),
    "step": Definition("x", "0 if x < 0 else 1"),
    "gelu": Definition("x", "x*normal_cdf(x)"),
    "silu": Definition("x", "x*sigmoid(x)"),
    "mish": Definition("x", "x*tanh(softplus(x))"),
    "hardswish": Definition("x", "x*hard_sigmoid(x)"),
}

ALIASES = {
    "ln": "log",
    "arctan": "atan",
    "arcsin": "asin",
    "arccos": "acos",
    "arcsinh": "asinh",
    "arccosh": "acosh",
    "arctanh": "atanh",
    "artanh": "atanh",
    "arsinh": "asinh",
    "fabs": "abs",
    "absolute": "abs",
    "minimum": "min",
    "maximum": "max",
    "fmin": "min",
    "fmax": "max",
    "power": "pow",
    "clamp": "clip",
    "sgn": "sign",
    "expit": "sigmoid",
    "logistic": "sigmoid",
    "ndtr": "normal_cdf",
    "normcdf": "normal_cdf",
    "prelu": "leaky_relu",
    "swish": "silu",
    "leakyrelu": "leaky_relu",
    "hardsigmoid": "hard_sigmoid",
    "hard_tanh": "hardtanh",
    "hard_swish": "hardswish",
    "log_sigmoid": "logsigmoid",
}
