"""Check the mathematics of learning theory. Each public name is loaded when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from verify.activation import Activation
    from verify.claims import Claim, Finding, Suite
    from verify.errors import CertificateRejected, InputError
    from verify.evidence import Bracket, Control, Plot, Run, Series, Verdict
    from verify.learning import Omnipredictor, bounds
    from verify.learning.classifier import OmnipredictorClassifier
    from verify.prover import Inequality, constant, falsify, prove, replay

__all__ = [
    "Activation",
    "Bracket",
    "CertificateRejected",
    "Claim",
    "Control",
    "Finding",
    "Inequality",
    "InputError",
    "Omnipredictor",
    "OmnipredictorClassifier",
    "Plot",
    "Run",
    "Series",
    "Suite",
    "Verdict",
    "bounds",
    "constant",
    "falsify",
    "prove",
    "replay",
]

_NAMES_IN = {
    "activation": ("Activation",),
    "claims": ("Claim", "Finding", "Suite"),
    "errors": ("CertificateRejected", "InputError"),
    "evidence": ("Bracket", "Control", "Plot", "Run", "Series", "Verdict"),
    "prover": ("Inequality", "constant", "falsify", "prove", "replay"),
    "learning": ("Omnipredictor", "bounds"),
    "learning.classifier": ("OmnipredictorClassifier",),
}


def __dir__() -> list[str]:
    return __all__


def _load(name: str) -> Any:
    for module, names in _NAMES_IN.items():
        if name in names:
            return getattr(import_module(f"verify.{module}"), name)
    raise AttributeError(f"module 'verify' has no attribute {name!r}")


if not TYPE_CHECKING:  # Hidden, so that a type checker still catches a misspelt name.
    __getattr__ = _load
