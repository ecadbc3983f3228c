"""The functions that a formula may use, one row each.

The core functions are the only ones that the prover knows. Every other function is defined by a formula in those.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from verify.formula.tree import PI, Expr, call


@dataclass(frozen=True)
class Function:
    signature: str = "x"
    """The parameters, with their defaults."""
    definition: str | None = None
    """None for a core function."""
    ufunc: str | None = None
    """The NumPy or SciPy function that is more accurate than the definition."""
    derivative: Callable[[Expr], Expr] | None = None
    """For a smooth core function of one argument."""

    @property
    def parameters(self) -> dict[str, Fraction | None]:
        pairs = (parameter.strip().partition("=") for parameter in self.signature.split(","))
        return {name: Fraction(default) if default else None for name, _, default in pairs}


FUNCTIONS: dict[str, Function] = {
    "exp": Function(ufunc="numpy.exp", derivative=lambda x: call("exp", x)),
    "log": Function(ufunc="numpy.log", derivative=lambda x: 1 / x),
    "sin": Function(ufunc="numpy.sin", derivative=lambda x: call("cos", x)),
    "cos": Function(ufunc="numpy.cos", derivative=lambda x: -call("sin", x)),
    "atan": Function(ufunc="numpy.arctan", derivative=lambda x: 1 / (1 + x**2)),
    "erfc": Function(ufunc="scipy.special.erfc", derivative=lambda x: -2 * call("exp", -(x**2)) / PI ** Fraction(1, 2)),
    "pow": Function("x, y", ufunc="numpy.power"),  # for x > 0, or x = 0 < y
    "abs": Function(ufunc="numpy.abs"),
    "min": Function("x, y", ufunc="numpy.minimum"),
    "max": Function("x, y", ufunc="numpy.maximum"),
    "xlog": Function("u, v, rest"),  # u·log(v), and 0 at u = 0: see `convention`
    # Elementary functions
    "sqrt": Function(definition="x^(1/2)", ufunc="numpy.sqrt"),
    "cbrt": Function(definition="x^(1/3) if x >= 0 else -(-x)^(1/3)", ufunc="numpy.cbrt"),
    "log1p": Function(definition="log(1 + x)", ufunc="numpy.log1p"),
    "expm1": Function(definition="exp(x) - 1", ufunc="numpy.expm1"),
    "log2": Function(definition="log(x)/log(2)", ufunc="numpy.log2"),
    "log10": Function(definition="log(x)/log(10)", ufunc="numpy.log10"),
    "logaddexp": Function("x, y", "log(exp(x) + exp(y))", "numpy.logaddexp"),
    "square": Function(definition="x^2"),
    "tan": Function(definition="sin(x)/cos(x)", ufunc="numpy.tan"),
    "cot": Function(definition="cos(x)/sin(x)"),
    "asin": Function(definition="2*atan(x/(1 + sqrt(1 - x^2)))", ufunc="numpy.arcsin"),
    "acos": Function(definition="pi/2 - asin(x)", ufunc="numpy.arccos"),
    "sinh": Function(definition="(exp(x) - exp(-x))/2", ufunc="numpy.sinh"),
    "cosh": Function(definition="(exp(x) + exp(-x))/2", ufunc="numpy.cosh"),
    "tanh": Function(definition="1 - 2/(exp(2*x) + 1)", ufunc="numpy.tanh"),
    "coth": Function(definition="1/tanh(x)"),
    "sech": Function(definition="1/cosh(x)"),
    "asinh": Function(definition="log(x + sqrt(x^2 + 1))", ufunc="numpy.arcsinh"),
    "acosh": Function(definition="log(x + sqrt(x^2 - 1))", ufunc="numpy.arccosh"),
    "atanh": Function(definition="(log(1 + x) - log(1 - x))/2", ufunc="numpy.arctanh"),
    "erf": Function(definition="1 - erfc(x)", ufunc="scipy.special.erf"),
    "sign": Function(definition="1 if x > 0 else (-1 if x < 0 else 0)", ufunc="numpy.sign"),
    "clip": Function("x, low, high", "min(high, max(low, x))"),
    # The field's own names
    "sigmoid": Function(definition="1/(1 + exp(-x))", ufunc="scipy.special.expit"),
    "logit": Function(definition="log(x/(1 - x))", ufunc="scipy.special.logit"),
    "softplus": Function("x, beta=1", "logaddexp(0, beta*x)/beta"),
    "normal_cdf": Function(definition="erfc(-x/sqrt(2))/2", ufunc="scipy.special.ndtr"),
    "kl": Function("y, p", "y*log(y/p) + (1 - y)*log((1 - y)/(1 - p))"),
    "entropy": Function("p", "-p*log(p) - (1 - p)*log(1 - p)"),
    # Activations
    "identity": Function(definition="x"),
    "relu": Function(definition="max(0, x)"),
    "relu6": Function(definition="min(6, max(0, x))"),
    "leaky_relu": Function("x, negative_slope=1/100", "x if x > 0 else negative_slope*x"),
    "elu": Function("x, alpha=1", "x if x > 0 else alpha*expm1(x)"),
    "celu": Function("x, alpha=1", "x if x > 0 else alpha*expm1(x/alpha)"),
    "selu": Function(definition="1.0507009873554805*elu(x, 1.6732632423543772)"),
    "hard_sigmoid": Function(definition="max(0, min(1, x/6 + 1/2))"),
    "hardtanh": Function(definition="max(-1, min(1, x))"),
    "ramp": Function(definition="max(0, min(1, x))"),
    "softsign": Function(definition="x/(1 + abs(x))"),
    "softshrink": Function("x, lambd=1/2", "x - lambd if x > lambd else (x + lambd if x < -lambd else 0)"),
    "tanhshrink": Function(definition="x - tanh(x)"),
    "logsigmoid": Function(definition="-softplus(-x)"),
    "squareplus": Function("x, b=4", "(x + sqrt(x^2 + b))/2"),
    "isru": Function("x, alpha=1", "x/sqrt(1 + alpha*x^2)"),
    "cloglog": Function(definition="-expm1(-exp(x))"),
    "cauchit": Function(definition="1/2 + atan(x)/pi"),
    "loglog": Function(definition="exp(-exp(-x))"),
    "isrlu": Function("x, alpha=1", "x if x >= 0 else isru(x, alpha)"),
    "bent_identity": Function(definition="(sqrt(x^2 + 1) - 1)/2 + x"),
    "smoothstep": Function(definition="0 if x < 0 else (3*x^2 - 2*x^3 if x < 1 else 1)"),
    "hardshrink": Function("x, lambd=1/2", "x if abs(x) > lambd else 0"),
    "step": Function(definition="0 if x < 0 else 1"),
    "gelu": Function(definition="x*normal_cdf(x)"),
    "silu": Function(definition="x*sigmoid(x)"),
    "mish": Function(definition="x*tanh(softplus(x))"),
    "hardswish": Function(definition="x*hard_sigmoid(x)"),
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
