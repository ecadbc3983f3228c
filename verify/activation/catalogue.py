"""The usual activations. Each is a row of `verify.formula.primitives`, so it can take parameters in any formula."""

CATALOGUE = (
    "identity",
    "relu",
    "leaky_relu",
    "relu6",
    "ramp",
    "hard_sigmoid",
    "hardtanh",
    "softshrink",
    "sigmoid",
    "normal_cdf",
    "cloglog",
    "cauchit",
    "tanh",
    "softsign",
    "isru",
    "softplus",
    "squareplus",
    "elu",
    "celu",
    "tanhshrink",
    "selu",
    "logsigmoid",
    "gelu",
    "silu",
    "mish",
    "hardswish",
)

NAMED_LINKS = {
    "logit": "sigmoid",
    "probit": "normal_cdf",
    "cloglog": "cloglog",
    "cauchit": "cauchit",
    "loglog": "exp(-exp(-t))",
}
"""The links that statisticians know by name, with their activations."""
