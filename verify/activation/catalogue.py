"""The usual activations. Each is a function of the language, so it can take parameters in any formula."""

_PIECEWISE_LINEAR = ("identity", "relu", "leaky_relu", "relu6", "ramp", "hard_sigmoid", "hardtanh", "softshrink")
_BOUNDED = ("sigmoid", "normal_cdf", "cloglog", "cauchit", "tanh", "softsign", "isru")
_UNBOUNDED = ("softplus", "squareplus", "elu", "celu", "tanhshrink", "selu", "logsigmoid")
_NOT_MONOTONE = ("gelu", "silu", "mish", "hardswish")
CATALOGUE = (*_PIECEWISE_LINEAR, *_BOUNDED, *_UNBOUNDED, *_NOT_MONOTONE)

_NAMED_LINKS = {
    "logit": "sigmoid",
    "probit": "normal_cdf",
    "cloglog": "cloglog",
    "cauchit": "cauchit",
    "loglog": "exp(-exp(-t))",
}
"""The links that statisticians know by name, with their activations."""
_USUAL_LETTERS = ("", "r", "p", "mu", "y", "x", "t")


def named_link(link: object) -> str | None:
    """The activation, if the link is one of those names, alone or as in `logit(p)`."""
    name, _, argument = str(link).lower().replace(" ", "").removesuffix(")").partition("(")
    return _NAMED_LINKS.get(name) if isinstance(link, str) and argument in _USUAL_LETTERS else None
