"""The one way from the engine to the paper, which is a package that declares itself as an entry point."""

from __future__ import annotations

from importlib.metadata import entry_points
from typing import Any

from verify.errors import InputError

GROUP = "omniverify.paper"


def load_paper() -> Any:
    """A module with `suite(activations)`, `experiment(source, ...)` and `applications(activation)`."""
    for entry in entry_points(group=GROUP, name="omnipredictors"):
        return entry.load()
    raise InputError(f"the paper's claims are not installed: no package declares the entry point {GROUP}")
